"""The documents in which an edit may be proposed, as they are now and as they were."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from infill_lsp.next_edit.changes import History
from infill_lsp.syntax.languages import language_at, language_of_file
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

MAX_FILES = 30
_ONE_FAMILY = ({"javascript", "typescript", "tsx"}, {"c", "cpp"})


@dataclass(frozen=True)
class Sources:
    workspace: Workspace
    histories: Mapping[str, History]
    """Of the open documents, by key."""
    only: History | None = None
    """Looks no further than this one."""

    def others(self, word: str, origin: Snapshot) -> Iterator[History]:
        """Blocks. The files in that language that hold the word, open ones first."""
        if origin.root is None or origin.path is None:
            return
        name = language_at(origin).name
        family = next((names for names in _ONE_FAMILY if name in names), {name})
        opened = {history.snapshot.path: history for history in self.histories.values()}
        paths = (
            path
            for path in self._files_with(word, origin.root, origin.path)
            if path != origin.path and language_of_file(path.name).name in family
        )
        for path in islice(paths, MAX_FILES):
            if path in opened:
                yield opened[path]
            elif (text := self.workspace.read(path, origin.root)) is not None:
                yield History(Snapshot(text, path.as_uri(), path, origin.root))

    def _files_with(self, word: str, root: Path, near: Path) -> Iterator[Path]:
        if self.only:
            path = self.only.snapshot.path
            yield from [path] if path and path.is_relative_to(root) else []
            return
        opened = {one.path: one.text for one in self.workspace.open_files(root)}
        yield from (path for path, text in opened.items() if word in text)
        yield from (one for one in self.workspace.files_with(word, root, near) if one not in opened)
