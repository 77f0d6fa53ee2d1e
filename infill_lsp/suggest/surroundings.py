"""Keeps each document's project context, which changes only when a new one is ready."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from infill_lsp.context.gather import gather
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

# A new context costs a whole prompt, so one serves until the cursor has moved this far.
_CHARACTERS_SERVED = 1000
_TOKENS_PER_HEADING = 4


@dataclass(frozen=True)
class _Kept:
    offset: int
    surroundings: Surroundings


class ContextKeeper:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._workspace = Workspace()
        self._kept: dict[str, _Kept] = {}
        self._proposed: dict[str, _Kept] = {}

    def current(self, cursor: Cursor) -> Surroundings:
        kept = self._kept.get(cursor.key)
        return kept.surroundings if kept else Surroundings(cursor.shown_path)

    def is_fresh(self, cursor: Cursor) -> bool:
        return _serves(self._kept, cursor)

    async def propose(
        self, cursor: Cursor, window: range, open_files: Sequence[Snapshot], budget: int
    ) -> Surroundings:
        """An interrupted proposal is made again, so that the work spent on it adds up."""
        if not _serves(self._proposed, cursor):
            gathered = await self._gather(cursor, window, open_files, budget)
            self._proposed[cursor.key] = _Kept(cursor.offset, gathered)
        return self._proposed[cursor.key].surroundings

    async def _gather(
        self, cursor: Cursor, window: range, open_files: Sequence[Snapshot], budget: int
    ) -> Surroundings:
        root = cursor.root
        for snapshot in open_files:
            self._workspace.update(snapshot)
        snippets = await asyncio.to_thread(gather, cursor, window, self._workspace)
        tokens = await self._encoder.encode_all([f"{s.path}\n{s.text}" for s in snippets])
        chosen = []
        for snippet, size in zip(snippets, map(len, tokens), strict=True):
            if size + _TOKENS_PER_HEADING <= budget:
                chosen.append(snippet)
                budget -= size + _TOKENS_PER_HEADING
        # The best goes last, nearest to the cursor.
        return Surroundings(cursor.shown_path, root.name if root else "", tuple(reversed(chosen)))

    def keep_proposal(self, cursor: Cursor) -> None:
        if proposed := self._proposed.pop(cursor.key, None):
            self._kept[cursor.key] = proposed

    def adopt(self, cursor: Cursor, offset: int, surroundings: Surroundings) -> None:
        """Take up a context that was made for `offset` before a restart, if it still serves."""
        self._kept[cursor.key] = _Kept(offset, surroundings)
        if surroundings.path != cursor.shown_path or not self.is_fresh(cursor):
            self.forget(cursor.key)

    def forget(self, key: str) -> None:
        self._kept.pop(key, None)
        self._proposed.pop(key, None)

    def forget_all(self) -> None:
        self._kept.clear()
        self._proposed.clear()


def _serves(contexts: dict[str, _Kept], cursor: Cursor) -> bool:
    """Also drops a context that quotes a file which has since been ignored."""
    kept = contexts.get(cursor.key)
    if kept is None:
        return False
    paths = {snippet.path for snippet in kept.surroundings.snippets} - {cursor.shown_path}
    if (root := cursor.root) and not all(Workspace().may_quote(root / p, root) for p in paths):
        del contexts[cursor.key]
        return False
    return abs(cursor.offset - kept.offset) <= _CHARACTERS_SERVED
