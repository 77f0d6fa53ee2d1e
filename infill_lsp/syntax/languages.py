"""The rows of `languages.toml`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from infill_lsp.text.cursor import Cursor
from infill_lsp.text.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Language:
    name: str = ""
    ids: Sequence[str] = ()
    files: Sequence[str] = ()
    comment: str = ""
    comment_end: str = ""
    lexer: str = ""
    quotes: Sequence[str] = ('"', "'")
    tabs: bool = False
    prose: bool = False
    code: bool = True
    function: str = ""
    grammar: str = ""


_UNKNOWN = Language(code=False)


@cache
def _languages() -> list[Language]:
    rows = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
    bases = {name: rows.get(row.pop("like", ""), {}) for name, row in rows.items()}
    return [Language(name, **{**bases[name], **row}) for name, row in rows.items()]


def language_of_file(name: str) -> Language:
    name = name.lower()
    return next((row for row in _languages() if name.endswith(tuple(row.files))), _UNKNOWN)


def language_named(name: str) -> Language | None:
    """By an editor's name for it, or by the word after a code fence."""
    return next((row for row in _languages() if name.lower() in row.ids), None)


def language_at(document: Cursor | Snapshot) -> Language:
    path = document.path
    return language_named(document.language) or language_of_file(path.name if path else "")
