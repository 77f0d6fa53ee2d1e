"""Builds the prompt for a cursor, and keeps the anchor that makes the next one cheap.

Anchored:  PRE text-above-anchor SUF text-below MID typed-since-anchor
Plain:     the family's own order, with the prefix running up to the cursor
"""

import copy
from dataclasses import dataclass

from infill_lsp.engines.protocol import Constraint, Engine
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.prompt.healing import heal
from infill_lsp.prompt.layout import Laid, Surroundings, lay_out
from infill_lsp.prompt.window import CHARACTERS_PER_TOKEN, cut_below, window_start
from infill_lsp.settings import Settings
from infill_lsp.syntax.languages import language_at
from infill_lsp.syntax.scan import is_only_closers
from infill_lsp.text.cursor import Cursor

_MOST_TYPED = 256
_LONG_LINE_TAIL = 16
_SUFFIX_SHARE = 0.25


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    constraint: Constraint
    window: range
    """The offsets of the text that it holds."""


@dataclass(frozen=True)
class Budget:
    above: int
    below: int
    typed: int


@dataclass(frozen=True)
class _Frame:
    """The frozen part of a prompt, with all that it was made from."""

    start: int
    above: str
    below: str
    surroundings: Surroundings
    budget: Budget
    laid: Laid
    suffix_length: int

    @property
    def anchor(self) -> int:
        return self.start + len(self.above)


class PromptBuilder:
    def __init__(self, profile: Profile, engine: Engine) -> None:
        self.encoder = Encoder(profile, engine)
        self._profile = profile
        self._context_size = engine.context_size
        self._can_constrain = engine.abilities.constraints
        self._frames: dict[str, _Frame] = {}
        self._starts: dict[str, int] = {}

    def forget(self, key: str) -> None:
        self._frames.pop(key, None)
        self._starts.pop(key, None)

    def begin_at(self, key: str, start: int) -> None:
        """Have a document's next window begin here, if the cursor is within reach of that."""
        self._frames.pop(key, None)
        self._starts[key] = start

    def copy(self) -> "PromptBuilder":
        """A builder with the same anchors, for a prompt that may never be used."""
        twin = copy.copy(self)
        twin._frames, twin._starts = dict(self._frames), dict(self._starts)
        return twin

    def room_for_context(self, settings: Settings) -> int:
        if not self._profile.family.other_file:
            return 0
        budget = self.budget(settings)
        used = budget.above + budget.below + budget.typed
        return min(settings.context_tokens, self._context_size * 3 // 4 - used)

    async def build(
        self,
        cursor: Cursor,
        settings: Settings,
        surroundings: Surroundings,
        budget: Budget | None = None,
    ) -> Prompt:
        budget = budget or self.budget(settings)
        # A user's grammar describes the suggestion, so the reply cannot also repeat typed text.
        heals = self._can_constrain and not settings.grammar
        anchored = heals and settings.layout == "anchored" and self._profile.can_anchor
        below = self._below(cursor, budget, anchored)

        frame = self._frames.get(cursor.key)
        typed = None
        if anchored and frame and _holds(frame, cursor, below, surroundings, budget):
            typed = await self._typed(cursor, frame.anchor, budget)
        if frame is None or typed is None:
            anchor, typed = await self._anchor(cursor, budget) if anchored else (cursor.offset, [])
            frame = await self._freeze(cursor, anchor, below, surroundings, budget)
            self._frames[cursor.key], self._starts[cursor.key] = frame, frame.start

        kept, constraint = frame.laid.ending + typed, Constraint()
        if heals:
            kept, constraint = heal(kept, self._profile.vocabulary)
        # The engine needs one token to start from, and EOS is what precedes a file in training.
        tokens = frame.laid.tokens + kept or [min(self._profile.stops, default=0)]
        return Prompt(tokens, constraint, range(frame.start, cursor.line_end + frame.suffix_length))

    def budget(self, settings: Settings) -> Budget:
        # The remaining quarter is for the markers, the path and the reply.
        typed = min(_MOST_TYPED, self._context_size // 4)
        total = min(settings.prompt_tokens, self._context_size * 3 // 4 - typed)
        below = int(total * _SUFFIX_SHARE) if self._profile.can_infill else 0
        return Budget(total - below, below, typed)

    def _below(self, cursor: Cursor, budget: Budget, anchored: bool) -> str:
        limit = budget.below * CHARACTERS_PER_TOKEN
        # Closers stay out of an anchored prompt, so that typing a paired bracket keeps the anchor.
        if anchored and is_only_closers(cursor.left, cursor.right, language_at(cursor)):
            return cursor.below(limit)
        return cursor.text[cursor.offset : cursor.offset + limit]

    async def _typed(self, cursor: Cursor, anchor: int, budget: Budget) -> list[int] | None:
        if cursor.offset - anchor > budget.typed * CHARACTERS_PER_TOKEN:
            return None
        tokens = await self.encoder.encode(cursor.text[anchor : cursor.offset])
        return tokens if len(tokens) <= budget.typed else None

    async def _anchor(self, cursor: Cursor, budget: Budget) -> tuple[int, list[int]]:
        """The line's start, or in a very long line a point shortly before the cursor."""
        for anchor in (cursor.line_start, max(cursor.line_start, cursor.offset - _LONG_LINE_TAIL)):
            if (typed := await self._typed(cursor, anchor, budget)) is not None:
                return anchor, typed
        return cursor.offset, []

    async def _freeze(
        self, cursor: Cursor, anchor: int, below: str, surroundings: Surroundings, budget: Budget
    ) -> _Frame:
        previous = self._starts.get(cursor.key)
        start = await window_start(self.encoder, cursor.text, anchor, budget.above, previous)
        above = cursor.text[start:anchor]
        suffix = await cut_below(self.encoder, below, budget.below)
        laid = await lay_out(self._profile, self.encoder, surroundings, above, suffix)
        return _Frame(start, above, below, surroundings, budget, laid, len(suffix))


def _holds(
    frame: _Frame, cursor: Cursor, below: str, surroundings: Surroundings, budget: Budget
) -> bool:
    return (
        frame.anchor <= cursor.offset
        and (frame.below, frame.surroundings, frame.budget) == (below, surroundings, budget)
        and cursor.text.startswith(frame.above, frame.start)
    )
