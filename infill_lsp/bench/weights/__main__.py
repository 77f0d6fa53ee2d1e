"""`python -m infill_lsp.bench.weights votes|fit|recalibrate REPOSITORY…`"""

import argparse
import asyncio
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from infill_lsp.bench.commits.offline import TypingSite, typing_sites
from infill_lsp.bench.weights.fit import PollExample, fitted_vote_weights, fitted_weights
from infill_lsp.bench.weights.recalibration import LINES_TO_LEARN, verdicts_after_learning
from infill_lsp.bench.weights.recorded import RecordedEngine
from infill_lsp.bench.weights.replay import keys, prompts, reply
from infill_lsp.decision.estimator import STARTING_WEIGHTS_FILE, Example, starting_estimator
from infill_lsp.decision.policy import Policy
from infill_lsp.engines.opening import Observer, open_engine
from infill_lsp.predictor.poll import WEIGHTS_FILE
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.session.model import Model
from infill_lsp.settings import Settings
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.text.words import last_word

_SETTINGS = Settings(
    # Recorded answers stay valid with this layout, however the default one changes.
    layout="plain",
    # An editor's prompt is about this long on a laptop, some seconds after a jump.
    prompt_tokens=512,
    context_size=2048,
    # Nothing is cancelled here, so batches may be large.
    batch_size=256,
)
# A word's later keys are much alike, so after its first few only every third is used.
_KEYS_ALWAYS_USED, _SAMPLE_STRIDE = 3, 3


def fit_votes(sites: Iterator[TypingSite]) -> None:
    """Rewrites the weights of the statistics' votes, which needs no model."""
    examples = [
        PollExample.of(key.statistics.poll(b""), key.future)
        for key in keys(sites)
        if len(last_word(key.context.left)) < _KEYS_ALWAYS_USED or key.at % _SAMPLE_STRIDE == 0
    ]
    _write(WEIGHTS_FILE, fitted_vote_weights(examples))
    print(f"Fitted the votes' weights to {len(examples):,} keys")


async def fit(model: Model, sites: Iterator[TypingSite]) -> None:
    """Rewrites the starting weights. A signal that the sample lacks keeps its weight."""
    examples: list[Example] = []
    async for key, prompt in prompts(model, sites):
        reader = await reply(model, key, prompt, starting_estimator())
        policy, said = Policy.of(model.settings, key.context.left), reader.candidate
        # The statistics answer both alone and after the model's text, so keys alternate the two.
        known = said.text if key.at % 2 else ""
        for candidate in (said, reader.mixer.continued(Candidate(), policy, known)):
            examples += candidate.forecast().examples(key.future)
    weights = json.loads(STARTING_WEIGHTS_FILE.read_bytes()) | fitted_weights(examples)
    _write(STARTING_WEIGHTS_FILE, weights)
    print(f"Fitted {len(weights)} weights to {len(examples):,} examples")


def _write(file: Path, weights: dict[str, float]) -> None:
    file.write_text(json.dumps(weights, indent=2, sort_keys=True) + "\n")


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
        for name, verdicts in (await verdicts_after_learning(model, engine, sites)).items():
            print(f"{name}: {sum(verdicts)} of {len(verdicts)} right, after {LINES_TO_LEARN} lines")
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
