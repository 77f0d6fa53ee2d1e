"""Text that may follow the cursor, in parts, and how likely each part is."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import mul

from infill_lsp.decision.labels import Forecast, unindented
from infill_lsp.decision.policy import KEYS_BEFORE_NOTICE, Beginning
from infill_lsp.decision.signals import Signals
from infill_lsp.suggest.options import Option


@dataclass(frozen=True)
class Part:
    """One of the model's tokens, less any typed text that it repeats, or a word of statistics."""

    text: str
    probability: float
    """The model's own probability. For a word of the statistics, it is the same as `chance`."""
    chance: float
    """Our estimate that the part is right, if the parts before it are."""
    signals: Signals = field(default_factory=dict)
    alternatives: Sequence[Option] = ()
    """What the model nearly said in its place."""


@dataclass(frozen=True)
class Candidate:
    parts: tuple[Part, ...] = ()
    text: str = ""

    def followed_by(self, part: Part) -> "Candidate":
        return Candidate((*self.parts, part), self.text + part.text)

    def cut(self, end: int) -> "Candidate":
        return Candidate(self.parts[: self._count_before(end)], self.text[:end])

    def beginning(self, end: int | None = None) -> Beginning:
        """The candidate up to `end`, or all of it."""
        end = len(self.text) if end is None else end
        count, keys = self._count_before(end), len(unindented(self.text[:end]))
        first = self._chances[self._count_before(min(end, KEYS_BEFORE_NOTICE))]
        return Beginning(end, keys, self._chances[count], self._probabilities[count], first)

    def tokens(self, end: int) -> tuple[tuple[str, float], ...]:
        placed = self._placed()[: self._count_before(end)]
        return tuple((part.text[: end - start], part.probability) for start, part in placed)

    def forks(self) -> list[str]:
        """Beginnings that lead to alternatives, the likeliest first."""
        forks = [
            ((probability or 0) * self.beginning(start).probability, self.text[:start] + text)
            for start, part in self._placed()
            for text, probability, _ in part.alternatives
            if text.strip() and "\ufffd" not in text
        ]
        return [fork for _, fork in sorted(forks, reverse=True)]

    def part_ends(self) -> list[int]:
        return list(accumulate(len(part.text) for part in self.parts))

    def forecast(self, offered: int = 0, skipped: int = 0) -> Forecast:
        """The text up to `offered` was shown, less the `skipped` characters that shaping drops."""
        ends = zip(self.part_ends(), self.parts, strict=True)
        parts = [(end - skipped, part.signals) for end, part in ends if end > skipped]
        chance = self.beginning(offered).chance
        return Forecast(self.text[skipped:], parts, max(0, offered - skipped), chance)

    def _placed(self) -> list[tuple[int, Part]]:
        """Each part with the offset at which it starts."""
        return list(zip(self._starts, self.parts, strict=True))

    def _count_before(self, end: int) -> int:
        """How many parts start before `end`."""
        return bisect_left(self._starts, end)

    @cached_property
    def _starts(self) -> list[int]:
        ends = zip(self.part_ends(), self.parts, strict=True)
        return [end - len(part.text) for end, part in ends]

    @cached_property
    def _chances(self) -> list[float]:
        """At index n, the chance that the first n parts are right.

        The products are cached because `beginning` is called for many ends of one candidate.
        """
        return list(accumulate((part.chance for part in self.parts), mul, initial=1.0))

    @cached_property
    def _probabilities(self) -> list[float]:
        """At index n, the model's probability of the first n parts."""
        return list(accumulate((part.probability for part in self.parts), mul, initial=1.0))
