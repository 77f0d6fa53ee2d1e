"""What a front end tells the core, and asks of it."""

import asyncio
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from infill_lsp.engines.protocol import Engine
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.peers.adviser import Adviser
from infill_lsp.peers.members import MembersAtCursor
from infill_lsp.predictor.predictor import Predictor
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.session.background import Background
from infill_lsp.session.document import Document
from infill_lsp.session.events import Events
from infill_lsp.session.generator import Generator
from infill_lsp.session.jobs.work import Work
from infill_lsp.session.members import refresh_when_listed
from infill_lsp.session.model import Model
from infill_lsp.session.planner import Planner
from infill_lsp.session.project_context import drop_outdated
from infill_lsp.session.recorder import Recorder
from infill_lsp.session.request import Outcome, Request
from infill_lsp.session.scheduler import Scheduler
from infill_lsp.session.screening import Screening
from infill_lsp.session.trace import RequestTrace
from infill_lsp.settings import Settings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.suggestion import Silence
from infill_lsp.syntax.languages import language_at
from infill_lsp.text.anchor import Anchor
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import TextEdit, edit_between
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import Workspace

# A change to one of these settings outdates the prompts that have been built.
_PROMPT_SIZES = attrgetter("prompt_wait_ms", "prompt_tokens", "context_tokens")


