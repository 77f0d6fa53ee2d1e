"""The baseline as a typist meets it: one request at a time, and a cache for typing through."""

import asyncio
import time
from collections import deque
from dataclasses import replace

import psutil

from infill_lsp.bench.baseline import DEFAULT_WINDOW, Window, ask_baseline, is_repeat
from infill_lsp.bench.replay.side import SideAnswer
from infill_lsp.engines.local.embedded import EmbeddedEngine
from infill_lsp.text.cursor import Cursor

_REMEMBERED = 250
_MOST_TYPED_THROUGH = 128


class Plugin:
    def __init__(self, engine: EmbeddedEngine, seed: int, window: Window = DEFAULT_WINDOW) -> None:
        self._engine = engine
        self._seed = seed
        self._window = window
        self._cache: deque[tuple[Cursor, str]] = deque(maxlen=_REMEMBERED)
        self._request: asyncio.Task[SideAnswer] | None = None

    async def ask(self, cursor: Cursor) -> SideAnswer:
        """A request that the typist has overtaken still ends, and its reply is remembered."""
        if self._recall(cursor) is None:
            await self.rest()
        if (known := self._recall(cursor)) is not None:
            return SideAnswer(known)
        self._request = asyncio.create_task(self._ask_engine(cursor))
        return await asyncio.shield(self._request)

    async def rest(self) -> None:
        if self._request:
            await asyncio.shield(self._request)

    async def stop(self) -> None:
        if self._request:
            self._request.cancel()
            await asyncio.gather(self._request, return_exceptions=True)

    def processes(self) -> dict[str, psutil.Process]:
        return {"engine": psutil.Process(self._engine.pid)}

    async def _ask_engine(self, cursor: Cursor, prefetch_for: Cursor | None = None) -> SideAnswer:
        started = time.perf_counter()
        text, usage = await ask_baseline(
            self._engine, cursor, self._seed, self._window, prefetch_for
        )
        self._cache.appendleft((cursor, text))
        return SideAnswer(text, usage.evaluated_tokens, (time.perf_counter() - started) * 1000)

    def _recall(self, cursor: Cursor) -> str | None:
        for asked, text in self._cache:
            typed = cursor.text[asked.offset : cursor.offset]
            has_rest = not typed or (text.startswith(typed) and text != typed)
            if has_rest and 0 <= cursor.offset - asked.offset <= _MOST_TYPED_THROUGH:
                without = cursor.text[: asked.offset] + cursor.text[cursor.offset :]
                if (asked.key, asked.text) == (cursor.key, without):
                    return text[len(typed) :]
        return None


class FullPlugin(Plugin):
    """Also hides repeats, and prefetches what follows the suggestion on screen."""

    def __init__(
        self, engine: EmbeddedEngine, seed: int, window: Window, *, prefetches: bool
    ) -> None:
        super().__init__(engine, seed, window)
        self._prefetches = prefetches

    async def ask(self, cursor: Cursor) -> SideAnswer:
        answer = await super().ask(cursor)
        if not answer.text.strip() or is_repeat(answer.text, cursor):
            return replace(answer, text="")
        before = cursor.text[: cursor.offset] + answer.text
        accepted = replace(cursor, text=before + cursor.text[cursor.offset :], offset=len(before))
        is_idle = self._request is None or self._request.done()
        if self._prefetches and is_idle and self._recall(accepted) is None:
            self._request = asyncio.create_task(self._ask_engine(accepted, cursor))
        return answer
