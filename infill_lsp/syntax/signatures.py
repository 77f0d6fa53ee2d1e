"""A definition in brief: its signature on one line, and the first line of its documentation."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from infill_lsp.syntax.imports import text_of

LICENCE = re.compile(r"copyright|\bSPDX-|licen[cs]ed under|all rights reserved", re.IGNORECASE)

_LONGEST_SIGNATURE = 240
_LONGEST_VALUE = 120
_LONGEST_DOC = 100
_BYTES_READ = 2000
_MODIFIERS = re.compile(rb"[\w \t]*")
_DECORATION = re.compile(r"</?summary>|^[\s/*#!=:-]+|[\s*/]+$")
_DIRECTIVE = re.compile(r"@|eslint-|prettier-|biome-|noqa|nolint|pylint:|go:|shellcheck", re.I)
_INSIDE_BRACKETS = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


class Signatures:
    def __init__(self, source: bytes, comments: Sequence[Node], attributes: Sequence[Node]) -> None:
        self._source = source
        self._comments = sorted((node.start_byte, node.end_byte) for node in comments)
        self._attributes = {last_line(node): node for node in attributes}
        self._whole_line_comments = {
            last_line(node): node for node in comments if not self._before(node).strip()
        }

    def signature(self, node: Node, captures: Mapping[str, Sequence[Node]]) -> str:
        """With the indentation that it has in its file."""
        first = min((*captures["name"], *captures.get("type", ())), key=lambda n: n.start_byte)
        bodies = [body.start_byte for body in captures.get("body", ())]
        end = min(bodies, default=node.end_byte)
        is_named_last = first.start_byte > end  # `typedef struct { … } name;`
        start = node.start_byte
        if not is_named_last:
            # Annotations on lines of their own are left out.
            start = max(start, first.start_byte - len(self._before(first)))
        if start == node.start_byte and _MODIFIERS.fullmatch(before := self._before(node)):
            start -= len(before)
        text = self._without_comments(start, min(end, start + _BYTES_READ))
        indentation = text[: len(text) - len(text.lstrip(" \t"))]
        if start == node.start_byte and self._before(node):
            indentation = "  "
        line = text.strip().partition("\n")[0]
        if line.endswith("="):
            line = " ".join(text.split())
        if not bodies and ("=" in line.partition("(")[0] or "(" not in text):
            return indentation[:16] + line[:_LONGEST_VALUE].rstrip(" \\")
        if is_named_last:
            text += f" {{ ... }} {text_of(first)};"
        text = _INSIDE_BRACKETS.sub("", " ".join(text.split())).rstrip(" \\")
        return indentation[:16] + shortened(text, _LONGEST_SIGNATURE)

    def doc(self, node: Node, docstring: str) -> str:
        is_first = _MODIFIERS.fullmatch(self._before(node))
        text = docstring or (self._comment_above(node.start_point[0]) if is_first else "")
        if LICENCE.search(text):
            return ""
        lines = (_DECORATION.sub("", line[: 2 * _LONGEST_DOC]).strip() for line in text.split("\n"))
        return next(
            (line[:_LONGEST_DOC] for line in lines if line and not _DIRECTIVE.match(line)), ""
        )

    def _comment_above(self, line: int) -> str:
        while attribute := self._attributes.get(line - 1):
            line = attribute.start_point[0]
        comments = []
        while comment := self._whole_line_comments.get(line - 1):
            comments.append(text_of(comment))
            line = comment.start_point[0]
        return "\n".join(reversed(comments))

    def _before(self, node: Node) -> bytes:
        """What stands left of it on its line."""
        return self._source[node.start_byte - min(node.start_point[1], 200) : node.start_byte]

    def _without_comments(self, start: int, end: int) -> str:
        kept = b""
        for index in range(bisect_left(self._comments, (start, 0)), len(self._comments)):
            opening, closing = self._comments[index]
            if opening >= end:
                break
            kept += self._source[start:opening]
            start = closing
        return (kept + self._source[start:end]).decode(errors="ignore")


def shortened(signature: str, length: int) -> str:
    """Cut after a parameter, if it is too long."""
    if len(signature) <= length:
        return signature
    kept = signature[: length - len(", ...")]
    return (kept.rpartition(", ")[0] or kept) + ", ..."


def last_line(node: Node) -> int:
    """Some grammars count the line end as part of a comment."""
    row, column = node.end_point
    return row - (column == 0)
