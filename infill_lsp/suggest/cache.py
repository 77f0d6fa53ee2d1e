"""Answers typing through a suggestion without the model."""

from dataclasses import dataclass, replace

from infill_lsp.document import Cursor
from infill_lsp.suggest.completion import Completion
from infill_lsp.suggest.place import Place
from infill_lsp.suggest.shaping import to_edit

_COMPARED = 2000


@dataclass(frozen=True)
class Shown:
    """A suggestion, with just enough of its place to recognise that place again."""

    offset: int
    before: str
    right: str
    only_closers_follow: bool
    below: str
    completion: Completion

    @classmethod
    def at(cls, place: Place, completion: Completion) -> "Shown":
        cursor = place.cursor
        return cls(
            cursor.offset,
            cursor.text[max(0, cursor.offset - _COMPARED) : cursor.offset],
            place.right,
            place.only_closers_follow,
            cursor.below(_COMPARED),
            completion,
        )

    def is_at(self, place: Place) -> bool:
        cursor = place.cursor
        return (cursor.offset, place.right) == (self.offset, self.right) and self._fits(cursor)

    def rest_at(self, place: Place) -> Completion | None:
        """What is left of the suggestion, if all that was typed since follows it."""
        cursor = place.cursor
        if self.is_at(place):
            return self.completion
        if cursor.offset < self.offset or not self._fits(cursor):
            return None
        whole = self.completion.text
        if self.only_closers_follow and place.only_closers_follow:
            # Auto-pairing adds closers and typing passes over them, so fit them afresh.
            whole += self.right[self.completion.replace :]
        elif place.right != self.right:
            return None
        typed = cursor.text[self.offset : min(cursor.offset, self.offset + len(whole) + 1)]
        edit = to_edit(whole[len(typed) :], place) if whole.startswith(typed) else None
        if edit is None or not edit.text:
            return None
        return replace(self.completion, text=edit.text, replace=edit.replace)

    def _fits(self, cursor: Cursor) -> bool:
        same_above = cursor.text.startswith(self.before, self.offset - len(self.before))
        return same_above and cursor.below(_COMPARED) == self.below
