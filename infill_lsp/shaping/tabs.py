"""Keeps a file's tabs."""

import math
import re

from infill_lsp.shaping.cursor_context import CursorContext

_INDENTATION = re.compile(r"^[ \t]+", re.MULTILINE)


def files_tabs(text: str, context: CursorContext) -> str:
    if not _uses_tabs(context):
        return text
    lead = "x" if context.left.strip() else ""
    widths = [found.count(" ") for found in _INDENTATION.findall(lead + text)]
    # One space is alignment, as in a block comment, and says nothing of the width of a level.
    level = min(math.gcd(*(width - width % 2 for width in widths)), 4) or 4

    def retab(found: re.Match[str]) -> str:
        levels, rest = divmod(found[0].count(" "), level)
        return "\t" * (found[0].count("\t") + levels) + " " * rest

    return _INDENTATION.sub(retab, lead + text)[len(lead) :]


def _uses_tabs(context: CursorContext) -> bool:
    firsts = [line[:2] for line in (*context.lines_above, context.left, *context.lines_below)]
    tabs = sum(first.startswith("\t") for first in firsts)
    spaces = firsts.count("  ")
    return tabs > spaces or (context.language.tabs and tabs == spaces)
