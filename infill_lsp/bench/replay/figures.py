"""Runs both sides, one after the other, and turns their records into figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from infill_lsp.bench.baseline import start_baseline
from infill_lsp.bench.replay.editor import open_editor
from infill_lsp.bench.replay.episodes import Episode
from infill_lsp.bench.replay.plugin import Plugin
from infill_lsp.bench.replay.side import BASELINE, OURS
from infill_lsp.bench.replay.typist import CASES, Record, Sample, Typist
from infill_lsp.model.profile import Profile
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


@dataclass(frozen=True)
class Figures:
    cases: Mapping[str, Waits]
    characters: Mapping[str, int]
    saved_share: float
    cpu_seconds_per_minute: float
    memory: Mapping[str, int]


async def measure_typing(
    episodes: Sequence[Episode],
    sides: Sequence[str],
    profile: Profile,
    settings: Settings,
    advance: Callable[[str, int], None],
    *,
    seed: int,
    gpu: bool,
) -> dict[str, Figures]:
    records = {}
    if OURS in sides:
        async with open_editor(settings, sorted({one.root for one in episodes})) as editor:
            records[OURS] = await Typist(editor).replay(episodes, partial(advance, OURS))
    if BASELINE in sides:
        engine = await start_baseline(profile, settings, gpu=gpu)
        try:
            typist = Typist(Plugin(engine, seed))
            records[BASELINE] = await typist.replay(episodes, partial(advance, BASELINE))
        finally:
            engine.stop()
    return {side: figures_of(record) for side, record in records.items()}


def figures_of(record: Record) -> Figures:
    characters = record.characters
    return Figures(
        {case: _waits(record.samples[case]) for case in CASES if record.samples[case]},
        {name: int(count) for name, count in characters.items()},
        round(characters["saved"] / characters["typed in real time"], 3),
        round(record.real_time_cpu_seconds / record.real_time_seconds * 60, 1),
        record.memory,
    )


def times_quicker(figures: Mapping[str, Figures]) -> dict[str, float]:
    """The baseline's median wait over ours, for the cases that both sides met."""
    theirs = figures[BASELINE].cases if BASELINE in figures else {}
    ours = figures[OURS].cases if OURS in figures else {}
    return {
        case: round(theirs[case].median_ms / waits.median_ms, 1)
        for case, waits in ours.items()
        if case in theirs
    }


def _waits(samples: Sequence[Sample]) -> Waits:
    waits = [sample.wait_ms for sample in samples]
    tokens = [sample.answer.tokens for sample in samples]
    overheads = [sample.wait_ms - sample.answer.engine_ms for sample in samples]
    values = np.median(waits), np.percentile(waits, 95), np.median(tokens), np.median(overheads)
    shown = np.mean([bool(sample.answer.text) for sample in samples])
    return Waits(len(samples), *(round(float(value), 2) for value in (*values, shown)))
