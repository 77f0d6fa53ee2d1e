"""Builds the prompt for a cursor, and the frame that makes the next one cheap.

Anchored:  PRE text-above-anchor SUF text-below MID typed-since-anchor
Plain:     the family's own order, with the prefix running up to the cursor
"""

from collections.abc import Sequence
from dataclasses import dataclass

from infill_lsp.engines.protocol import Constraint
from infill_lsp.prompt.form import PromptForm
from infill_lsp.prompt.heads import Head, Line, join_lines, lines_between, run_start
from infill_lsp.prompt.healing import heal
from infill_lsp.prompt.layout import Layout, Snippet, Surroundings, as_comment, lay_out
from infill_lsp.prompt.window import CHARACTERS_PER_TOKEN, cut_below, window_start
from infill_lsp.syntax.closers import only_closers_follow
from infill_lsp.syntax.languages import language_at
from infill_lsp.text.anchor import Anchor
from infill_lsp.text.cursor import Cursor

_LONG_LINE_TAIL = 16
# A note is a few lines. A context too small for that does without.
_ROOM_FOR_NOTES = 256


@dataclass(frozen=True)
class Prompt:
    tokens: list[int]
    constraint: Constraint
    window: range
    """The offsets of the unbroken text around the cursor that it holds."""


@dataclass(frozen=True)
class Frame:
    """The frozen part of a prompt, with all that it was made from."""

    form: PromptForm
    head: Head
    anchor: Anchor
    above: str
    """The head's end, as far as it is the document's present text."""
    below: str
    below_tokens: int
    suffix_length: int
    notes: tuple[Snippet, ...]
    layout: Layout
    is_whole: bool


async def build_prompt(
    cursor: Cursor,
    form: PromptForm,
    surroundings: Surroundings,
    notes: Sequence[Snippet] = (),
    previous: Frame | None = None,
    start: int | None = None,
) -> tuple[Prompt, Frame]:
    """The whole prompt. It keeps the previous anchor, or else begins at `start`, if it can."""
    may_hold = previous and previous.is_whole and previous.head.surroundings == surroundings
    if previous and may_hold and (prompt := await continue_prompt(cursor, form, previous)):
        return prompt, previous
    anchor = await find_anchor(cursor, form)
    start = await window_start(form.encoder, cursor.text, anchor, form.above, start)
    lines = lines_between(cursor.text, start, anchor)
    return await freeze(cursor, form, surroundings, lines, anchor, form.below, notes, is_whole=True)


async def continue_prompt(cursor: Cursor, form: PromptForm, frame: Frame) -> Prompt | None:
    """The frame with what was typed since. None if the text around it has changed."""
    anchor = frame.anchor.at(cursor.log)
    holds = (
        frame.form == form
        and (anchor <= cursor.offset if form.anchored else anchor == cursor.offset)
        and cursor.text.endswith(frame.above, 0, anchor)
        and (frame.above or anchor == 0 or not frame.is_whole)
        and frame.below == _below(cursor, form, frame.below_tokens)
    )
    typed = await _typed(cursor, anchor, form) if holds else None
    return None if typed is None else _prompt(cursor, frame, anchor, typed)


async def find_anchor(cursor: Cursor, form: PromptForm) -> int:
    """The line's start, or in a very long line a point shortly before the cursor."""
    near = max(cursor.line_start, cursor.offset - _LONG_LINE_TAIL)
    for anchor in (cursor.line_start, near) if form.anchored else ():
        if await _typed(cursor, anchor, form) is not None:
            return anchor
    return cursor.offset


async def freeze(
    cursor: Cursor,
    form: PromptForm,
    surroundings: Surroundings,
    lines: Sequence[Line],
    anchor: int,
    below_tokens: int,
    notes: Sequence[Snippet] = (),
    *,
    is_whole: bool = False,
) -> tuple[Prompt, Frame]:
    """A new frame of these lines, which end at the anchor."""
    below, language = _below(cursor, form, below_tokens), language_at(cursor)
    suffix = shown = await cut_below(form.encoder, below, below_tokens)
    if notes and form.profile.can_infill and form.elsewhere >= _ROOM_FOR_NOTES:
        remarks = "".join(as_comment(note.text, language) for note in notes)
        suffix = suffix.removesuffix("\n") + "\n" + remarks
    prefix = join_lines(lines, language)
    layout = await lay_out(form.profile, form.encoder, surroundings, prefix, suffix)
    frame = Frame(
        form,
        Head.of(cursor, surroundings, lines, layout),
        Anchor(cursor.log.version, anchor),
        cursor.text[run_start(lines, cursor.text, anchor) : anchor],
        below,
        below_tokens,
        len(shown),
        tuple(notes),
        layout,
        is_whole,
    )
    return _prompt(cursor, frame, anchor, await _typed(cursor, anchor, form) or []), frame


def _prompt(cursor: Cursor, frame: Frame, anchor: int, typed: list[int]) -> Prompt:
    profile = frame.form.profile
    kept, constraint = frame.layout.ending + typed, Constraint()
    if frame.form.heals:
        kept, constraint = heal(kept, profile.vocabulary)
    # The engine needs one token to start from, and EOS is what precedes a file in training.
    tokens = frame.layout.tokens + kept or [min(profile.stops, default=0)]
    window = range(anchor - len(frame.above), cursor.line_end + frame.suffix_length)
    return Prompt(tokens, constraint, window)


def _below(cursor: Cursor, form: PromptForm, tokens: int) -> str:
    limit = tokens * CHARACTERS_PER_TOKEN
    # Closers stay out of an anchored prompt, so that typing a paired bracket keeps the anchor.
    if form.anchored and only_closers_follow(cursor):
        return cursor.below(limit)
    return cursor.text[cursor.offset : cursor.offset + limit]


async def _typed(cursor: Cursor, anchor: int, form: PromptForm) -> list[int] | None:
    if cursor.offset - anchor > form.typed * CHARACTERS_PER_TOKEN:
        return None
    tokens = await form.encoder.encode(cursor.text[anchor : cursor.offset])
    return tokens if len(tokens) <= form.typed else None
