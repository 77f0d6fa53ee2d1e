"""Turns records into figures, each with a bootstrap interval over commits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from infill_lsp.bench.commits.records import LEAVES, SITE, WHOLE, Record, Stroke
from infill_lsp.bench.commits.site import KINDS
from infill_lsp.bench.estimates import Estimate, median, ratio

ALL = "all"


@dataclass(frozen=True)
class Figure:
    """`count` is what it rests on: keys, sites, pauses, accepts, waits or commits."""

    count: int
    value: float
    low: float
    high: float


def figures_of(records: Sequence[Record]) -> dict[str, dict[str, Figure]]:
    """By the kind of line, and then by name. A figure that rests on nothing is left out."""
    found = {ALL: _of_lines(records, KINDS) | _of_commits(records)}
    found |= {kind: _of_lines(records, (kind,)) for kind in KINDS}
    return {
        kind: {name: figure for name, figure in figures.items() if figure}
        for kind, figures in found.items()
    }


def _of_lines(records: Sequence[Record], kinds: Sequence[str]) -> dict[str, Figure | None]:
    strokes = [(record.commit, stroke) for record in records for stroke in record.strokes]

    def share(among: Callable[[Stroke], object], test: Callable[[Stroke], object]) -> Figure | None:
        chosen = [(id, one) for id, one in strokes if one.kind in kinds and among(one)]
        return _ratio([(id, bool(test(one)), 1) for id, one in chosen])

    def is_shown_at_pause(stroke: Stroke) -> bool:
        return stroke.is_after_pause and stroke.shown > 1

    keys = [(id, one, sum(one.keys.get(kind, 0) for kind in kinds)) for id, one in strokes]
    lines = [(one.commit, line) for one in records for line in one.foresights if line.kind in kinds]
    figures = {
        "keys_saved": _ratio([(id, n - (one.kind in kinds), n) for id, one, n in keys]),
        "sites_helped": share(lambda one: one.at == 0, lambda one: one.accepted),
        "shown_at_pauses": share(lambda one: one.is_after_pause, is_shown_at_pause),
        "right_at_pauses": share(is_shown_at_pause, lambda one: one.right == WHOLE),
        "first_line_right_at_pauses": share(is_shown_at_pause, lambda one: one.right),
        "accepted_length": _median(
            [(id, one.accepted) for id, one in strokes if one.accepted and one.kind in kinds]
        ),
        "foreseen": _ratio([(id, line.foreseen, line.characters) for id, line in lines]),
    }
    for cause, name in ((SITE, "at_site"), (LEAVES, "after_leaving")):
        waits = [
            (record.commit, wait.ms)
            for record in records
            for wait in record.waits
            if wait.cause == cause and wait.kind in kinds
        ]
        figures[f"shown_{name}"] = _ratio([(id, ms is not None, 1) for id, ms in waits])
        figures[f"wait_{name}_ms"] = _median([(id, ms) for id, ms in waits if ms is not None])
    return figures


def _of_commits(records: Sequence[Record]) -> dict[str, Figure | None]:
    per_minute = ratio((one.commit, one.cpu_seconds, one.seconds / 60) for one in records)
    return {
        "seconds_per_commit": _ratio([(one.commit, one.seconds, 1) for one in records]),
        "cpu_seconds_per_commit": _ratio([(one.commit, one.cpu_seconds, 1) for one in records]),
        "cpu_seconds_per_minute": _figure(len(records), per_minute),
    }


def _ratio(rows: Sequence[tuple[str, float, int]]) -> Figure | None:
    return _figure(sum(count for _, _, count in rows), ratio(rows))


def _median(rows: Sequence[tuple[str, float]]) -> Figure | None:
    return _figure(len(rows), median(rows))


def _figure(count: int, estimate: Estimate | None) -> Figure | None:
    return Figure(count, estimate.value, estimate.low, estimate.high) if estimate else None
