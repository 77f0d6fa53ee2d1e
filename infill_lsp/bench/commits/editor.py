"""An editor with one file, one cursor and at most one suggestion on screen."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from infill_lsp.bench.commits.provider import Provider
from infill_lsp.bench.commits.site import Suggestion
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import TextEdit

VIEW_LINES = 40


class Editor:
    def __init__(self, provider: Provider, file: Cursor, top: int) -> None:
        """Opens the file with line `top` at the top of the view, and the cursor there."""
        above = file.text.split("\n")[:top]
        self.cursor = replace(file, offset=sum(len(line) + 1 for line in above))
        self.shown: Suggestion | None = None
        self.on_shown: Callable[[], None] = lambda: None
        self._provider = provider
        self._top = top
        self._request: asyncio.Task[None] | None = None
        self._asks_again = False
        provider.opened(self.cursor, self._refresh)
        provider.moved(self.cursor, self._view)

    def jump(self, offset: int) -> None:
        self.dismiss()
        self.cursor = replace(self.cursor, offset=offset)
        if self._line not in self._view:
            self._top = max(0, self._line - VIEW_LINES // 2)
        self._provider.moved(self.cursor, self._view)

    def edit(self, edit: TextEdit, offset: int) -> None:
        """Asks for nothing. Leaves the cursor at `offset`."""
        self.dismiss()
        self._provider.edited(self.cursor, edit)
        self.cursor = replace(self.cursor, text=edit.applied_to(self.cursor.text), offset=offset)

    def type(self, text: str, offset: int) -> None:
        """Inserts at `offset`. A suggestion that begins with the text stays on screen."""
        shown = self.shown if offset == self.cursor.offset else None
        self.edit(TextEdit(offset, offset, text), offset + len(text))
        self._top = max(self._top, self._line - VIEW_LINES + 1)
        if shown and shown.text.startswith(text):
            self._show(replace(shown, text=shown.text[len(text) :]))

    def accept(self, taken: Suggestion, offset: int) -> None:
        """`taken` is the suggestion on screen or its first line. Leaves the cursor at `offset`."""
        assert self.shown
        start, rest = self.cursor.offset, self.shown.text[len(taken.text) :]
        closers = self.shown.replace - taken.replace
        self.edit(TextEdit(start, start + taken.replace, taken.text), offset)
        self._top = max(self._top, self._line - VIEW_LINES + 1)
        self._provider.accepted(len(taken.text), partial=bool(rest))
        if offset == start + len(taken.text):
            self._show(Suggestion(rest, closers))

    def ask(self) -> None:
        self._request = asyncio.create_task(self._ask())

    async def prepare(self) -> None:
        await self._provider.prepare(self.cursor, self._view)

    async def answer(self) -> None:
        if self._request:
            await self._request

    def dismiss(self) -> None:
        """Raises the error of a request that has failed."""
        request, self._request, self.shown = self._request, None, None
        if request and not request.cancel():
            request.result()

    @property
    def _line(self) -> int:
        return self.cursor.text.count("\n", 0, self.cursor.offset)

    @property
    def _view(self) -> range:
        return range(self._top, self._top + VIEW_LINES)

    def _refresh(self) -> None:
        """Only where the editor has asked before, and after the answer to that."""
        self._asks_again = True
        if self._request and self._request.done() and not self._request.exception():
            self.ask()

    async def _ask(self) -> None:
        self._asks_again = True
        while self._asks_again:
            self._asks_again = False
            answer = await self._provider.suggest(self.cursor)
            if answer and (not self.shown or answer.text.startswith(self.shown.text)):
                self._show(answer)

    def _show(self, suggestion: Suggestion) -> None:
        """Unless it would change nothing."""
        start = self.cursor.offset
        if suggestion.text not in ("", self.cursor.text[start : start + suggestion.replace]):
            self.shown = suggestion
            self.on_shown()
