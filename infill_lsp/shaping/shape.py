"""Runs the filters, in order, on what the model has said."""

from dataclasses import dataclass

from infill_lsp.shaping import cuts, extent, history, indenting, noise, parsing, right_side, suffix
from infill_lsp.shaping.closers import join_closers
from infill_lsp.shaping.continuation import ends_statement_early
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.draft import Draft, Filter
from infill_lsp.shaping.stop import Stop
from infill_lsp.syntax.closers import leading_closers
from infill_lsp.text.edits import common_length

# These filters also see the reply as it grows, so that generation stops once the end is known.
WHILE_GENERATING: tuple[Filter, ...] = (
    noise.opening_fence,
    indenting.doubled_indentation,
    noise.broken_character,
    noise.secret,
    noise.marker,
    noise.closing_fence,
    noise.repeated_header,
    ends_statement_early,
    suffix.runs_into_the_suffix,
    extent.end_of_line,
    extent.leaves_the_block,
    extent.end_of_paragraph,
    noise.loop,
    noise.endless_white_space,
    right_side.runs_into_the_right_side,
    history.runs_past_a_deletion,
)
FILTERS: tuple[Filter, ...] = (
    *WHILE_GENERATING,
    cuts.limit,
    cuts.unsure,
    indenting.tabs_or_spaces,
    suffix.doubled_closer,
    cuts.swallows_text_below,
    parsing.keeps_code_parsing,
    right_side.paired_closers,
    right_side.real_text,
    history.restores_a_deletion,
    history.undoes_the_change,
)


@dataclass(frozen=True)
class Span:
    """The part of a reply to keep, and the rule that ended it, if one did."""

    start: int
    end: int
    rule: Stop | None


@dataclass(frozen=True)
class Edit:
    """`text` replaces `replace` characters after the cursor."""

    text: str = ""
    replace: int = 0


@dataclass(frozen=True)
class Shaped:
    """`text` replaces `replace` characters after the cursor. It comes from `reply[:end]`."""

    text: str
    replace: int
    end: int
    stop: Stop
    filters: tuple[str, ...] = ()
    """The names of the filters that cut or changed the reply."""


def find_span(reply: str, context: CursorContext) -> Span:
    """Tells whether a filter can already end a reply that is still being generated."""
    draft = Draft(reply)
    for apply in WHILE_GENERATING:
        draft = apply(draft, context)
    return Span(draft.start, draft.start + len(draft.text), draft.stop)


def shape(reply: str, stop: Stop, context: CursorContext, doubt: int | None = None) -> Shaped:
    """The suggestion for a reply that has stopped for the reason `stop`.

    With `doubt`, the suggestion ends at the last safe place at or before that offset. Pass the
    whole reply even so: the text after a cut shows whether the cut is inside a word.
    """
    draft, names = Draft(reply, stop, doubt), []
    for apply in FILTERS:
        before, draft = draft, apply(draft, context)
        if draft != before:
            names.append(apply.__name__)
    edit = _edit(draft.text if context.right else draft.text.rstrip(), draft.replace)
    end = draft.start + _used_length(reply[draft.start :], edit, context)
    return Shaped(edit.text, edit.replace, end, draft.stop or stop, tuple(names))


def to_edit(text: str, context: CursorContext) -> Edit:
    """Fits the rest of a shown suggestion to the closers that typing it has added or passed."""
    if context.only_closers_follow:
        text = text.rstrip()
    if not text or not leading_closers(context.right):
        return _edit(text, 0)
    join = join_closers(text, context)
    return _edit(join.text, join.replace)


def _edit(text: str, replace: int) -> Edit:
    return Edit(text, replace) if text.strip() else Edit()


def _used_length(reply: str, edit: Edit, context: CursorContext) -> int:
    """How much of the reply the edit shows. Filters change white space, so it is not counted."""
    shown = edit.text + context.right[edit.replace :] * context.only_closers_follow
    count = common_length("".join(reply.split()), "".join(shown.split())) if edit.text else 0
    ends = [end for end, char in enumerate(reply, 1) if not char.isspace()]
    return ends[count - 1] if count else 0
