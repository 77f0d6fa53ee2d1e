"""What tree-sitter tells of the languages that have a grammar."""

from collections.abc import Iterator

import tree_sitter

from infill_lsp.syntax.grammars import encoded, parse
from infill_lsp.syntax.languages import Language


def _parse(source: bytes, language: Language) -> tree_sitter.Node:
    tree = parse(source, language) or parse(b"", language)
    assert tree
    return tree.root_node


def parses(text: str, language: Language) -> bool:
    """False also when there is no grammar to say."""
    return bool(language.grammar) and not _parse(encoded(text), language).has_error


def is_in_comment(before: str, after: str, language: Language) -> bool:
    """Docstrings count as comments."""
    if not language.grammar or not before:
        return False
    offset = len(encoded(before))
    root = _parse(encoded(before + after), language)
    return any(node.start_byte < offset < node.end_byte for node in _comments(root))


def _comments(root: tree_sitter.Node) -> Iterator[tree_sitter.Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        children = node.named_children
        is_docstring = node.type == "expression_statement" and [c.type for c in children] == [
            "string"
        ]
        if node.type == "comment" or is_docstring:
            yield node
        else:
            pending += children
