"""Gathers a document's keystrokes into changes: what a person would call one edit."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property

from infill_lsp.next_edit.tokens import lines_around
from infill_lsp.text.edit_log import LogEntry
from infill_lsp.text.edits import TextEdit, edit_between, rebase
from infill_lsp.text.snapshot import Snapshot

# Each change keeps the text before it.
_MOST_CHANGES, _MOST_KEPT_CHARACTERS = 256, 16 << 20
_MOST_UNDONE = 2000
_MOST_LINES, _MOST_CHARACTERS = 8, 800


@dataclass(frozen=True, eq=False)
class Change:
    before: Snapshot
    after: str
    touched: TextEdit
    """Covers every keystroke, also those that were taken back."""
    began: float
    ended: float
    is_typed: bool
    cursor: int
    """Where in `after` the last keystroke ended."""

    @cached_property
    def edit(self) -> TextEdit:
        """The smallest edit of `before` with the same effect, in whole lines if it can be."""
        text, touched = self.before.text, self.touched
        first, last = lines_around(text, touched.start, touched.end)
        old = text[first : last + 1]
        new = self.after[first : last + 1 + len(self.after) - len(text)]
        edit = edit_between(old, new)
        if not edit.text or edit.start == edit.end:
            start, size = old.rfind("\n", 0, edit.start) + 1, len(edit.text)
            slid = TextEdit(start, start + edit.end - edit.start, new[start : start + size])
            if (slid.text or old[start : slid.end]).endswith("\n") and slid.applied_to(old) == new:
                edit = slid
        return TextEdit(first + edit.start, first + edit.end, edit.text)

    @cached_property
    def is_whole_lines(self) -> bool:
        """Lines were added or deleted, and none was changed."""
        text, edit = self.before.text, self.edit
        removed = text[edit.start : edit.end]
        begins_line = text[edit.start - 1 : edit.start] in ("", "\n")
        return begins_line and not (removed and edit.text) and (removed or edit.text)[-1:] == "\n"

    @cached_property
    def lines(self) -> TextEdit:
        """The same edit, widened to the lines that it changes."""
        if self.is_whole_lines:
            return self.edit
        text = self.before.text
        start, end = lines_around(text, self.edit.start, self.edit.end)
        return TextEdit(start, end, self.after[start : end + len(self.after) - len(text)])

    @property
    def old(self) -> str:
        return self.before.text[self.lines.start : self.lines.end]

    @property
    def new(self) -> str:
        return self.lines.text

    @cached_property
    def teaches(self) -> bool:
        """Large changes come from tools, and so do those to white space alone."""
        old, new = self.old, self.new
        is_small = all(
            len(t) < _MOST_CHARACTERS and t.count("\n") < _MOST_LINES for t in (old, new)
        )
        return self.is_typed and is_small and "".join(old.split()) != "".join(new.split())


@dataclass
class History:
    """The latest changes of one open document, oldest first."""

    snapshot: Snapshot
    changes: list[Change] = field(default_factory=list)
    was_undo: bool = False
    _earlier_texts: deque[int] = field(default_factory=lambda: deque(maxlen=_MOST_UNDONE))

    @classmethod
    def of(cls, snapshot: Snapshot) -> "History":
        history, text = cls(snapshot), snapshot.text
        for entry in reversed(snapshot.log.entries):
            text = TextEdit(entry.edit.start, entry.edit.new_end, entry.removed).applied_to(text)
        history._enter(text, snapshot.log.entries, ())
        return history

    def caught_up(self, snapshot: Snapshot, offered: Container[int] = ()) -> "History":
        """`offered` holds the hashes of texts that our own edits lead to; those stay apart."""
        edits = snapshot.log.since(self.snapshot.version)
        if edits is None:
            return History.of(snapshot)
        if not edits:
            return self
        history = History(snapshot, [*self.changes], False, self._earlier_texts.copy())
        history._enter(self.snapshot.text, snapshot.log.entries[-len(edits) :], offered)
        return history

    def as_of(self, moment: float) -> tuple[str, list[TextEdit]]:
        """The text before the changes that began at `moment` or later, and their edits."""
        later = [change for change in self.changes if change.began >= moment]
        text = later[0].before.text if later else self.snapshot.text
        return text, [change.edit for change in later]

    def place_of(self, change: Change) -> int:
        """Where that change now begins."""
        later = self.changes[self.changes.index(change) + 1 :]
        return rebase(change.edit.start, (other.edit for other in later))

    def _enter(self, text: str, entries: tuple[LogEntry, ...], offered: Container[int]) -> None:
        for entry in entries:
            before, text = text, entry.edit.applied_to(text)
            is_key = len(entry.removed) + len(entry.edit.text) <= 1
            # An undo is not labelled, but it leads to a text that was there before.
            self.was_undo = not is_key and hash(text) in self._earlier_texts
            self._earlier_texts.append(hash(before))
            undone = [n for n, change in enumerate(self.changes) if change.before.text == text]
            if undone:
                del self.changes[undone[0] :]
            elif text != before:
                self._add(
                    before, text, entry, may_join=entry.is_typed and hash(text) not in offered
                )
            del self.changes[: -min(_MOST_CHANGES, 1 + _MOST_KEPT_CHARACTERS // (len(text) + 1))]

    def _add(self, before: str, after: str, entry: LogEntry, *, may_join: bool) -> None:
        is_typed = entry.is_typed and not self.was_undo
        edit, last = entry.edit, self.changes[-1] if self.changes else None
        # Deleting a word that was just typed looks like an undo, and typing may go on after it.
        if last and may_join and _continues(last, edit) and self._may_go_on(last):
            start, end = min(last.touched.start, edit.start), max(last.touched.new_end, edit.end)
            old_end = end - last.touched.new_end + last.touched.end
            touched = TextEdit(start, old_end, after[start : end + edit.new_end - edit.end])
            self.changes[-1] = Change(
                last.before, after, touched, last.began, entry.at, is_typed, edit.new_end
            )
        else:
            snapshot = replace(self.snapshot, text=before)
            self.changes.append(
                Change(snapshot, after, edit, entry.at, entry.at, is_typed, edit.new_end)
            )

    def _may_go_on(self, last: Change) -> bool:
        return last.is_typed or last.began < last.ended


def _continues(change: Change, edit: TextEdit) -> bool:
    touched = change.touched
    if change.is_whole_lines and not change.edit.text:
        # The line that has moved up is another place, unless the deleted one is typed anew.
        return edit.start == edit.end == touched.start
    if "\n" in touched.text.strip():
        # Going back into new lines, as to rename something there, is a change of its own.
        return edit.start <= change.cursor <= edit.end
    end = touched.new_end - (change.is_whole_lines and touched.text.endswith("\n"))
    first, last = lines_around(change.after, touched.start, end)
    return edit.start <= last and edit.end >= first and not (edit.end == first > edit.start + 1)
