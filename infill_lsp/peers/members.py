"""The names that may follow a dot, and where the cursor is in such a name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from infill_lsp.text.cursor import Cursor
from infill_lsp.text.words import WORD_CHARACTER

# Only this many characters before the cursor are searched, since a line may be minified.
_SEARCHED = 200
_NAME_CHARACTER = rf"(?:{WORD_CHARACTER}|[$#])"
_NAME = re.compile(f"{_NAME_CHARACTER}*")
# The lookbehind leaves out `1.`, `...` and `0..`. A chain may also go on at the start of a line.
_ACCESS = re.compile(
    rf"(?:(?P<receiver>(?<!{_NAME_CHARACTER})(?!\d){_NAME_CHARACTER}++)|[)\]>\"'`]|^\s*)"
    rf"(?P<operator>[?!&]{{0,2}}\.|\??->|::)(?P<typed>{_NAME_CHARACTER}*)\Z"
)


@dataclass(frozen=True)
class Members:
    names: frozenset[str]
    is_complete: bool
    """Whether no other name exists here."""

    @cached_property
    def _beginnings(self) -> frozenset[str]:
        return frozenset(name[:end] for name in self.names for end in range(len(name) + 1))

    def fits(self, text: str) -> bool:
        """Whether the text begins with a listed name, or may still become one."""
        name = leading_name(text)
        return name in (self._beginnings if name == text else self.names)


@dataclass(frozen=True)
class MembersAtCursor:
    """Judges text for a cursor that follows a dot and `typed`. Elsewhere it knows nothing."""

    typed: str = ""
    now: Callable[[], Members | None] = lambda: None
    """Looks the list up. It may come at any moment, and nothing waits for it."""

    def is_listed(self, written: str, part: str) -> bool | None:
        """Whether a part keeps to a listed name. None if that is unknown, or the name is over."""
        before, members = self.typed + written, self.now()
        if members is None or leading_name(before) != before or not leading_name(before + part):
            return None
        return members.fits(before + part) or (False if members.is_complete else None)

    def leaves_one_name(self) -> bool:
        """Whether the user has begun a name, and only one that exists begins so."""
        members = self.now()
        if not (self.typed and members and members.is_complete):
            return False
        return sum(name.startswith(self.typed) for name in members.names) == 1

    def rules_out(self, text: str) -> bool:
        """Whether the text makes a name that does not exist. A begun name counts as whole."""
        name, members = leading_name(self.typed + text), self.now()
        return bool(text and name and members and members.is_complete and name not in members.names)


@dataclass(frozen=True)
class Access:
    """A member access at the cursor, such as `cart.to▮`."""

    receiver: str
    """The name before the dot. It is empty after a call or an index."""
    operator: str
    start: int
    """The offset just after the dot."""
    typed: str

    @property
    def receiver_start(self) -> int:
        return self.start - len(self.operator) - len(self.receiver)


def access_at(cursor: Cursor) -> Access | None:
    found = _ACCESS.search(cursor.left[-_SEARCHED:])
    if not found:
        return None
    typed = found["typed"]
    return Access(found["receiver"] or "", found["operator"], cursor.offset - len(typed), typed)


def leading_name(text: str) -> str:
    found = _NAME.match(text)
    return found[0] if found else ""
