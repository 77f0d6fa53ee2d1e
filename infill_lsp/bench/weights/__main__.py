"""`python -m infill_lsp.bench.weights votes|fit|recalibrate REPOSITORY…`"""

import argparse
import asyncio
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from infill_lsp.bench.commits.offline import TypingSite, typing_sites
from infill_lsp.bench.weights.fit import PollExample, fitted_vote_weights, fitted_weights
from infill_lsp.bench.weights.recorded import RecordedEngine
from infill_lsp.bench.weights.replay import places, replies
from infill_lsp.decision.estimator import (
    STARTING_WEIGHTS_FILE,
    Estimator,
    Example,
    starting_estimator,
)
from infill_lsp.decision.policy import Policy
from infill_lsp.engines.opening import Observer, open_engine
from infill_lsp.predictor.poll import WEIGHTS_FILE
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.session.model import Model
from infill_lsp.settings import Settings
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.choosing import choose
from infill_lsp.text.edits import common_length
from infill_lsp.text.words import last_word

# The prompt is about as long as an editor's on a laptop, some seconds after a jump. Nothing is
# cancelled here, so batches may be large.
_SETTINGS = Settings(layout="plain", prompt_tokens=512, context_size=2048, batch_size=256)
# The model's probabilities are raised to these powers, to see whether the estimator adapts.
_EXPONENTS = {"as reported": 1, "too sure": 3, "too modest": 1 / 3}
_LINES_TO_LEARN = 200
# A reply may run on into the text below the site, of which this much is compared with it.
_CHARACTERS_BELOW = 200
# A word's later keys are much alike, so after its first few only every third is used.
_KEYS_ALWAYS_USED, _SAMPLE_STRIDE = 3, 3


def fit_votes(sites: Iterator[TypingSite]) -> None:
    """Rewrites the weights of the statistics' votes, which needs no model."""
    examples = [
        PollExample.of(statistics.poll(b""), _future(site, at))
        for site, at, cursor, statistics in places(sites)
        if len(last_word(cursor.left)) < _KEYS_ALWAYS_USED or at % _SAMPLE_STRIDE == 0
    ]
    _write(WEIGHTS_FILE, fitted_vote_weights(examples))
    print(f"Fitted the votes' weights to {len(examples):,} keys")


async def fit(model: Model, sites: Iterator[TypingSite]) -> None:
    """Rewrites the starting weights. A signal that the sample lacks keeps its weight."""
    examples: list[Example] = []
    async for site, at, reader in replies(model, sites, starting_estimator):
        policy = Policy.of(model.settings, reader.mixer.context.left)
        typed, said = _future(site, at), reader.candidate
        # The statistics answer both alone and after the model's text, so keys alternate the two.
        known = said.text if at % 2 else ""
        for candidate in (said, reader.mixer.continued(Candidate(), policy, known)):
            examples += candidate.forecast().examples(typed)
    weights = json.loads(STARTING_WEIGHTS_FILE.read_bytes()) | fitted_weights(examples)
    _write(STARTING_WEIGHTS_FILE, weights)
    print(f"Fitted {len(weights)} weights to {len(examples):,} examples")


async def count_right(model: Model, sites: Callable[[], Iterator[TypingSite]]) -> tuple[int, int]:
    """Learns from the first lines. Returns the sample's right suggestions, and all those shown."""
    estimator = starting_estimator()
    verdicts: list[bool] = []

    def learned() -> Estimator:
        return estimator

    # The first pass only teaches the estimator, so its verdicts are thrown away.
    for typed_sites in (_first_lines(sites()), sites()):
        verdicts, shown_until = [], ("", 0)
        async for site, at, reader in replies(model, typed_sites, learned):
            if site.seed == shown_until[0] and at < shown_until[1]:
                continue  # The last suggestion is being typed through.
            policy = Policy.of(model.settings, reader.mixer.context.left)
            choice, typed = choose(reader.mixer, policy, reader), _future(site, at)
            for forecast in choice.forecasts:
                estimator = estimator.after(forecast.examples(typed))
                if verdict := forecast.verdict(typed):
                    agreed = common_length(forecast.text[: forecast.offered], typed)
                    shown_until = site.seed, at + agreed
                    verdicts.append(verdict.is_right)
    return sum(verdicts), len(verdicts)


def _write(file: Path, weights: dict[str, float]) -> None:
    file.write_text(json.dumps(weights, indent=2, sort_keys=True) + "\n")


def _first_lines(sites: Iterator[TypingSite]) -> Iterator[TypingSite]:
    lines = 0
    for site in sites:
        if lines >= _LINES_TO_LEARN:
            return
        lines += sum(bool(line.strip()) for line in site.site.wanted[: site.site.stop].split("\n"))
        yield site


def _future(site: TypingSite, at: int) -> str:
    """The text that will follow the cursor once the site is typed."""
    return site.site.wanted[at:] + site.site.below[:_CHARACTERS_BELOW]


async def main(options: argparse.Namespace) -> None:
    def sites() -> Iterator[TypingSite]:
        for repository in options.repositories:
            yield from typing_sites(repository, options.commits, options.seed)

    if options.task == "votes":
        fit_votes(sites())
        return
    eagerness = "eager" if options.task == "fit" else "balanced"
    settings = replace(_SETTINGS, model=options.model, threads=options.threads, eagerness=eagerness)
    opened = await open_engine(settings, Observer())
    engine = RecordedEngine(opened.engine, opened.profile.vocabulary, options.answers)
    model = Model(opened.profile, engine, Encoder(opened.profile, engine), settings)
    try:
        if options.task == "fit":
            await fit(model, sites())
            return
        for name, exponent in _EXPONENTS.items():
            engine.exponent = exponent
            right, shown = await count_right(model, sites)
            print(f"{name}: {right} of {shown} right, after {_LINES_TO_LEARN} lines")
    finally:
        engine.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m infill_lsp.bench.weights")
    parser.add_argument("task", choices=["votes", "fit", "recalibrate"])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int, default=_SETTINGS.threads)
    parser.add_argument(
        "--answers", type=Path, default=Path("answers.db"), help="where answers are recorded"
    )
    parser.add_argument("--commits", type=int, default=13, help="for each repository")
    parser.add_argument("--seed", type=int, default=7)
    asyncio.run(main(parser.parse_args()))
