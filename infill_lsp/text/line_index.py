"""Converts between an editor's lines and units, and our offsets."""

import re

from infill_lsp.text.decoding import BOM, well_formed

# Only these end a line. `str.splitlines` also splits on form feeds and U+2028, as no editor does.
_LINE_END = re.compile(r"(\r\n|\r|\n)")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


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


class LineIndex:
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
        return (text[1:], max(offset - 1, 0)) if text.startswith(BOM) else (text, offset)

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
