"""What tree-sitter tells of the languages that have a grammar."""

from collections.abc import Iterator
from dataclasses import dataclass

import tree_sitter

from infill_lsp.syntax.grammars import encoded, parse
from infill_lsp.syntax.languages import Language

_LONGEST_SIGNATURE = 400


@dataclass(frozen=True)
class Definition:
    name: str
    signature: str
    members: tuple["Definition", ...]


def _parse(source: bytes, language: Language) -> tree_sitter.Node:
    tree = parse(source, language) or parse(b"", language)
    assert tree
    return tree.root_node


def parses(text: str, language: Language) -> bool:
    """False also when there is no grammar to say."""
    return bool(language.definitions) and not _parse(encoded(text), language).has_error


def is_in_comment(before: str, after: str, language: Language) -> bool:
    """Docstrings count as comments."""
    if not language.definitions or not before:
        return False
    offset = len(encoded(before))
    root = _parse(encoded(before + after), language)
    return any(node.start_byte < offset < node.end_byte for node in _comments(root))


def comment_lines(text: str, language: Language) -> set[int]:
    """The lines, counted from 0, of comments and docstrings that begin their line."""
    if not language.definitions:
        return set()
    source = encoded(text)
    return {
        line
        for node in _comments(_parse(source, language))
        if not source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].strip()
        for line in range(node.start_point.row, node.end_point.row + 1)
    }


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


def definitions(text: str, language: Language) -> tuple[Definition, ...]:
    """What a file defines at its top level, with the members of its classes."""
    if not language.definitions:
        return ()
    source = encoded(text)
    return _definitions(_parse(source, language), source, language, depth=0)


def _definitions(
    parent: tree_sitter.Node, source: bytes, language: Language, depth: int
) -> tuple[Definition, ...]:
    found: list[Definition] = []
    for node in parent.named_children:
        if node.type not in language.definitions:
            # Exports, decorators and declarations only wrap a definition.
            if depth < 4 and node.type.endswith(("_statement", "_definition", "_declaration")):
                found += _definitions(node, source, language, depth + 1)
            continue
        name = node.child_by_field_name("name") or node.child_by_field_name("left")
        if name is None or "identifier" not in name.type:
            continue
        body = node.child_by_field_name("body")
        start = source.rfind(b"\n", 0, node.start_byte) + 1
        end = body.start_byte if body else node.end_byte
        signature = source[start:end].decode(errors="replace").rstrip()
        if body is None:
            signature = signature.partition("\n")[0]
        has_members = body and not any(kind in node.type for kind in ("function", "method"))
        members = _definitions(body, source, language, depth + 1) if body and has_members else ()
        name_text = source[name.start_byte : name.end_byte].decode(errors="replace")
        found.append(Definition(name_text, signature[:_LONGEST_SIGNATURE], members))
    return tuple(found)
