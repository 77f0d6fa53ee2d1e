"""Our side: the real language server, driven as an editor would."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from itertools import count
from pathlib import Path

import psutil

from infill_lsp.bench.client import (
    AUTOMATIC,
    PREPARING_ENGINES,
    Client,
    Params,
    open_client,
    position,
    span,
)
from infill_lsp.bench.replay.side import SideAnswer
from infill_lsp.session.power import may_work_ahead
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import edit_between


class ServerSide:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._versions = count(1)
        self._texts: dict[str, str] = {}
        self._place: Params = {}
        self._outcome: Params = {}
        client.handlers["infill/outcome"] = self._outcome.update

    def show(self, cursor: Cursor) -> None:
        document, known = {"uri": cursor.key}, self._texts.get(cursor.key)
        versioned = {**document, "version": next(self._versions)}
        if known is None:
            opened = {**versioned, "languageId": "", "text": cursor.text}
            self._client.notify("textDocument/didOpen", {"textDocument": opened})
        elif known != cursor.text:
            changed = {"textDocument": versioned, "contentChanges": [_change(known, cursor.text)]}
            self._client.notify("textDocument/didChange", changed)
        self._texts[cursor.key] = cursor.text
        self._place = {"textDocument": document, "position": position(cursor.text, cursor.offset)}

    async def ask(self, cursor: Cursor) -> SideAnswer:
        self.show(cursor)
        return await self.ask_again()

    async def ask_again(self) -> SideAnswer:
        asked = {**self._place, "context": AUTOMATIC}
        items = await self._client.request("textDocument/inlineCompletion", asked)
        text = items[0]["insertText"] if items else ""
        return SideAnswer(text, self._outcome["evaluatedTokens"], self._outcome["engineMs"])

    async def rest(self) -> None:
        if self._settings.engine in PREPARING_ENGINES and may_work_ahead(self._settings):
            await self._client.prepare(self._place)

    def processes(self) -> dict[str, psutil.Process]:
        return self._client.processes()


@asynccontextmanager
async def open_editor(settings: Settings, roots: Sequence[Path]) -> AsyncIterator[ServerSide]:
    async with open_client(asdict(settings), roots) as client:
        yield ServerSide(client, settings)


def _change(old: str, new: str) -> Params:
    edit = edit_between(old, new)
    return {"range": span(old, edit.start, edit.end), "text": edit.text}
