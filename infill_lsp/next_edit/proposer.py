"""From the documents' histories to the edits that may follow, the best first."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from infill_lsp.next_edit.changes import Change, History
from infill_lsp.next_edit.parameters import ParameterChange, parameter_change
from infill_lsp.next_edit.proposal import Needs, Proposal
from infill_lsp.next_edit.quiet import Declined, breaks_syntax, is_reload, is_unfinished, restores
from infill_lsp.next_edit.renames import Rename, rename_at, swapped_names
from infill_lsp.next_edit.repeats import Repeat, repeats_of
from infill_lsp.next_edit.sources import Sources
from infill_lsp.next_edit.tokens import LONGEST_LINE, lines_around
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

MAX_CHARACTERS = 256 << 10
RECENT_SECONDS = 300

_MOST_OFFERED = 1000
_MOST_EXAMPLES, _MOST_REFACTORINGS, _OLDEST_RULE = 12, 4, 4

Refactoring = Rename | ParameterChange


class Proposer:
    """Its methods block, and only one may run at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self.declined = Declined()
        self.histories: dict[str, History] = {}
        self.offered: dict[int, str] = {}
        """The kind of each edit that was offered, by the hash of the text that it leads to."""
        self._workspace = workspace

    def catch_up(self, documents: Iterable[Snapshot]) -> None:
        known, self.histories = self.histories, {}
        for one in documents:
            if len(one.text) <= MAX_CHARACTERS:
                earlier = known.get(one.key)
                history = earlier.caught_up(one, self.offered) if earlier else History.of(one)
                changes = history.changes
                if history is not earlier and changes and is_reload(changes[-1], self._workspace):
                    changes[-1] = replace(changes[-1], is_typed=False)
                self.histories[one.key] = history
        self.offered = dict([*self.offered.items()][-_MOST_OFFERED:])

    def recent_changes(self) -> list[Change]:
        """Of every document that may be read, oldest first."""
        since, found = time.monotonic() - RECENT_SECONDS, []
        for history in self.histories.values():
            path = history.snapshot.path
            if history.changes and not (path and self._workspace.is_excluded(path)):
                found += history.changes
        found.sort(key=lambda change: change.began)
        # The clock starts again with each change, so that a long job does not run out.
        for index in reversed(range(len(found))):
            if found[index].ended < since:
                return found[index + 1 :]
            since = found[index].began - RECENT_SECONDS
        return found

    def proposals(self, key: str, offset: int) -> Iterator[Proposal]:
        here, changes = self.histories.get(key), self.recent_changes()
        if here is None or here.was_undo or not changes or not changes[-1].teaches:
            return
        if is_unfinished(changes[-1]):
            return
        for proposal in self._all(here, offset, [one for one in changes if one.teaches]):
            is_short = all(len(line) <= LONGEST_LINE for line in proposal.lines[0].split("\n"))
            is_refused = self.declined.holds(proposal) or restores(proposal, changes)
            if is_short and not is_refused and not breaks_syntax(proposal):
                yield proposal

    def lessons(
        self, here: History, offset: int, changes: list[Change]
    ) -> tuple[list[Refactoring], list[Repeat]]:
        last = changes[-1]
        by_hand = [
            one for one in changes if self.offered.get(hash(one.after), "rewrite") == "rewrite"
        ]
        refactorings = [
            found for change in by_hand[-_MOST_EXAMPLES:] for found in _refactorings(change)
        ]
        renamed = Counter(
            (one.origin.name, one.new)
            for one in refactorings
            if isinstance(one, Rename) and "import" not in one.origin.occurrence.roles
        )
        # As a rewrite, a rename would spread to its namesakes: only if the user began with that.
        once = {(r.origin.name, r.new) for r in refactorings if isinstance(r, Rename)}
        once -= {names for names, count in renamed.items() if count > 1}
        examples = [one for one in by_hand[-_MOST_EXAMPLES:] if once.isdisjoint(swapped_names(one))]
        refused = self.declined.rewrites_until
        repeats = [
            repeat
            for repeat in repeats_of(examples)
            if repeat.age <= _OLDEST_RULE and repeat.change.began > refused
        ]
        follows_on = hash(last.after) in self.offered or last not in examples
        follows_on |= any(one.change is last and len(one.examples) > 1 for one in repeats)
        if not follows_on and _holds(last, here, offset):
            # The user is at something else, and may not have finished it.
            refactorings = [one for one in refactorings if one.origin.change is last]
            repeats = [one for one in repeats if one.change is last]
        return refactorings[::-1][:_MOST_REFACTORINGS], repeats

    def _all(self, here: History, offset: int, changes: list[Change]) -> Iterator[Proposal]:
        refactorings, repeats = self.lessons(here, offset, changes)
        sources = Sources(self._workspace, self.histories)
        only_here = replace(sources, only=here)
        near = [
            proposal
            for one in refactorings
            for proposal in one.proposals(
                only_here, elsewhere=one.origin.change.before.key != here.snapshot.key
            )
        ]
        near.sort(
            key=lambda one: (one.needs is Needs.CHECK, one.edit.start < offset, one.edit.start)
        )
        yield from (one for one in near if one.needs is not Needs.CHECK)
        yield from _best_first(chain.from_iterable(one.proposals(here) for one in repeats), offset)
        doubtful = [one for one in near if one.needs is Needs.CHECK]
        for refactoring in refactorings:
            for elsewhere in (False, True):
                for proposal in refactoring.proposals(sources, elsewhere=elsewhere):
                    if proposal.document.key == here.snapshot.key:
                        continue
                    if proposal.needs is Needs.CHECK:
                        doubtful.append(proposal)
                    else:
                        yield proposal
        yield from doubtful
        travelling = [one for one in repeats if one.may_travel and one.age == 0]
        for word in dict.fromkeys(one.rewrite.word for one in travelling):
            for other in sources.others(word, here.snapshot):
                yield from _best_first(
                    proposal
                    for repeat in travelling
                    if repeat.rewrite.word == word
                    for proposal in repeat.proposals(other)
                )


@lru_cache(maxsize=_MOST_EXAMPLES)
def _refactorings(change: Change) -> list[Refactoring]:
    swapped = swapped_names(change).items()
    renames = (rename_at(change, start, old, new) for (old, new), start in swapped)
    return [one for one in (*renames, parameter_change(change)) if one]


def _holds(change: Change, history: History, offset: int) -> bool:
    """Is the cursor still in the lines of the latest change?"""
    start, end = lines_around(change.after, change.edit.start, change.edit.new_end)
    return change.before.key == history.snapshot.key and start <= offset <= end


def _best_first(proposals: Iterable[Proposal], offset: int = 0) -> list[Proposal]:
    """One for each line. The sure ones come in the order of reading, from the cursor on."""
    best: dict[tuple[int, int], Proposal] = {}
    for one in sorted(proposals, key=lambda one: (one.needs is Needs.CHECK, -one.likelihood)):
        best.setdefault(lines_around(one.document.text, one.edit.start, one.edit.start), one)
    sure = [one for one in best.values() if one.needs is Needs.NOTHING]
    sure.sort(key=lambda one: (one.edit.start < offset, one.edit.start))
    return sure + [one for one in best.values() if one.needs is Needs.CHECK]
