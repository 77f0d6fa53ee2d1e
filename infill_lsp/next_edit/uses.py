"""Where else a definition is used: in its file by scope, and in others by what they import."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from infill_lsp.next_edit.changes import Change, History
from infill_lsp.next_edit.sources import Sources
from infill_lsp.next_edit.tokens import PIECE
from infill_lsp.syntax.languages import language_at
from infill_lsp.syntax.scopes import Occurrence, Scopes, scopes_of
from infill_lsp.text.edits import TextEdit

_QUALIFIER = re.compile(r"(\w+)(?:\.|::|:)$")


@dataclass(frozen=True)
class Uses:
    """Those of one file, in its text as it was before the change."""

    history: History
    scopes: Scopes
    since: list[TextEdit]
    certain: list[Occurrence]
    doubtful: list[Occurrence]
    """They depend on a type, which scopes do not tell."""


@dataclass(frozen=True)
class RenamedSymbol:
    """The occurrence of `name` that a change was made at."""

    change: Change
    name: str
    scopes: Scopes
    occurrence: Occurrence
    namesakes: list[Occurrence]

    @classmethod
    def at(cls, change: Change, start: int, name: str) -> "RenamedSymbol | None":
        scopes = scopes_of(change.before.text, language_at(change.before))
        found = scopes.occurrences(name) if scopes else []
        occurrence = next((one for one in found if one.start == start), None)
        return cls(change, name, scopes, occurrence, found) if scopes and occurrence else None

    def uses(self, sources: Sources, *, elsewhere: bool) -> Iterator[Uses]:
        """Blocks. In its own file, or else in the others."""
        history = sources.histories.get(self.change.before.key)
        if elsewhere:
            yield from self._in_other_files(sources)
        elif history and self.change in history.changes:
            yield self._in_own_file(history)

    def _in_own_file(self, history: History) -> Uses:
        symbol = self.occurrence.symbol
        others = [one for one in self.namesakes if one != self.occurrence]
        certain = [one for one in others if symbol and one.symbol == symbol]
        doubtful: list[Occurrence] = []
        if symbol and symbol.is_member:
            is_only = not any(
                one.symbol.is_member for one in others if one.symbol not in (None, symbol)
            )
            loose = [one for one in others if not one.symbol and "member" in one.roles]
            (certain if is_only and self._is_distinctive else doubtful).extend(loose)
        return Uses(history, self.scopes, history.as_of(self.change.began)[1], certain, doubtful)

    def _in_other_files(self, sources: Sources) -> Iterator[Uses]:
        symbol = self.occurrence.symbol
        same = [one for one in self.namesakes if one.symbol == symbol]
        is_seen = symbol and (symbol.is_member or symbol.is_top_level)
        if not is_seen or any("import" in one.roles for one in same):
            return
        for history in sources.others(self.name, self.change.before):
            text, since = history.as_of(self.change.began)
            if scopes := scopes_of(text, language_at(history.snapshot)):
                find = self._members if symbol and symbol.is_member else self._globals
                yield Uses(history, scopes, since, *find(history, scopes))

    @property
    def _is_distinctive(self) -> bool:
        """Any type may have a `get`; few have a `get_total`."""
        return sum(piece.isalpha() for piece in PIECE.findall(self.name)) > 1

    def _members(self, other: History, scopes: Scopes) -> tuple[list[Occurrence], list[Occurrence]]:
        found = scopes.occurrences(self.name)
        loose = [one for one in found if not one.symbol and "member" in one.roles]
        has_own = any(one.symbol and one.symbol.is_member for one in found)
        is_near = self._is_named_in(scopes.text) or self._shares_names_with(other, scopes)
        return (loose, []) if self._is_distinctive and is_near and not has_own else ([], loose)

    def _globals(self, other: History, scopes: Scopes) -> tuple[list[Occurrence], list[Occurrence]]:
        found, text = scopes.occurrences(self.name), scopes.text
        imports = [o for o in found if "import" in o.roles and self._is_named_in(_statement(o))]
        imported = {one.symbol for one in imports if one.symbol}
        certain, doubtful = [], []
        for one in found:
            qualifier = _QUALIFIER.search(text[max(one.start - 80, 0) : one.start])
            if one in imports or one.symbol in imported:
                certain.append(one)
            elif "import" in one.roles:
                # Perhaps ours by way of a package, or perhaps a library's.
                continue
            elif one.symbol:
                is_prototype = one.symbol.is_top_level and self._is_header_of(other)
                certain += [one] * is_prototype
            elif one.is_bare and self._shares_names_with(other, scopes):
                certain.append(one)
            elif "member" in one.roles and qualifier:
                if self._is_module(qualifier[1], text):
                    certain.append(one)
                elif self._is_distinctive and self._is_named_in(text):
                    doubtful.append(one)
        return certain, doubtful

    @property
    def _module_names(self) -> str:
        """A pattern of what another file may call this one: its own name, or its package's."""
        path = self.change.before.path
        assert path
        return "|".join(
            map(re.escape, filter(None, (path.name.partition(".")[0], path.parent.name)))
        )

    def _is_named_in(self, text: str) -> bool:
        return re.search(rf"\b({self._module_names})\b", text) is not None

    def _is_module(self, qualifier: str, text: str) -> bool:
        names, alias = self._module_names, re.escape(qualifier)
        aliased = rf"\b({names}) as {alias}\b|\b{alias} (from |= require\()?['\"].*\b({names})\b"
        return bool(re.fullmatch(names, qualifier) or re.search(aliased, text))

    def _shares_names_with(self, other: History, scopes: Scopes) -> bool:
        ours, theirs = self.change.before.path, other.snapshot.path
        is_sibling = bool(ours and theirs and ours.parent == theirs.parent)
        is_shared = "shared" in scopes.captures(0, scopes.root.start_byte + 1)
        return is_shared and (is_sibling or self._is_named_in(scopes.text))

    def _is_header_of(self, other: History) -> bool:
        """`a.h` declares what `a.c` defines."""
        ours, theirs = self.change.before.path, other.snapshot.path
        if not ours or not theirs or ours.stem != theirs.stem:
            return False
        return ours.suffix.startswith(".h") != theirs.suffix.startswith(".h")


def _statement(one: Occurrence) -> str:
    """The import that holds it, or else the whole function that holds the import."""
    node = one.node
    while (parent := node.parent) and parent.parent:
        node = parent
    return (node.text or b"").decode(errors="replace")
