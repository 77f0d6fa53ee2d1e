"""Our side alone, in a very large file and project, and over many edits."""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from infill_lsp.bench.replay.editor import ServerSide, open_editor
from infill_lsp.bench.replay.episodes import Episode
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor

_LINES_PER_FILE = 60
_TIMED_KEYS = 120
_KEY_SECONDS = 0.4
_EDITS_PER_ANSWER = 100
_MEMORY_READINGS = 5


@dataclass(frozen=True)
class Size:
    lines: int = 50_000
    files: int = 10_000
    edits: int = 10_000


@dataclass(frozen=True)
class Stress:
    size: Size
    overhead_ms: float
    """The median, over the keys that reached the model."""
    typing_through_ms: float | None
    memory: list[dict[str, int]]
    """Before the edits, and after each fifth of them."""


async def run_stress(
    episodes: Sequence[Episode], settings: Settings, size: Size, advance: Callable[[int], None]
) -> Stress:
    suffix = episodes[0].path.suffix
    lines = [
        line for episode in episodes if episode.path.suffix == suffix for line in episode.lines
    ]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        await asyncio.to_thread(_write_project, root, suffix, lines, size.files)
        keys = _keys(root / f"large{suffix}", list(islice(cycle(lines), size.lines)))
        async with open_editor(settings, [root]) as editor:
            await editor.ask(next(keys))
            await editor.rest()
            overheads, cached = await _time_keys(editor, islice(keys, min(_TIMED_KEYS, size.edits)))
            memory = [_memory(editor)]
            for done, cursor in enumerate(islice(keys, size.edits), 1):
                await _edit(editor, cursor, waits=done % _EDITS_PER_ANSWER == 0)
                advance(done)
                if done % max(1, size.edits // _MEMORY_READINGS) == 0:
                    memory.append(_memory(editor))
    return Stress(size, _median(overheads) or 0, _median(cached), memory)


def _write_project(root: Path, suffix: str, lines: Sequence[str], files: int) -> None:
    source = cycle(lines)
    for number in range(files):
        path = root / f"part{number // 100}" / f"file{number}{suffix}"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(islice(source, _LINES_PER_FILE)), "utf-8")


def _keys(path: Path, lines: Sequence[str]) -> Iterator[Cursor]:
    """Typing without end in the file's middle, a key at a time."""
    middle = len(lines) // 2
    before, after = "\n".join([*lines[:middle], ""]), "\n".join(["", *lines[middle + 100 :], ""])
    for key in cycle("\n".join(lines[middle:])):
        yield Cursor(before + after, len(before), path.as_uri(), path, path.parent)
        before += key


async def _time_keys(editor: ServerSide, keys: Iterator[Cursor]) -> tuple[list[float], list[float]]:
    overheads: list[float] = []
    cached: list[float] = []
    for cursor in keys:
        await asyncio.sleep(_KEY_SECONDS)
        # Finding the edit takes this client longer than it takes the server to apply it.
        editor.show(cursor)
        started = time.perf_counter()
        answer = await editor.ask_again()
        wait_ms = (time.perf_counter() - started) * 1000
        (overheads if answer.tokens else cached).append(wait_ms - answer.engine_ms)
    return overheads, cached


async def _edit(editor: ServerSide, cursor: Cursor, *, waits: bool) -> None:
    request = asyncio.create_task(editor.ask(cursor))
    await asyncio.wait([request], timeout=None if waits else 0.002)
    if not request.cancel():
        request.result()


def _memory(editor: ServerSide) -> dict[str, int]:
    return {name: process.memory_info().rss for name, process in editor.processes().items()}


def _median(values: Sequence[float]) -> float | None:
    return round(statistics.median(values), 1) if values else None
