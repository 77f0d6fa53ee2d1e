"""Next edits for a session: what a front end asks, and what it reports."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from infill_lsp.errors import InfillError
from infill_lsp.next_edit import verify
from infill_lsp.next_edit.proposal import Needs, Proposal
from infill_lsp.next_edit.proposer import Proposer
from infill_lsp.session.model import Model
from infill_lsp.session.power import may_work_ahead
from infill_lsp.session.scheduler import Priority
from infill_lsp.session.session import Session
from infill_lsp.text.snapshot import Snapshot

Check = Callable[[Model, Proposal], Awaitable[float]]

AGREES = 0.5
_MOST_MODEL_CALLS = 2
_SECONDS_AFTER_BACKSPACE = 1.0


class NextEdits:
    def __init__(self, session: Session, check: Check = verify.preference) -> None:
        self._session, self._check = session, check
        self._proposer = Proposer(session.workspace)
        # One thread, because the proposer keeps state, and none of it may hold up a keystroke.
        self._thread = ThreadPoolExecutor(1)
        self._showing: tuple[Proposal, float] | None = None
        self._verdicts: dict[Proposal, Proposal | None] = {}

    async def ask(self, key: str, offset: int) -> Proposal | None:
        """The best edit, in any document. None also if one has changed in the meantime."""
        session, documents = self._session, self._documents()
        if not session.settings.next_edits or (here := documents.get(key)) is None:
            return None
        if here.path and session.workspace.is_excluded(here.path):
            return None
        if (rest := _rest_after_backspace(here, offset)) > 0:
            await asyncio.sleep(rest)
        proposals, calls = self._proposals(documents, key, offset), 0
        while self._are_current(documents) and (proposal := await self._in_thread(proposals)):
            if proposal.needs is not Needs.NOTHING:
                if (calls := calls + 1) > _MOST_MODEL_CALLS or not self._may_use_model(proposal):
                    continue
                if proposal not in self._verdicts:
                    if (verdict := await self._ask_model(proposal)) is False:
                        return None
                    self._verdicts = {**dict([*self._verdicts.items()][-8:]), proposal: verdict}
                proposal = self._verdicts[proposal]
            if proposal and self._are_current(documents):
                result = proposal.edit.applied_to(proposal.document.text)
                # A rename's site that a rewrite finds too is still the rename's.
                self._proposer.offered.setdefault(hash(result), proposal.kind)
                return proposal
        return None

    def shown(self, proposal: Proposal) -> None:
        self._showing = proposal, time.monotonic()

    def accepted(self, proposal: Proposal) -> None:
        self._showing = None
        self._proposer.declined.add_site(proposal)

    def dismissed(self, proposal: Proposal) -> None:
        self._showing = None
        self._proposer.declined.add(proposal)

    def _proposals(
        self, documents: dict[str, Snapshot], key: str, offset: int
    ) -> Iterator[Proposal]:
        proposer = self._proposer
        proposer.catch_up(documents.values())
        if showing := self._showing:
            proposal, moment = showing
            later = [one for one in proposer.recent_changes() if one.began > moment]
            if later:
                self._showing = None
                is_taken = later[0].after == proposal.edit.applied_to(proposal.document.text)
                (proposer.declined.add_site if is_taken else proposer.declined.add)(proposal)
        yield from proposer.proposals(key, offset)

    async def _in_thread(self, proposals: Iterator[Proposal]) -> Proposal | None:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._thread, lambda: next(proposals, None))

    def _documents(self) -> dict[str, Snapshot]:
        return {key: state.snapshot for key, state in self._session.documents.items()}

    def _are_current(self, documents: dict[str, Snapshot]) -> bool:
        now = self._documents()
        return all(now.get(key, one) is one for key, one in documents.items())

    def _may_use_model(self, proposal: Proposal) -> bool:
        session, site = self._session, proposal.document
        if not (session.model and session.model.engine.abilities.probabilities):
            return False
        # The prompt quotes the change beside the site, and they may be in different files.
        origin = proposal.change.before
        may_quote = origin.key == site.key or all(
            one.path and one.root and session.workspace.may_quote(one.path, one.root)
            for one in (origin, site)
        )
        return may_quote and may_work_ahead(session.settings)

    async def _ask_model(self, proposal: Proposal) -> Proposal | Literal[False] | None:
        """False if it could not say: a request for ghost text or an edit has taken its place."""
        model, scheduler = self._session.model, self._session.scheduler
        assert model

        async def job() -> Proposal | None:
            await scheduler.end_generation()
            if proposal.needs is Needs.ARGUMENT:
                return await verify.with_argument(model, proposal)
            return proposal if await self._check(model, proposal) > AGREES else None

        task = scheduler.start(Priority.NEXT_EDIT, job)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        # The next request for ghost text meets the same failure, and reports it.
        if task.cancelled() or isinstance(task.exception(), InfillError):
            return False
        return task.result()


def _rest_after_backspace(document: Snapshot, offset: int) -> float:
    """What is left of a name after a backspace is seldom the name that the user wants."""
    last = document.log.entries[-1] if document.log.entries else None
    if last is None or last.edit.text or len(last.removed) != 1 or last.edit.start != offset:
        return 0
    return last.at + _SECONDS_AFTER_BACKSPACE - time.monotonic()
