"""What is kept of an open document's syntax from one request to the next."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cache

from tree_sitter import Node, QueryCursor, Tree

from infill_lsp.syntax.folding import fold_brackets, fold_tree, window_around
from infill_lsp.syntax.grammars import grammar_of, load_query, parse
from infill_lsp.syntax.languages import Language, language_at, language_named
from infill_lsp.syntax.literals import lexer_for_ending
from infill_lsp.syntax.outline import as_ascii
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import edit_between, rebase

# How far the text is read to each side of the cursor. Pygments is 30 times slower than a grammar.
_PARSED = 4_000
_PARSED_AT_MOST = 64_000
_LEXED = 400
_LEXED_AT_MOST = 1_500
_LONGEST_LINE = 1_200
_LONGEST_EXCERPT = 7_000
_NO_QUOTES = str.maketrans('"`', "aa")


@dataclass(frozen=True)
class Excerpt:
    """Stands in for all but the cursor's line: `above + line + below` parses as the file does."""

    language: Language
    above: str = ""
    below: str = ""
    is_embedded: bool = False


class DocumentSyntax:
    """One for each open document. It catches up with the cursor that it is asked about.

    The tree covers a window that follows the cursor, so no parse grows with the file. While the
    user types within one line, the excerpt stays and nothing is parsed at all.
    """

    def __init__(self) -> None:
        self._window = range(0)
        self._version = 0
        self._source = ""
        self._tree: Tree | None = None
        # A few, since working ahead asks about other lines between two keys.
        self._excerpts: deque[tuple[tuple[Language, str, str], Excerpt]] = deque(maxlen=4)

    def excerpt(self, cursor: Cursor) -> Excerpt:
        language = language_at(cursor)
        if not language.lexer and cursor.path:
            language = _with_lexer(language, lexer_for_ending(cursor.path.suffix.lower()))
        if cursor.line_end - cursor.line_start > _LONGEST_LINE:
            return Excerpt(language, language.preamble)
        key = language, cursor.above(_PARSED_AT_MOST), cursor.below(_PARSED_AT_MOST)
        for known, excerpt in self._excerpts:
            if known == key:
                return excerpt
        excerpt = self._parsed(cursor, language) or _lexed(cursor, language)
        self._excerpts.appendleft((key, excerpt))
        return excerpt

    def _parsed(self, cursor: Cursor, language: Language) -> Excerpt | None:
        if not grammar_of(language):
            return None
        window = self._follow(cursor, language)
        text = cursor.text[window.start : window.stop]
        if window.start:
            text = language.preamble + text
        shift = window.stop - len(text)
        start, end = cursor.line_start - shift, cursor.line_end - shift
        if not (tree := self._catch_up(source := as_ascii(text), language)):
            return None
        # A quote that is still open turns all below it inside out, and folding would keep that.
        line = source[start:end]
        if tree.root_node.has_error and (line.count('"') % 2 or line.count("`") % 2):
            source = source[:start] + line.translate(_NO_QUOTES) + source[end:]
            other = parse(source, language)
            if other and _errors_past(other.root_node, end) <= _errors_past(tree.root_node, end):
                tree = other
        if language.embeds and (inner := _embedded(text, tree, language, start, end)):
            return inner
        above, below = fold_tree(text, tree.root_node, start, end)
        return Excerpt(language, above, below) if len(above + below) < _LONGEST_EXCERPT else None

    def _follow(self, cursor: Cursor, language: Language) -> range:
        """The last window, moved through the edits since, while the cursor is well inside it."""
        size, edits = len(cursor.text), cursor.log.since(self._version)
        start, stop = (rebase(at, edits or ()) for at in (self._window.start, self._window.stop))
        holds = (
            edits is not None
            and stop <= size
            and stop - start < 3 * _PARSED_AT_MOST
            and (start == 0 or start < cursor.line_start - _PARSED // 4)
            and (stop == size or stop > cursor.line_end + _PARSED // 4)
        )
        # No line shows whether it stands in a code fence, so those are counted from far above.
        least = _PARSED * 4 if language.embeds else _PARSED
        self._window = (
            range(start, stop) if holds else window_around(cursor, least, _PARSED_AT_MOST)
        )
        self._version = cursor.log.version
        return self._window

    def _catch_up(self, source: str, language: Language) -> Tree | None:
        """By comparing, since a guessed text has the version of the real one."""
        old, tree = self._source, self._tree
        if tree and tree.language == grammar_of(language):
            edit = edit_between(old, source)
            points = _point(old, edit.start), _point(old, edit.end), _point(source, edit.new_end)
            tree.edit(edit.start, edit.end, edit.new_end, *points)
        else:
            tree = None
        self._source, self._tree = source, parse(source, language, tree)
        return self._tree


@cache
def _with_lexer(language: Language, lexer: str) -> Language:
    return replace(language, lexer=lexer)


def _errors_past(root: Node, offset: int) -> int:
    count, pending = 0, [root]
    while pending:
        node = pending.pop()
        count += node.start_byte > offset and (node.is_error or node.is_missing)
        pending += [child for child in node.children if child.has_error]
    return count


def _point(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1


def _lexed(cursor: Cursor, language: Language) -> Excerpt:
    window = window_around(cursor, _LEXED, _LEXED_AT_MOST)
    start, end = cursor.line_start - window.start, cursor.line_end - window.start
    text = cursor.text[window.start : window.stop]
    return Excerpt(language, *fold_brackets(text, language, start, end))


def _embedded(text: str, tree: Tree, host: Language, start: int, end: int) -> Excerpt | None:
    """The fenced block, script or style that holds the whole line."""
    query = load_query(host, "syntax")
    assert query
    search = QueryCursor(query)
    search.set_byte_range(start, end + 1)
    for pattern, found in search.matches(tree.root_node):
        for node in found.get("embedded", ()):
            names = [text[name.start_byte : name.end_byte] for name in found.get("language", ())]
            name = names[0] if names else query.pattern_settings(pattern).get("language")
            language = language_named(name or "")
            if language and node.start_byte <= start and end <= node.end_byte:
                code = text[node.start_byte : node.end_byte]
                cursor = Cursor(code, start - node.start_byte, language=language.ids[0])
                inner = DocumentSyntax().excerpt(cursor)
                preamble = "" if language.preamble.strip() in inner.above else language.preamble
                return replace(inner, above=preamble + inner.above, is_embedded=True)
    return None
