"""Filters that know what the user has just done."""

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.draft import Draft
from infill_lsp.shaping.stop import Stop
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.words import WORD


def restores_a_deletion(draft: Draft, context: CursorContext) -> Draft:
    """A model is surest of the very text that the user has just decided against."""
    text, removed = draft.text.strip(), _just_deleted(context.cursor).strip()
    is_same = text and removed and (removed.startswith(text) or text.startswith(removed))
    return draft.cut(0, Stop.UNSURE) if is_same and not context.invoked else draft


def runs_past_a_deletion(draft: Draft, context: CursorContext) -> Draft:
    """Once a reply holds all of the deleted text, nothing that follows can make it welcome."""
    removed = _just_deleted(context.cursor).strip()
    is_past = draft.text.lstrip().startswith(removed)
    return restores_a_deletion(draft, context) if is_past else draft


def undoes_the_change(draft: Draft, context: CursorContext) -> Draft:
    """A user who types a deleted text again means to change it, so Tab must not put it back."""
    text = draft.text.rstrip()
    if context.invoked or not text:
        return draft
    missing = _text_that_would_undo(context.cursor)
    if not missing:
        return draft
    adds_nothing_new = (missing + context.right).startswith(text)
    # The old name or value is back even if a `;` or a quote after it is still missing.
    has_every_word = WORD.search(missing, len(text)) is None
    return draft.cut(0, Stop.UNSURE) if adds_nothing_new and has_every_word else draft


def _text_that_would_undo(cursor: Cursor) -> str:
    """The text which, put in at the cursor, would undo the user's last change, if there is one."""
    change = cursor.log.changes[-1] if cursor.log.changes else None
    if not (change and change.is_typed and change.start <= cursor.offset <= change.end):
        return ""
    at = cursor.offset - change.start
    before, after = change.new[:at], change.new[at:]
    if not (change.old.startswith(before) and change.old.endswith(after, at)):
        return ""
    return change.old[at:].removesuffix(after)


def _just_deleted(cursor: Cursor) -> str:
    """What the last keys took out at the cursor, in one go or by Backspace and Delete."""
    removed, offset = "", cursor.offset
    for entry in reversed(cursor.log.entries):
        edit = entry.edit
        if edit.text or not entry.is_typed or not offset <= edit.start <= offset + len(removed):
            break
        at = edit.start - offset
        removed = removed[:at] + entry.removed + removed[at:]
    return removed
