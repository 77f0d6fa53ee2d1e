"""Decides which prompt a cursor gets: the whole one, or a stopgap until that has been evaluated."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter

from infill_lsp.engines.local.embedded import EmbeddedEngine
from infill_lsp.engines.protocol import Engine
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.builder import Prompt, PromptBuilder
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.prompt.stopgap import Stopgaps, allowance
from infill_lsp.settings import Settings
from infill_lsp.suggest.saved import Saved, SavedPrompts, trim_saved_prompts
from infill_lsp.suggest.surroundings import ContextKeeper
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import common_length
from infill_lsp.text.snapshot import Snapshot

_WORTH_SAVING_TOKENS = 128
# How far a prompt may turn out to exceed the allowance before it is given up.
_TOLERANCE = 2


class Planner:
    def __init__(self, profile: Profile, engine: Engine, settings: Settings) -> None:
        self.improvements = 0
        """Counts the times that a fuller prompt has come into use."""
        self._engine = engine
        self._ledger = engine.prompt_cache
        self._settings = settings
        self._builder = PromptBuilder(profile, engine)
        self._context = ContextKeeper(self._builder.encoder)
        self._stopgaps = Stopgaps(engine.prompt_cache) if engine.prompt_cache else None
        self._saved = SavedPrompts(engine) if isinstance(engine, EmbeddedEngine) else None
        self._seen: set[str] = set()
        self._unsaved: set[str] = set()

    def configure(self, settings: Settings) -> None:
        if settings.context_tokens != self._settings.context_tokens:
            self._context.forget_all()
        sizes = attrgetter("prompt_wait_ms", "prompt_tokens", "context_tokens")
        if self._ledger and sizes(settings) != sizes(self._settings):
            self._stopgaps = Stopgaps(self._ledger)
        self._settings = settings

    def forget(self, key: str) -> None:
        self._builder.forget(key)
        self._context.forget(key)
        self._seen.discard(key)
        self._unsaved.discard(key)
        if self._stopgaps:
            self._stopgaps.forget(key)

    def for_guessing(self) -> "Planner":
        """A twin for text that may never be typed, which must not move the real anchors."""
        twin = copy.copy(self)
        twin._builder, twin._saved = self._builder.copy(), None
        twin._stopgaps = self._stopgaps and self._stopgaps.copy()
        return twin

    def cost(self, prompt: Prompt) -> int:
        return self._ledger.cost(prompt.tokens) if self._ledger else len(prompt.tokens)

    def is_far_too_slow(self, prompt: Prompt) -> bool:
        allowed = allowance(self._ledger, self._settings) if self._ledger else float("inf")
        return self.cost(prompt) > allowed * _TOLERANCE

    async def whole(self, cursor: Cursor) -> Prompt:
        return await self._builder.build(cursor, self._settings, self._context.current(cursor))

    async def quick(self, cursor: Cursor) -> Prompt:
        """The fullest prompt that the engine can evaluate within `prompt_wait_ms`."""
        self._recall_window(cursor)
        whole = await self.whole(cursor)
        await self._recall_state(cursor, whole)
        if self._stopgaps is None:
            return whole
        surroundings = self._context.current(cursor)
        return await self._stopgaps.choose(
            cursor, self._settings, whole, self._builder, surroundings
        )

    async def prefill(self, cursor: Cursor, open_files: Sequence[Snapshot]) -> Surroundings:
        """Evaluate the whole prompt. New context counts only then, so no keystroke waits for it."""
        needs_context = not self._context.is_fresh(cursor) and cursor.path is not None
        prompt, surroundings = await self.whole(cursor), self._context.current(cursor)
        budget, trial = self._builder.room_for_context(self._settings), None
        if needs_context and budget > 0:
            surroundings = await self._context.propose(cursor, prompt.window, open_files, budget)
            trial = self._builder.copy()
            prompt = await trial.build(cursor, self._settings, surroundings)
        if (cost := self.cost(prompt)) >= _WORTH_SAVING_TOKENS:
            self._unsaved.add(cursor.key)
        if cost or cursor.key in self._unsaved:
            await self._engine.prefill(prompt.tokens)
        if trial:
            self._builder = trial
            self._context.keep_proposal(cursor)
        had_stopgap = self._stopgaps is not None and self._stopgaps.forget(cursor.key)
        self.improvements += had_stopgap or trial is not None
        await self._save(cursor, prompt, surroundings)
        return surroundings

    def _find_saved(self, cursor: Cursor) -> Saved | None:
        if self._saved and cursor.path and self._settings.saved_prompts_mb:
            return self._saved.find(cursor.path)
        return None

    def _recall_window(self, cursor: Cursor) -> None:
        """A saved state is of use only if the prompt begins as it did then."""
        if cursor.key not in self._seen:
            self._seen.add(cursor.key)
            if saved := self._find_saved(cursor):
                self._builder.begin_at(cursor.key, saved.start)
                if self._settings.context_tokens:
                    self._context.adopt(cursor, saved.offset, saved.surroundings)

    async def _recall_state(self, cursor: Cursor, prompt: Prompt) -> None:
        cost = self.cost(prompt)
        if self._saved and cursor.path and cost >= _WORTH_SAVING_TOKENS:
            saved = self._find_saved(cursor)
            left = len(prompt.tokens) - common_length(prompt.tokens, saved.tokens if saved else [])
            if saved and cost - left >= _WORTH_SAVING_TOKENS:
                await self._saved.restore(cursor.path, saved)

    async def _save(self, cursor: Cursor, prompt: Prompt, surroundings: Surroundings) -> None:
        most_bytes = self._settings.saved_prompts_mb << 20
        if self._saved and cursor.path and cursor.key in self._unsaved and most_bytes:
            await self._saved.save(cursor.path, prompt, cursor.offset, surroundings)
            with suppress(OSError):
                trim_saved_prompts(most_bytes)
        self._unsaved.discard(cursor.key)
