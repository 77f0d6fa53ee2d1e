"""Answers typing through a suggestion without the model."""

from dataclasses import dataclass, replace

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.shape import to_edit
from infill_lsp.suggest.completion import Completion

_COMPARED = 2000


@dataclass(frozen=True)
class Mark:
    """Just enough of a place to recognise it again, also after more was typed there."""

    offset: int
    before: str
    right: str
    only_closers_follow: bool
    below: str

    @classmethod
    def of(cls, place: CursorContext) -> "Mark":
        cursor = place.cursor
        return cls(
            cursor.offset,
            cursor.text[max(0, cursor.offset - _COMPARED) : cursor.offset],
            place.right,
            place.only_closers_follow,
            cursor.below(_COMPARED),
        )

    def is_at(self, place: CursorContext) -> bool:
        return self.typed_since(place, 1) == "" and place.right == self.right

    def typed_since(self, place: CursorContext, most: int) -> str | None:
        """Up to `most` characters; None if anything but closers has changed elsewhere."""
        cursor = place.cursor
        is_same = (
            cursor.offset >= self.offset
            and (
                place.right == self.right
                or (self.only_closers_follow and place.only_closers_follow)
            )
            and cursor.text.startswith(self.before, self.offset - len(self.before))
            and cursor.below(_COMPARED) == self.below
        )
        return (
            cursor.text[self.offset : min(cursor.offset, self.offset + most)] if is_same else None
        )


@dataclass(frozen=True)
class Shown:
    mark: Mark
    completion: Completion

    def rest_at(self, place: CursorContext) -> Completion | None:
        """What is left of the suggestion, if all that was typed since follows it."""
        if self.mark.is_at(place):
            return self.completion
        whole = self.completion.text
        if self.mark.only_closers_follow and place.only_closers_follow:
            # Auto-pairing adds closers and typing passes over them, so fit them afresh.
            whole += self.mark.right[self.completion.replace :]
        typed = self.mark.typed_since(place, len(whole) + 1)
        if typed is None or not whole.startswith(typed):
            return None
        edit = to_edit(whole[len(typed) :], place)
        return replace(self.completion, text=edit.text, replace=edit.replace) if edit.text else None
