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
from infill_lsp.engines.opening import Observer, open_engine
from infill_lsp.engines.protocol import Engine
from infill_lsp.errors import UsageError
from infill_lsp.session.session import Session
from infill_lsp.settings import strict_settings
from infill_lsp.suggest.completion import Completion, as_completion
from infill_lsp.text.cursor import cursor_between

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
            opened = self._wait(open_engine(resolved.settings, _LoggingObserver()))
        except BaseException:
            self._loop.call_soon_threadsafe(self._loop.stop)
            raise
        self._session = Session(resolved.settings).attach(opened.profile, opened.engine)
        self._finalizer = weakref.finalize(self, _stop, opened.engine, self._loop)

    def complete(
        self, prefix: str, suffix: str = "", *, path: str | os.PathLike[str] | None = None
    ) -> Completion:
        """The best guess for the gap. `path` gives the language; the file is not read."""
        file = None if path is None else Path(path).absolute()
        cursor = replace(cursor_between(prefix, suffix), path=file)
        with self._lock:
            if not self._finalizer.alive:
                raise UsageError("This Infill is closed", "Make a new one.")
            return as_completion(self._wait(self._session.best_guess(cursor)))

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
