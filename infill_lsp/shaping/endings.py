"""Rules that end a reply. Each returns where to cut it, or None while it may go on.

They see the reply as it grows, so that generation stops as soon as one of them knows the end.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.syntax.scan import State, indent_width, state_after

_BROKEN = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffd]")
_LONGEST_LOOP = 4
_REPEATED_TO_THE_END = re.compile(r"(\S.{0,39}?)\1{5,}.{0,39}\Z")


@dataclass(frozen=True)
class _Line:
    """A line as it will stand in the buffer. `start` and `end` are offsets in the reply."""

    text: str
    start: int
    end: int
    is_whole: bool
    before: State
    after: State


@lru_cache(maxsize=1)  # Every rule asks about the same reply in turn.
def _lines(text: str, context: CursorContext) -> Sequence[_Line]:
    """The lines to which the reply adds something other than white space."""
    lines, start, state = [], 0, context.state
    for added in text.split("\n"):
        end = start + len(added)
        line = added if start else context.left + added
        after = state_after(added + "\n", context.language, state)
        if added.strip():
            lines.append(_Line(line, start, end, end < len(text), state, after))
        start, state = end + 1, after
    return lines


def broken_character(text: str, context: CursorContext) -> int | None:
    """Bytes that are no character, and control codes, which a terminal would obey."""
    broken = _BROKEN.search(text)
    return broken.start() if broken else None


def closing_fence(text: str, context: CursorContext) -> int | None:
    if context.language.prose:
        return None
    fences = (line for line in _lines(text, context) if line.text.lstrip().startswith("```"))
    return next((line.start for line in fences if not line.before.quote), None)


def end_of_line(text: str, context: CursorContext) -> int | None:
    if context.wants_block or context.may_bridge:
        return None
    if context.right:
        return text.find("\n") if "\n" in text else None
    for line in _lines(text, context):
        # Asked for by hand, a statement is finished even if its brackets span lines.
        if line.is_whole and not (context.invoked and line.after.brackets):
            return line.end
    return None


def leaves_the_block(text: str, context: CursorContext) -> int | None:
    lines = _lines(text, context)
    if not lines:
        return None
    first = context.left if context.left.strip() else lines[0].text
    floor = indent_width(first)
    if context.left.strip() and not context.may_bridge:
        if not context.wants_block and lines[0].start:
            return None  # The line after a finished one may well be further out.
        floor += context.wants_block
    elif context.invoked and (function := context.function_around(floor)):
        floor = indent_width(function) + 1
    for line in lines:
        if not line.start or line.before.quote or indent_width(line.text) >= floor:
            continue
        # The bracket that the reply or its line opened still needs closing.
        if not (line.before.brackets and line.text.lstrip()[0] in ")]}"):
            return line.start
    return None


def end_of_paragraph(text: str, context: CursorContext) -> int | None:
    """At the top level no dedent ever comes, so a blank line before the next statement ends it."""
    lines = _lines(text, context)
    for last, line in pairwise(lines):
        if line.start > last.end + 1 and line.before.is_balanced and not indent_width(line.text):
            return last.end
    return None


def runs_into_the_suffix(text: str, context: CursorContext) -> int | None:
    """The reply repeats the line below: an echo of it, or a block end that is already there."""
    if context.right:
        return _reaches_right_side(text, context)
    below = context.next_line.rstrip()
    for index, line in enumerate(_lines(text, context)):
        if not line.is_whole:
            break
        is_echo = index == 0 and line.text.strip() == below.strip() and any(map(str.isalnum, below))
        if is_echo or line.text.rstrip() == below:
            return line.start
    return None


def _reaches_right_side(text: str, context: CursorContext) -> int | None:
    ends = (line.end for line in _lines(text, context) if line.is_whole)
    return next((end for end in ends if text[:end].rstrip().endswith(context.right.lstrip())), None)


def loop(text: str, context: CursorContext) -> int | None:
    lines = [line for line in _lines(text, context) if line.is_whole]
    texts = [line.text for line in lines]
    for end in range(2, len(lines) + 1):
        for period in range(1, min(_LONGEST_LOOP, end // 2) + 1):
            if texts[end - period : end] == texts[end - 2 * period : end - period]:
                return lines[end - period].start
    return None


def loop_within_line(text: str) -> int | None:
    """For a reply that hit the token limit. One that ends may be a real row of zeros."""
    repeated = _REPEATED_TO_THE_END.search(text)
    return repeated.end(1) if repeated else None
