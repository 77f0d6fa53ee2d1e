"""A file's import statements, and the project files that they name."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from infill_lsp.syntax.languages import Language
from infill_lsp.workspace.workspace import IDENTIFIER

_SEARCHED = 20_000


@dataclass(frozen=True)
class Import:
    statement: str
    start: int
    module: str
    names: tuple[str, ...]


def imports_of(text: str, language: Language) -> list[Import]:
    found = [
        Import(
            match[0],
            match.start(),
            match["module"],
            tuple(IDENTIFIER.findall(match.groupdict().get("names") or "")),
        )
        for pattern in language.imports
        for match in re.finditer(pattern, text[:_SEARCHED], re.MULTILINE)
    ]
    return sorted(found, key=lambda item: item.start)


def files_named(item: Import, importer: Path, root: Path, language: Language) -> Iterator[Path]:
    """Those that exist inside the project. Whether they may be read is not decided here."""
    for stem in _stems(item, importer, root, language):
        candidates = (Path(os.path.normpath(stem + ending)) for ending in language.modules)
        inside = (path for path in candidates if path.is_relative_to(root) and path != importer)
        if found := next(filter(os.path.isfile, inside), None):
            yield found


def _stems(item: Import, importer: Path, root: Path, language: Language) -> Iterator[str]:
    if not language.dotted:
        if item.module.startswith("."):
            # TypeScript imports its own files by their compiled names.
            yield f"{importer.parent}/{item.module.removesuffix('.js')}"
        return
    name = item.module.lstrip(".")
    dots = len(item.module) - len(name)
    tops = [importer.parent.joinpath(*[".."] * (dots - 1))]
    if not dots:
        tops = [root, root / "src", root.parent, importer.parent]
    for top in tops:
        stem = f"{top}/{name.replace('.', '/')}".rstrip("/")
        yield stem
        # In `from package import name`, the name may be a module.
        yield from (f"{stem}/{imported}" for imported in item.names)
