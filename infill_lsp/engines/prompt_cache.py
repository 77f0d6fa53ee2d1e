"""A client's account of what an engine has cached, and of how quickly it evaluates the rest.

It follows llama.cpp's rules for keeping prompts. It can be wrong: another client or the engine's
own limit may push a prompt out, and tokens written after a cancellation may tip the choice between
two similar ones. The next request corrects it.
"""

import math
import time
from collections.abc import Sequence

from infill_lsp.text.edits import common_length

# A prompt that begins with less of the last one than this has that one set aside, not overwritten.
SIMILARITY = 0.97

_SMALLEST_TIMED = 16
_NEWEST_WEIGHT = 0.3
# Until a prompt has been timed, assume a slow CPU.
_ASSUMED_TOKENS_PER_SECOND = 50
# Recalling a prompt takes as long as evaluating a few tokens.
_WORTH_RECALLING = 12
_WORTH_KEEPING = 128


class PromptCacheModel:
    def __init__(self, capacity: int = 16_000, lifetime: float = math.inf) -> None:
        """It sets aside `capacity` tokens, and forgets all after `lifetime` seconds of rest."""
        self.tokens_per_second: float | None = None
        self._slot: list[int] = []
        self._aside: list[list[int]] = []
        self._capacity = capacity
        self._lifetime = lifetime
        self._used = time.monotonic()

    def cost(self, prompt: Sequence[int]) -> int:
        """How many of its tokens the engine would have to evaluate."""
        if time.monotonic() - self._used > self._lifetime:
            self._slot, self._aside = [], []
        tokens = list(prompt)
        return len(tokens) - common_length(self.to_recall(tokens) or self._source(tokens), tokens)

    @property
    def speed(self) -> float:
        return self.tokens_per_second or _ASSUMED_TOKENS_PER_SECOND

    def to_recall(self, prompt: list[int]) -> list[int] | None:
        """A prompt that is set aside, and should be sent again just before this one.

        By itself the engine passes over a long prompt of which little is needed, and destroys the
        rest of one that it does take. From the slot, it sets a copy aside before it cuts.
        """
        best = max(self._aside, key=lambda known: common_length(known, prompt), default=None)
        if best is None or self._overwrites(best) or best[: len(self._slot)] == self._slot != []:
            return None
        source, shared = self._source(prompt), common_length(best, prompt)
        if source is best:
            return best if len(best) - shared > _WORTH_KEEPING else None
        return best if shared - common_length(source, prompt) > _WORTH_RECALLING else None

    def began(self, prompt: Sequence[int], cached: int) -> None:
        """The engine found `cached` tokens of this prompt, and is evaluating the others."""
        tokens = list(prompt)
        source = self._source(tokens)
        if not self._overwrites(tokens):
            self._set_aside(self._slot)
        # Either the source has moved into the slot, or the engine has lost it.
        if source is not self._slot or common_length(source, tokens) > cached + 1:
            self._aside = [known for known in self._aside if known is not source]
        self.holds(tokens[:cached])

    def holds(self, tokens: Sequence[int]) -> None:
        """How far the request that began last has come."""
        self._slot = list(tokens)
        self._used = time.monotonic()

    def timed(self, tokens: int, milliseconds: float) -> None:
        if tokens >= _SMALLEST_TIMED and milliseconds > 0:
            newest = tokens / milliseconds * 1000
            known = self.tokens_per_second or newest
            self.tokens_per_second = known + (newest - known) * _NEWEST_WEIGHT

    def _overwrites(self, prompt: list[int]) -> bool:
        shared = common_length(self._slot, prompt)
        return shared > len(prompt) * SIMILARITY and shared >= len(self._slot) / 2

    def _source(self, prompt: list[int]) -> list[int]:
        """A prompt is taken back only if more of it is kept than of the best one so far."""
        best, most = self._slot, common_length(self._slot, prompt)
        best_share = most / len(best) if best else -1
        for known in () if self._overwrites(prompt) else self._aside:
            shared = common_length(known, prompt)
            if shared > most and (share := shared / len(known)) > best_share and share >= 0.25:
                best, most, best_share = known, shared, share
        return best

    def _set_aside(self, tokens: list[int]) -> None:
        if tokens and not any(known[: len(tokens)] == tokens for known in self._aside):
            self._aside = [known for known in self._aside if tokens[: len(known)] != known]
            self._aside.append(tokens)
        while sum(map(len, self._aside)) > self._capacity:
            del self._aside[0]
