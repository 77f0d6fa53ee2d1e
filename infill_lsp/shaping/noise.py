"""Filters for what does not belong in a file: fences, markers, broken characters and loops."""

import re

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.draft import Draft, ReplyLine, lines_of
from infill_lsp.shaping.stop import Stop
from infill_lsp.syntax.literals import Kind
from infill_lsp.text.blank import BLANK, is_in_blank

_FENCE = re.compile(r"\s*```[\w+#-]*[ \t]*(\n|$)")
_BROKEN = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffd]")
_MARKER = re.compile(r"<[|｜]/?[\w▁-]+[|｜]>")
_MARKER_BEGUN = re.compile(r"<[|｜]/?[\w▁-]+[|｜]?\Z")
# A file has one line of each of these kinds, whatever follows on it.
_ONLY_LINE = re.compile(r"#!(?!\[)|<\?php|<\?xml |<!(?i:doctype)|# -\*- coding|package (?=[a-z])")
# These may come many times, but never twice the same.
_HEADER_LINE = re.compile(
    r"""(?:#pragma once|["']use strict|@echo off"""
    r"|(?:import|use|using|#include|from \S+ import) ).*(?<![({,])$"
)
# A loop is a run of up to this many lines that repeats.
_LONGEST_LOOP = 4
# Real code may repeat a line a few times, and a table of zeros many more.
_MAX_REPEATS = 4
_MAX_ROWS = 16
# A gap of spaces or tabs may be this many columns wider than what it aligns with, so a narrower gap
# needs no check. The value is a judgement.
_MOST_OVERHANG = 16
_LONG_GAP = re.compile(rf"[ \t]{{{_MOST_OVERHANG},}}")
# Code seldom has five blank lines in a row.
_MANY_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){5}")


def opening_fence(draft: Draft, context: CursorContext) -> Draft:
    fence = _FENCE.match(draft.text)
    if not fence or context.language.prose or context.excerpt.is_embedded or context.in_literal:
        return draft
    return draft.without_first(fence.end())


def closing_fence(draft: Draft, context: CursorContext) -> Draft:
    if "```" not in draft.text or context.language.prose:
        return draft
    for line in lines_of(draft, context):
        in_literal = line.in_literal if line.start else context.in_literal
        if line.text.lstrip().startswith("```") and not in_literal:
            if context.excerpt.is_embedded and not _is_fence_closed(context):
                return draft.cut(line.end, Stop.CLOSING_FENCE)
            return draft.cut(line.start, Stop.CLOSING_FENCE)
    return draft


def _is_fence_closed(context: CursorContext) -> bool:
    fences = (line.strip() for line in context.lines_below if line.lstrip().startswith("```"))
    return not next(fences, "none").strip("`")


def repeated_header(draft: Draft, context: CursorContext) -> Draft:
    """Leaves out a line that a file has only once, such as `<?php` or an import."""
    if context.language.prose or context.excerpt.is_embedded or context.in_literal:
        return draft
    lines = lines_of(draft, context)
    for index, line in enumerate(lines):
        if line.is_whole and not line.in_literal and _repeats_header(line, index, context):
            if index or context.left.strip():
                return draft.cut(line.start, Stop.LOOP)
            rest = draft.text[line.end :].lstrip("\n")
            return repeated_header(draft.without_first(len(draft.text) - len(rest)), context)
    return draft


def _repeats_header(line: ReplyLine, index: int, context: CursorContext) -> bool:
    above = [*context.lines_above, context.left] if line.start else context.lines_above
    if kind := _ONLY_LINE.match(line.text):
        reopens_php = kind[0] == "<?php" and (index > 0 or context.kind is Kind.TEXT)
        return not reopens_php and any(other.startswith(kind[0]) for other in above)
    return bool(_HEADER_LINE.match(line.text)) and line.text in above


def broken_character(draft: Draft, context: CursorContext) -> Draft:
    """Cuts at bytes that are no character, and at control codes, which a terminal would obey."""
    broken = _BROKEN.search(draft.text)
    return draft.cut(broken.start(), Stop.BROKEN_CHARACTER) if broken else draft


def secret(draft: Draft, context: CursorContext) -> Draft:
    """A model copies the blank that stands for a secret, and cannot continue a secret itself."""
    at = 0 if is_in_blank(context.cursor.left) else draft.text.find(BLANK)
    return draft.cut(at, Stop.BROKEN_CHARACTER) if at >= 0 else draft


def marker(draft: Draft, context: CursorContext) -> Draft:
    """Cuts at another model's marker, which a model may spell out from its training text."""
    found = list(_MARKER.finditer(draft.text))
    if draft.stop:
        found += _MARKER_BEGUN.finditer(draft.text)
    foreign = next((one for one in found if one[0] not in context.cursor.text), None)
    return draft.cut(foreign.start(), Stop.MARKER) if foreign else draft


def loop(draft: Draft, context: CursorContext) -> Draft:
    """Keeps one copy of lines that repeat more often than code does, or until the token limit."""
    lines = [line for line in lines_of(draft, context) if line.is_whole]
    texts = [line.text for line in lines]
    for period in range(1, _LONGEST_LOOP + 1):
        run = 0
        for index in range(period, len(lines)):
            run = run + 1 if texts[index] == texts[index - period] else 0
            if run < period:
                continue
            again = lines[index + 1 - run]
            is_row = again.text.rstrip().endswith((",", "|")) or again.in_literal
            is_row |= again.is_nested and again.text.lstrip()[0] in "[({" and period == 1
            is_last = index == len(lines) - 1 and draft.stop == Stop.LIMIT
            most = 2 if is_last else _MAX_ROWS if is_row else _MAX_REPEATS
            if 1 + run // period > most:
                return draft.cut(again.start, Stop.LOOP)
    return draft


def endless_white_space(draft: Draft, context: CursorContext) -> Draft:
    """Ends an automatic reply that is stuck in white space, or it would run to the token limit."""
    if context.invoked:
        return draft
    if blank_lines := _MANY_BLANK_LINES.search(draft.text):
        draft = draft.cut(blank_lines.start(), Stop.LOOP)
    for gap in _LONG_GAP.finditer(draft.text):
        if len(gap[0]) > _widest_alignment(draft.text[: gap.start()], context) + _MOST_OVERHANG:
            return draft.cut(gap.start(), Stop.LOOP)
    return draft


def _widest_alignment(written: str, context: CursorContext) -> int:
    """The greatest width of the lines beside a gap after `written`, and of the gaps nearby."""
    neighbours = [context.previous_line, *(context.left + written).split("\n"), context.next_line]
    gaps = _LONG_GAP.findall("\n".join([*context.lines_above, *context.lines_below]))
    return max(len(text.expandtabs()) for text in (*neighbours, *gaps))
