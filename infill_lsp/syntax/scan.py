"""A rough lexer for unfinished code: which brackets, string or comment are open at each point."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from infill_lsp.syntax.languages import Language

_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_CLOSERS_ONLY = re.compile(r"""[)\]}>"'`;,:\s]*""")
# An apostrophe after a word is prose, unless the word is a string prefix such as f or rb.
_AFTER_WORD = re.compile(r"(?<![^\W_])(?![fFrRbBuUL]{1,2}$)[^\W_]+$")
_MAY_CHANGE_STATE = re.compile(r"[^\w ]")
_LONGEST_LINE = 2000


@dataclass(frozen=True)
class State:
    brackets: str = ""
    quote: str = ""
    in_comment: bool = False

    @property
    def is_balanced(self) -> bool:
        return not self.brackets and not self.quote


@dataclass(frozen=True)
class Lexeme:
    """A character, an escape or a string delimiter, with the states on either side of it."""

    start: int
    text: str
    before: State
    after: State

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan(text: str, language: Language, state: State | None = None) -> Iterator[Lexeme]:
    state = state or State()
    at = 0
    while at < len(text):
        piece, after = _next(text, at, language, state)
        yield Lexeme(at, piece, state, after)
        at, state = at + len(piece), after


def state_after(text: str, language: Language, state: State | None = None) -> State:
    state = state or State()
    text, at = text[-_LONGEST_LINE:], 0
    while found := _MAY_CHANGE_STATE.search(text, at):
        piece, state = _next(text, found.start(), language, state)
        at = found.start() + len(piece)
    return state


def _next(text: str, at: int, language: Language, state: State) -> tuple[str, State]:
    char = text[at]
    if char == "\n":
        spans_lines = len(state.quote) == 3 or state.quote == "`"
        return char, State(state.brackets, state.quote if spans_lines else "")
    if state.in_comment:
        return char, state
    if state.quote:
        if text.startswith(state.quote, at):
            return state.quote, replace(state, quote="")
        return text[at : at + 2] if char == "\\" else char, state
    if language.comment and text.startswith(language.comment, at):
        return language.comment, replace(state, in_comment=True)
    for quote in language.quotes:
        if text.startswith(quote, at):
            if quote == "'" and _AFTER_WORD.search(text[max(0, at - 4) : at]):
                break
            return quote, replace(state, quote=quote)
    if char in "([{":
        return char, replace(state, brackets=state.brackets + char)
    if char in _OPENER_OF and state.brackets.endswith(_OPENER_OF[char]):
        return char, replace(state, brackets=state.brackets[:-1])
    return char, state


def is_only_closers(left: str, right: str, language: Language) -> bool:
    """Is the rest of the line no more than what auto-pairing inserts?"""
    if not _CLOSERS_ONLY.fullmatch(right):
        return False
    # In `f(▮"")` the quotes open a string of their own.
    lexemes = scan(right[:_LONGEST_LINE], language, state_after(left, language))
    return not any(lexeme.after.quote and not lexeme.before.quote for lexeme in lexemes)


def enclosing_lines(lines_above: Sequence[str], width: int) -> Iterator[int]:
    """The indexes of the lines that open the blocks around an indentation, innermost first."""
    for index in reversed(range(len(lines_above))):
        line = lines_above[index]
        # A line that begins with a closer only continues the header above it.
        if indent_width(line) < width and line.lstrip()[:1] not in ("", ")", "]", "}", "#", "/"):
            width = indent_width(line)
            yield index


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_width(line: str) -> int:
    return len(indentation(line).expandtabs(4))
