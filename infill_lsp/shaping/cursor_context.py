"""What the rules know of the cursor's surroundings, and whether it asks for a line or a block."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from infill_lsp.syntax.document import DocumentSyntax
from infill_lsp.syntax.languages import Language, language_at
from infill_lsp.syntax.scan import (
    State,
    enclosing_lines,
    indent_width,
    is_only_closers,
    scan,
    state_after,
)
from infill_lsp.syntax.trees import is_in_comment
from infill_lsp.text.cursor import Cursor

_NEARBY = 2000
_PARSED = 8000
# After a blank line, so that `else:` or a decorated definition is not taken for a new statement.
_TOP_LEVEL = re.compile(r"\n\n(?=[\w@])(?!(?:else|elif|except|finally)\b)")


@dataclass(frozen=True)
class CursorContext:
    cursor: Cursor
    invoked: bool
    syntax: DocumentSyntax = field(default_factory=DocumentSyntax, compare=False)

    @cached_property
    def language(self) -> Language:
        return language_at(self.cursor)

    @cached_property
    def left(self) -> str:
        return self.cursor.left[-_NEARBY:]

    @cached_property
    def right(self) -> str:
        return self.cursor.right[:_NEARBY].rstrip()

    @cached_property
    def state(self) -> State:
        """What the line has opened so far."""
        return state_after(self.left, self.language)

    @cached_property
    def region(self) -> tuple[str, str]:
        """The top-level statements before and after the cursor, which parse by themselves."""
        text, offset = self.cursor.text, self.cursor.offset
        before, after = text[max(0, offset - _PARSED) : offset], text[offset : offset + _PARSED]
        starts = [found.end() for found in _TOP_LEVEL.finditer(before)]
        end = _TOP_LEVEL.search(after)
        return before[starts[-1] if starts else 0 :], after[: end.end() if end else None]

    @property
    def in_comment(self) -> bool:
        return self.state.in_comment or is_in_comment(*self.region, self.language)

    def function_around(self, width: int) -> str | None:
        """The first line of the function that holds a line of this indentation."""
        headers = (self.lines_above[index] for index in enclosing_lines(self.lines_above, width))
        pattern = self.language.function
        return next((line for line in headers if pattern and re.match(pattern, line)), None)

    @property
    def may_bridge(self) -> bool:
        """Asked for by hand, a gap before real text may be filled with several lines."""
        return self.invoked and not self.only_closers_follow

    @cached_property
    def only_closers_follow(self) -> bool:
        return is_only_closers(self.left, self.right, self.language)

    @cached_property
    def lines_above(self) -> list[str]:
        """The lines nearby that are not blank."""
        return [line for line in self.cursor.above(_NEARBY).split("\n") if line.strip()]

    @cached_property
    def lines_below(self) -> list[str]:
        return [line for line in self.cursor.below(_NEARBY).split("\n") if line.strip()]

    @property
    def previous_line(self) -> str:
        return self.lines_above[-1] if self.lines_above else ""

    @property
    def next_line(self) -> str:
        return self.lines_below[0] if self.lines_below else ""

    @cached_property
    def wants_block(self) -> bool:
        """A body that is still empty is written whole, and so is what was asked for by hand."""
        if self.right:
            return False
        if self.invoked and not self.left.strip():
            return True
        opener = self.left if self.left.strip() else self.previous_line
        is_empty = indent_width(self.next_line) <= indent_width(opener)
        return is_empty and self.opens_block(opener)

    def opens_block(self, line: str) -> bool:
        if ":" not in line and "{" not in line:
            return False
        code = [lexeme for lexeme in scan(line, self.language) if not lexeme.after.in_comment]
        last = next((lexeme for lexeme in reversed(code) if lexeme.text.strip()), None)
        return last is not None and last.text in ":{" and not last.after.quote
