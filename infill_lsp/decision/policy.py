"""Weighs the keys that a suggestion would save against the cost of reading a wrong one."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace

from infill_lsp.settings import Settings
from infill_lsp.text.words import is_word

# The typist of docs/benchmarks.md, in seconds: a key, a glance, and reading one character.
_KEY, _GLANCE, _CHARACTER = 0.15, 0.3, 0.02
KEYS_BEFORE_NOTICE = 2
"""Inside a word, a user types this many more keys before they notice a suggestion."""
# A suggestion too short to repay a glance counts as this many seconds, so that it shows if it is
# nearly certain. The value is a judgement.
_LEAST_SAVING = 0.1
# What a wrong suggestion costs if it is read, in seconds, apart from reading its characters. It
# stands in the way of the right one that would have come a key or two later. Time saved is level
# from 0.6 to 2, so the default is set by the share right.
_PRICES = {"shy": 5.0, "balanced": 1.5, "eager": 0.5}
# A flash is a wrong suggestion that the next keys remove unread. It costs this share of the price,
# which is a judgement too.
_PRICE_OF_A_FLASH = 0.05
# Of the suggestions whose first word is wrong, this share is assumed to agree with the next keys,
# and so to stay until it is read.
_WRONG_BUT_NOT_YET_REMOVED = 0.15
# A reply is read on for as long as this many more keys, all certain, could make it the best.
_KEYS_HOPED_FOR = 40


@dataclass(frozen=True)
class Beginning:
    """A candidate up to `end`."""

    end: int
    keys: int
    """How many keys it would take to type."""
    chance: float
    """Our estimate that all of it is right."""
    probability: float
    """The model's own probability for it."""
    first_chance: float = 1
    """Our estimate that the parts with its first `KEYS_BEFORE_NOTICE` keys are right."""


@dataclass(frozen=True)
class Policy:
    price: float
    """What a wrong suggestion costs if it is read, in seconds, whatever its length."""
    min_confidence: float | None = None
    """The user's own threshold on the model's probability, which takes the price's place."""
    is_in_word: bool = False
    """Inside a word the user types on. Elsewhere they may pause, and read whatever is shown."""
    most_parts: int = sys.maxsize
    """The user's `max_tokens`, for which a word of the statistics counts as a token."""

    @classmethod
    def of(cls, settings: Settings, left: str = "") -> "Policy":
        """`left` is the line up to the cursor."""
        most = settings.max_tokens if settings.max_tokens >= 0 else sys.maxsize
        return cls(_PRICES[settings.eagerness], settings.min_confidence, is_word(left[-1:]), most)

    def worth(self, beginning: Beginning) -> float:
        """The seconds that showing it is expected to save."""
        typed_meanwhile = KEYS_BEFORE_NOTICE if self.is_in_word else 0
        saving, wrong = _saving(beginning.keys - typed_meanwhile), 1 - beginning.chance
        # A flash is cheap, but not cheap enough to risk for a suggestion that saves no time.
        if self.is_in_word and saving > _LEAST_SAVING:
            flashes = (1 - beginning.first_chance) * (1 - _WRONG_BUT_NOT_YET_REMOVED)
            wrong -= flashes * (1 - _PRICE_OF_A_FLASH)
        return beginning.chance * saving - wrong * self._cost(beginning.keys)

    def needed_chance(self, keys: int) -> float:
        """From this chance on, a suggestion of that length is worth reading."""
        if self.min_confidence is not None:
            return self.min_confidence
        return self._cost(keys) / (self._cost(keys) + _saving(keys))

    def allows(self, beginning: Beginning) -> bool:
        if self.min_confidence is not None:
            return beginning.probability >= self.min_confidence
        return self.worth(beginning) > 0

    def merit(self, beginning: Beginning) -> tuple[float, int]:
        """Of two beginnings that are allowed, the one with the greater merit is shown."""
        if self.min_confidence is not None:
            return 0, beginning.keys
        return self.worth(beginning), beginning.keys

    def ranked(self, beginnings: Iterable[Beginning]) -> list[Beginning]:
        """The beginnings that are better than silence, the best first."""
        return sorted(filter(self.allows, beginnings), key=self.merit, reverse=True)

    def is_hopeless(self, so_far: Beginning) -> bool:
        """Whether nothing that follows could be shown, so that generating may stop."""
        if self.min_confidence is not None:
            return not self.allows(so_far)
        return self.worth(replace(so_far, keys=so_far.keys + _KEYS_HOPED_FOR)) <= 0

    def _cost(self, keys: int) -> float:
        """The seconds that a wrong suggestion costs if it is read."""
        return self.price + keys * _CHARACTER


def _saving(keys: int) -> float:
    """The seconds that a right suggestion saves: its keys, less Tab and the reading."""
    return max((keys - 1) * _KEY - _GLANCE - keys * _CHARACTER, _LEAST_SAVING)
