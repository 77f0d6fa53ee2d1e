"""Evaluated prompts on disk, one per file, so that a restart is warm. They hold the user's code.

`NAME.state` is llama.cpp's own dump. `NAME.json` says what it holds and how the prompt was made.
They are a cache: whatever does not check out is deleted.
"""

import asyncio
import hashlib
import json
import os
import time
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from infill_lsp.engines.local.embedded import EmbeddedEngine
from infill_lsp.paths import saved_prompts_folder
from infill_lsp.prompt.builder import Prompt
from infill_lsp.prompt.layout import Snippet, Surroundings

_VERSION = 1
_KEPT_SECONDS = 14 * 24 * 3600
_SECONDS_BETWEEN_SAVES = 60


@dataclass(frozen=True)
class Saved:
    tokens: list[int]
    start: int
    offset: int
    surroundings: Surroundings
    checksum: int


class SavedPrompts:
    def __init__(self, engine: EmbeddedEngine) -> None:
        self._engine = engine
        self._folder = saved_prompts_folder()
        self._saved_at: dict[Path, float] = {}

    def find(self, file: Path) -> Saved | None:
        try:
            record = json.loads(self._path(file, "json").read_bytes())
            if record["version"] != _VERSION:
                raise ValueError
            around = record["surroundings"]
            snippets = tuple(Snippet(str(s["path"]), str(s["text"])) for s in around["snippets"])
            return Saved(
                [int(token) for token in record["tokens"]],
                int(record["start"]),
                int(record["offset"]),
                Surroundings(str(around["path"]), str(around["repository"]), snippets),
                int(record["checksum"]),
            )
        except OSError:
            return None
        except (ValueError, LookupError, TypeError):
            self._delete(file)
            return None

    async def restore(self, file: Path, saved: Saved) -> None:
        state = self._path(file, "state")
        # llama.cpp checks a state's shape, but not its numbers.
        is_whole = await asyncio.to_thread(_checksum, state) == saved.checksum
        if not (is_whole and await self._engine.restore_state(state.name, saved.tokens)):
            self._delete(file)

    async def save(
        self, file: Path, prompt: Prompt, offset: int, surroundings: Surroundings
    ) -> None:
        """`prompt` is the last one that was prefilled. A failure costs only the warm restart."""
        if time.monotonic() < self._saved_at.get(file, float("-inf")) + _SECONDS_BETWEEN_SAVES:
            return
        draft = self._path(file, f"{os.getpid()}.part")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            if await self._engine.save_state(draft.name) != len(prompt.tokens):
                return
            checksum = await asyncio.to_thread(_checksum, draft)
            saved = Saved(prompt.tokens, prompt.window.start, offset, surroundings, checksum)
            draft.replace(self._path(file, "state"))
            draft.touch(mode=0o600)
            draft.write_text(json.dumps({"version": _VERSION, **asdict(saved)}))
            draft.replace(self._path(file, "json"))
            self._saved_at[file] = time.monotonic()
        except OSError:
            self._delete(file)
        finally:
            with suppress(OSError):
                draft.unlink()

    def _path(self, file: Path, ending: str) -> Path:
        name = hashlib.sha256(os.fsencode(file)).hexdigest()[:16]
        return self._folder / f"{self._engine.state_format}-{name}.{ending}"

    def _delete(self, file: Path) -> None:
        for ending in ("json", "state"):
            with suppress(OSError):
                self._path(file, ending).unlink()


def trim_saved_prompts(most_bytes: int) -> int:
    """Deletes the expired, and the oldest until the rest fit. Returns the bytes that it freed."""
    prompts: dict[str, list[tuple[Path, os.stat_result]]] = {}
    for path in saved_prompts_folder().glob("*-*.*"):
        with suppress(OSError):
            if path.suffix in (".json", ".state", ".part"):
                prompts.setdefault(path.name.partition(".")[0], []).append((path, path.stat()))
    total = freed = 0
    for files in sorted(prompts.values(), key=lambda files: -files[0][1].st_mtime):
        total += (size := sum(status.st_size for _, status in files))
        if total >= most_bytes or time.time() - files[0][1].st_mtime > _KEPT_SECONDS:
            for path, _ in files:
                path.unlink(missing_ok=True)
            freed += size
    return freed


def _checksum(path: Path) -> int:
    checksum = 0
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
    except OSError:
        return -1
    return checksum
