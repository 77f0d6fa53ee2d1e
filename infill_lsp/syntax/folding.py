"""Leaves out what is far from the cursor, so that the little that remains parses as the whole."""

import re
from collections.abc import Iterator
from operator import itemgetter

from tree_sitter import Node

from infill_lsp.syntax.languages import Language
from infill_lsp.syntax.literals import Kind
from infill_lsp.syntax.outline import Outline
from infill_lsp.text.cursor import Cursor

_MARGIN = 120
_SMALL = 160
_PARAGRAPH = re.compile(
    r"\n\n([ \t]*+)(?=[\w@#/<\"-])(?!(?:else|elif|except|finally|end)\b|\w+:\n)"
)


def window_around(cursor: Cursor, least: int, most: int) -> range:
    """From `least` to `most` to each side of the line, cut between top-level items if it can be."""
    text, above, below = cursor.text, cursor.line_start, cursor.line_end
    start, stop = 0, len(text)
    if above > 2 * least:
        found = list(_PARAGRAPH.finditer(text, max(0, above - most), above - least))
        edges = [(len(one[1]), one.start(1)) for one in reversed(found)]
        edges.append((0, 0) if above <= most else (most, text.find("\n", above - least) + 1))
        start = min(edges, key=itemgetter(0))[1]
    if stop - below > 2 * least:
        found = list(_PARAGRAPH.finditer(text, below + least, below + most))
        edges = [(len(one[1]), one.start(1)) for one in found]
        is_near = stop - below <= most
        edges.append((0, stop) if is_near else (most, text.rfind("\n", 0, below + least) + 1))
        stop = min(edges, key=itemgetter(0))[1]
    return range(start, stop)


def fold_tree(text: str, root: Node, start: int, end: int) -> tuple[str, str]:
    """The text before `start` and after `end`, less whole statements and items."""
    near = range(start - _MARGIN, end + _MARGIN)
    folds, pending = [], [root]
    while pending:
        node = pending.pop()
        children = node.children
        for first, last in reversed(list(_runs(text, node, near))):
            folds.append((children[first].start_byte, children[last].start_byte))
            children = children[:first] + children[last:]
        if not children and not (node.end_byte > near.start and node.start_byte < near.stop):
            folds += _inner_lines(text, *node.byte_range)
        pending += [child for child in children if child.end_byte - child.start_byte > _SMALL]
    folds.sort()
    return _without(text, 0, start, folds), _without(text, end, len(text), folds)


def _inner_lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Of a long comment or string, whose first and last lines are enough."""
    first, last = text.find("\n", start, end), text.rfind("\n", start, end - 1)
    return [(first, last)] if 0 <= first < last else []


def _runs(text: str, parent: Node, near: range) -> Iterator[tuple[int, int]]:
    """Pairs of children that begin their lines alike, so the second can stand for all between."""
    first, last, look = 0, 0, None
    # The first and last may be delimiters with names, such as tags.
    for index, child in enumerate(parent.children[1:-1], 1):
        start, end = child.byte_range
        if child.is_named and not child.is_extra:
            lead = text[max(0, start - child.start_point.column) : start]
            if not lead.strip():
                own = lead, parent.field_name_for_child(index)
                if own != look:
                    yield from [(first, last)] * (first < last)
                    first, look = index, own
                last = index
        # An error below the cursor may be the other half of what is being typed.
        stays = (
            (end > near.start and start < near.stop)
            or (child.has_error and (child.is_error or start > near.start))
            or not (child.is_named or text[start:end] in ",;")
        )
        if stays:
            look = None
    yield from [(first, last)] * (first < last)


def _without(text: str, start: int, end: int, folds: list[tuple[int, int]]) -> str:
    parts = []
    for first, last in folds:
        if start <= first and last <= end:
            parts.append(text[start:first])
            start = last
    return "".join(parts) + text[start:end]


def fold_brackets(text: str, language: Language, start: int, end: int) -> tuple[str, str]:
    """Without a grammar, only brackets and an enclosing string or comment need to remain."""
    outline = Outline(text, language)
    first, last = start, end
    for literal in outline.literals:
        if literal.kind is not Kind.TEXT and "\n" in text[literal.start : literal.end - 1]:
            if literal.start < first < literal.end or literal.start < first == literal.end < start:
                first = text.rfind("\n", 0, literal.start) + 1
            if literal.start < end < literal.end:
                last = literal.end
    while outline.kind_at(first) is Kind.COMMENT and first:  # Some lexers give it in pieces.
        first = text.rfind("\n", 0, first - 1) + 1
    pairs = [pair for pair in outline.pairs if text[pair.start] in "([{"]
    openers = [pair.start for pair in pairs if pair.start < first < pair.end]
    closers = [pair.end - 1 for pair in pairs if pair.start < last < pair.end <= len(text)]
    closers += [stray for stray in outline.strays if stray >= last]
    above = "".join(text[at] + "\n" for at in openers) + text[first:start]
    return above, text[end:last] + "".join("\n" + text[at] for at in sorted(closers))
