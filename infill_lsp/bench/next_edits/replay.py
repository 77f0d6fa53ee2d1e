"""A file on its way from before a commit to after it."""

from bisect import bisect_right
from itertools import accumulate, takewhile

from infill_lsp.bench.next_edits.cases import ChangedFile
from infill_lsp.next_edit.tokens import TOKEN
from infill_lsp.text.edits import TextEdit, edit_between

Lines = dict[int, str | None]
"""What some rows become."""


class Replay:
    def __init__(self, case: ChangedFile) -> None:
        self.now = [old for old, _ in case.rows]
        self.final = [new for _, new in case.rows]
        self._index()

    def _index(self) -> None:
        self.text = _joined(self.now)
        self._starts = [0, *accumulate(0 if line is None else len(line) + 1 for line in self.now)]

    def apply(self, lines: Lines) -> None:
        for row, line in lines.items():
            self.now[row] = line
        self._index()

    def next_by_hand(self, first_row: int = 0) -> tuple[TextEdit, Lines] | None:
        """One changed line, or a run of added or of deleted ones."""
        pending = [row for row, line in enumerate(self.now) if line != self.final[row]]
        if not pending:
            return None
        row = next((row for row in pending if row >= first_row), pending[0])
        rows, kind = [row], self._kind(row)
        if any(kind):
            rows = [*takewhile(lambda n: self._kind(n) == kind, range(row, len(self.now)))]
        start, end = self._starts[row], self._starts[rows[-1] + 1]
        edit = edit_between(self.text[start:end], _joined(self.final[row : rows[-1] + 1]))
        lines = {row: self.final[row] for row in rows}
        return TextEdit(start + edit.start, start + edit.end, edit.text), lines

    def judge(self, edit: TextEdit) -> Lines | None:
        """None if the edit is wrong: neither what the commit did to its lines, nor a part of it."""
        first, last = (bisect_right(self._starts, at) - 1 for at in (edit.start, edit.end))
        if last >= len(self.now):
            return None
        if edit.start < edit.end == self._starts[last] and not edit.text:
            last = bisect_right(self._starts, edit.end - 1) - 1
        start, end = self._starts[first], self._starts[last + 1]
        result = self.text[start : edit.start] + edit.text + self.text[edit.end : end]
        for above, below in ((0, 0), (1, 0), (0, 1)):
            rows = range(max(first - above, 0), min(last + below + 1, len(self.now)))
            is_same_span = _joined(self.now[rows.start : rows.stop]) == self.text[start:end]
            if is_same_span and result == _joined(self.final[rows.start : rows.stop]):
                return {row: self.final[row] for row in rows if self.now[row] != self.final[row]}
        now, final, line = self.now[first], self.final[first], result.removesuffix("\n")
        if (
            first != last
            or now == final
            or now is None
            or final is None
            or not result
            or "\n" in line
        ):
            return None
        if _distance(now, line) + _distance(line, final) == _distance(now, final):
            return {first: line}
        return None

    def _kind(self, row: int) -> tuple[bool, bool]:
        return self.now[row] is None, self.final[row] is None


def _joined(lines: list[str | None]) -> str:
    return "".join(f"{line}\n" for line in lines if line is not None)


def _distance(one: str, other: str) -> int:
    """Levenshtein's, in words and signs."""
    old, new = TOKEN.findall(one), TOKEN.findall(other)
    row = list(range(len(new) + 1))
    for i, token in enumerate(old, 1):
        above, row = row, [i]
        for j, wanted in enumerate(new):
            row.append(min(above[j] + (token != wanted), above[j + 1] + 1, row[j] + 1))
    return row[-1]
