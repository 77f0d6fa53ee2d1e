"""The Python API."""

import asyncio
import logging
import os
import threading
import weakref
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from infill_lsp.engines.local.process import finish_leaving
from infill_lsp.engines.protocol import Engine
from infill_lsp.errors import UsageError
from infill_lsp.settings import strict_settings
from infill_lsp.suggest.completion import Completion
from infill_lsp.suggest.loading import Observer, load
from infill_lsp.text.cursor import cursor_between
from infill_lsp.workspace.workspace import Workspace

T = TypeVar("T")


class _LoggingObserver(Observer):
    def notice(self, message: str) -> None:
        logging.getLogger("infill_lsp").warning("%s", message)


class Infill:
    """A loaded model. Use it in a `with` block, or call `close`.

    Keyword arguments are settings, over those of config.toml and the environment. With no model
    on disk, it downloads the default. Every failure is an `InfillError`.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None, **settings: object) -> None:
        chosen = {"model": None if model is None else os.fspath(model), **settings}
        resolved = strict_settings(chosen, "an argument")
        # A loop in a thread of its own works whether or not the caller is running one.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=_run_and_close, args=(self._loop,), daemon=True).start()
        self._lock = threading.Lock()
        try:
            self._pipeline = self._wait(load(resolved.settings, _LoggingObserver())).pipeline
        except BaseException:
            self._loop.call_soon_threadsafe(self._loop.stop)
            raise
        self._finalizer = weakref.finalize(self, _stop, self._pipeline.engine, self._loop)

    def complete(
        self, prefix: str, suffix: str = "", *, path: str | os.PathLike[str] | None = None
    ) -> Completion:
        """The best guess for the gap. `path` gives the language; the file is not read."""
        file = None if path is None else Path(path).absolute()
        if file:
            Workspace().refuse_if_excluded(file)
        cursor = replace(cursor_between(prefix, suffix), path=file)
        with self._lock:
            if not self._finalizer.alive:
                raise UsageError("This Infill is closed", "Make a new one.")
            return self._wait(self._pipeline.complete(cursor))

    def close(self) -> None:
        with self._lock:
            self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()


def _run_and_close(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


def _stop(engine: Engine, loop: asyncio.AbstractEventLoop) -> None:
    engine.stop()
    finish_leaving()
    loop.call_soon_threadsafe(loop.stop)
