"""Runs one completion at a time, and works ahead between them.

The newest request wins, no reply is for a stale text, and any keystroke interrupts the work ahead.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from infill_lsp.errors import InfillError
from infill_lsp.lsp.backend import Backend
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.completion import Completion
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

# Evaluation stops only between batches, so it must not begin between two keystrokes.
_REST_SECONDS = 1
_REPLY_SECONDS = 0.005
_REASONS: dict[str, str] = {Stop.UNSURE: "unsure", Stop.IN_COMMENT: "excluded"}


@dataclass(frozen=True)
class Outcome:
    completions: list[Completion]
    reason: str | None = None
    evaluated_tokens: int = 0
    wait_ms: int = 0
    engine_ms: float = 0


class Requests:
    def __init__(self, backend: Backend, open_files: Callable[[], list[Snapshot]]) -> None:
        self._open_files = open_files
        self._backend = backend
        self._running: tuple[str, asyncio.Task[Outcome]] | None = None
        self._ahead: tuple[str, int, asyncio.Task[int | None]] | None = None

    def start(self, cursor: Cursor, *, invoked: bool) -> asyncio.Task[Outcome]:
        """The task is cancelled if it is superseded."""
        self.stop()
        task = asyncio.create_task(self._answer(cursor, invoked))
        self._running = cursor.key, task
        self._start_ahead(cursor, task)
        return task

    def prepare(self, cursor: Cursor, on_prepared: Callable[[int], None]) -> None:
        """`on_prepared` gets the number of context snippets, unless something interrupts."""
        if (
            self._ahead
            and self._ahead[:2] == (cursor.key, cursor.offset)
            and not self._ahead[2].done()
        ):
            task = self._ahead[2]
        else:
            task = self._start_ahead(cursor, None)

        def report(_: object) -> None:
            if not task.cancelled() and (snippets := task.result()) is not None:
                on_prepared(snippets)

        task.add_done_callback(report)

    def changed(self, key: str) -> None:
        if self._running and self._running[0] == key:
            self._running[1].cancel()
        self._stop_ahead()

    def stop(self) -> None:
        if self._running:
            self._running[1].cancel()
        self._stop_ahead()

    def _stop_ahead(self) -> None:
        if self._ahead:
            self._ahead[2].cancel()
        self._ahead = None

    def _start_ahead(
        self, cursor: Cursor, request: asyncio.Task[Outcome] | None
    ) -> asyncio.Task[int | None]:
        self._stop_ahead()
        task = asyncio.create_task(self._work_ahead(cursor, request))
        self._ahead = cursor.key, cursor.offset, task
        return task

    async def _answer(self, cursor: Cursor, invoked: bool) -> Outcome:
        started = time.perf_counter()
        if cursor.path and Workspace().is_excluded(cursor.path):
            return Outcome([], "excluded")
        pipeline = await self._backend.ready() if invoked else self._backend.pipeline
        if pipeline is None:
            return Outcome([], "error" if self._backend.has_failed else "loading")
        try:
            completions = await pipeline.suggest(cursor, invoked=invoked)
        except InfillError as error:
            self._backend.failed(pipeline, error)
            return Outcome([], "error")
        offered = [completion for completion in completions if completion.text]
        newest = completions[-1]
        return Outcome(
            offered,
            None if offered else _REASONS.get(newest.stop, "nothing"),
            int(newest.timings["evaluated_tokens"]),
            round((time.perf_counter() - started) * 1000),
            newest.timings["engine_ms"],
        )

    async def _work_ahead(
        self, cursor: Cursor, request: asyncio.Task[Outcome] | None
    ) -> int | None:
        """`request` is the one for this cursor. Returns how many snippets it prepared."""
        if self._running:
            await asyncio.wait([self._running[1]])
        if request and (request.cancelled() or request.exception()):
            request = None
        outcome = request.result() if request else None
        # The reply leaves first.
        await asyncio.sleep(_REPLY_SECONDS)
        if cursor.path and Workspace().is_excluded(cursor.path):
            return None
        pipeline = await self._backend.loaded()
        if pipeline is None or not pipeline.works_ahead:
            return None
        is_typing = outcome is not None and outcome.reason in (None, "unsure", "nothing")
        shown = outcome.completions[0] if outcome and outcome.completions else None
        try:
            await (pipeline.look_ahead(cursor, shown) if is_typing else pipeline.prepare(cursor))
            await asyncio.sleep(_REST_SECONDS)
            surroundings = await pipeline.prefill(cursor, self._open_files())
            if is_typing:
                await pipeline.look_ahead(cursor, shown)
            return len(surroundings.snippets)
        except InfillError as error:
            self._backend.failed(pipeline, error)
            return None
