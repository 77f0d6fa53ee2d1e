"""A project's files as one lookup sees them: each read once, and parsed only if it is needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from infill_lsp.context.conventions import conventions_of
from infill_lsp.context.modules import Modules
from infill_lsp.syntax.imports import Import
from infill_lsp.syntax.languages import Language, language_of_file
from infill_lsp.syntax.symbols import Definition, Symbols, symbols_of
from infill_lsp.workspace.workspace import Workspace

_FILES_REMEMBERED = 256
# A search for a name of some library goes through the whole project in vain.
_SEARCHES = 4

_parsed = lru_cache(_FILES_REMEMBERED)(symbols_of)
_modules: WeakKeyDictionary[Workspace, dict[tuple[Path, Language], tuple[Sequence[Path], Modules]]]
_modules = WeakKeyDictionary()


class File:
    def __init__(
        self, path: Path, text: str, language: Language, symbols: Symbols | None = None
    ) -> None:
        self.path = path
        self.text = text
        self.language = language
        self._symbols = symbols

    @cached_property
    def symbols(self) -> Symbols:
        return self._symbols or _parsed(self.text, self.language)

    def named(self, name: str) -> list[Definition]:
        """Locals too."""
        if self._symbols is None and name not in self.text:
            return []
        return [one for one in self.symbols.definitions if one.name == name]


class Files:
    """`here` is the path of the file being edited, which is never read from the disk."""

    def __init__(
        self, workspace: Workspace, root: Path | None, here: Path | None, language: Language
    ) -> None:
        self._workspace = workspace
        self._root = root if root and here and here.is_relative_to(root) else None
        self._here = here
        self._language = language
        self._read: dict[Path, File] = {}
        self.searches_left = _SEARCHES

    def add(self, file: File) -> None:
        self._read[file.path] = file

    def __getitem__(self, path: Path) -> File:
        """Empty if it may not be quoted."""
        if path not in self._read:
            text = self._root and path != self._here and self._workspace.read(path, self._root)
            language = language_of_file(path.name)
            if language.name in conventions_of(self._language).includes:
                language = self._language
            self.add(File(path, text or "", language))
        return self._read[path]

    def named_by(self, item: Import, importer: Path) -> list[Path]:
        return self._modules.named_by(item, importer) if self._modules else []

    def siblings(self, path: Path) -> list[Path]:
        is_package = conventions_of(self._language).siblings
        return self._modules.siblings(path) if is_package and self._modules else []

    def holding(self, name: str) -> Iterator[Path]:
        """The files that may define it: those named after it, then the nearest that hold it."""
        if not self._root or not self._modules:
            return
        yield from self._modules.named_after(name)
        if self.searches_left <= 0:
            return
        self.searches_left -= 1
        family = conventions_of(self._language).family
        for path in self._workspace.files_with(name, self._root, self._here):
            if language_of_file(path.name).name in family:
                yield path

    @cached_property
    def _modules(self) -> Modules | None:
        if self._root is None:
            return None
        paths = self._workspace.files(self._root, self._here)
        known = _modules.setdefault(self._workspace, {})
        key = self._root, self._language
        if key not in known or (known[key][0] is not paths and known[key][0] != paths):
            known[key] = paths, Modules(paths, self._root, self._language)
        return known[key][1]
