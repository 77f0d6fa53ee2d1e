"""Which occurrences of a name mean the same thing, by `queries/LANGUAGE/scopes.scm`.

| Capture | Meaning |
|---|---|
| `@reference` | A name that is looked up in the scopes around it |
| `@definition` | Binds it in the nearest scope; `.hoisted` in the nearest function |
| `@import` | Names another file's definition. Without an alias it is a definition too. |
| `@member` | Reached through an object or a module; `.own` through `self` or `this` |
| `@method` | A member that a field of the same name does not hide |
| `@keyword` | Names an argument |
| `@shorthand` | Stands for `name: name` |
| `@inherited` | Says that this scope does not bind the name |
| `@unparsed`, `@template` | Text whose words, or words after `{`, are references |
| `@scope` | Also `.function`; `.class`, which its methods do not see into; `.class.open` |
| `@shared` | A file that sees other files' definitions without importing them |
| `@transparent` | Not a scope after all |
| `@outside` | Belongs to the scope above the one that it is written in |
| `@declaration` | What it defines is seen from its end on; `.shadowing` makes a new variable |
| `@function`, `@parameters`, `@parameter` | A signature; `@optional` and `@implicit` parameters |
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from tree_sitter import Node, QueryCursor, Tree

from infill_lsp.syntax.grammars import encoded, load_query, parse
from infill_lsp.syntax.languages import Language
from infill_lsp.text.edits import common_length

MAX_OCCURRENCES = 1000

_NAMES = frozenset(("reference", "definition", "definition.hoisted", "import", "member", "keyword"))
_CLASSES = frozenset(("scope.class", "scope.class.open"))
_SCOPES = frozenset(("scope", "scope.function", *_CLASSES))

_latest: dict[Language, tuple[bytes, Tree]] = {}


@dataclass(frozen=True)
class Symbol:
    scope: int
    number: int
    is_top_level: bool
    is_member: bool


@dataclass(frozen=True)
class Occurrence:
    start: int
    roles: frozenset[str]
    """The query's captures of it."""
    node: Node
    symbol: Symbol | None = None
    """None if this file does not define it."""

    @property
    def is_definition(self) -> bool:
        return not self.roles.isdisjoint(("definition", "definition.hoisted"))

    @property
    def is_bare(self) -> bool:
        """Looked up in the scopes, not through an object, an alias or a call."""
        if "import" in self.roles:
            return self.is_definition
        return self.roles.isdisjoint(("member", "member.own", "keyword"))


@dataclass(frozen=True)
class _Binding:
    scope: Node
    seen_from: int
    is_new: bool
    definition: Occurrence


@lru_cache(maxsize=16)
def scopes_of(text: str, language: Language) -> "Scopes | None":
    """None for a language without scopes."""
    if load_query(language, "scopes") is None:
        return None
    source = encoded(text)
    if tree := parse(source, language, _edited_tree(language, source)):
        _latest[language] = source, tree
    return Scopes(text, language, tree) if tree else None


def _edited_tree(language: Language, source: bytes) -> Tree | None:
    """The last tree of that language, which is mostly of the same file one change earlier."""
    if language not in _latest:
        return None
    old, tree = _latest[language]
    start = common_length(old, source)
    kept = common_length(old[start:][::-1], source[start:][::-1])
    ends = ((old, start), (old, len(old) - kept), (source, len(source) - kept))
    points = [(text.count(b"\n", 0, at), at - text.rfind(b"\n", 0, at) - 1) for text, at in ends]
    tree = tree.copy()
    tree.edit(start, len(old) - kept, len(source) - kept, *points)
    return tree


