"""The open documents and the projects' files, as far as they may be used."""

import time
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace import privacy
from infill_lsp.workspace.index import IDENTIFIER, MAX_FILE_BYTES, Project

__all__ = ["IDENTIFIER", "MAX_FILE_BYTES", "OpenFile", "Workspace"]

_MOST_OPEN_FILES = 20
_RECENT_SECONDS = 600


@dataclass(frozen=True)
class OpenFile:
    """An editor's buffer, which may differ from the file. Only a recent edit has a line."""

    path: Path
    text: str
    edited_line: int | None = None


class Workspace:
    def __init__(self) -> None:
        self._documents: dict[str, Snapshot] = {}
        self._projects: dict[Path, Project] = {}

    def update(self, snapshot: Snapshot) -> None:
        """A document was opened or edited."""
        self._documents[snapshot.key] = snapshot

    def close(self, key: str) -> None:
        self._documents.pop(key, None)

    def file_changed(self, path: Path) -> None:
        """The editor says that a file was saved, made or deleted."""
        self._projects.clear()

    def is_excluded(self, path: Path) -> bool:
        """Such a document gets no suggestions, and none of it is ever sent or saved."""
        return privacy.is_excluded(path)

    def may_quote(self, path: Path, root: Path) -> bool:
        """May this file's text stand in another file's prompt, or be saved with one, right now?"""
        exists = path.is_file() or any(one.path == path for one in [*self._documents.values()])
        return exists and privacy.may_take_context_from(path, root)

    def read(self, path: Path, root: Path) -> str | None:
        """Blocks. The editor's buffer or else the file, if it may be quoted."""
        for document in [*self._documents.values()]:
            if document.path == path:
                is_usable = len(document.text) <= MAX_FILE_BYTES and self.may_quote(path, root)
                return document.text if is_usable else None
        return self._project(root).read(path)

    def open_files(self, root: Path) -> list[OpenFile]:
        """Blocks. Those that may be quoted, the most recently edited first."""
        found = []
        for document in sorted(self._documents.values(), key=_edited_at, reverse=True):
            if document.path and (text := self.read(document.path, root)) is not None:
                line = None
                if (
                    document.log.entries
                    and _edited_at(document) > time.monotonic() - _RECENT_SECONDS
                ):
                    line = document.text.count("\n", 0, document.log.entries[-1].edit.start)
                found.append(OpenFile(document.path, text, line))
        return found[:_MOST_OPEN_FILES]

    def files(self, root: Path, near: Path | None = None) -> list[Path]:
        """Blocks. The project's source files that may be quoted."""
        return self._project(root).files

    def rank(
        self, names: Iterable[str], root: Path, near: Path | None = None
    ) -> tuple[Iterator[Path], dict[str, float]]:
        """Blocks. The files that share the most with `names`, and how telling each name is."""
        return self._project(root).rank(names)

    def files_with(self, name: str, root: Path, near: Path | None = None) -> Iterator[Path]:
        """Blocks. The files and open buffers that hold this identifier and may be quoted."""
        opened = [file.path for file in self.open_files(root)]
        for path in dict.fromkeys([*opened, *self._project(root).rank([name])[0]]):
            if name in IDENTIFIER.findall(self.read(path, root) or ""):
                yield path

    def stamp(self, path: Path) -> Hashable:
        """Changes when the buffer, or else the file, changes."""
        for document in [*self._documents.values()]:
            if document.path == path:
                return document.version
        return _file_stamp(path)

    def rules_stamp(self, path: Path) -> Hashable:
        """Changes when an ignore file that bears on `path` changes."""
        names = (privacy.GIT_IGNORE, privacy.INFILL_IGNORE)
        return tuple(_file_stamp(folder / name) for folder in path.parents for name in names)

    def refuse_if_excluded(self, path: Path) -> None:
        privacy.refuse_if_excluded(path)

    def _project(self, root: Path) -> Project:
        return self._projects.setdefault(root, Project(root))


def _edited_at(document: Snapshot) -> float:
    return document.log.entries[-1].at if document.log.entries else 0


def _file_stamp(path: Path) -> Hashable:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
