"""With a grammar: ends a block where the code would stop parsing, or drops what never parses."""

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.right_side import Edit
from infill_lsp.syntax.scan import scan, state_after
from infill_lsp.syntax.trees import parses

_STATEMENT_ENDS = ")]}\"'`;"


def keeps_code_parsing(edit: Edit, context: CursorContext) -> Edit:
    before, after = context.region

    def parses_with(text: str) -> bool:
        return parses(before + text + after[edit.replace :], context.language)

    if not edit.text or _is_unfinished(edit.text, context) or parses_with(edit.text):
        return edit
    if not parses(before + after, context.language):
        return edit
    if not edit.replace:
        for end in reversed(_block_ends(edit.text, context)):
            if (text := edit.text[:end].rstrip()) and parses_with(text):
                return Edit(text)
    return edit if context.invoked else Edit()


def _is_unfinished(text: str, context: CursorContext) -> bool:
    """The first line of `if (a) {` or `call(` breaks the parse, and is right all the same."""
    last = text.rstrip()[-1]
    is_open = not state_after(context.left + text + context.right, context.language).is_balanced
    is_decorator = (context.left + text).rpartition("\n")[2].lstrip().startswith("@")
    return is_open or is_decorator or not (last.isalnum() or last in _STATEMENT_ENDS)


def _block_ends(text: str, context: CursorContext) -> list[int]:
    """Line ends, and closers of blocks that the reply did not open."""
    return [
        lexeme.start
        for lexeme in scan(text, context.language, context.state)
        if lexeme.before.is_balanced and lexeme.text in "\n}"
    ]
