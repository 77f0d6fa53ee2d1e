"""Runs one completion at a time: the newest request wins, and no reply is for a stale text."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from infill_lsp.context.gather import OpenFile
from infill_lsp.context.privacy import is_excluded
from infill_lsp.document import Cursor
from infill_lsp.errors import EngineError
from infill_lsp.lsp.backend import Backend
from infill_lsp.suggest.completion import IN_COMMENT, UNSURE, Completion

_REST_BEFORE_CONTEXT_SECONDS = 1
_REASONS = {UNSURE: "unsure", IN_COMMENT: "excluded"}


@dataclass(frozen=True)
class Outcome:
    completions: list[Completion]
    reason: str | None = None
    evaluated_tokens: int = 0
    wait_ms: int = 0


class Requests:
    def __init__(self, backend: Backend, open_files: Callable[[], list[OpenFile]]) -> None:
        self._open_files = open_files
        self._backend = backend
        self._running: tuple[str, asyncio.Task[Outcome]] | None = None
        self._preparing: asyncio.Task[None] | None = None

    def start(self, cursor: Cursor, *, invoked: bool) -> asyncio.Task[Outcome]:
        """The task is cancelled if it is superseded."""
        self.stop()
        task = asyncio.create_task(self._answer(cursor, invoked))
        self._running = cursor.key, task
        return task

    def prepare(self, cursor: Cursor, on_prepared: Callable[[int], None]) -> None:
        """`on_prepared` gets the number of context snippets, unless something interrupts."""
        if self._preparing:
            self._preparing.cancel()
        self._preparing = asyncio.create_task(self._prepare(cursor, on_prepared))

    def changed(self, key: str) -> None:
        if self._running and self._running[0] == key:
            self._running[1].cancel()
        if self._preparing:
            self._preparing.cancel()

    def stop(self) -> None:
        if self._running:
            self._running[1].cancel()
        if self._preparing:
            self._preparing.cancel()

    async def _answer(self, cursor: Cursor, invoked: bool) -> Outcome:
        started = time.perf_counter()
        if cursor.path and is_excluded(cursor.path):
            return Outcome([], "excluded")
        pipeline = await self._backend.ready() if invoked else self._backend.pipeline
        if pipeline is None:
            return Outcome([], "error" if self._backend.has_failed else "loading")
        try:
            completions = await pipeline.suggest(cursor, invoked=invoked)
        except EngineError as error:
            self._backend.crashed(pipeline, error)
            return Outcome([], "error")
        offered = [completion for completion in completions if completion.text]
        newest = completions[-1]
        return Outcome(
            offered,
            None if offered else _REASONS.get(newest.stop, "nothing"),
            int(newest.timings["evaluated_tokens"]),
            round((time.perf_counter() - started) * 1000),
        )

    async def _prepare(self, cursor: Cursor, on_prepared: Callable[[int], None]) -> None:
        if self._running:
            await asyncio.wait([self._running[1]])
        if self._backend.has_failed or (cursor.path and is_excluded(cursor.path)):
            return
        if pipeline := await self._backend.ready():
            try:
                await pipeline.prepare(cursor)
                await asyncio.sleep(_REST_BEFORE_CONTEXT_SECONDS)
                on_prepared(len((await pipeline.widen(cursor, self._open_files())).snippets))
            except EngineError as error:
                self._backend.crashed(pipeline, error)
