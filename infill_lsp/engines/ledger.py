"""A client's account of what an engine has cached, and of how quickly it evaluates the rest.

It follows llama.cpp's rules for keeping prompts. Where it is wrong, because another client or the
engine's own limit pushed a prompt out, the next request corrects it.
"""

import math
import time
from collections.abc import Sequence

# A prompt that begins with less of the last one than this has that one set aside, not overwritten.
SIMILARITY = 0.97

_SMALLEST_TIMED = 16
_NEWEST_WEIGHT = 0.3


class Ledger:
    def __init__(self, capacity: int = 16_000, lifetime: float = math.inf) -> None:
        """It sets aside `capacity` tokens, and forgets all after `lifetime` seconds of rest."""
        self.tokens_per_second: float | None = None
        self._prompts: list[list[int]] = []
        self._capacity = capacity
        self._lifetime = lifetime
        self._used = time.monotonic()

    def cost(self, prompt: Sequence[int]) -> int:
        """How many of its tokens the engine would have to evaluate."""
        if time.monotonic() - self._used > self._lifetime:
            self._prompts.clear()
        return len(prompt) - max((_kept(known, prompt) for known in self._prompts), default=0)

    def began(self, prompt: Sequence[int], cached: int) -> None:
        """The engine found `cached` tokens of this prompt, and is evaluating the others."""
        known = [known for known in self._prompts if _kept(known, prompt) <= cached + 1]
        best = max(reversed(known), key=lambda known: _kept(known, prompt), default=None)
        if best is not None and (shared := _kept(best, prompt)):
            is_overwritten = shared > len(prompt) * SIMILARITY and shared >= len(best) / 2
            if is_overwritten or best is not self._prompts[-1] or shared == len(best):
                known.remove(best)
        while known and sum(map(len, known)) > self._capacity:
            del known[0]
        self._prompts = [*known, []]
        self.holds(prompt[:cached])

    def holds(self, tokens: Sequence[int]) -> None:
        """How far the request that began last has come."""
        self._prompts[-1:] = [list(tokens)]
        self._used = time.monotonic()

    def timed(self, tokens: int, milliseconds: float) -> None:
        if tokens >= _SMALLEST_TIMED and milliseconds > 0:
            newest = tokens / milliseconds * 1000
            known = self.tokens_per_second or newest
            self.tokens_per_second = known + (newest - known) * _NEWEST_WEIGHT


def common_length(one: Sequence[int], other: Sequence[int]) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if list(one[low:middle]) == list(other[low:middle]):
            low = middle
        else:
            high = middle - 1
    return low


def _kept(known: Sequence[int], prompt: Sequence[int]) -> int:
    """The common beginning, unless it is too little of `known` for the engine to look there."""
    shared = common_length(known, prompt)
    return shared if shared >= len(known) / 4 else 0
