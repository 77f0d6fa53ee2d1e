"""From the documents' histories to the edits that may follow, the best first."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from infill_lsp.next_edit.changes import Change, History
from infill_lsp.next_edit.lessons import Lessons, lessons_of
from infill_lsp.next_edit.proposal import Needs, Proposal
from infill_lsp.next_edit.quiet import (
    Declined,
    breaks_syntax,
    is_on_disk,
    is_reload,
    is_unfinished,
    restores,
)
from infill_lsp.next_edit.sources import Sources
from infill_lsp.next_edit.tokens import LONGEST_LINE, lines_around
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

MAX_CHARACTERS = 256 << 10
RECENT_SECONDS = 300

_MOST_OFFERED, _MOST_CLOSED = 1000, 4


class Proposer:
    """Its methods block, and only one may run at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self.declined = Declined()
        self.histories: dict[str, History] = {}
        self.offered: dict[int, str] = {}
        """The kind of each edit that was offered, by the hash of the text that it leads to."""
        self._workspace = workspace
        self._closed: list[History] = []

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
        closed = [one for key, one in known.items() if key not in self.histories and one.changes]
        self._closed = [*self._closed, *filter(self._was_saved, closed)][-_MOST_CLOSED:]
        self.offered = dict([*self.offered.items()][-_MOST_OFFERED:])

    def _was_saved(self, history: History) -> bool:
        """Then its changes still bear on other files."""
        return is_on_disk(history.snapshot.path, history.snapshot.text, self._workspace)

    def recent_changes(self) -> list[Change]:
        """Of every document that may be read, oldest first."""
        since, found = time.monotonic() - RECENT_SECONDS, []
        for history in (*self.histories.values(), *self._closed):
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
        if here is None or not changes or not changes[-1].teaches:
            return
        has_undone = here.was_undo and here.snapshot.log.entries[-1].at >= changes[-1].ended
        if has_undone or is_unfinished(changes[-1]):
            return
        for proposal in self._all(here, offset, [one for one in changes if one.teaches]):
            is_short = all(len(line) <= LONGEST_LINE for line in proposal.lines[0].split("\n"))
            is_refused = self.declined.holds(proposal) or restores(proposal, changes)
            if is_short and not is_refused and not breaks_syntax(proposal):
                yield proposal

    def lessons(self, here: History, offset: int, changes: list[Change]) -> Lessons:
        lessons = lessons_of(changes, self.offered, self.declined.rewrites_until)
        # At something else, the user may not have finished it.
        is_busy = _holds(changes[-1], here, offset) and not lessons.goes_on
        return lessons.taught_by(changes[-1]) if is_busy else lessons

    def _all(self, here: History, offset: int, changes: list[Change]) -> Iterator[Proposal]:
        refactorings, repeats, _ = self.lessons(here, offset, changes)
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
