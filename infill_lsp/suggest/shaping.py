"""Runs the rules, in order, on what the model has said so far."""

from dataclasses import dataclass

from infill_lsp.suggest.completion import END_TOKEN, LIMIT, UNSURE, Completion, Token
from infill_lsp.suggest.confidence import doubt_begins, sensible_end
from infill_lsp.suggest.place import Place
from infill_lsp.suggest.reply import Reply
from infill_lsp.suggest.rules import endings, openings
from infill_lsp.suggest.rules.parsing import keeps_code_parsing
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


def to_edit(text: str, place: Place, *, ended: bool = False) -> Edit:
    # Before real text, white space may be needed: "await " before a name, or a line end.
    if place.only_closers_follow:
        text = text.rstrip()
    edit = fit_to_right_side(files_tabs(text, place), place, ended=ended)
    return edit if edit.text.strip() else Edit()


def finish(reply: Reply, stop: str, place: Place, min_confidence: float) -> Completion:
    """The suggestion for a reply that has stopped for the reason `stop`."""
    # The end token finishes a line as a line end would.
    text = reply.text + "\n" * (stop == END_TOKEN)
    span = find_span(text, place)
    end = min(span.end, len(reply.text))
    if stop == END_TOKEN and span.rule and text[end:].strip():
        stop = span.rule
    if stop == LIMIT and "\n" in text[span.start : end].strip():
        end = text.rindex("\n")
    elif stop == LIMIT and (repeat := endings.loop_within_line(text[span.start : end])):
        end = span.start + sensible_end(text[span.start : end], repeat, place)
    doubt = doubt_begins(reply, min_confidence)
    if doubt is not None and (stop == UNSURE or doubt < len(text[:end].rstrip())):
        kept = sensible_end(text[span.start : end], max(0, doubt - span.start), place)
        end, stop = span.start + kept, UNSURE
    edit = to_edit(text[span.start : end], place, ended=stop == END_TOKEN)
    if stop not in (UNSURE, LIMIT) and (parsing := keeps_code_parsing(edit, place)) != edit:
        edit, stop = parsing, keeps_code_parsing.__name__
        end = span.start + len(edit.text)
    confidence = reply.confidence(len(text[:end].rstrip())) if edit.text else 0.0
    tokens = tuple(
        Token(text=text[max(part.start, 0) : min(part.end, end)], probability=part.probability)
        for part in reply.parts
        if edit.text and part.start < len(text[:end].rstrip())
    )
    return Completion(edit.text, edit.replace, confidence, stop, {}, tokens)
