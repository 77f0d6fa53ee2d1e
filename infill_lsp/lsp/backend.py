"""Keeps a model loaded behind the server: in the background, and again after a failure."""

import asyncio
import time

from lsprotocol import types

from infill_lsp.engines.remote.connecting import is_remote
from infill_lsp.errors import EngineError, InfillError, Interrupted
from infill_lsp.lsp.reporting import Reporter
from infill_lsp.model.store.locate import Progress
from infill_lsp.settings import Settings
from infill_lsp.suggest.loading import Observer, load
from infill_lsp.suggest.pipeline import Pipeline

# The pause before each new start. A local engine then gives up; a remote one stays at the last.
_LOCAL_PAUSES = (0, 1, 4)
_REMOTE_PAUSES = (1, 2, 4, 8, 15, 30, 60)
# After this long without a failure, the next one is a new matter.
_HEALTHY_SECONDS = 120


class _LoadObserver(Observer):
    def __init__(self, reporter: Reporter, settings: Settings) -> None:
        self._reporter = reporter
        self._settings = settings
        self._loop = asyncio.get_running_loop()

    async def may_download(self, description: str) -> bool:
        if not self._settings.ask_before_download:
            return True
        self._reporter.status("loading", "Waiting for your consent to download a model")
        question = f"infill needs a model. Download {description}?"
        return await self._reporter.ask(question, "Download")

    def downloading(self, progress: Progress) -> None:
        percentage = progress.done * 100 // progress.total if progress.total else None
        message = progress.label if percentage is None else f"{progress.label}: {percentage}%"
        self._loop.call_soon_threadsafe(
            self._reporter.status, "downloading", message, None, percentage
        )

    def loading(self, name: str) -> None:
        self._reporter.status("loading", f"Loading {name}", name)

    def notice(self, message: str) -> None:
        self._reporter.say_once(message, types.MessageType.Info)


class Backend:
    def __init__(self, reporter: Reporter) -> None:
        self.pipeline: Pipeline | None = None
        self._reporter = reporter
        self._settings: Settings | None = None
        self._loading: asyncio.Task[None] | None = None
        self._configured = asyncio.Event()
        self._retry: asyncio.TimerHandle | None = None
        self._failures = 0
        self._loaded_at = 0.0

    @property
    def has_failed(self) -> bool:
        return self.pipeline is None and self._loading is not None and self._loading.done()

    def configure(self, settings: Settings) -> None:
        previous, self._settings = self._settings, settings
        self._configured.set()
        if previous is None or settings.needs_reload(previous):
            self._failures = 0
            self._reload()
        elif self.pipeline:
            self.pipeline.configure(settings)
        elif self.has_failed and settings != previous:
            self._reload()

    async def ready(self) -> Pipeline | None:
        """Wait for the load, after starting it again if it had failed."""
        await self._configured.wait()
        if self.has_failed:
            self._reload()
        return await self.loaded()

    async def loaded(self) -> Pipeline | None:
        await self._configured.wait()
        while self._loading is not None and not self._loading.done():
            # Unlike awaiting the task, this leaves it running when the request is cancelled.
            await asyncio.wait([self._loading])
        return self.pipeline

    def failed(self, pipeline: Pipeline, error: InfillError) -> None:
        if not isinstance(error, EngineError):
            self._reporter.say_once(str(error), types.MessageType.Error)
        elif pipeline is self.pipeline:
            if time.monotonic() - self._loaded_at > _HEALTHY_SECONDS:
                self._failures = 0
            self._reload(start=False)
            self._back_off(error)

    async def close(self) -> None:
        self._reload(start=False)
        if self._loading:
            await asyncio.wait([self._loading])

    def _reload(self, *, start: bool = True) -> None:
        old, self.pipeline = self.pipeline, None
        if self._retry:
            self._retry.cancel()
        if self._loading:
            self._loading.cancel()
        if old:
            old.engine.stop()
        self._loading = asyncio.create_task(self._load(start, self._loading))

    async def _load(self, start: bool, previous: asyncio.Task[None] | None) -> None:
        if previous:
            await asyncio.wait([previous])
        if not start or self._settings is None:
            return
        self._reporter.status("loading", "Starting")
        try:
            loaded = await load(self._settings, _LoadObserver(self._reporter, self._settings))
        except InfillError as error:
            may_pass = isinstance(error, EngineError if self._is_remote else Interrupted)
            (self._back_off if may_pass else self._fail)(error)
        except Exception as error:
            self._fail(InfillError(f"Loading failed: {error!r}", "Run `infill doctor`."))
        else:
            self.pipeline, self._loaded_at = loaded.pipeline, time.monotonic()
            self.pipeline.configure(self._settings)
            name = loaded.model.name
            limit = "" if self.pipeline.profile.can_infill else " (cannot see below the cursor)"
            self._reporter.status("ready", f"{name} is ready{limit}", name)

    @property
    def _is_remote(self) -> bool:
        return self._settings is not None and is_remote(self._settings)

    def _back_off(self, error: InfillError) -> None:
        """The user hears of the first failure in a row, and of giving up."""
        pauses = _REMOTE_PAUSES if self._is_remote else _LOCAL_PAUSES
        earlier, self._failures = self._failures, self._failures + 1
        if earlier >= len(pauses) and not self._is_remote:
            cause = f"The engine keeps failing, so it is not started again. {error.cause}"
            self._fail(InfillError(cause, f"{error.remedy} Asking by hand tries once more."))
            return
        if earlier:
            self._reporter.status("error", str(error))
        else:
            self._fail(error)
        pause = pauses[min(earlier, len(pauses) - 1)]
        self._retry = asyncio.get_running_loop().call_later(pause, self._reload)

    def _fail(self, error: InfillError) -> None:
        self._reporter.status("error", str(error))
        self._reporter.say_once(str(error), types.MessageType.Error)
