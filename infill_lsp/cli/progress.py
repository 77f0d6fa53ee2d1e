"""The progress bar for downloads and conversions."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars

from infill_lsp.cli.output import console, note
from infill_lsp.errors import printable
from infill_lsp.model.progress import Progress, Report


@contextmanager
def download_bar() -> Iterator[Report]:
    """Draw on stderr from the first report on. A pipe gets one line for each step instead."""
    screen = console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.DownloadColumn(),
        bars.TransferSpeedColumn(),
        bars.TimeRemainingColumn(),
        console=screen,
        transient=True,
        redirect_stdout=False,
    )
    label = None

    def report(progress: Progress) -> None:
        nonlocal label
        if progress.label != label:
            label = progress.label
            if not screen.is_interactive:
                note(label)
                return
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(printable(label), total=progress.total, completed=progress.done)
            bar.start()
        for task in bar.task_ids:
            bar.update(task, completed=progress.done)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
