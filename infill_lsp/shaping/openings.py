"""Rules that drop the beginning of a reply. Each returns how many characters to drop."""

import re

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.syntax.scan import indent_width, indentation

_FENCE = re.compile(r"\s*```[\w+#-]*[ \t]*(\n|$)")


def opening_fence(text: str, context: CursorContext) -> int:
    fence = None if context.language.prose else _FENCE.match(text)
    return fence.end() if fence else 0


def doubled_indentation(text: str, context: CursorContext) -> int:
    """The model wrote the whole line, though its indentation was already there."""
    typed = context.left
    if not typed or typed.strip() or not text.startswith(typed):
        return 0
    if context.previous_line.rstrip().endswith((",", "(", "[", "\\")):
        return 0  # A continuation line may be indented to any depth.
    deepest = indent_width(context.previous_line)
    if context.opens_block(context.previous_line):
        deepest = max(deepest + 4 * (indent_width(typed) <= deepest), indent_width(typed))
    deepest = max(deepest, indent_width(context.next_line))
    return len(typed) if indent_width(typed + indentation(text)) > deepest else 0
