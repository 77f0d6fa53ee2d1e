"""Next edits for a session: what a front end asks, and what it reports."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from infill_lsp.next_edit.origin import Outdated, Project, language_of
from infill_lsp.next_edit.run import Run, Step
from infill_lsp.next_edit.runs import IDLE_SECONDS, MAX_CHARACTERS, Runs, is_unfinished
from infill_lsp.next_edit.steps import steps_of
from infill_lsp.session.session import Session
from infill_lsp.syntax.scopes import scopes_of
from infill_lsp.text.snapshot import Snapshot

Reviewer = Callable[[Run], Awaitable[None]]
"""Sees each new run before it is offered. It may settle doubtful sites, and add sites."""

# A user who corrects a name mostly types on within this time.
_SECONDS_AFTER_BACKSPACE = 1.0
_T = TypeVar("_T")


@dataclass(frozen=True)
class Answer:
    steps: list[Step] = field(default_factory=list)
    """All that is left of the pending run, the next one first."""
    is_offered: bool = False
    finished: tuple[Run, int] | None = None
    """A run that has just ended, and its total."""

    @property
    def step(self) -> Step | None:
        return self.steps[0] if self.is_offered else None


class NextEdits:
    def __init__(self, session: Session) -> None:
        self.may_leave_the_file = True
        self.may_visit = True
        """Whether the client can take the cursor to a site without editing it."""
        self.reviewer: Reviewer | None = None
        self._session = session
        self._runs = Runs()
        self._reviewed: set[int] = set()
        self._cursor = "", 0
        # One thread, because the runs are shared state, and none of this may hold up a keystroke.
        self._thread = ThreadPoolExecutor(1)

    def prepare(self, key: str) -> None:
        """Loads the grammar for a document that was opened, so that its first offer is quick."""
        document = self._documents().get(key)
        if document and self._session.settings.next_edits and len(document.text) <= MAX_CHARACTERS:
            self._thread.submit(lambda: scopes_of(document.text, language_of(document)))

    def start(self, run: Run) -> None:
        """Adds a run that was worked out elsewhere, such as a missing import."""
        self._reviewed.add(run.id)
        self._thread.submit(self._runs.add, run)

    async def ask(self, key: str, offset: int, *, resume: bool = False) -> Answer:
        """With `resume` a hidden run is offered too. After an edit meanwhile, none is."""
        session, documents = self._session, self._documents()
        here = documents.get(key)
        if not session.settings.next_edits or not here or session.workspace.is_excluded(here):
            return Answer()
        self._cursor = key, offset
        if not resume and (seconds := _wait_after_backspace(here, offset)) > 0:
            await asyncio.sleep(seconds)
        project = Project(session.workspace, documents, partial(self._are_current, documents))
        try:
            await self._in_thread(partial(self._runs.catch_up, project, here))
            await self._review_new_runs()
            answer = await self._in_thread(partial(self._answer, project, here, offset, resume))
            project.stop_if_outdated()
        except Outdated:
            return Answer()
        if answer.steps:
            run = answer.steps[0].run
            run.is_under_way = True
            if resume:
                run.is_hidden, run.active_at = False, time.monotonic()
                run.may_be_half_typed = False
        if answer.finished:
            answer.finished[0].is_under_way = False
        return answer

    async def pending(self) -> list[Step]:
        """The open steps of the run that is on offer where the last request was made.

        If none is, they are those of the run that resuming would bring back.
        """
        documents, (key, offset) = self._documents(), self._cursor
        if not self._session.settings.next_edits or not documents:
            return []
        here = documents.get(key) or next(iter(documents.values()))
        project = Project(self._session.workspace, documents, lambda: True)
        await self._in_thread(partial(self._runs.catch_up, project, here))
        answer = await self._in_thread(partial(self._answer, project, here, offset, resume=False))
        return answer.steps

    def accepted(self, step: Step) -> None:
        step.run.active_at = time.monotonic()
        # An edit shows in its document's text, but we may not be told of one in a closed file.
        if step.is_visit or self._project().opened(step.document) is None:
            step.run.skipped.update(step.sites)

    def skipped(self, step: Step) -> None:
        step.run.skipped.update(step.sites)

    def dismissed(self, step: Step) -> None:
        """Hides the run, which stays pending."""
        step.run.is_hidden = True
        if step.is_guess:
            self._thread.submit(self._runs.refuse, step)

    async def _review_new_runs(self) -> None:
        runs = self._runs.all
        new = [run for run in runs if run.id not in self._reviewed]
        self._reviewed = {run.id for run in runs}
        for run in new:
            if self.reviewer:
                await self.reviewer(run)

    def _answer(self, project: Project, here: Snapshot, offset: int, resume: bool) -> Answer:
        """The newest run that has steps left. One that repairs code comes before a guess."""
        waiting: list[Step] = []
        finished = None
        for run in sorted(self._runs.all, key=lambda run: run.kind != "rewrite")[::-1]:
            origin = project.current(run.origin)
            if origin is None or not run.holds_in(origin.text):
                continue
            if run.awaits_more_letters(here, offset) and not resume:
                continue
            current = partial(self._editable, project, origin, here)
            steps, total = steps_of(run, current, here.key, offset, visits=self.may_visit)
            if not steps:
                finished = finished or ((run, total) if run.is_under_way else None)
                continue
            is_idle = time.monotonic() - run.active_at > IDLE_SECONDS
            # An element may not parse until its other end has followed.
            is_ready = run.kind == "tag" or not is_unfinished(here)
            if resume or (is_ready and not run.is_hidden and not is_idle):
                return Answer(steps, True, finished)
            waiting = waiting or steps
        return Answer(waiting, False, finished)

    def _editable(
        self, project: Project, origin: Snapshot, here: Snapshot, document: Snapshot
    ) -> Snapshot | None:
        now = project.current(document)
        is_in_reach = now and (self.may_leave_the_file or now.key == here.key)
        return now if now and is_in_reach and project.workspace.may_carry(origin, now) else None

    async def _in_thread(self, work: Callable[[], _T]) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _project(self) -> Project:
        return Project(self._session.workspace, self._documents(), lambda: True)

    def _documents(self) -> dict[str, Snapshot]:
        return {key: state.snapshot for key, state in [*self._session.documents.items()]}

    def _are_current(self, documents: dict[str, Snapshot]) -> bool:
        now = self._documents()
        return all(now.get(key, one) is one for key, one in documents.items())


def _wait_after_backspace(document: Snapshot, offset: int) -> float:
    """The seconds left to wait, since a name that was just shortened is seldom finished."""
    last = document.log.entries[-1] if document.log.entries else None
    if last is None or last.edit.text or len(last.removed) != 1 or last.edit.start != offset:
        return 0
    return last.at + _SECONDS_AFTER_BACKSPACE - time.monotonic()
