"""Gathers what the model lacks: snippets from outside the prompt's window, best first."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path

from infill_lsp.context.imports import Import, files_named, imports_of
from infill_lsp.context.similar import Query
from infill_lsp.prompt.layout import Snippet
from infill_lsp.syntax.languages import language_at, language_of_file
from infill_lsp.syntax.scan import enclosing_lines, indent_width
from infill_lsp.syntax.trees import Definition, definitions
from infill_lsp.text.cursor import Cursor
from infill_lsp.workspace.workspace import IDENTIFIER, MAX_FILE_BYTES, Workspace

_FILES_SEARCHED = 12
_SIMILAR_SNIPPETS = 10
_LINES_AROUND_EDIT = 3
_OUTLINE_CHARACTERS = 500
_SIGNATURE_CHARACTERS = 400
_NEARBY = 2000


def context_basis(cursor: Cursor, workspace: Workspace) -> Hashable:
    """Blocks. When this changes, context that was gathered before is out of date."""
    return tuple(item.statement for item in imports_of(cursor.text, language_at(cursor)))


def gather(cursor: Cursor, window: range, workspace: Workspace) -> list[Snippet]:
    """Blocks. `window` is the part of the cursor's text that the prompt already holds."""
    gatherer = _Gatherer(cursor, window, workspace)
    # One of each kind in turn, so that a small budget is not spent on one kind alone.
    kinds = (gatherer.similar(), gatherer.outline(), gatherer.edits(), gatherer.signatures())
    return list(dict.fromkeys(one for turn in zip_longest(*kinds) for one in turn if one))


class _Gatherer:
    def __init__(self, cursor: Cursor, window: range, workspace: Workspace) -> None:
        self._cursor = cursor
        self._window = window
        self._workspace = workspace
        self._root = cursor.root
        self._language = language_at(cursor)
        opened = workspace.open_files(cursor.root) if cursor.root else []
        self._open = {file.path: file for file in opened if file.path != cursor.path}

    @cached_property
    def _imports(self) -> list[Import]:
        return imports_of(self._cursor.text, self._language)

    def outline(self) -> Iterator[Snippet]:
        """This file's imports and enclosing definitions, where the window has lost them."""
        cursor, start = self._cursor, self._window.start
        lines = cursor.above(MAX_FILE_BYTES).split("\n")[:-1]
        outside = len(lines) - cursor.text.count("\n", start, cursor.line_start)
        enclosing = enclosing_lines(lines, indent_width(cursor.left))
        headers = [lines[index][:200] for index in enclosing if index < outside][::-1]
        unseen = [item for item in self._imports if item.start < start]
        kept, room = set(), _OUTLINE_CHARACTERS - sum(map(len, headers))
        for item in sorted(unseen, key=self._relevance, reverse=True):
            if (size := len(_one_line(item.statement))) <= room:
                kept.add(item)
                room -= size
        parts = [_one_line(item.statement) for item in unseen if item in kept] + headers
        if parts:
            yield Snippet(cursor.shown_path, "\n".join(parts) + "\n")

    def signatures(self) -> Iterator[Snippet]:
        """What the file imports from the project."""
        if not self._root or not self._cursor.path:
            return
        seen: set[Path] = set()
        for item in sorted(self._imports, key=self._relevance, reverse=True):
            for path in files_named(item, self._cursor.path, self._root, self._language):
                if path in seen or len(seen) == _FILES_SEARCHED:
                    continue
                seen.add(path)
                defined = definitions(self._read(path), language_of_file(path.name))
                named = [found for found in defined if found.name in item.names]
                wanted = sorted(named or defined, key=lambda found: found.name not in self._nearby)
                if text := _signature_text(wanted):
                    yield Snippet(self._shown(path), text)

    def edits(self) -> Iterator[Snippet]:
        for path, file in self._open.items():
            if file.edited_line is not None:
                first = max(0, file.edited_line - _LINES_AROUND_EDIT)
                lines = file.text.split("\n")[first : file.edited_line + _LINES_AROUND_EDIT + 1]
                if "".join(lines).strip():
                    yield Snippet(self._shown(path), "\n".join(lines) + "\n")

    def similar(self) -> Iterator[Snippet]:
        cursor, window = self._cursor, self._window
        above, below = cursor.above(_NEARBY).split("\n"), cursor.below(_NEARBY).split("\n")
        query = Query(above, cursor.left, below)
        ranked, rarity = (
            self._workspace.rank(query.names, self._root, cursor.path)
            if self._root
            else (iter(()), {})
        )
        others = islice((path for path in ranked if path != cursor.path), _FILES_SEARCHED)
        # This file comes from the editor's text, never from the disk, where it may be older.
        sources = [
            (cursor.shown_path, cursor.text[max(0, window.start - MAX_FILE_BYTES) : window.start]),
            (cursor.shown_path, cursor.text[window.stop : window.stop + MAX_FILE_BYTES]),
            *(
                (self._shown(path), self._read(path))
                for path in dict.fromkeys([*self._open, *others])
            ),
        ]
        lines = [text.split("\n") for _, text in sources]
        matches = (
            (match, index)
            for index, source in enumerate(lines)
            for match in query.matches(source, rarity)
        )
        taken: set[tuple[int, int]] = set()
        texts: set[str] = set()
        for match, index in heapq.nlargest(100, matches, key=lambda pair: pair[0].score):
            text = "\n".join(lines[index][match.lines.start : match.lines.stop]) + "\n"
            covered = {(index, number) for number in match.lines}
            if len(texts) < _SIMILAR_SNIPPETS and text not in texts and taken.isdisjoint(covered):
                taken |= covered
                texts.add(text)
                yield Snippet(sources[index][0], text)

    @cached_property
    def _nearby(self) -> set[str]:
        return set(IDENTIFIER.findall(self._cursor.text[self._window.start : self._window.stop]))

    def _relevance(self, item: Import) -> tuple[bool, bool]:
        """A name that is imported but not used yet is the likeliest to be typed next."""
        names = item.names or (item.module.rpartition(".")[2],)
        rest = self._cursor.text[item.start + len(item.statement) : MAX_FILE_BYTES]
        return any(name not in rest for name in names), not self._nearby.isdisjoint(names)

    def _read(self, path: Path) -> str:
        return (self._root and self._workspace.read(path, self._root)) or ""

    def _shown(self, path: Path) -> str:
        assert self._root
        return path.relative_to(self._root).as_posix()


def _one_line(statement: str) -> str:
    return (
        statement.strip() if "#" in statement or "//" in statement else " ".join(statement.split())
    )


def _signature_text(wanted: Sequence[Definition]) -> str:
    text = ""
    for definition in wanted:
        public = (m for m in definition.members if m.name[0] not in "_#" or m.name == "__init__")
        for part in (definition, *public):
            if len(text) + len(part.signature) > _SIGNATURE_CHARACTERS:
                break
            text += part.signature + "\n"
    return text
