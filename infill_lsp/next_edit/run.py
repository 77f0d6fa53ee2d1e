"""A run: what one change means, and all the sites that must follow it."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import count
from typing import Literal

from infill_lsp.next_edit.tracking import locate
from infill_lsp.text.edits import TextEdit, lines_around
from infill_lsp.text.snapshot import Snapshot

Kind = Literal["rename", "parameter", "tag", "import", "rewrite"]

_ids = count(1)


class Certainty(Enum):
    SURE = auto()
    GUESS = auto()
    """It follows from examples only, so it is never accepted together with others."""
    DOUBTFUL = auto()
    """Its edit is known, but it may be a namesake. The cursor is only taken there."""
    UNWRITTEN = auto()
    """It must change, but only the user knows how. The cursor is only taken there."""


@dataclass(frozen=True, eq=False)
class Site:
    """An edit of a document as it was when the run was worked out. It covers some text."""

    document: Snapshot
    edit: TextEdit
    certainty: Certainty = Certainty.SURE

    @classmethod
    def at(cls, document: Snapshot, start: int, end: int) -> "Site":
        """A place to visit."""
        return cls(document, TextEdit(start, end, document.text[start:end]), Certainty.UNWRITTEN)

    @property
    def is_visit(self) -> bool:
        return self.certainty in (Certainty.DOUBTFUL, Certainty.UNWRITTEN)

    @cached_property
    def step_key(self) -> tuple[str, int, Certainty]:
        """Sites that agree in this are taken with one key, and counted as one."""
        start = self.document.text.rfind("\n", 0, self.edit.start) + 1
        return self.document.key, self.edit.start if self.is_visit else start, self.certainty

    def edit_in(self, text: str) -> TextEdit | None:
        """The same edit of a later text. None once its text has changed, as by being made."""
        old, edit = self.document.text, self.edit
        start = locate(old, edit.start, edit.end, text)
        if start is None:
            return None
        was = old[edit.start : edit.end]
        # An edit that only adds to its text leaves that text in place.
        kept = re.finditer(re.escape(was), edit.text) if was != edit.text else ()
        if any(
            at.start() <= start and text.startswith(edit.text, start - at.start()) for at in kept
        ):
            return None
        return TextEdit(start, start + len(was), edit.text)


@dataclass(eq=False)
class Run:
    kind: Kind
    origin: Snapshot
    """The document of the user's change."""
    sites: list[Site]
    written: list[Site] = field(default_factory=list)
    """What the user's change wrote. The run is not offered while any of it is gone."""
    replaced: Site | None = None
    """What the change replaced. The run is not offered while that is back, as after an undo."""
    names: tuple[str, str] = ("", "")
    """The old and the new name of a rename."""
    may_be_half_typed: bool = False
    """The new name was typed at a use, and is the beginning of a name that the file has."""
    change_id: int = 0
    """The ID of the user's change, which stays the same while they go on typing there."""
    made_before: int = 0
    """A rewrite's sites are found anew after each example, and this counts the earlier ones."""
    id: int = field(default_factory=_ids.__next__)
    skipped: set[Site] = field(default_factory=set)
    followed: set[Site] = field(default_factory=set)
    """The sites that the user's changes have made so far."""
    is_hidden: bool = False
    is_under_way: bool = False
    """It has been reported as pending, and not yet as finished."""
    active_at: float = field(default_factory=time.monotonic)

    def holds_in(self, text: str) -> bool:
        """Whether the user's change still stands in this text of its document."""
        is_undone = self.replaced and self.replaced.edit_in(text)
        return not is_undone and all(site.edit_in(text) for site in self.written)

    def awaits_more_letters(self, document: Snapshot, offset: int) -> bool:
        """Whether the cursor ends a half-typed name, where Tab is pressed to complete it."""
        if not (self.may_be_half_typed and is_same_document(self.origin, document)):
            return False
        name = self.written[0].edit_in(document.text)
        return name is not None and name.end == offset

    def open_sites(self, document: Snapshot, text: str) -> list[Site]:
        here = (site for site in self.sites if is_same_document(site.document, document))
        return [site for site in here if site.edit_in(text)]

    def note_made(self, sites: set[Site]) -> None:
        """Only a new one brings a hidden run back, since a change is read again with each key."""
        if not sites <= self.followed:
            self.followed |= sites
            self.is_hidden, self.active_at = False, time.monotonic()

    def settle(self, site: Site, *, is_ours: bool) -> None:
        """Makes a doubtful site sure, or drops it."""
        kept = [replace(site, certainty=Certainty.SURE)] if is_ours else []
        self.sites = [new for one in self.sites for new in (kept if one is site else [one])]


@dataclass(frozen=True)
class Step:
    """What one key does: the open sites of one line, as an edit of the document as it is now."""

    run: Run
    sites: tuple[Site, ...]
    document: Snapshot
    edit: TextEdit
    is_visit: bool
    index: int = 0
    """It counts from 1, as in "3 of 11"."""
    total: int = 0

    @property
    def is_guess(self) -> bool:
        return self.sites[0].certainty is Certainty.GUESS

    @property
    def old(self) -> str:
        return self.document.text[self.edit.start : self.edit.end]

    @property
    def lines(self) -> tuple[str, str]:
        """The lines that it changes, before and after."""
        text, edit = self.document.text, self.edit
        start, end = lines_around(text, edit.start, edit.end)
        return text[start:end], text[start : edit.start] + edit.text + text[edit.end : end]


def is_same_document(one: Snapshot, other: Snapshot) -> bool:
    """An editor may spell a file's address otherwise than we did before it was opened."""
    is_file = one.key.startswith("file:") and other.key.startswith("file:")
    return one.key == other.key or (is_file and one.path == other.path)


def joined(text: str, edits: Iterable[TextEdit]) -> TextEdit:
    """Several edits that do not overlap, as one."""
    ordered = sorted(edits, key=lambda edit: edit.start)
    parts: list[str] = []
    end = ordered[0].start
    for edit in ordered:
        parts += (text[end : edit.start], edit.text)
        end = edit.end
    return TextEdit(ordered[0].start, end, "".join(parts))


def applied(text: str, edits: list[TextEdit]) -> str:
    return joined(text, edits).applied_to(text) if edits else text


Current = Callable[[Snapshot], Snapshot | None]
"""Gives a document as it is now, or None if it is gone or may not be edited."""
