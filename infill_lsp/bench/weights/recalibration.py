"""Measures how well the estimator adapts to a model that is too sure, or too modest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from infill_lsp.bench.commits.offline import TypingSite
from infill_lsp.bench.weights.recorded import RecordedEngine
from infill_lsp.bench.weights.replay import Key, prompts, reply
from infill_lsp.decision.estimator import Estimator, starting_estimator
from infill_lsp.decision.policy import Policy
from infill_lsp.session.model import Model
from infill_lsp.suggest.choosing import choose
from infill_lsp.suggest.reader import Reader
from infill_lsp.text.edits import common_length

LINES_TO_LEARN = 200
# The model's probabilities are raised to these powers.
_EXPONENTS = {"as reported": 1, "too sure": 3, "too modest": 1 / 3}


@dataclass
class _Learner:
    exponent: float
    estimator: Estimator = field(default_factory=starting_estimator)
    verdicts: list[bool] = field(default_factory=list)
    """For each suggestion that was shown, whether it was right."""
    _shown_at: TypingSite | None = None
    _shown_until: int = 0

    def is_typing_through(self, key: Key) -> bool:
        return key.site is self._shown_at and key.at < self._shown_until

    def learn(self, key: Key, reader: Reader, policy: Policy) -> None:
        for forecast in choose(reader.mixer, policy, reader).forecasts:
            self.estimator = self.estimator.after(forecast.examples(key.future))
            if verdict := forecast.verdict(key.future):
                agreed = common_length(forecast.text[: forecast.offered], key.future)
                self._shown_at, self._shown_until = key.site, key.at + agreed
                self.verdicts.append(verdict.is_right)


async def verdicts_after_learning(
    model: Model, engine: RecordedEngine, sites: Callable[[], Iterator[TypingSite]]
) -> dict[str, list[bool]]:
    """Learns from the sample's first lines, and then judges the suggestions in all of it."""
    learners = {name: _Learner(exponent) for name, exponent in _EXPONENTS.items()}
    for sample in (_first_lines(sites()), sites()):
        for learner in learners.values():
            learner.verdicts.clear()
        async for key, prompt in prompts(model, sample):
            policy = Policy.of(model.settings, key.context.left)
            for learner in learners.values():
                if not learner.is_typing_through(key):
                    engine.exponent = learner.exponent
                    learner.learn(key, await reply(model, key, prompt, learner.estimator), policy)
    return {name: learner.verdicts for name, learner in learners.items()}


def _first_lines(sites: Iterator[TypingSite]) -> Iterator[TypingSite]:
    lines = 0
    for site in sites:
        if lines >= LINES_TO_LEARN:
            return
        lines += sum(bool(line.strip()) for line in site.site.wanted[: site.site.stop].split("\n"))
        yield site
