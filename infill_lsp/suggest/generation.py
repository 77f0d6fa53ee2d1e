"""One generation. It outlives the request that began it, for as long as the typing agrees."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from infill_lsp.engines.protocol import Constraint, Step
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.cache import Mark
from infill_lsp.suggest.reading import DIVERGED, Reading

# An editor cancels one request just before it sends the next.
_GRACE_SECONDS = 0.2
# Further behind the typing than this, a new start is quicker than catching up.
_MOST_CHARACTERS_BEHIND = 6


@dataclass
class EngineClock:
    """Adds up the time spent waiting for tokens."""

    seconds: float = 0


class Generation:
    def __init__(
        self,
        place: CursorContext,
        healed: Constraint,
        stream: AsyncGenerator[Step, None],
        reading: Reading,
        clock: EngineClock,
    ) -> None:
        self.key = place.cursor.key
        self.healed = healed
        self._mark = Mark.of(place)
        self._steps: list[Step] = []
        self._reading: Reading | None = reading
        self._clock = clock
        self._waiters = 0
        self._last_step_at = 0.0
        self._task = asyncio.create_task(self._generate(stream))
        self._task.add_done_callback(self._ended)

    @property
    def has_begun(self) -> bool:
        return bool(self._steps) or self._task.done()

    @property
    def _is_running(self) -> bool:
        return not (self._task.done() or self._task.cancelling())

    def typed_since(self, place: CursorContext) -> str | None:
        """What was typed since this began, if it may have foreseen that."""
        said = "".join(step.text for step in self._steps)[len(self.healed.text) :]
        most = len(said) + _MOST_CHARACTERS_BEHIND * self._is_running
        typed = self._mark.typed_since(place, most + 1)
        if typed is None or len(typed) > most or not typed.startswith(said[: len(typed)]):
            return None
        return typed

    async def serve(self, reading: Reading) -> bool:
        """Go on for another cursor. Returns whether that gave it an answer."""
        if not any(map(reading.take, self._steps)) and self._is_running:
            self._reading = reading
            await self.wait()
        return reading.stop not in (None, DIVERGED)

    async def wait(self, seconds: float | None = None) -> None:
        self._waiters += 1
        started = time.perf_counter()
        try:
            await asyncio.wait([self._task], timeout=seconds)
        finally:
            self._waiters -= 1
            if not self._task.done():
                asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._end_if_abandoned)
        ended = self._last_step_at if self._task.done() else time.perf_counter()
        self._clock.seconds += max(0, ended - started)
        if self._task.done():
            self._task.result()

    async def end(self) -> None:
        """Returns once the engine has been told."""
        if self._task.cancel():
            await asyncio.wait([self._task])

    def _ended(self, task: asyncio.Task[None]) -> None:
        # It holds the whole document.
        self._reading = None
        # A failure that nobody waited for comes up again with the next request.
        if not task.cancelled():
            task.exception()

    def _end_if_abandoned(self) -> None:
        if not self._waiters:
            self._task.cancel()

    async def _generate(self, stream: AsyncGenerator[Step, None]) -> None:
        async with aclosing(stream):
            async for step in stream:
                self._last_step_at = time.perf_counter()
                self._steps.append(step)
                if self._reading is None or self._reading.take(step):
                    return
