"""Finds the places nearby where a line went on from what the user's line now ends with."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import common_length
from infill_lsp.text.hunks import Hunk, hunks_of

_ABOVE, _BELOW = 24_000, 12_000
_NEAREST = 16
_COMPARED, _LONGEST_REST = 80, 120
_LEXEME = re.compile(r"\w+\s*|\S\s*")
_WORD = re.compile(r"\w+|.")


class Provenance(Enum):
    FILE = auto()
    EDITED = auto()
    """A line that the user has just written or changed."""
    REPLACED_HERE = auto()
    """What the cursor's line was before."""
    REPLACED_ELSEWHERE = auto()
    SAME_REWRITE = auto()
    """What the user wrote before, in place of the very text that is now deleted here."""


@dataclass(frozen=True, slots=True)
class Precedent:
    matched: int
    """How many characters before it are those before the cursor."""
    is_whole_line: bool
    """They are all that both lines hold."""
    distance: int
    provenance: Provenance
    rest: str
    """What follows it, with the line end."""


def precedents_of(cursor: Cursor, ahead: str = "") -> list[Precedent]:
    """As if `ahead` had been typed too."""
    text, left = cursor.text, (cursor.left[-_COMPARED:] + ahead).lstrip()
    hunks = hunks_of(text, cursor.log)
    here = next((one for one in hunks if one.start <= cursor.offset <= one.end), None)
    patterns = _patterns(left)
    found = list(_same_rewrites(cursor, here, hunks, ahead)) if here else []
    ends = {end for pattern in patterns for end in _nearest_ends(pattern, cursor)}
    for end in sorted(ends):
        is_edited = any(one.start <= end <= one.end for one in hunks)
        provenance = Provenance.EDITED if is_edited else Provenance.FILE
        found.append(_at(text, end, left, abs(end - cursor.offset), provenance))
    for hunk in hunks if patterns else ():
        provenance = Provenance.REPLACED_HERE if hunk is here else Provenance.REPLACED_ELSEWHERE
        old, distance = hunk.old[:_BELOW], abs(hunk.start - cursor.offset)
        matches = list(patterns[0].finditer(old))[:_NEAREST]
        places = (_at(old, one.end(), left, distance, provenance) for one in matches)
        # The user has just decided against the way in which this very line went on.
        found += (one for one in places if not (hunk is here and one.is_whole_line))
    return found


def _patterns(left: str) -> list[re.Pattern[str]]:
    """For the last lexeme, the last two and the last four: a rare match may be far away."""
    lexemes = _LEXEME.findall(left)
    endings = dict.fromkeys("".join(lexemes[-count:]) for count in (1, 2, 4) if lexemes)
    # A word must not be the end of another. Said last, that lets the search skip ahead.
    return [
        re.compile(re.escape(one) + rf"(?<![^\W_].{{{len(one)}}})" * one[0].isalnum())
        for one in endings
    ]


def _nearest_ends(pattern: re.Pattern[str], cursor: Cursor) -> list[int]:
    offset = cursor.offset
    matches = pattern.finditer(cursor.text, max(0, offset - _ABOVE), offset + _BELOW)
    # The cursor's own word has no future yet.
    ends = [one.end() for one in matches if not one.start() <= offset <= one.end()]
    middle = bisect(ends, offset)
    return ends[max(0, middle - _NEAREST) : middle + _NEAREST // 2]


def _at(text: str, end: int, left: str, distance: int, provenance: Provenance) -> Precedent:
    before = text[max(0, end - _COMPARED) : end].rpartition("\n")[2].lstrip()
    rest, line_end, _ = (text[end : end + _LONGEST_REST] + "\n").partition("\n")
    matched = common_length(before[::-1], left[::-1])
    is_cut = len(rest) == _LONGEST_REST
    return Precedent(matched, before == left, distance, provenance, rest + line_end * (not is_cut))


def _same_rewrites(
    cursor: Cursor, here: Hunk, hunks: list[Hunk], ahead: str
) -> Iterator[Precedent]:
    """Where an earlier change began by taking out the same words as this one."""
    line = cursor.text[here.start : cursor.offset] + ahead
    start = _common_words(here.old, line)
    gone, typed = _first_word(here.old[start:]), line[start:]
    for hunk in hunks:
        new = cursor.text[hunk.start : min(hunk.end, hunk.start + _BELOW)]
        at = _common_words(hunk.old, new)
        is_alike = gone and _first_word(hunk.old[at:]) == gone and new.startswith(typed, at)
        if hunk is not here and is_alike:
            distance = abs(hunk.start - cursor.offset)
            yield _at(new, at + len(typed), line.lstrip(), distance, Provenance.SAME_REWRITE)


def _common_words(one: str, other: str) -> int:
    words = _WORD.findall(one[:_LONGEST_REST])
    return len("".join(words[: common_length(words, _WORD.findall(other[:_LONGEST_REST]))]))


def _first_word(text: str) -> str:
    return found[0] if (found := re.match(r"\s*(\w+|.)", text)) else ""
