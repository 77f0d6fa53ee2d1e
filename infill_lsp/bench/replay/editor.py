"""Our side: the real language server, driven over stdio as an editor would."""

import asyncio
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from infill_lsp.bench.replay.side import Answer
from infill_lsp.errors import InfillError
from infill_lsp.settings import Settings
from infill_lsp.suggest.ahead import may_work_ahead
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import common_length

_AUTOMATIC = 2
_PREPARING_ENGINES = ("embedded", "llama-server")


class Editor:
    def __init__(self, server: asyncio.subprocess.Process, settings: Settings) -> None:
        self._server = server
        self._settings = settings
        self._ids = count(1)
        self._texts: dict[str, str] = {}
        self._place: dict[str, Any] = {}
        self._outcome: dict[str, Any] = {}
        self._inbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        self._reading = asyncio.create_task(self._read())

    async def start(self, roots: Sequence[Path]) -> None:
        options = {
            "capabilities": {"general": {"positionEncodings": ["utf-32"]}},
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name} for root in roots],
            "initializationOptions": asdict(self._settings),
        }
        await self._call("initialize", options)
        self._send("initialized", {})
        while (await self._receive()).get("params", {}).get("state") != "ready":
            pass

    def show(self, cursor: Cursor) -> None:
        document, known = {"uri": cursor.key}, self._texts.get(cursor.key)
        versioned = {**document, "version": next(self._ids)}
        if known is None:
            opened = {**versioned, "languageId": "", "text": cursor.text}
            self._send("textDocument/didOpen", {"textDocument": opened})
        elif known != cursor.text:
            changed = {"textDocument": versioned, "contentChanges": [_change(known, cursor.text)]}
            self._send("textDocument/didChange", changed)
        self._texts[cursor.key] = cursor.text
        self._place = {"textDocument": document, "position": _position(cursor.text, cursor.offset)}

    async def ask(self, cursor: Cursor) -> Answer:
        self.show(cursor)
        return await self.ask_again()

    async def ask_again(self) -> Answer:
        asked = {**self._place, "context": {"triggerKind": _AUTOMATIC}}
        items = await self._call("textDocument/inlineCompletion", asked)
        text = items[0]["insertText"] if items else ""
        return Answer(text, self._outcome["evaluatedTokens"], self._outcome["engineMs"])

    async def rest(self) -> None:
        if self._settings.engine in _PREPARING_ENGINES and may_work_ahead(self._settings):
            self._send("infill/cursor", self._place)
            while (await self._receive()).get("method") != "infill/prepared":
                pass

    def processes(self) -> dict[str, psutil.Process]:
        server = psutil.Process(self._server.pid)
        children = sorted(server.children(recursive=True), key=lambda one: one.memory_info().rss)
        return {"server": server, "engine": children[-1]} if children else {"server": server}

    async def _call(self, method: str, params: dict[str, Any]) -> Any:
        self._send(method, params, id=(number := next(self._ids)))
        while (message := await self._receive()).get("id") != number:
            pass
        return message["result"]

    def _send(self, method: str, params: dict[str, Any], **more: int) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _receive(self) -> dict[str, Any]:
        message = await self._inbox.get()
        params = message.get("params", {})
        if message.get("method") == "infill/outcome":
            self._outcome = params
        elif message.get("method") == "infill/status" and params["state"] == "error":
            raise InfillError("The language server failed", params["message"])
        elif not message:
            raise InfillError("The language server ended", "Run `infill doctor`.")
        return message

    async def _read(self) -> None:
        """In a task of its own, so that a cancelled request leaves no message half read."""
        assert self._server.stdout
        with suppress(asyncio.IncompleteReadError):
            while header := await self._server.stdout.readuntil(b"\r\n\r\n"):
                body = await self._server.stdout.readexactly(int(header.split()[1]))
                self._inbox.put_nowait(json.loads(body))
        self._inbox.put_nowait({})


@asynccontextmanager
async def open_editor(settings: Settings, roots: Sequence[Path]) -> AsyncIterator[Editor]:
    """With a home of its own, so that no saved prompt or running engine helps it."""
    with tempfile.TemporaryDirectory() as home:
        server = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "infill_lsp.lsp.main"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={**os.environ, "INFILL_HOME": home},
        )
        try:
            editor = Editor(server, settings)
            await editor.start(roots)
            yield editor
        finally:
            assert server.stdin
            server.stdin.close()
            await server.wait()


def _change(old: str, new: str) -> dict[str, Any]:
    start = common_length(old, new)
    tail = common_length(old[start:][::-1], new[start:][::-1])
    span = {"start": _position(old, start), "end": _position(old, len(old) - tail)}
    return {"range": span, "text": new[start : len(new) - tail]}


def _position(text: str, offset: int) -> dict[str, int]:
    line_start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": offset - line_start}
