"""An edit that may be offered."""

from dataclasses import dataclass
from enum import Enum, auto

from infill_lsp.next_edit.changes import Change
from infill_lsp.next_edit.tokens import lines_around
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot


class Needs(Enum):
    NOTHING = auto()
    CHECK = auto()
    """The model must agree."""
    ARGUMENT = auto()
    """The model writes the text at `Proposal.gap`."""


@dataclass(frozen=True)
class Proposal:
    document: Snapshot
    edit: TextEdit
    needs: Needs
    change: Change
    """The latest change that it follows from."""
    kind: str
    """`rename`, `parameter` or `rewrite`."""
    likelihood: float = 1
    gap: int = 0
    """An offset in `edit.text`."""

    @property
    def old(self) -> str:
        return self.document.text[self.edit.start : self.edit.end]

    @property
    def lines(self) -> tuple[str, str]:
        """The lines that it changes, before and after."""
        text, edit = self.document.text, self.edit
        start, end = lines_around(text, edit.start, edit.end)
        return text[start:end], text[start : edit.start] + edit.text + text[edit.end : end]


def one_for_each_line(text: str, edits: list[TextEdit]) -> list[TextEdit]:
    """Joins the edits of a line, so that one key makes them all."""
    joined: list[TextEdit] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if joined and edit.start < joined[-1].end:
            continue
        if joined and "\n" not in (between := text[joined[-1].end : edit.start]):
            last = joined.pop()
            edit = TextEdit(last.start, edit.end, last.text + between + edit.text)
        joined.append(edit)
    return joined
