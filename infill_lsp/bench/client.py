"""A client of the real language server, over stdio."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from infill_lsp.errors import InfillError

OUR_SERVER = (sys.executable, "-P", "-m", "infill_lsp.lsp.main")
AUTOMATIC = {"triggerKind": 2}
PREPARING_ENGINES = ("embedded", "llama-server")
"""The engines that can evaluate a prompt ahead of a request."""

Params = dict[str, Any]
AskPeer = Callable[[Params], Awaitable[object]]
"""Answers `infill/askLanguageServer`, as an editor with other language servers does."""


class Client:
    """Positions are in code points. Once the server has failed, whatever waits for it raises."""

    def __init__(self, server: asyncio.subprocess.Process, ask_peer: AskPeer | None = None) -> None:
        self.handlers: dict[str, Callable[[Params], object]] = {}
        self._server = server
        self._ask_peer = ask_peer
        self._ids = count(1)
        self._replies: dict[int, asyncio.Future[Params]] = {}
        self._reading = asyncio.create_task(self._read())

    async def start(self, settings: Mapping[str, object], roots: Sequence[Path]) -> None:
        ready = asyncio.Event()
        self.handlers["infill/status"] = lambda new: (
            ready.set() if new["state"] == "ready" else None
        )
        options = {
            "capabilities": {
                "general": {"positionEncodings": ["utf-32"]},
                "experimental": {"infill": {"languageServers": self._ask_peer is not None}},
            },
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name} for root in roots],
            "initializationOptions": settings,
        }
        await self.request("initialize", options)
        self.notify("initialized", {})
        await self._wait(asyncio.create_task(ready.wait()))

    def notify(self, method: str, params: Params) -> None:
        self._send({"method": method, "params": params})

    async def request(self, method: str, params: Params | None, *, cancels: bool = False) -> Any:
        """With `cancels`, the server is told when the caller gives up."""
        number = next(self._ids)
        reply = self._replies[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method, "params": params})
        try:
            await self._wait(reply)
        finally:
            if self._replies.pop(number, None) and cancels:
                self.notify("$/cancelRequest", {"id": number})
        if "error" in reply.result():
            cause = f"The language server refused {method}: {reply.result()['error']['message']}"
            raise InfillError(cause, "Run `infill doctor`.")
        return reply.result()["result"]

    async def prepare(self, place: Params) -> None:
        """Waits until the server has the whole prompt for this place."""
        prepared = asyncio.Event()
        self.handlers["infill/prepared"] = lambda _: prepared.set()
        self.notify("infill/cursor", place)
        await self._wait(asyncio.create_task(prepared.wait()))

    def processes(self) -> dict[str, psutil.Process]:
        """The engine is taken to be the child that uses the most memory."""
        server = psutil.Process(self._server.pid)
        children = sorted(server.children(recursive=True), key=lambda one: one.memory_info().rss)
        return {"server": server, "engine": children[-1]} if children else {"server": server}

    async def close(self) -> None:
        assert self._server.stdin
        self._server.stdin.close()
        await self._server.wait()
        with suppress(InfillError):
            await self._reading

    async def _wait(self, awaited: asyncio.Future[Any]) -> None:
        """Waits for `awaited`, but raises the server's error if that comes first."""
        try:
            await asyncio.wait([awaited, self._reading], return_when=asyncio.FIRST_COMPLETED)
        finally:
            is_missing = awaited.cancel()
        if is_missing:
            self._reading.result()

    def _send(self, message: Params) -> None:
        assert self._server.stdin
        if not self._reading.done():
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _read(self) -> None:
        assert self._server.stdout
        with suppress(asyncio.IncompleteReadError):
            while header := await self._server.stdout.readuntil(b"\r\n\r\n"):
                body = await self._server.stdout.readexactly(int(header.split()[1]))
                self._receive(json.loads(body))
        raise InfillError("The language server ended", "Run `infill doctor`.")

    def _receive(self, message: Params) -> None:
        method, params = message.get("method"), message.get("params", {})
        if method is None:
            if (reply := self._replies.pop(message["id"], None)) and not reply.done():
                reply.set_result(message)
        elif method == "infill/askLanguageServer" and self._ask_peer:
            asyncio.ensure_future(self._ask_peer(params)).add_done_callback(
                partial(self._send_answer, message["id"])
            )
        elif "id" in message:
            self._send({"id": message["id"], "result": None})
        elif method == "infill/status" and params["state"] == "error":
            raise InfillError("The language server failed", params["message"])
        elif method in self.handlers:
            self.handlers[method](params)

    def _send_answer(self, request_id: int, answer: asyncio.Future[object]) -> None:
        """Like an editor, it answers with nothing if the other language server has failed."""
        has_failed = answer.cancelled() or answer.exception()
        self._send({"id": request_id, "result": None if has_failed else answer.result()})


@asynccontextmanager
async def open_client(
    settings: Mapping[str, object],
    roots: Sequence[Path],
    home: Path,
    command: Sequence[str] = OUR_SERVER,
    ask_peer: AskPeer | None = None,
) -> AsyncIterator[Client]:
    """The server keeps its data in `home`, so the user's own data neither helps nor changes."""
    server = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={**os.environ, "INFILL_HOME": str(home)},
    )
    client = Client(server, ask_peer)
    try:
        await client.start(settings, roots)
        yield client
        await client.request("shutdown", None)
    finally:
        await client.close()


def position(text: str, offset: int) -> dict[str, int]:
    line_start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": offset - line_start}


def span(text: str, start: int, end: int) -> Params:
    return {"start": position(text, start), "end": position(text, end)}
