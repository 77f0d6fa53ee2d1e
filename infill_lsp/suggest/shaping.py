"""Runs the rules, in order, on what the model has said so far."""

from dataclasses import dataclass

from infill_lsp.suggest.place import Place
from infill_lsp.suggest.rules import endings, openings
from infill_lsp.suggest.rules.right_side import Edit, fit_to_right_side
from infill_lsp.suggest.rules.tabs import files_tabs

OPENINGS = (openings.opening_fence, openings.doubled_indentation)
ENDINGS = (
    endings.broken_character,
    endings.closing_fence,
    endings.end_of_line,
    endings.leaves_the_block,
    endings.end_of_paragraph,
    endings.runs_into_the_suffix,
    endings.loop,
)


@dataclass(frozen=True)
class Span:
    """The part of a reply to keep, and the rule that ended it, if one did."""

    start: int
    end: int
    rule: str | None


def find_span(reply: str, place: Place) -> Span:
    start = 0
    for opening in OPENINGS:
        start += opening(reply[start:], place)
    text = reply[start:]
    cuts = [(cut, rule.__name__) for rule in ENDINGS if (cut := rule(text, place)) is not None]
    cut, rule = min(cuts, key=lambda found: found[0], default=(len(text), None))
    return Span(start, start + cut, rule)


def to_edit(text: str, place: Place) -> Edit:
    # Before real text a space may be needed, as in `▮name` with "await ".
    text = text.rstrip("\n" if place.right and not place.only_closers_follow else None)
    edit = fit_to_right_side(files_tabs(text, place), place)
    return edit if edit.text.strip() else Edit()
