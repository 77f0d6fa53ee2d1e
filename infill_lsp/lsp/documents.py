"""The open documents, and the conversion between the editor's positions and ours."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from infill_lsp.suggest.completion import Completion
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.decoding import MAX_FILE_BYTES, well_formed, with_lf
from infill_lsp.text.line_index import LineIndex, length_in
from infill_lsp.text.snapshot import Snapshot

MAX_CHARACTERS = MAX_FILE_BYTES

_LONGEST_WORD = 200
_MOST_OPEN_FILES = 20
_RECENT_SECONDS = 600


@dataclass
class OpenDocument:
    document: LineIndex
    language: str
    path: Path | None
    edited_line: int = 0
    edited_at: float = -math.inf


@dataclass(frozen=True)
class Spot:
    """A cursor, and what it takes to turn a completion there back into an editor's item."""

    cursor: Cursor
    encoding: str
    start: types.Position
    end: types.Position
    selected: str = ""

    def inline_item(self, completion: Completion) -> types.InlineCompletionItem:
        text = self.selected + completion.text
        return types.InlineCompletionItem(text, range=self._range(self.start, completion))

    def popup_item(self, completion: Completion) -> types.CompletionItem:
        """Popups match an item against the word being typed, so it includes that word."""
        word = re.split(r"\W", self.cursor.left[-_LONGEST_WORD:])[-1]
        start = types.Position(self.end.line, self.end.character - length_in(self.encoding, word))
        text = word + completion.text
        return types.CompletionItem(
            label=text.strip().partition("\n")[0],
            kind=types.CompletionItemKind.Text,
            detail="infill",
            filter_text=text.partition("\n")[0],
            insert_text_format=types.InsertTextFormat.PlainText,
            insert_text_mode=types.InsertTextMode.AsIs,
            text_edit=types.TextEdit(self._range(start, completion), text),
        )

    def _range(self, start: types.Position, completion: Completion) -> types.Range:
        replaced = length_in(self.encoding, self.cursor.right[: completion.replace])
        return types.Range(start, types.Position(self.end.line, self.end.character + replaced))


class Documents:
    def __init__(self, on_too_large: Callable[[str], None]) -> None:
        self._on_too_large = on_too_large
        self.encoding = "utf-16"
        self.open: dict[str, OpenDocument] = {}

    def did_open(self, item: types.TextDocumentItem) -> None:
        if self._fits(item.uri, len(item.text)):
            document, language = LineIndex(item.text, self.encoding), well_formed(item.language_id)
            self.open[item.uri] = OpenDocument(document, language, path_of(item.uri))

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if (opened := self.open.get(uri)) is None:
            return
        for change in params.content_changes:
            if not self._fits(uri, len(change.text)):
                return
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = _pair(change.range.start), _pair(change.range.end)
                opened.document.edit(start, end, change.text)
                opened.edited_line, opened.edited_at = start[0], time.monotonic()
            else:
                opened.document.replace_all(change.text)
            if not self._fits(uri, opened.document.size):
                return

    def _fits(self, uri: str, size: int) -> bool:
        """A document that does not fit is closed."""
        if size > MAX_CHARACTERS:
            self.open.pop(uri, None)
            self._on_too_large(uri)
        return size <= MAX_CHARACTERS

    def open_files(self) -> list[Snapshot]:
        return [
            Snapshot(opened.document.text_and_offset(0, 0)[0], uri, opened.path)
            for uri, opened in self.open.items()
        ]

    def spot(
        self,
        uri: str,
        position: types.Position,
        roots: list[Path],
        selection: types.SelectedCompletionInfo | None = None,
    ) -> Spot | None:
        """With a popup's selection, the text is as if that had been accepted."""
        if (opened := self.open.get(uri)) is None:
            return None
        document, path = opened.document, opened.path
        first, last = (selection.range.start, selection.range.end) if selection else (position,) * 2
        text, offset = document.text_and_offset(*_pair(last))
        selected = with_lf(well_formed(selection.text)) if selection else ""
        if selection:
            start = min(document.text_and_offset(*_pair(first))[1], offset)
            text, offset = text[:start] + selected + text[offset:], start + len(selected)
        holding = [root for root in roots if path and path.is_relative_to(root)]
        root = max(holding, key=lambda root: len(root.parts), default=None)
        cursor = Cursor(text, offset, uri, path, root, opened.language).with_final_newline()
        ends = (types.Position(*document.clamp(*_pair(end))) for end in (first, last))
        return Spot(cursor, self.encoding, next(ends), next(ends), selected)


def path_of(uri: str) -> Path | None:
    """Also for a notebook cell or a remote file, whose name may still mark it as secret."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    if not parts.path.startswith("/"):
        return None
    path = to_fs_path(uri if parts.scheme == "file" else f"file://{parts.path}")
    # The system refuses these characters, and the rest of the name may still mark a secret.
    path = well_formed(path or "").replace("\0", "\ufffd")
    return Path(path) if Path(path).name else None


def _pair(position: types.Position) -> tuple[int, int]:
    return position.line, position.character
