"""Tells the model what the user is doing, in a few lines of the prompt's tail."""

import re
import time

from infill_lsp.text.cursor import Cursor
from infill_lsp.text.hunks import Hunk, hunks_of

_RECENT_SECONDS = 600
_LONGEST = 160
_WORD = re.compile(r"\w+")


def edit_notes(cursor: Cursor, anchor: int, *, brief: bool) -> list[str]:
    """The last change elsewhere, and what stood here. If `brief`, only if the two are alike."""
    recent = time.monotonic() - _RECENT_SECONDS
    hunks = [hunk for hunk in hunks_of(cursor.text, cursor.log) if hunk.at > recent]
    here = [hunk for hunk in hunks if hunk.start <= cursor.line_end and hunk.end >= anchor]
    was = here[-1].old if here and _lost_something(here[-1], cursor.text) else ""
    notes = []
    changes = (hunk for hunk in reversed(hunks) if hunk not in here)
    if last := next((hunk for hunk in changes if _lost_something(hunk, cursor.text)), None):
        new = cursor.text[last.start : last.end]
        removed = set(_WORD.findall(last.old)) - set(_WORD.findall(new))
        is_alike = not removed.isdisjoint(_WORD.findall(was))
        if max(len(last.old.strip()), len(new.strip())) <= _LONGEST and (is_alike or not brief):
            notes.append(f"Changed: {_one_line(last.old)}\nto: {_one_line(new)}")
    if was and len(was.strip()) <= _LONGEST and (notes or not brief):
        notes.append(f"Was: {_one_line(was)}")
    return notes


def _lost_something(hunk: Hunk, text: str) -> bool:
    """Not so where text was only added: the old line is then still to be seen."""
    new = iter(text[hunk.start : min(hunk.end, hunk.start + 4 * _LONGEST)])
    return not all(char in new for char in hunk.old[: 2 * _LONGEST] if not char.isspace())


def _one_line(text: str) -> str:
    return " ".join(text.split())
