"""Runs a side, and turns its record into figures."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

import numpy as np

from infill_lsp.bench.baseline import start_baseline
from infill_lsp.bench.plugin import Plugin
from infill_lsp.bench.replay.editor import open_editor
from infill_lsp.bench.replay.episodes import Episode
from infill_lsp.bench.replay.side import BASELINE, OURS
from infill_lsp.bench.replay.typist import CASES, THROUGH, EpisodeTypist, TimedAnswer, TypingRecord
from infill_lsp.engines.opening import Chosen
from infill_lsp.settings import Settings


@dataclass(frozen=True)
class Waits:
    """Medians, but for `p95_ms`. `shown` is the share of requests that got a suggestion."""

    count: int
    median_ms: float
    p95_ms: float
    tokens: float
    overhead_ms: float
    shown: float
    shown_median_ms: float | None
    """Of those requests alone, since silence is quick."""


@dataclass(frozen=True)
class Figures:
    cases: Mapping[str, Waits]
    characters: Mapping[str, int]
    saved_share: float
    cpu_seconds_per_minute: float
    memory: Mapping[str, int]


async def measure_ours(
    episodes: Sequence[Episode], settings: Settings, typists: int, advance: Callable[[], None]
) -> Figures:
    """Each typist has a language server and some of the episodes, and all type at once."""
    roots, record = sorted({episode.root for episode in episodes}), TypingRecord()
    async with AsyncExitStack() as stack:
        editors = [
            await stack.enter_async_context(open_editor(settings, roots)) for _ in range(typists)
        ]
        await asyncio.gather(
            *(
                EpisodeTypist(editor, record).replay(episodes[index::typists], advance)
                for index, editor in enumerate(editors)
            )
        )
    return figures_of(record)


async def measure_baseline(
    episodes: Sequence[Episode],
    model: Chosen,
    settings: Settings,
    seed: int,
    advance: Callable[[], None],
) -> Figures:
    engine, record = await start_baseline(model.profile, settings, gpu=model.gpu), TypingRecord()
    try:
        await EpisodeTypist(Plugin(engine, seed), record).replay(episodes, advance)
    finally:
        engine.stop()
    return figures_of(record)


def figures_of(record: TypingRecord) -> Figures:
    characters = record.characters
    return Figures(
        {case: _waits(record.samples[case]) for case in CASES if record.samples[case]},
        {name: int(count) for name, count in characters.items()},
        round(characters["saved"] / characters["typed in real time"], 3),
        round(record.real_time_cpu_seconds / record.real_time_seconds * 60, 1),
        record.memory,
    )


def times_quicker(figures: Mapping[str, Figures]) -> dict[str, float]:
    """The baseline's median wait over ours, for the cases in which both sides ask the model."""
    theirs = figures[BASELINE].cases if BASELINE in figures else {}
    ours = figures[OURS].cases if OURS in figures else {}
    return {
        case: round(theirs[case].median_ms / waits.median_ms, 1)
        for case, waits in ours.items()
        if case in theirs and case != THROUGH
    }


def _waits(samples: Sequence[TimedAnswer]) -> Waits:
    waits = [sample.wait_ms for sample in samples]
    tokens = [sample.answer.tokens for sample in samples]
    overheads = [sample.wait_ms - sample.answer.engine_ms for sample in samples]
    values = np.median(waits), np.percentile(waits, 95), np.median(tokens), np.median(overheads)
    shown = [sample.wait_ms for sample in samples if sample.answer.text]
    median, p95, evaluated, overhead = (round(float(value), 2) for value in values)
    share = round(len(shown) / len(samples), 2)
    shown_median = round(float(np.median(shown)), 2) if shown else None
    return Waits(len(samples), median, p95, evaluated, overhead, share, shown_median)
