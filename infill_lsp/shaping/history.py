"""Filters that know what the user has just done."""

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.draft import Draft
from infill_lsp.shaping.stop import Stop


def restores_a_deletion(draft: Draft, context: CursorContext) -> Draft:
    """A model is surest of the very text that the user has just decided against."""
    cursor, text = context.cursor, draft.text.strip()
    last = cursor.log.entries[-1] if cursor.log.entries else None
    if context.invoked or not last or not last.is_typed or last.edit.text:
        return draft
    removed = last.removed.strip()
    is_here = last.edit.start == cursor.offset and len(removed) > 1
    is_same = text and (removed.startswith(text) or text.startswith(removed))
    return draft.cut(0, Stop.UNSURE) if is_here and is_same else draft
