"""A function's parameters and a call's arguments, as their language's scopes tell them."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from infill_lsp.syntax.grammars import encoded
from infill_lsp.syntax.scopes import Occurrence, Scopes

_HEADER_BYTES = 200
_OPENS_CALL = re.compile(r"[\w$]+(?:(?:::)?<[^()\n]*>)? ?\(")


@dataclass(frozen=True)
class Parameter:
    name: str
    is_optional: bool


@dataclass(frozen=True)
class Signature:
    name: str
    start: int
    """Of the name."""
    parameters: tuple[Parameter, ...]
    """Those that a call gives, so not `self`."""


def signature_at(scopes: Scopes, offset: int) -> Signature | None:
    """Of the function whose parentheses hold the offset."""
    byte = len(encoded(scopes.text[:offset]))
    found = scopes.captures(max(byte - 1, 0), byte + 1)
    lists = [node for node in found.get("parameters", ()) if node.start_byte < byte < node.end_byte]
    if not lists:
        return None
    listed = max(lists, key=lambda node: node.start_byte)
    inside = scopes.captures(max(listed.start_byte - _HEADER_BYTES, 0), listed.end_byte)
    owners = (listed.parent, listed.parent and listed.parent.parent)
    names = [
        node
        for node in inside.get("function", ())
        if node.end_byte <= listed.start_byte
        and (node.parent in owners or (node.parent and node.parent.parent) == listed.parent)
    ]
    if not names or listed.has_error:
        return None
    name = max(names, key=lambda node: node.start_byte)
    definitions = sorted(inside.get("definition", ()), key=lambda node: node.start_byte)
    parameters = tuple(
        Parameter(_name(node, definitions), "optional" in scopes.roles(node))
        for node in sorted(set(inside.get("parameter", ())), key=lambda node: node.start_byte)
        if listed in (node.parent, node.parent and node.parent.parent)
        and "implicit" not in scopes.roles(node)
    )
    return Signature(_text(name), scopes.offset(name.start_byte), parameters)


def _name(parameter: Node, definitions: list[Node]) -> str:
    held = (
        one for one in definitions if parameter.start_byte <= one.start_byte < parameter.end_byte
    )
    return _text(next(held, parameter))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def arguments_of(scopes: Scopes, name: Occurrence) -> Node | None:
    """The parentheses after a name that is called."""
    opener = _OPENS_CALL.match(scopes.text, name.start)
    if opener is None or name.is_definition or "function" in name.roles:
        return None
    byte = len(encoded(scopes.text[: opener.end()]))
    node = scopes.root.named_descendant_for_byte_range(byte - 1, byte)
    is_list = node and node.start_byte == byte - 1 and _text(node).endswith(")")
    return node if node and is_list and not node.has_error else None
