"""Leaves out what is far from the cursor, so that the little that remains parses as the whole."""

from collections.abc import Iterator

from tree_sitter import Node

from infill_lsp.syntax.languages import Language
from infill_lsp.syntax.literals import Kind
from infill_lsp.syntax.outline import Outline

_MARGIN = 120
_SMALL = 160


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
        pending += [child for child in children if child.end_byte - child.start_byte > _SMALL]
    folds.sort()
    return _without(text, 0, start, folds), _without(text, end, len(text), folds)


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
