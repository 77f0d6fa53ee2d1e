"""The comments, strings, brackets and syntax errors of a short text, which may be unfinished."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from infill_lsp.syntax.grammars import captures, parse
from infill_lsp.syntax.languages import Language
from infill_lsp.syntax.literals import Kind, Literal, captured_literals, lexed_literals

_NOT_ASCII = re.compile(r"[^\x01-\x7f]")
_BRACKET = re.compile(r"[(\[{}\])]")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
# What a parser leaves over of a string or comment that it could not finish.
_LEFT_OVER = re.compile(
    r"""(?P<long>\"\"\"|'''|`)(?s:.*?)(?:(?P=long)|(?P<open_long>\Z))"""
    r"""|(?P<short>["'])(?:\\.|.)*?(?:(?P=short)|(?P<open_short>(?m:$)))"""
    r"""|(?<!\S)/\*(?s:.*?)(?:\*/|(?P<open_comment>\Z))"""
)


class Faults(NamedTuple):
    """Compares as a tuple, the gravest first."""

    loose: int = 0
    """Brackets and quotes without a partner."""
    errors: int = 0
    lapses: int = 0
    """What the grammar forgives and the language does not: a query's `@fault`."""

    def is_within(self, other: "Faults") -> bool:
        return all(own <= theirs for own, theirs in zip(self, other, strict=True))


class Pair(NamedTuple):
    """Two brackets, or a string or block comment. Unless closed, it ends past the text's end."""

    start: int
    end: int


def as_ascii(text: str) -> str:
    """With a letter for every other character, so that a tree's offsets are the text's."""
    return _NOT_ASCII.sub("a", text)


class Outline:
    def __init__(self, text: str, language: Language) -> None:
        self._text = text
        self._language = language
        self._tree = parse(as_ascii(text), language)

    @cached_property
    def _captured(self) -> dict[str, list[Node]]:
        return captures(self._tree.root_node, self._language, "syntax") if self._tree else {}

    @cached_property
    def faults(self) -> Faults:
        errors, lapses = 0, len(self._captured.get("fault", ()))
        if self._tree and not self._language.prose:
            if not self._tree.root_node.has_error:
                return Faults(lapses=lapses)
            errors = count_errors(self._tree.root_node)
        return Faults(len(self.unclosed) + len(self.strays), errors, lapses)

    @cached_property
    def literals(self) -> list[Literal]:
        """Outer ones come first."""
        if not self._tree:
            found = lexed_literals(self._text, self._language.lexer)
        else:
            found = captured_literals(self._captured, len(self._text))
        if self._language.prose or (self._tree and not self._tree.root_node.has_error):
            return found
        return sorted([*found, *self._left_over(found)], key=lambda one: (one.start, -one.end))

    def _left_over(self, literals: list[Literal]) -> Iterator[Literal]:
        for found in _LEFT_OVER.finditer(_blanked(self._text, literals)):
            is_comment = found[0].startswith("/*")
            is_closed = not (found.lastgroup or "").startswith("open")
            if not is_comment or self._language.comment in ("//", "/*"):
                yield Literal(*found.span(), Kind.COMMENT if is_comment else Kind.STRING, is_closed)

    def kind_at(self, offset: int) -> Kind:
        """Of the place between two characters."""
        kind = Kind.CODE
        for literal in self.literals:
            if literal.start >= offset:
                break
            if offset < literal.end + (not literal.is_closed):
                kind = literal.kind
        return kind

    def comment_start(self, start: int, end: int) -> int:
        """Where a comment begins that lies after `start` and runs up to `end`; else `end`."""
        comments = (one for one in self.literals if one.kind is Kind.COMMENT)
        last = (one for one in comments if start <= one.start < end <= one.end)
        return next((one.start for one in last if self._is_line_comment(one)), end)

    def _is_line_comment(self, literal: Literal) -> bool:
        marker, text = self._language.comment, self._text[literal.start : literal.end]
        return (
            literal.kind is Kind.COMMENT
            and not self._language.comment_end
            and text.lstrip().startswith(marker)
            and "\n" not in text.strip()
        )

    @cached_property
    def _matched(self) -> tuple[list[Pair], list[int]]:
        code, never = _blanked(self._text, self.literals), len(self._text) + 1
        pairs = [
            Pair(one.start, one.end if one.is_closed else never)
            for one in self.literals
            if one.kind in (Kind.STRING, Kind.COMMENT) and not self._is_line_comment(one)
        ]
        stack: list[int] = []
        strays = []
        for found in _BRACKET.finditer(code):
            opener = _OPENER_OF.get(found[0])
            if not opener:
                stack.append(found.start())
            elif any(code[start] == opener for start in stack[-3:]):
                while code[stack[-1]] != opener:
                    pairs.append(Pair(stack.pop(), never))
                pairs.append(Pair(stack.pop(), found.end()))
            else:
                strays.append(found.start())
        return sorted({*pairs, *(Pair(start, never) for start in stack)}), strays

    @property
    def pairs(self) -> list[Pair]:
        return self._matched[0]

    @property
    def strays(self) -> list[int]:
        """The offsets of closers that close nothing."""
        return self._matched[1]

    def is_open(self, since: int, offset: int) -> bool:
        """Is something that began at `since` or later still open at `offset`?"""
        return any(since <= start < offset < end for start, end in self.pairs)

    @cached_property
    def unclosed(self) -> list[int]:
        return [pair.start for pair in self.pairs if pair.end > len(self._text)]

    @property
    def functions(self) -> list[int]:
        """An offset in the first line of each function."""
        return [node.start_byte for node in self._captured.get("function", ())]


def count_errors(root: Node) -> int:
    count, pending = 0, [root]
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        # A missing token may be a hidden one, which shows only on its parent.
        count += node.is_error or (node.has_error and not inner)
        pending += inner
    return count


def _blanked(text: str, literals: list[Literal]) -> str:
    """The code alone, with every offset kept."""
    code = list(text)
    for start, end, kind, _ in literals:
        code[start:end] = text[start:end] if kind is Kind.CODE else "_" * (end - start)
    return "".join(code)