class Scopes:
    """It queries only around the names that it is asked about, so a long file costs little."""

    def __init__(self, text: str, language: Language, tree: Tree) -> None:
        self.text, self.root, self._source = text, tree.root_node, encoded(text)
        self._language = language
        self._roles: defaultdict[int, set[str]] = defaultdict(set)
        self._found: dict[str, list[Occurrence]] = {}

    def captures(self, start: int, end: int) -> dict[str, list[Node]]:
        """The captured nodes that touch these bytes."""
        query = load_query(self._language, "scopes")
        assert query
        cursor = QueryCursor(query)
        cursor.set_byte_range(start, end)
        found = cursor.captures(self.root)
        for role, nodes in found.items():
            for node in nodes:
                self._roles[node.id].add(role)
        return found

    def roles(self, node: Node) -> set[str]:
        """Known once `captures` has covered the node."""
        return self._roles[node.id]

    def errors(self) -> int:
        count, pending = 0, [self.root] * self.root.has_error
        while pending:
            node = pending.pop()
            count += node.is_error or node.is_missing
            pending += (child for child in node.children if child.has_error)
        return count

    def offset(self, byte: int) -> int:
        is_ascii = len(self._source) == len(self.text)
        return byte if is_ascii else len(self._source[:byte].decode(errors="replace"))

    def span(self, node: Node) -> tuple[int, int]:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def occurrences(self, name: str) -> list[Occurrence]:
        """In order, without those in comments and strings. Empty past `MAX_OCCURRENCES`."""
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def _find(self, name: str) -> list[Occurrence]:
        spelled = re.escape(encoded(name))
        word = re.compile(rb"%s(?<![\w$]%s)(?![\w$])" % (spelled, spelled))
        spans = [found.span() for found in islice(word.finditer(self._source), MAX_OCCURRENCES + 1)]
        if len(spans) > MAX_OCCURRENCES:
            return []
        found = [(start, one) for start, end in spans if (one := self._occurrence(start, end))]
        inherits = {self._chain(o.node)[0].id for _, o in found if "inherited" in o.roles}
        bindings = {start: self._binding(one) for start, one in found if one.is_definition}
        by_scope: defaultdict[int, list[_Binding]] = defaultdict(list)
        for start, binding in [*bindings.items()]:
            if binding.scope.id in inherits:
                del bindings[start]
            else:
                by_scope[binding.scope.id].append(binding)
        return [
            replace(one, symbol=self._resolve(one, bindings.get(start), by_scope))
            for start, one in found
        ]

    def _occurrence(self, start: int, end: int) -> Occurrence | None:
        self.captures(start, end)
        node = self.root.named_descendant_for_byte_range(start, end) or self.root
        roles = self.roles(node)
        is_placeholder = re.search(rb"(?<!\{)\{$", self._source[max(start - 2, 0) : start])
        if "unparsed" in roles or ("template" in roles and is_placeholder):
            return Occurrence(self.offset(start), frozenset(("reference",)), node)
        if node.byte_range != (start, end) or roles.isdisjoint(_NAMES):
            return None
        return Occurrence(self.offset(start), frozenset(roles), node)

    def _chain(self, node: Node) -> list[Node]:
        """The scopes around a node, innermost first. The file is the last."""
        chain, is_outside = [], "outside" in self.roles(node)
        while (parent := node.parent) and parent != self.root:
            node, roles = parent, self.roles(parent)
            if not roles.isdisjoint(_SCOPES) and "transparent" not in roles:
                chain += [] if is_outside else [node]
                is_outside = False
            is_outside |= "outside" in roles
        return [*chain, self.root]

    def _binding(self, one: Occurrence) -> _Binding:
        chain = self._chain(one.node)
        if not one.is_bare:
            owner = self._nearest(chain, _CLASSES) or one.node.parent or self.root
            return _Binding(owner, 0, False, one)
        if "definition.hoisted" in one.roles:
            return _Binding(self._nearest(chain, {"scope.function"}) or self.root, 0, False, one)
        scope, node = chain[0], one.node.parent
        while node and node != scope and scope != self.root:
            if self.roles(node) & {"declaration", "declaration.shadowing"}:
                return _Binding(scope, node.end_byte, "declaration" not in self.roles(node), one)
            node = node.parent
        return _Binding(scope, 0, False, one)

    def _nearest(self, chain: list[Node], kinds: frozenset[str] | set[str]) -> Node | None:
        return next((scope for scope in chain if self.roles(scope) & kinds), None)

    def _resolve(
        self, one: Occurrence, own: _Binding | None, by_scope: dict[int, list[_Binding]]
    ) -> Symbol | None:
        chain = self._chain(one.node)
        if own:
            chain = [own.scope]
        elif "member.own" in one.roles:
            chain = [scope for scope in [self._nearest(chain, _CLASSES)] if scope]
        elif not one.is_bare:
            return None
        else:
            chain[1:] = [scope for scope in chain[1:] if "scope.class" not in self.roles(scope)]
        at = own.seen_from if own else one.node.start_byte
        is_method = "method" in one.roles
        for scope in chain:
            sees_members = not one.is_bare or "scope.class.open" in self.roles(scope)
            seen = [
                binding
                for binding in by_scope.get(scope.id, ())
                if binding.seen_from <= at
                and (sees_members or binding.definition.is_bare)
                and is_method == ("method" in binding.definition.roles)
            ]
            if seen:
                number = max((b.seen_from for b in seen if b.is_new), default=-is_method)
                is_member = not one.is_bare or bool(self.roles(scope) & _CLASSES)
                return Symbol(scope.id, number, scope == self.root, is_member)
        return None
