"""Filters that cut a reply short, and the places where that leaves nothing open."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.draft import Draft
from infill_lsp.shaping.stop import Stop

MOST_TRIES = 6
"""Each place that is tried costs a parse."""

_SHORTEST_PART = 3
_ANGLE = re.compile(r"(?:\b[A-Z]\w*|::\w*)<(?![<=\s])|\w<(?=[A-Z][a-z])|(?<![-=])>|\n")
_REPEATED_TO_THE_END = re.compile(r"(\S.{0,39}?)\1{5,}.{0,39}\Z")


def limit(draft: Draft, context: CursorContext) -> Draft:
    """A reply that ran out of tokens keeps whole lines, and loses a loop within its only line."""
    if draft.stop != Stop.LIMIT or not draft.text:
        return draft
    text = draft.text
    if "\n" in text.strip():
        end = safe_end(text, text.rindex("\n"), context)
    elif repeated := _REPEATED_TO_THE_END.search(text):
        end = safe_end(text, repeated.end(1), context)
    elif context.outline(text).is_open(context.origin, context.origin + len(text)):
        end = safe_end(text, len(text), context)
    else:
        return draft
    return replace(draft, text=text[:end]) if end or not context.invoked else draft


def unsure(draft: Draft, context: CursorContext) -> Draft:
    if draft.doubt is None:
        return draft
    doubt = min(max(draft.doubt - draft.start, 0), len(draft.text))
    if draft.stop != Stop.UNSURE and doubt >= len(draft.text.rstrip()):
        return draft
    return replace(draft.cut(safe_end(draft.text, doubt, context), Stop.UNSURE), stop=Stop.UNSURE)


def safe_end(text: str, most: int, context: CursorContext) -> int:
    """The length of the longest part, up to `most`, that is worth showing and leaves nothing open.

    The first line may stay unfinished, as the user's own is. Later lines must add no error.
    """
    if not text[:most].strip():
        return 0
    if _closes_below(text, most, context):
        return most
    first_end = (text + "\n").index("\n", len(text) - len(text.lstrip()))
    tries = MOST_TRIES
    for end in closed_ends(text, most, context):
        line = text[text.rfind("\n", 0, end) + 1 : end].strip()
        is_whole = text[end:].lstrip(" \t").startswith("\n")
        if not is_whole and len(line) < _SHORTEST_PART:
            continue
        if end <= first_end or context.right:
            return end
        if tries and (is_whole or (tries == MOST_TRIES and _is_new(line, context))):
            tries -= 1
            if context.outline(text[:end]).faults <= context.faults:
                return end
    return 0


def _closes_below(text: str, end: int, context: CursorContext) -> bool:
    """It ends with an opener whose closer the file has already."""
    if context.right or not text[:end].rstrip().endswith(("{", "(", "[")):
        return False
    line = (context.left + text[:end].rstrip()).rpartition("\n")[2]
    is_paired = context.outline(text[:end]).faults.loose < context.faults.loose
    return is_paired or context.opens_block_below(line)


def _is_new(line: str, context: CursorContext) -> bool:
    return not context.next_line.lstrip().startswith(line)


def closed_ends(text: str, most: int, context: CursorContext) -> list[int]:
    """The ends of words and lines up to `most` where the reply has nothing open, the last first."""
    origin, is_open = context.origin, bytearray(most + 1)
    generics = ((origin + start, origin + end) for start, end in _type_arguments(text))
    for start, end in (*context.outline(text).pairs, *generics):
        if origin <= start < origin + most:
            inside = range(start - origin + 1, min(end - origin, most + 1))
            is_open[inside.start : inside.stop] = b"\1" * len(inside)
    # Directly before a name, a part needs the space or dot that keeps the two apart.
    is_end = _ends_separator if is_word(context.right[:1]) else _ends_word
    return [end for end in range(most, 0, -1) if not is_open[end] and is_end(text, end)]


def _type_arguments(text: str) -> Iterator[tuple[int, int]]:
    """An unfinished `List<Map<` parses as comparisons, so only its spelling tells."""
    starts: list[int] = []
    for found in _ANGLE.finditer(text + "\n"):
        if found[0].endswith("<"):
            starts.append(found.end() - 1)
        elif found[0] == "\n":
            yield from ((start, found.end()) for start in starts)
            starts = []
        elif starts:
            yield starts.pop(), found.end()


def _ends_word(text: str, end: int) -> bool:
    last, following = text[end - 1], text[end : end + 1]
    if last.isspace():
        return False
    if last in ")]}\"'`;" or text[end:].lstrip(" \t").startswith("\n"):
        return True
    if following in ("'", "’") and text[end + 1 : end + 2].isalpha():
        return False
    if last == ">" and not text[end - 2 : end - 1].strip("-= "):
        return False
    return (is_word(last) or last == ">") and (not is_word(following) or _is_break(last, following))


def _ends_separator(text: str, end: int) -> bool:
    return text[end - 1] in " ." and bool(text[:end].strip())


def is_word(char: str) -> bool:
    """Combining marks, such as the vowel signs of Indic scripts, belong to their word."""
    return char.isalnum() or char == "_" or _is_mark(char)


def _is_mark(char: str) -> bool:
    return bool(char) and (unicodedata.category(char)[0] == "M" or char in "\u200c\u200d")


def _is_break(last: str, following: str) -> bool:
    """Chinese and Japanese are written without spaces, and break after any character."""
    is_unspaced = unicodedata.name(last, "").startswith(("CJK", "HIRAGANA", "KATAKANA"))
    return is_unspaced and not _is_mark(following)
