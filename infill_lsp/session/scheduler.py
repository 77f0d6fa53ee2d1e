"""Gives the engine to one piece of work at a time, the most urgent first."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from enum import IntEnum, auto
from typing import Any, TypeVar

from infill_lsp.suggest.generation import Generation

T = TypeVar("T")


class Priority(IntEnum):
    REQUEST = auto()
    LOOK_AHEAD = auto()
    NEXT_EDIT = auto()
    PREFILL = auto()


class Scheduler:
    def __init__(self) -> None:
        self.generation: Generation | None = None
        """The latest. It outlives the work that began it, so that the next can take it over."""
        self._tasks: dict[asyncio.Task[Any], Priority] = {}
        self._background: asyncio.Task[None] | None = None

    def start(self, priority: Priority, job: Callable[[], Awaitable[T]]) -> asyncio.Task[T]:
        """Cancels all work that is no more urgent, and waits for the rest."""
        self._cancel(priority)
        earlier = list(self._tasks)

        async def in_turn() -> T:
            if earlier:
                await asyncio.wait(earlier)
            return await job()

        task = asyncio.create_task(in_turn())
        self._tasks[task] = priority
        task.add_done_callback(self._tasks.pop)
        return task

    async def run(self, priority: Priority, job: Callable[[], Awaitable[T]]) -> T:
        """Raises CancelledError if other work takes its place."""
        return await self.start(priority, job)

    async def run_to_end(self, priority: Priority, job: Callable[[], Awaitable[T]]) -> T:
        """Starts it again whenever other work has taken its place."""
        while True:
            while urgent := [task for task, other in self._tasks.items() if other <= priority]:
                await asyncio.wait(urgent)
            task = self.start(priority, job)
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()
            if not task.cancelled():
                return task.result()

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """Replaces the earlier background work. It must take its turns through `run_to_end`."""
        if self._background:
            self._background.cancel()
        self._background = asyncio.create_task(work)

    def interrupt(self, priority: Priority = Priority.REQUEST) -> None:
        """Cancels the background work, and all that is no more urgent than this."""
        if self._background:
            self._background.cancel()
        self._cancel(priority)

    async def end_generation(self) -> None:
        if self.generation:
            await self.generation.end()

    def _cancel(self, priority: Priority) -> None:
        for task, other in self._tasks.items():
            if other >= priority:
                task.cancel()
