"""A project's files: which may be read, and which hold a given set of names."""

import math
import os
import re
import threading
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from infill_lsp.errors import InfillError
from infill_lsp.syntax.languages import language_of_file
from infill_lsp.text.decoding import decode_text
from infill_lsp.workspace.privacy import may_take_context_from

MAX_FILES = 10_000
MAX_FILE_BYTES = 256 << 10
MAX_TOTAL_BYTES = 64 << 20
MAX_ENTRIES_SEEN = 100_000

IDENTIFIER = re.compile(r"[^\W\d]\w+")

_REFRESH_SECONDS = 60
_LONGEST_MEAN_LINE = 200
_FOREIGN_FOLDERS = frozenset(("node_modules", "__pycache__", "site-packages", "venv"))


@dataclass(frozen=True, slots=True)
class _Entry:
    stamp: tuple[int, int]
    # Hashes, so that the index is small and holds none of the user's text.
    names: "array[int]"


class Project:
    """Its methods block, and are meant for a background thread."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # By text, because a Path takes several times the memory.
        self._entries: dict[str, _Entry] = {}
        self._refreshed = -math.inf
        self._lock = threading.Lock()

    @property
    def files(self) -> list[Path]:
        return list(map(Path, self._current()))

    def _current(self) -> dict[str, _Entry]:
        with self._lock:
            if time.monotonic() - self._refreshed > _REFRESH_SECONDS:
                self._entries = dict(self._index())
                self._refreshed = time.monotonic()
            return self._entries

    def read(self, path: Path) -> str | None:
        """Asks again whether it may, because ignore files and links change after indexing."""
        try:
            if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
                return None
            if not may_take_context_from(path, self.root):
                return None
            text = decode_text(path.read_bytes(), path.name)
        except (OSError, ValueError, InfillError):
            return None
        is_minified = len(text) > _LONGEST_MEAN_LINE * (text.count("\n") + 1)
        return None if is_minified else text

    def rank(self, names: Iterable[str]) -> tuple[Iterator[Path], dict[str, float]]:
        """The files that share the most with `names`, and how telling each name is."""
        by_hash = {hash(name): name for name in names}
        wanted = set(by_hash)
        files = self._current()
        shared = {path: tuple(wanted.intersection(entry.names)) for path, entry in files.items()}
        counts = Counter(name for found in shared.values() for name in found)
        rarity = {name: math.log((len(files) + 2) / (counts[name] + 0.5)) for name in wanted}
        scores = {path: math.fsum(rarity[name] for name in found) for path, found in shared.items()}
        ranked = sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)
        return map(Path, ranked), {by_hash[name]: value for name, value in rarity.items()}

    def _index(self) -> Iterator[tuple[str, _Entry]]:
        count = total = 0
        for path in self._walk():
            try:
                status = path.stat()
            except OSError:
                continue
            stamp, entry = (status.st_mtime_ns, status.st_size), self._entries.get(str(path))
            if entry is None or entry.stamp != stamp:
                if (text := self.read(path)) is None:
                    continue
                entry = _Entry(stamp, array("q", map(hash, set(IDENTIFIER.findall(text)))))
            count, total = count + 1, total + status.st_size
            if count > MAX_FILES or total > MAX_TOTAL_BYTES:
                return
            yield str(path), entry

    def _walk(self) -> Iterator[Path]:
        seen = 0
        for parent, folders, names in os.walk(self.root):
            seen += len(folders) + len(names)
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(".")
                and name not in _FOREIGN_FOLDERS
                and may_take_context_from(Path(parent, name), self.root, is_folder=True)
            )
            yield from (Path(parent, name) for name in sorted(names) if language_of_file(name).code)
            if seen > MAX_ENTRIES_SEEN:
                return
