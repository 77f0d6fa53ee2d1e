"""Finds comments and strings: with a grammar's `syntax.scm`, or else with Pygments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_QUOTE = re.compile("[\"'`]")


class Kind(Enum):
    """The values are the captures' names. Of two on one node, the later here holds."""

    TEXT = "text"
    """Has no delimiters, and its quotes and brackets mean nothing."""
    STRING = "string"
    COMMENT = "comment"
    CODE = "code"
    """An interpolation."""


class Literal(NamedTuple):
    start: int
    end: int
    kind: Kind
    is_closed: bool = True


def captured_literals(captured: Mapping[str, Sequence[Node]], size: int) -> list[Literal]:
    """Outer ones come first."""
    found = [
        Literal(node.start_byte, node.end_byte, kind, not _lacks_end(node))
        for kind in Kind
        for node in captured.get(kind.value, ())
    ]
    for node in captured.get("unclosed", ()):
        found.append(Literal(node.start_byte, size, Kind.STRING, is_closed=False))
    for node in captured.get("string.lines", ()):
        line_end_above = node.start_byte - node.start_point.column - 1
        found.append(Literal(max(line_end_above, 0), node.end_byte, Kind.STRING))
    return sorted(found, key=lambda literal: (literal.start, -literal.end))


def _lacks_end(node: Node) -> bool:
    return node.has_error and node.child_count > 0 and node.children[-1].is_missing


def lexed_literals(text: str, lexer: str) -> list[Literal]:
    found: list[Literal] = []
    # A string that takes in the added space was never closed.
    for piece in _pieces(text + " \n", lexer):
        if found and found[-1].end == piece.start and found[-1].kind is piece.kind is Kind.STRING:
            piece = piece._replace(start=found.pop().start)
        found.append(piece)
    return [
        Literal(
            start, min(end, len(text)), kind, kind is not Kind.STRING or _ends(text, start, end)
        )
        for start, end, kind, _ in found
        if start < len(text)
    ]


def _ends(text: str, start: int, end: int) -> bool:
    """Some lexers give up on a string at the line's end, and others go on."""
    lacks_quote = text[start] == '"' and end > start + 1 and '"' not in text[start + 1 : end]
    return end <= len(text) and not (lacks_quote and "\n" in text[end - 1 : end + 1])


def _pieces(text: str, lexer: str) -> Iterator[Literal]:
    from pygments.token import Comment, Error, String

    start = 0  # Some lexers that call others give wrong offsets.
    for _, token, value in _lexer(lexer).get_tokens_unprocessed(text):
        end = start + len(value)
        kinds = token.split()  # The token's type, and all that it is a kind of.
        if String.Doc in kinds or (Comment in kinds and Comment.Preproc not in kinds):
            yield Literal(start, end, Kind.COMMENT)
        elif String in kinds and String.Interpol not in kinds:
            yield Literal(start, end, Kind.STRING)
        elif Error not in kinds:
            for quote in _QUOTE.finditer(value):
                yield Literal(start + quote.start(), start + quote.end(), Kind.TEXT)
        start = end


@cache
def _lexer(name: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name  # Here, to keep it out of start-up.

    return get_lexer_by_name(name or "text", startinline=True)


@cache
def lexer_for_ending(ending: str) -> str:
    """For a file that no row of `languages.toml` names. Empty if Pygments does not know it."""
    from pygments.lexers import get_all_lexers

    lexers = get_all_lexers(plugins=False)
    return next((names[0] for _, names, files, _ in lexers if names and f"*{ending}" in files), "")