class Session:
    def __init__(self, settings: Settings, events: Events | None = None) -> None:
        """Without `events` nobody is typing, so nothing is done ahead, counted or learned."""
        self.settings = settings
        self.workspace = Workspace()
        self.adviser = Adviser(self.workspace)
        self.recorder = Recorder()
        self.documents: dict[str, Document] = {}
        self.model: Model | None = None
        self._predictor = Predictor(self.workspace)
        self._scheduler = Scheduler()
        self._screening = Screening(self.workspace, events)
        self._events = events
        self._background = events and Background(
            self._scheduler, events, lambda: self.model is not None, self._background_work
        )
        self._last_asked: Cursor | None = None
        self._request_mixer: Mixer | None = None
        self._awaiting_members: asyncio.Task[None] | None = None

    def attach(self, profile: Profile, engine: Engine, name: str = "") -> "Session":
        """Puts a model to use. What is learned of it is stored under `name`, if it has one."""
        self.model = Model(profile, engine, Encoder(profile, engine), self.settings)
        self.recorder.use_model(name)
        self._request_mixer = None
        return self

    def detach(self) -> None:
        """Stops the engine. The documents and the workspace stay."""
        if self.model:
            self.model.engine.stop()
        self.model = None
        for document in self.documents.values():
            document.forget_prompts()

    def shut_down(self) -> None:
        """Blocks until the counts are written and the forbidden saved prompts are deleted."""
        self._scheduler.cancel_all()
        self.recorder.close()
        self._screening.sweep()

    def configure(self, settings: Settings) -> None:
        old, self.settings = self.settings, settings
        self.model = self.model and replace(self.model, settings=settings)
        self._request_mixer = None
        for document in self.documents.values():
            if _PROMPT_SIZES(old) != _PROMPT_SIZES(settings):
                document.forget_prompts()
            elif replace(old, trace=settings.trace) != settings:
                document.suggestions.forget()
        if self._background and settings != old:
            self._background.restart()

    def snapshot(self, key: str) -> Snapshot:
        """The present version of an open document."""
        return self.documents[key].snapshot

    def file_changed(self, path: Path) -> None:
        """The editor says that a file on disk was saved, made or deleted."""
        self.workspace.file_changed(path)

    def open(self, snapshot: Snapshot) -> None:
        """Opens a document. If it is open already, a difference in text counts as a reload."""
        known = self.documents.get(snapshot.key)
        if known is None or replace(known.snapshot, text=snapshot.text) != snapshot:
            self._stop_work_on(snapshot.key)
            self.documents[snapshot.key] = Document(snapshot)
            self.workspace.update(snapshot)
            if self._events and self._screening.allows(self.documents[snapshot.key]):
                self._predictor.prepare(snapshot)
        elif known.snapshot.text != snapshot.text:
            reload = edit_between(known.snapshot.text, snapshot.text)
            self.edit(snapshot.key, reload, is_typed=False)

    def edit(self, key: str, edit: TextEdit, *, is_typed: bool = True) -> None:
        self._stop_work_on(key)
        document = self.documents[key]
        document.snapshot = document.snapshot.edited(edit, is_typed=is_typed)
        self.workspace.update(document.snapshot)
        self.adviser.edited(key)

    def close(self, key: str) -> None:
        self._stop_work_on(key)
        self.documents.pop(key, None)
        self.workspace.close(key)
        self.adviser.closed(key)

    def follow(self, cursor: Cursor) -> Cursor:
        """Takes the whole text from a caller that has no edits. Returns the cursor to ask with."""
        self.open(Snapshot.of(cursor))
        return self.snapshot(cursor.key).cursor(cursor.offset)

    def move(self, cursor: Cursor, visible: range | None = None) -> None:
        """The user looks at this place, and may type here next."""
        cursor, version = self.workspace.blanked(cursor), cursor.log.version
        if visible is not None:
            ends = Anchor(version, visible.start), Anchor(version, visible.stop)
            self.documents[cursor.key].visible = ends
        asked = self._last_asked
        was_asked = asked is not None and asked.log.version == version and asked == cursor
        self.adviser.ask_members(self.snapshot(cursor.key), cursor)
        if self._background:
            self._background.start(cursor, was_asked=was_asked, is_reading=True)

    def complete(self, cursor: Cursor, *, invoked: bool = False) -> asyncio.Task[Outcome]:
        """Starts a request. A newer one cancels it, and so does an edit of its document."""
        self._last_asked = cursor = self.workspace.blanked(cursor)
        task = self._scheduler.start_request(partial(self._traced_answer, cursor, invoked))
        self._ask_members(cursor, None if invoked else task)
        if self._background:
            self._background.start(cursor, was_asked=True, is_reading=False)
        return task

    def shown(self) -> None:
        self.recorder.count(shown=1)

    def accepted(self, characters: int, *, partial: bool = False) -> None:
        self.recorder.count(
            accepted=not partial, accepted_in_part=partial, accepted_characters=characters
        )

    def dismissed(self, suggestion_id: str) -> None:
        """That suggestion stays away from its place, until the user asks for one there."""
        if any(one.suggestions.dismiss(suggestion_id) for one in self.documents.values()):
            self.recorder.count(dismissed=1)

    def direct_work(self, cursor: Cursor) -> Work:
        """Sets up one of the calls in `direct`, which get the model without the statistics."""
        cursor = self.workspace.blanked(self.follow(cursor))
        document, generator = self.documents[cursor.key], self._generator(cursor, RequestTrace())
        assert generator, "No engine is attached"
        self.workspace.refuse_if_excluded(document.snapshot)
        drop_outdated(document, self.workspace)
        mixer = Mixer(CursorContext(cursor, True, document.syntax), self.recorder.estimator)
        return Work(generator, mixer, was_asked=True)

    def _generator(self, cursor: Cursor, trace: RequestTrace) -> Generator | None:
        if self.model is None:
            return None
        planner = Planner(self.model, self.workspace, self.documents[cursor.key])
        return Generator(planner, self._scheduler, self.adviser, trace)

    def _mixer(self, context: CursorContext) -> Mixer:
        cursor = context.cursor
        # The statistics know nothing of the user's grammar or stop strings.
        has_own_rules = self.settings.grammar or self.settings.stop
        statistics = None if has_own_rules else self._predictor.at(cursor, cursor.offset)
        members = self.adviser.members(cursor)
        return Mixer(context, self.recorder.estimator, statistics, members=members)

    def _mixer_for_request(self, context: CursorContext) -> Mixer:
        """The work that follows the request takes this mixer over, with the polls that it made."""
        self._request_mixer = self._mixer(context)
        return self._request_mixer

    def _ask_members(self, cursor: Cursor, request: asyncio.Task[Outcome] | None) -> None:
        """Asks for the members after a dot. A list that comes late may refresh `request`."""
        document = self.documents[cursor.key]
        listed = self.adviser.ask_members(document.snapshot, cursor)
        if self._awaiting_members:
            self._awaiting_members.cancel()
        members = self.adviser.members(cursor)
        if listed and members and request and self._events:
            context = CursorContext(cursor, False, document.syntax)
            waiting = refresh_when_listed(listed, request, document, context, members, self._events)
            self._awaiting_members = asyncio.create_task(waiting)

    def _stop_work_on(self, key: str) -> None:
        if self._last_asked is not None and self._last_asked.key == key:
            self._scheduler.cancel_all()
        elif self._background and self._background.finishes_answer_outside(key):
            # A log that reloads in another tab must not leave a suggestion half made.
            self._background.restart()
        else:
            self._scheduler.cancel_background()

    def _may_use(self, cursor: Cursor) -> bool:
        return self._screening.allows(self.documents[cursor.key])

    async def _traced_answer(self, cursor: Cursor, invoked: bool) -> Outcome:
        # The reason stands only if the request is cancelled before it has an outcome.
        trace = RequestTrace(language_at(cursor).name, invoked, reason=Silence.SUPERSEDED)
        with trace.timed(is_written=self.settings.trace):
            return await self._answer(cursor, trace)

    async def _answer(self, cursor: Cursor, trace: RequestTrace) -> Outcome:
        events, document = self._events, self.documents[cursor.key]
        if trace.invoked and events and not self.model and self._may_use(cursor):
            await events.wait_for_model(retry=True)
        context = CursorContext(cursor, trace.invoked, document.syntax)
        members = self.adviser.members(cursor) or MembersAtCursor()
        request = Request(context, document, self.settings, trace, events, members)
        if not self._may_use(cursor):
            return request.silent(Silence.EXCLUDED)
        # A cursor of another version holds a popup's selected item, which nobody has typed yet.
        if cursor.log.version == document.snapshot.version:
            self.recorder.learn(document.suggestions.settle(context))
        outcome = await request.answer(self._generator(cursor, trace), self._mixer_for_request)
        if events:
            best = outcome.suggestions[0].id if outcome.suggestions else None
            self.recorder.answered(cursor.language, best)
            if self.model and (cache := self.model.engine.prompt_cache):
                events.timed(cache.speed)
        return outcome

    def _background_work(self, cursor: Cursor) -> Work | None:
        mixer, self._request_mixer = self._request_mixer, None
        generator = self._generator(cursor, RequestTrace())
        if generator is None or not self._may_use(cursor):
            return None
        context = CursorContext(cursor, False, self.documents[cursor.key].syntax)
        if not (mixer and mixer.context == context and mixer.permission.still_holds()):
            mixer = self._mixer(context)
        return Work(generator, mixer)
