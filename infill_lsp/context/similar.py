"""Finds the places in other code whose lines most resemble those around the cursor."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from infill_lsp.workspace.workspace import IDENTIFIER

_LINES_ABOVE, _LINES_BELOW = 6, 3
_SHOWN_ABOVE, _SHOWN_BELOW = 2, 3
_DECAY = 0.7
_LONGEST_LINE = 200


@dataclass(frozen=True)
class Match:
    score: float
    lines: range


class Query:
    """The names on the lines near the cursor, by their distance from the cursor's line."""

    def __init__(self, above: Sequence[str], left: str, below: Sequence[str]) -> None:
        above = [line for line in above if line.strip()][-_LINES_ABOVE:]
        below = [line for line in below if line.strip()][:_LINES_BELOW]
        lines = enumerate([*above, left, *below], -len(above))
        self._lines = {distance: _names(line) for distance, line in lines}
        self.names = frozenset().union(*self._lines.values())

    def matches(self, lines: Sequence[str], rarity: Mapping[str, float]) -> Iterator[Match]:
        """A place scores for each line that is alike at the same distance from it.

        The line that stands where the cursor's does is then a good guess at what comes next.
        """
        numbers = [number for number, line in enumerate(lines) if line.strip()]
        scores = [0.0] * len(numbers)
        for row, number in enumerate(numbers):
            names = _names(lines[number])
            if self.names.isdisjoint(names):
                continue
            for distance, wanted in self._lines.items():
                if not (shared := wanted & names):
                    continue
                likeness = math.fsum(rarity.get(name, 1) for name in shared) / len(wanted | names)
                likeness *= _DECAY ** abs(distance)
                # A line more or less in between should not hide a match.
                for slip, share in ((0, 1.0), (-1, 0.3), (1, 0.3)):
                    if 0 <= row - distance + slip < len(numbers):
                        scores[row - distance + slip] += likeness * share
        for row, score in enumerate(scores):
            if score:
                first = numbers[max(0, row - _SHOWN_ABOVE)]
                last = numbers[min(len(numbers) - 1, row + _SHOWN_BELOW)]
                yield Match(score, range(first, last + 1))


def _names(line: str) -> frozenset[str]:
    return frozenset(IDENTIFIER.findall(line[:_LONGEST_LINE]))
