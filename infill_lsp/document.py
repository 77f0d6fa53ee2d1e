"""Text as the pipeline sees it: LF line ends, and positions that are code-point offsets."""

import codecs
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from infill_lsp.errors import InfillError

MAX_FILE_BYTES = 64 << 20

# Only these end a line. `str.splitlines` also splits on form feeds and U+2028, as no editor does.
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_BOM = "\ufeff"
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


@dataclass(frozen=True)
class Cursor:
    """A place in a text. `key` tells documents apart; `path` is None for an unsaved one."""

    text: str
    offset: int
    key: str = ""
    path: Path | None = None
    root: Path | None = None
    language: str = ""

    @cached_property
    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.offset) + 1

    @cached_property
    def line_end(self) -> int:
        end = self.text.find("\n", self.offset)
        return len(self.text) if end < 0 else end

    @cached_property
    def left(self) -> str:
        return self.text[self.line_start : self.offset]

    @cached_property
    def right(self) -> str:
        return self.text[self.offset : self.line_end]

    def above(self, limit: int) -> str:
        return self.text[max(0, self.line_start - limit) : self.line_start]

    def below(self, limit: int) -> str:
        """What follows the cursor's line, beginning with its line end."""
        return self.text[self.line_end : self.line_end + limit]

    def with_final_newline(self) -> "Cursor":
        """Editors differ on whether the last line has an end; the prompt must not."""
        if self.text.endswith("\n") and self.offset < len(self.text):
            return self
        return replace(self, text=self.text + "\n")

    @property
    def shown_path(self) -> str:
        """The path that a model may see: within the project, or else the file's name alone."""
        if self.path is None:
            return ""
        if self.root and self.path.is_relative_to(self.root):
            return self.path.relative_to(self.root).as_posix()
        return self.path.name


def cursor_between(prefix: str, suffix: str) -> Cursor:
    prefix = with_lf(prefix.removeprefix(_BOM))
    return Cursor(prefix + with_lf(suffix), len(prefix))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Half a surrogate pair cannot be encoded. Its stand-in is as long in every position unit."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def decode_text(data: bytes, name: str) -> str:
    """Read a file as its author saw it, whatever its encoding and line ends."""
    if len(data) > MAX_FILE_BYTES:
        raise InfillError(
            f"{name} is larger than {MAX_FILE_BYTES >> 20} MB", "Pass the part around the cursor."
        )
    try:
        text = data.decode(_guess_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    sample = text[:8192]
    if "\0" in sample or len(_BINARY.findall(sample)) > 2 + len(sample) // 50:
        raise InfillError(f"{name} is a binary file", "Name a file of text.")
    # DOS editors end a file with Ctrl-Z.
    return with_lf(text.lstrip(_BOM).removesuffix("\x1a"))


def _guess_encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    # Without a BOM, UTF-16 shows as a zero in nearly every second byte and none between.
    even, odd = data[0:4096:2], data[1:4096:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return encoding
    return "utf-8"


def length_in(encoding: str, text: str) -> int:
    """The length of `text` in an editor's position units."""
    if encoding not in _UNITS or text.isascii():
        return len(text)
    codec, width = _UNITS[encoding]
    return len(text.encode(codec, "surrogatepass")) // width


def _column(encoding: str, line: str, units: int) -> int:
    """A position past the end means the end, and one inside a character means its start."""
    low, high = 0, min(units, len(line))
    if length_in(encoding, line[:high]) <= units:
        return high
    while high - low > 1:
        middle = (low + high) // 2
        size = length_in(encoding, line[low:middle])
        low, high, units = (middle, high, units - size) if size <= units else (low, middle, units)
    return low


class Document:
    """An open file, changed by edits whose positions are in the editor's units."""

    def __init__(self, text: str, encoding: str) -> None:
        self.encoding = encoding
        self.replace_all(text)

    def replace_all(self, text: str) -> None:
        # Line ends are kept as sent, because an edit can join a CR and an LF into one.
        self._lines, self._ends = _split(well_formed(text))
        self.size = len(text)

    def edit(self, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
        self._halve(*start)
        self._halve(*end)
        text = well_formed(text)
        (first, left), (last, right) = sorted((self._locate(*start), self._locate(*end)))
        above = max(first - 1, 0)
        head = self._lines[above] + self._ends[above] if first else ""
        edited = self._lines[first][:left] + text + self._lines[last][right:] + self._ends[last]
        lines, ends = _split(head + edited)
        if self._ends[last]:
            del lines[-1], ends[-1]
        replaced = self._lines[above : last + 1] + self._ends[above : last + 1]
        self.size += len(head) + len(edited) - sum(map(len, replaced))
        self._lines[above : last + 1] = lines
        self._ends[above : last + 1] = ends

    def text_and_offset(self, line: int, units: int) -> tuple[str, int]:
        row, column = self._locate(line, units)
        text = "\n".join(self._lines)
        offset = sum(map(len, self._lines[:row])) + row + column
        return (text[1:], max(offset - 1, 0)) if text.startswith(_BOM) else (text, offset)

    def clamp(self, line: int, units: int) -> tuple[int, int]:
        """The nearest position that exists."""
        row, column = self._locate(line, units)
        return row, length_in(self.encoding, self._lines[row][:column])

    def _halve(self, line: int, units: int) -> None:
        """An edit between the halves of a UTF-16 pair parts them, as it does in the editor."""
        row, column = self._locate(line, units)
        text = self._lines[row]
        may_be_inside = self.encoding == "utf-16" and text[column : column + 1] > "\uffff"
        if may_be_inside and length_in(self.encoding, text[:column]) < units:
            self._lines[row] = text[:column] + "\ufffd\ufffd" + text[column + 1 :]
            self.size += 1

    def _locate(self, line: int, units: int) -> tuple[int, int]:
        if line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        return line, _column(self.encoding, self._lines[line], units)


def _split(text: str) -> tuple[list[str], list[str]]:
    parts = _LINE_END.split(text)
    return parts[::2], [*parts[1::2], ""]
