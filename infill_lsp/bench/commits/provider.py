"""Where the editor gets its suggestions: a language server, or the baseline."""

from collections.abc import Callable
from itertools import count

import psutil

from infill_lsp.bench.client import AUTOMATIC, Client, Params, position, span
from infill_lsp.bench.commits.site import Suggestion
from infill_lsp.bench.plugin import FullPlugin
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import TextEdit


class Provider:
    """It is told all that happens in the editor, and may ignore everything but `suggest`."""

    def opened(self, cursor: Cursor, refresh: Callable[[], None]) -> None:
        """`refresh` makes the editor ask again at the same place."""

    def edited(self, before: Cursor, edit: TextEdit) -> None:
        pass

    def moved(self, cursor: Cursor, view: range) -> None:
        pass

    def accepted(self, characters: int, *, partial: bool) -> None:
        pass

    async def prepare(self, cursor: Cursor, view: range) -> None:
        """Returns when the whole prompt is ready."""

    async def suggest(self, cursor: Cursor) -> Suggestion | None:
        raise NotImplementedError

    def processes(self) -> dict[str, psutil.Process]:
        return {}


class ServerProvider(Provider):
    def __init__(self, client: Client, *, prepares: bool) -> None:
        self._client = client
        self._prepares = prepares
        self._versions = count(1)

    def opened(self, cursor: Cursor, refresh: Callable[[], None]) -> None:
        self._client.handlers["infill/refresh"] = lambda _: refresh()
        document = {**self._versioned(cursor), "languageId": cursor.language, "text": cursor.text}
        self._client.notify("textDocument/didOpen", {"textDocument": document})

    def edited(self, before: Cursor, edit: TextEdit) -> None:
        change = {"range": span(before.text, edit.start, edit.end), "text": edit.text}
        changed = {"textDocument": self._versioned(before), "contentChanges": [change]}
        self._client.notify("textDocument/didChange", changed)

    def moved(self, cursor: Cursor, view: range) -> None:
        self._client.notify("infill/cursor", _place_in_view(cursor, view))

    def accepted(self, characters: int, *, partial: bool) -> None:
        self._client.notify("infill/accepted", {"characters": characters, "partial": partial})

    async def prepare(self, cursor: Cursor, view: range) -> None:
        if self._prepares:
            await self._client.prepare(_place_in_view(cursor, view))

    async def suggest(self, cursor: Cursor) -> Suggestion | None:
        asked = {**_place(cursor), "context": AUTOMATIC}
        items = await self._client.request("textDocument/inlineCompletion", asked, cancels=True)
        return suggestion_of(items[0], cursor) if items else None

    def processes(self) -> dict[str, psutil.Process]:
        return self._client.processes()

    def _versioned(self, cursor: Cursor) -> Params:
        return {"uri": cursor.key, "version": next(self._versions)}


class BaselineProvider(Provider):
    def __init__(self, plugin: FullPlugin) -> None:
        self._plugin = plugin

    async def suggest(self, cursor: Cursor) -> Suggestion | None:
        text = (await self._plugin.ask(cursor)).text
        return Suggestion(text) if text else None

    def processes(self) -> dict[str, psutil.Process]:
        return self._plugin.processes()


def suggestion_of(item: Params, cursor: Cursor) -> Suggestion | None:
    """None for an item that would change the text left of the cursor, which editors do not show."""
    start = end = cursor.offset
    if "range" in item:
        start, end = (_offset(cursor.text, item["range"][side]) for side in ("start", "end"))
    text, typed = item["insertText"], cursor.text[start : cursor.offset]
    if not start <= cursor.offset <= end or not text.startswith(typed):
        return None
    return Suggestion(text[len(typed) :], end - cursor.offset)


def _offset(text: str, place: dict[str, int]) -> int:
    lines = text.split("\n", place["line"])
    return len(text) - len(lines[-1]) + place["character"]


def _place(cursor: Cursor) -> Params:
    return {"textDocument": {"uri": cursor.key}, "position": position(cursor.text, cursor.offset)}


def _place_in_view(cursor: Cursor, view: range) -> Params:
    lines = cursor.text.split("\n")
    last = min(view.stop, len(lines)) - 1
    start, end = {"line": view.start, "character": 0}, {"line": last, "character": len(lines[last])}
    return {**_place(cursor), "visibleRange": {"start": start, "end": end}}
