"""A name was changed at one place, and its other uses must follow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from infill_lsp.next_edit.changes import Change
from infill_lsp.next_edit.proposal import Needs, Proposal, one_for_each_line
from infill_lsp.next_edit.signatures import arguments_of, signature_at
from infill_lsp.next_edit.sources import Sources
from infill_lsp.next_edit.tokens import TOKEN, hunks_between
from infill_lsp.next_edit.uses import RenamedSymbol, Uses
from infill_lsp.syntax.languages import language_at
from infill_lsp.syntax.scopes import Occurrence, scopes_of
from infill_lsp.text.edits import TextEdit, rebase


@dataclass(frozen=True)
class Rename:
    origin: RenamedSymbol
    new: str

    def proposals(self, sources: Sources, *, elsewhere: bool) -> Iterator[Proposal]:
        origin = self.origin
        files = origin.uses(sources, elsewhere=elsewhere)
        for uses in files:
            for needs, found in ((Needs.NOTHING, uses.certain), (Needs.CHECK, uses.doubtful)):
                yield from self._propose(uses, [self._edit(one) for one in found], needs)
        yield from self._keywords(sources, elsewhere)

    def _edit(self, one: Occurrence) -> TextEdit:
        old, symbol = self.origin.name, self.origin.occurrence.symbol
        text = self.new
        if "shorthand" in one.roles and "import" not in one.roles:
            text = f"{text}: {old}" if symbol and symbol.is_member else f"{old}: {text}"
        return TextEdit(one.start, one.start + len(old), text)

    def _keywords(self, sources: Sources, elsewhere: bool) -> Iterator[Proposal]:
        """Calls may give a renamed parameter by its name."""
        origin = self.origin
        signature = signature_at(origin.scopes, origin.occurrence.start)
        if not signature or origin.name not in (one.name for one in signature.parameters):
            return
        function = RenamedSymbol.at(origin.change, signature.start, signature.name)
        if function is None:
            return
        for uses in function.uses(sources, elsewhere=elsewhere):
            lists = [arguments_of(uses.scopes, one) for one in uses.certain]
            edits = [
                self._edit(one)
                for one in uses.scopes.occurrences(origin.name)
                if "keyword" in one.roles and one.node.parent and one.node.parent.parent in lists
            ]
            yield from self._propose(uses, edits, Needs.NOTHING)

    def _propose(self, uses: Uses, edits: list[TextEdit], needs: Needs) -> Iterator[Proposal]:
        document = uses.history.snapshot
        left = [moved for edit in edits if (moved := rebase(edit, uses.since))]
        for edit in one_for_each_line(document.text, left):
            yield Proposal(document, edit, needs, self.origin.change, "rename")


@lru_cache(maxsize=32)
def swapped_names(change: Change) -> dict[tuple[str, str], int]:
    """The words that it replaced by others, each with its first place in `change.before`."""
    old, new = TOKEN.findall(change.old), TOKEN.findall(change.new)
    found: dict[tuple[str, str], int] = {}
    for hunk in hunks_between(old, new):
        was, now = old[hunk.start : hunk.end], new[hunk.new_start : hunk.new_end]
        if len(was) == len(now) == 1 and was[0].isidentifier() and now[0].isidentifier():
            start = change.lines.start + len("".join(old[: hunk.start]))
            found.setdefault((was[0], now[0]), start)
    return found


def rename_at(change: Change, start: int, old: str, new: str) -> Rename | None:
    """None if the new word is no new name for the same thing."""
    was, now = (set(re.findall(r"\w+", lines)) - {old, new} for lines in (change.old, change.new))
    # A line that is mostly written anew defines something else.
    if len(was ^ now) > max(len(was & now), 1):
        return None
    origin = RenamedSymbol.at(change, start, old)
    if origin is None or (symbol := origin.occurrence.symbol) is None or new == "_":
        return None
    if origin.occurrence.is_definition and not _is_assigned_again(origin):
        if any(one.symbol == symbol for one in origin.scopes.occurrences(new)):
            return None
    else:
        # At a use, the user more often means another thing, and one from elsewhere most of all.
        is_ours = not any(o.symbol == symbol and "import" in o.roles for o in origin.namesakes)
        if not is_ours or re.search(rf"\b{new}\b", change.before.text):
            return None
    after = scopes_of(change.after, language_at(change.before))
    return Rename(origin, new) if after and after.occurrences(new) else None


def _is_assigned_again(origin: RenamedSymbol) -> bool:
    """Python's second `x = …` binds too, but a new name there makes a second variable."""
    same = (one for one in origin.namesakes if one.symbol == origin.occurrence.symbol)
    return next(one for one in same if one.is_definition) != origin.occurrence
