"""When to offer nothing."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from infill_lsp.errors import InfillError
from infill_lsp.next_edit.changes import Change
from infill_lsp.next_edit.proposal import Proposal
from infill_lsp.next_edit.tokens import TOKEN, left_open, lines_around
from infill_lsp.syntax.languages import language_at
from infill_lsp.syntax.scopes import scopes_of
from infill_lsp.text.edits import rebase
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

_MOST_DECLINED = 64
# One use may be an exception. After two, the change was no rename.
_MOST_REFUSALS = 2


def is_unfinished(change: Change) -> bool:
    """It has left a bracket or a string open, or has broken the syntax."""
    if left_open(TOKEN.findall(change.old)) != left_open(TOKEN.findall(change.new)):
        return True
    return _adds_errors(change.before, change.after)


def breaks_syntax(proposal: Proposal) -> bool:
    """A rewrite knows nothing of the language."""
    document = proposal.document
    return proposal.kind == "rewrite" and _adds_errors(
        document, proposal.edit.applied_to(document.text)
    )


def _adds_errors(document: Snapshot, result: str) -> bool:
    before, after = (scopes_of(text, language_at(document)) for text in (document.text, result))
    # The count, because a file may have an error elsewhere, as most in C do.
    return bool(before and after and after.errors() > before.errors())


def is_reload(change: Change, workspace: Workspace) -> bool:
    """Blocks. It came in one piece, and the file held its result already."""
    path, happened = change.before.path, time.time() - (time.monotonic() - change.ended)
    if path is None or change.began < change.ended or not change.teaches:
        return False
    try:
        return path.stat().st_mtime <= happened and is_on_disk(path, change.after, workspace)
    except OSError:
        return False


def is_on_disk(path: Path | None, text: str, workspace: Workspace) -> bool:
    try:
        return path is not None and path.is_file() and workspace.read_named(path) == text
    except (OSError, InfillError):
        return False


def restores(proposal: Proposal, changes: list[Change]) -> bool:
    """Would it bring back what one of these changes has removed?"""
    was, becomes = (lines.strip() for lines in proposal.lines)
    for change in changes:
        removed = change.before.text[change.edit.start : change.edit.end].strip()
        is_reverse = (change.old.strip(), change.new.strip()) == (becomes, was)
        is_later = change.began > proposal.change.began and proposal.kind == "rewrite"
        if is_reverse or (is_later and removed and removed == proposal.edit.text.strip()):
            return True
    return False


@dataclass
class Declined:
    """What the user has dismissed, passed over or undone."""

    proposals: list[Proposal] = field(default_factory=list)
    refusals: list[tuple[Change, str]] = field(default_factory=list)
    rewrites_until: float = 0
    """One refusal of a rewrite stands for all that the changes until then have taught."""

    def add(self, proposal: Proposal) -> None:
        self.add_site(proposal)
        self.refusals = [*self.refusals[-_MOST_DECLINED:], (proposal.change, proposal.kind)]
        if proposal.kind == "rewrite":
            self.rewrites_until = max(self.rewrites_until, proposal.change.began)

    def add_site(self, proposal: Proposal) -> None:
        """Also for an accepted edit, which is not offered again if it is undone."""
        self.proposals = [*self.proposals[-_MOST_DECLINED:], proposal]

    def holds(self, proposal: Proposal) -> bool:
        is_given_up = self.refusals.count((proposal.change, proposal.kind)) >= _MOST_REFUSALS
        return is_given_up or any(_is_same_site(old, proposal) for old in self.proposals)


def _is_same_site(old: Proposal, new: Proposal) -> bool:
    one, other = old.document, new.document
    if (one.path or one.key) != (other.path or other.key) or old.lines[0] != new.lines[0]:
        return False
    if old.kind != "parameter" and old.edit.text != new.edit.text:
        return False
    # A file that has been opened or closed since has no log that leads here.
    since = other.log.since(one.version)
    start = old.edit.start if since is None else rebase(old.edit.start, since)
    first, last = lines_around(other.text, new.edit.start, new.edit.end)
    return first <= start <= last
