"""The rows of `languages.toml`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from infill_lsp.text.cursor import Cursor


@dataclass(frozen=True, eq=False)
class Language:
    name: str = ""
    ids: Sequence[str] = ()
    files: Sequence[str] = ()
    comment: str = ""
    quotes: Sequence[str] = ('"', "'")
    tabs: bool = False
    prose: bool = False
    code: bool = True
    function: str = ""
    imports: Sequence[str] = ()
    modules: Sequence[str] = ()
    dotted: bool = False
    grammar: str = ""
    definitions: Sequence[str] = ()


_UNKNOWN = Language(code=False)


@cache
def _languages() -> list[Language]:
    rows = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
    bases = {name: rows.get(row.pop("like", ""), {}) for name, row in rows.items()}
    return [Language(name, **{**bases[name], **row}) for name, row in rows.items()]


def language_of_file(name: str) -> Language:
    name = name.lower()
    return next((row for row in _languages() if name.endswith(tuple(row.files))), _UNKNOWN)


def language_at(cursor: Cursor) -> Language:
    named = next((row for row in _languages() if cursor.language in row.ids), None)
    return named or language_of_file(cursor.path.name if cursor.path else "")
