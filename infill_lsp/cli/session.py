"""Loads a model for the length of one command."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from infill_lsp.cli.output import note
from infill_lsp.cli.progress import download_bar
from infill_lsp.model.store.locate import Progress
from infill_lsp.settings import Settings
from infill_lsp.suggest.loading import Chosen, Loaded, Observer, choose_model, load

LOCAL_MODELS = Path("models")


class _TerminalObserver(Observer):
    def __init__(self, bars: ExitStack) -> None:
        self._bars = bars
        self._report = bars.enter_context(download_bar())

    def downloading(self, progress: Progress) -> None:
        self._report(progress)

    def loading(self, name: str) -> None:
        self._bars.close()

    def notice(self, message: str) -> None:
        note(message)


async def located_model(settings: Settings) -> Chosen:
    with ExitStack() as bars:
        return await choose_model(settings, _TerminalObserver(bars), LOCAL_MODELS)


@asynccontextmanager
async def loaded_model(settings: Settings) -> AsyncIterator[Loaded]:
    with ExitStack() as bars:
        loaded = await load(settings, _TerminalObserver(bars), LOCAL_MODELS)
    try:
        yield loaded
    finally:
        loaded.pipeline.engine.stop()
