"""Where a suggestion may be cut short."""

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.syntax.scan import State, scan

_SHORTEST_PART = 3


def sensible_end(text: str, doubt: int, context: CursorContext) -> int:
    """The last line end before `doubt`, or else the last word end with nothing left open."""
    line_end = text.rfind("\n", 0, doubt + 1)
    if line_end > 0 and text[:line_end].strip():
        return line_end
    end = 0
    start = State(quote=context.state.quote, in_comment=context.state.in_comment)
    for lexeme in scan(text[:doubt], context.language, start):
        is_open = lexeme.after.brackets or lexeme.after.quote not in ("", start.quote)
        ends_word = _is_word(lexeme.text) and not _is_word(text[lexeme.end : lexeme.end + 1])
        if not is_open and (ends_word or lexeme.text in ")]}\"'`"):
            end = lexeme.end
    return end if len(text[:end].strip()) >= _SHORTEST_PART else 0


def _is_word(char: str) -> bool:
    return char.isalnum() or char == "_"
