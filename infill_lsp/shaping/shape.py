"""Runs the rules, in order, on what the model has said so far."""

from dataclasses import dataclass

from infill_lsp.shaping import endings, openings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.cuts import sensible_end
from infill_lsp.shaping.parsing import keeps_code_parsing
from infill_lsp.shaping.right_side import Edit, fit_to_right_side
from infill_lsp.shaping.stop import Stop
from infill_lsp.shaping.tabs import files_tabs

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
    rule: Stop | None


@dataclass(frozen=True)
class Shaped:
    """`text` replaces `replace` characters after the cursor. It comes from `reply[:end]`."""

    text: str
    replace: int
    end: int
    stop: Stop


def find_span(reply: str, context: CursorContext) -> Span:
    start = 0
    for opening in OPENINGS:
        start += opening(reply[start:], context)
    text = reply[start:]
    cuts = [
        (cut, Stop(rule.__name__)) for rule in ENDINGS if (cut := rule(text, context)) is not None
    ]
    cut, rule = min(cuts, key=lambda found: found[0], default=(len(text), None))
    return Span(start, start + cut, rule)


def to_edit(text: str, context: CursorContext, *, ended: bool = False) -> Edit:
    # Before real text, white space may be needed: "await " before a name, or a line end.
    if context.only_closers_follow:
        text = text.rstrip()
    edit = fit_to_right_side(files_tabs(text, context), context, ended=ended)
    return edit if edit.text.strip() else Edit()


def shape(reply: str, stop: Stop, context: CursorContext, doubt: int | None = None) -> Shaped:
    """The suggestion for a reply that has stopped for the reason `stop`.

    From the offset `doubt` on, the model is too unsure for it to be shown.
    """
    # The end token finishes a line as a line end would.
    text = reply + "\n" * (stop == Stop.END_TOKEN)
    span = find_span(text, context)
    end = min(span.end, len(reply))
    if stop == Stop.END_TOKEN and span.rule and text[end:].strip():
        stop = span.rule
    if stop == Stop.LIMIT and "\n" in text[span.start : end].strip():
        end = text.rindex("\n")
    elif stop == Stop.LIMIT and (repeat := endings.loop_within_line(text[span.start : end])):
        end = span.start + sensible_end(text[span.start : end], repeat, context)
    if doubt is not None and (stop == Stop.UNSURE or doubt < len(text[:end].rstrip())):
        kept = sensible_end(text[span.start : end], max(0, doubt - span.start), context)
        end, stop = span.start + kept, Stop.UNSURE
    edit = to_edit(text[span.start : end], context, ended=stop == Stop.END_TOKEN)
    if (
        stop not in (Stop.UNSURE, Stop.LIMIT)
        and (parsing := keeps_code_parsing(edit, context)) != edit
    ):
        edit, stop = parsing, Stop.KEEPS_CODE_PARSING
        end = span.start + len(edit.text)
    return Shaped(edit.text, edit.replace, len(text[:end].rstrip()), stop)
