"""Predicts the rest of a line from the file itself, in the time before a slow model can answer.

Code repeats its neighbours. Each place nearby that has what the user's line ends with votes for
the word that follows it there, and a further vote goes to "something new". With the line
`errors.Is(err, syscall.EPIPE)` above, `errors.I` is completed as far as the votes agree.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from infill_lsp.suggest.candidate import Candidate, Part
from infill_lsp.suggest.precedents import Precedent, Provenance, precedents_of
from infill_lsp.text.cursor import Cursor

_UNIT = re.compile(r"[ \t]*(?:\w+|[^ \t])")
_LAST_WORD = re.compile(r"\w*\Z")
_NEARBY = 80
# These and the factors below are logarithms of odds. docs/performance.md says how they were fitted.
_PROVENANCE_WEIGHTS = {
    Provenance.FILE: 0,
    Provenance.REPLACED_ELSEWHERE: 0.6,
    Provenance.EDITED: 0.8,
    Provenance.REPLACED_HERE: 1.2,
    Provenance.SAME_REWRITE: 2.4,
}


def look_up(cursor: Cursor, begun: Candidate) -> Candidate:
    """`begun`, which starts at the cursor, and the words after it that promise to save most."""
    text, parts = begun.text, list(begun.parts)
    best, best_worth, chance = Candidate(said=text, parts=parts[:]), 0.0, 1.0
    for unit, probability in _likeliest_units(cursor, text):
        parts.append(Part(len(text), len(text := text + unit), probability))
        chance *= probability
        # A doubtful comma at the end adds one character, and puts all the others at risk.
        if chance * len(text) > best_worth:
            best, best_worth = Candidate(said=text, parts=parts[:]), chance * len(text)
    return best


def _likeliest_units(cursor: Cursor, ahead: str) -> Iterator[tuple[str, float]]:
    found, right = precedents_of(cursor, ahead), cursor.right[:_NEARBY].strip()
    left, is_first = cursor.left[-_NEARBY:] + ahead, True
    while found and not left.endswith("\n"):
        typed = len(_LAST_WORD.findall(left)[0])
        votes: defaultdict[str, float] = defaultdict(float)
        for one in found:
            votes[_next_unit(one.rest)] += math.exp(_weight(one, typed, right))
        new = math.exp(_novelty(found, len(votes), typed, right) + 0.5 * (not is_first))
        if not (unit := max(votes, key=votes.__getitem__)):
            return
        yield unit, votes[unit] / (sum(votes.values()) + new)
        found = [
            replace(one, matched=one.matched + len(unit), rest=one.rest[len(unit) :])
            for one in found
            if _next_unit(one.rest) == unit
        ]
        left, is_first = left + unit, False


def _weight(one: Precedent, typed: int, right: str) -> float:
    """`typed` is the length of the word that is being typed."""
    before_word, unit = max(0, one.matched - typed), _next_unit(one.rest)
    return (
        _PROVENANCE_WEIGHTS[one.provenance]
        + 1.3 * math.log1p(before_word)
        - 0.15 * math.log1p(typed) * bool(before_word)
        + 0.9 * one.is_whole_line
        - 0.2 * math.log1p(one.distance / 40)
        + 0.5 * (bool(right) and right in one.rest)
        + 1.0 * (typed > 0 and (unit[:1].isalnum() or unit[:1] == "_"))
        - 1.0 * unit.strip()[:1].isalnum()
    )


def _novelty(found: Sequence[Precedent], kinds: int, typed: int, right: str) -> float:
    """The more `kinds` of word have followed, the likelier is yet another."""
    return (
        1.7
        - 0.45 * math.log(len(found))
        + 1.4 * math.log(kinds)
        - 0.65 * (typed > 0)
        - 0.2 * math.log1p(typed)
        + 0.25 * bool(right)
    )


def _next_unit(text: str) -> str:
    """A word or a sign with the spaces before it, or the line end."""
    return found[0] if (found := _UNIT.match(text)) else ""
