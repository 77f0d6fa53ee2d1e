"""A parameter was added, removed or moved, and the calls must follow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tree_sitter import Node

from infill_lsp.next_edit.changes import Change
from infill_lsp.next_edit.proposal import Needs, Proposal
from infill_lsp.next_edit.signatures import Parameter, arguments_of, signature_at
from infill_lsp.next_edit.sources import Sources
from infill_lsp.next_edit.uses import RenamedSymbol, Uses
from infill_lsp.syntax.languages import language_at
from infill_lsp.syntax.scopes import Scopes, scopes_of
from infill_lsp.text.edits import TextEdit, edit_between, rebase

_GAP = "\0"
_SPREAD = re.compile(r"\*\*|\.\.\.|.*\.\.\.$")


@dataclass(frozen=True)
class ParameterChange:
    origin: RenamedSymbol
    old: tuple[Parameter, ...]
    new: tuple[Parameter, ...]

    def proposals(self, sources: Sources, *, elsewhere: bool) -> Iterator[Proposal]:
        origin = self.origin
        for uses in origin.uses(sources, elsewhere=elsewhere):
            for needs, found in ((Needs.NOTHING, uses.certain), (Needs.CHECK, uses.doubtful)):
                for name in found:
                    arguments = arguments_of(uses.scopes, name)
                    if arguments and (proposal := self._follow(uses, arguments, needs)):
                        yield proposal

    def _follow(self, uses: Uses, arguments: Node, needs: Needs) -> Proposal | None:
        scopes = uses.scopes
        spans = _spans(scopes, arguments)
        texts = self._arranged(scopes, arguments, spans) if spans is not None else None
        if spans is None or texts is None:
            return None
        opened, closed = scopes.span(arguments)
        start, end = (spans[0][0], spans[-1][1]) if spans and texts else (opened + 1, closed - 1)
        old = scopes.text[start:end]
        new = _joined(texts, [scopes.text[a[1] : b[0]] for a, b in pairwise(spans)])
        # A call that has been edited since is taken to have followed already.
        whole = rebase(TextEdit(start, end, new), uses.since)
        if whole is None or whole.text != new or old == new:
            return None
        part = edit_between(old, new)
        edit = TextEdit(whole.start + part.start, whole.start + part.end, part.text)
        proposal = Proposal(uses.history.snapshot, edit, needs, self.origin.change, "parameter")
        if _GAP not in edit.text:
            return proposal
        if edit.text.count(_GAP) > 1 or needs is Needs.CHECK:
            return None
        unwritten = replace(edit, text=edit.text.replace(_GAP, ""))
        return replace(proposal, edit=unwritten, needs=Needs.ARGUMENT, gap=edit.text.index(_GAP))

    def _arranged(
        self, scopes: Scopes, arguments: Node, spans: list[tuple[int, int]]
    ) -> list[str] | None:
        """The call's arguments in their new order, or None if it did not fit the old one."""
        keywords = {
            scopes.offset(node.start_byte): (node.text or b"").decode()
            for node in scopes.captures(*arguments.byte_range).get("keyword", ())
        }
        named = {
            keywords[start]: scopes.text[start:end] for start, end in spans if start in keywords
        }
        placed = [scopes.text[start:end] for start, end in spans if start not in keywords]
        given = {one.name: text for one, text in zip(self.old, placed, strict=False)}
        lacking = [p for p in self.old if not p.is_optional and p.name not in given | named]
        if len(placed) > len(self.old) or lacking or any(map(_SPREAD.match, placed)):
            return None
        removed = {one.name for one in self.old} - {one.name for one in self.new}
        texts, at_end, is_by_name = [], [], False
        for index, parameter in enumerate(self.new):
            is_in_between = any(later.name in given for later in self.new[index:])
            if parameter.name in given:
                texts.append(given[parameter.name])
            elif parameter.name in named or (parameter.is_optional and not is_in_between):
                if is_in_between:
                    return None
                is_by_name = True
            elif is_by_name:
                sign = re.match(r"\w+(\W\s*)", next(iter(named.values()), "a="))
                value = _passed_on(scopes, arguments, parameter.name)
                at_end.append(f"{parameter.name}{sign[1] if sign else '='}{value}")
            else:
                texts.append(_passed_on(scopes, arguments, parameter.name))
        return [*texts, *(text for name, text in named.items() if name not in removed), *at_end]


def parameter_change(change: Change) -> ParameterChange | None:
    language = language_at(change.before)
    before, after = scopes_of(change.before.text, language), scopes_of(change.after, language)
    old = signature_at(before, change.edit.start) if before else None
    new = signature_at(after, change.edit.start) if after and old else None
    if not old or not new or (old.name, old.start) != (new.name, new.start):
        return None
    was, now = ([one.name for one in signature.parameters] for signature in (old, new))
    # As many as before, under other names, is a rename.
    if was == now or (len(was) == len(now) and set(was) != set(now)) or len(set(now)) < len(now):
        return None
    origin = RenamedSymbol.at(change, old.start, old.name)
    return ParameterChange(origin, old.parameters, new.parameters) if origin else None


def _spans(scopes: Scopes, arguments: Node) -> list[tuple[int, int]] | None:
    """What lies between the commas. None if a comment does, which could not be moved with it."""
    spans: list[tuple[int, int]] = []
    begins = True
    for child in arguments.children[1:-1]:
        if child.is_extra:
            return None
        if child.text != b",":
            start, end = scopes.span(child)
            spans.append((start if begins else spans.pop()[0], end))
        begins = child.text == b","
    return spans


def _joined(texts: list[str], separators: list[str]) -> str:
    """Each argument keeps the line break before it, as far as there are any."""
    separators = separators or [", "]
    return "".join(
        (separators[min(index - 1, len(separators) - 1)] if index else "") + text
        for index, text in enumerate(texts)
    )


def _passed_on(scopes: Scopes, arguments: Node, name: str) -> str:
    """The caller's own variable of that name, if it has one; or else a gap for the model."""
    around, node = set(), arguments.parent
    while node and node != scopes.root:
        around.add(node.id)
        node = node.parent
    is_defined = any(
        one.symbol and one.symbol.scope in around and not one.symbol.is_member
        for one in scopes.occurrences(name)
        if one.is_definition and one.node.start_byte < arguments.start_byte
    )
    return name if is_defined else _GAP
