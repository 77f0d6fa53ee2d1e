"""The one path from a cursor to a suggestion: prompt, engine, rules, edit."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from infill_lsp.engines.protocol import Constraint, Engine, Usage
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.builder import Prompt
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.settings import Settings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.ahead import after_accepting, after_enter, may_work_ahead
from infill_lsp.suggest.cache import Mark, Shown
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.completion import Completion
from infill_lsp.suggest.generation import EngineClock, Generation
from infill_lsp.suggest.planner import Planner
from infill_lsp.suggest.reading import Reading
from infill_lsp.suggest.sampling import sampling_from
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.snapshot import Snapshot

_DRAFTS_KEPT = 4
# A guess that costs more than this would be in the way of the next keystroke.
_MOST_TOKENS_FOR_A_GUESS = 32
# By then the engine has said how much of the prompt it really holds.
_SECONDS_TO_REPLAN = 0.7
_MOST_ALTERNATIVES = 3
_TRIES_PER_ALTERNATIVE = 3


@dataclass
class _Offer:
    """What was last offered in a document. `forks` are beginnings that lead to alternatives."""

    shown: Shown
    invoked: bool
    forks: list[str]
    alternatives: list[Completion] = field(default_factory=list)


class Pipeline:
    def __init__(self, profile: Profile, engine: Engine, settings: Settings) -> None:
        self.profile = profile
        self.engine = engine
        self._settings = settings
        self._planner = Planner(profile, engine, settings)
        self._offers: dict[str, _Offer] = {}
        self._drafts: deque[Generation] = deque(maxlen=_DRAFTS_KEPT)
        self._running: Generation | None = None
        self._clock = EngineClock()

    @property
    def works_ahead(self) -> bool:
        return self.engine.prompt_cache is not None and may_work_ahead(self._settings)

    def configure(self, settings: Settings) -> None:
        if settings != self._settings:
            self._planner.configure(settings)
            self._settings = settings
            self._offers.clear()
            self._drafts.clear()

    def forget(self, key: str) -> None:
        self._planner.forget(key)
        self._offers.pop(key, None)

    async def prompt(self, cursor: Cursor) -> Prompt:
        return await self._planner.whole(cursor)

    async def prepare(self, cursor: Cursor) -> None:
        """Evaluate what a request here would have to wait for."""
        prompt = await self._planner.quick(cursor)
        if self._planner.cost(prompt):
            await self._end_generation()
            await self.engine.prefill(prompt.tokens)

    async def prefill(self, cursor: Cursor, open_files: Sequence[Snapshot] = ()) -> Surroundings:
        """Evaluate the whole prompt, with project context."""
        improvements = self._planner.improvements
        try:
            return await self._planner.prefill(cursor, open_files)
        finally:
            if self._planner.improvements != improvements:
                # The model may know better now. Only what is on the screen should stay as it is.
                self._drafts.clear()
                if (offer := self._offers.get(cursor.key)) and not offer.shown.completion.text:
                    del self._offers[cursor.key]

    async def look_ahead(self, cursor: Cursor, shown: Completion | None) -> None:
        """Generate what follows the suggestion, and the next line if that ends this one."""
        planner = self._planner.for_guessing()
        cursor = after_accepting(cursor, shown) if shown else cursor
        if (reading := await self._guess(cursor, planner)) is None:
            return
        rest, line_end, _ = reading.reply.text.partition("\n")
        if (line_end or reading.stop == Stop.END_TOKEN) and rest.strip() in (
            "",
            cursor.right.strip(),
        ):
            await self._guess(after_enter(cursor), planner)

    async def complete(self, cursor: Cursor) -> Completion:
        """The best guess, always from the model and the whole prompt."""
        started = self._start_clock()
        reading, draft = await self._begin(
            CursorContext(cursor, invoked=True), await self.prompt(cursor)
        )
        await draft.wait()
        return self._finished(reading, reading.reply.usage, started)

    async def suggest(self, cursor: Cursor, *, invoked: bool) -> list[Completion]:
        """For an editor: the first is the best guess, and the last is what this call made."""
        place = CursorContext(cursor, invoked)
        if not (invoked or self._settings.comments) and place.in_comment:
            return [_from_cache(Completion("", 0, 0.0, Stop.IN_COMMENT, {}))]
        offer = self._offers.get(cursor.key)
        if offer and offer.invoked and invoked and offer.shown.mark.is_at(place):
            return await self._add_alternative(offer, place)
        rest = offer.shown.rest_at(place) if offer else None
        # What was cut for an automatic request is not the best guess that an invoked one wants.
        if offer and rest and (not invoked or _is_best_guess(offer, rest, place)):
            return [_from_cache(rest)]
        completion, reply = await self._run(place)
        can_fork = self.engine.abilities.constraints and not self._settings.grammar
        forks = _forks(reply) if invoked and can_fork else []
        self._offers[cursor.key] = _Offer(Shown(Mark.of(place), completion), invoked, forks)
        return [completion]

    async def _add_alternative(self, offer: _Offer, place: CursorContext) -> list[Completion]:
        offered = [_from_cache(known) for known in (offer.shown.completion, *offer.alternatives)]
        for _ in range(_TRIES_PER_ALTERNATIVE):
            if not offer.forks or len(offer.alternatives) == _MOST_ALTERNATIVES:
                break
            completion, _reply = await self._run(place, offer.forks[0])
            del offer.forks[0]
            if completion.text and completion.text not in (known.text for known in offered):
                offer.alternatives.append(completion)
                return [*offered, completion]
        return offered

    async def _run(self, place: CursorContext, beginning: str = "") -> tuple[Completion, Candidate]:
        started = self._start_clock()
        if not beginning and (reading := await self._follow(place)):
            return self._finished(reading, Usage(), started), reading.reply
        await self._end_generation()
        prompt = await self._planner.quick(place.cursor)
        reading, draft = await self._begin(place, prompt, beginning)
        await draft.wait(_SECONDS_TO_REPLAN)
        if not draft.has_begun and self._planner.is_far_too_slow(prompt):
            await self._end_generation()
            prompt = await self._planner.quick(place.cursor)
            reading, draft = await self._begin(place, prompt, beginning)
        await draft.wait()
        return self._finished(reading, reading.reply.usage, started), reading.reply

    async def _guess(self, cursor: Cursor, planner: Planner) -> Reading | None:
        place = CursorContext(cursor, invoked=False)
        if reading := await self._follow(place):
            return reading
        prompt = await planner.quick(cursor)
        if planner.cost(prompt) > _MOST_TOKENS_FOR_A_GUESS:
            return None
        reading, draft = await self._begin(place, prompt)
        await draft.wait()
        return reading

    async def _follow(self, place: CursorContext) -> Reading | None:
        """The answer from a generation that began earlier, if one foresaw what was typed since."""
        for draft in reversed(self._drafts.copy()):
            typed = draft.typed_since(place) if draft.key == place.cursor.key else None
            if typed is not None:
                reading = Reading(
                    place, self.profile, self._settings, draft.healed, typed_since=typed
                )
                if await draft.serve(reading):
                    return reading
        return None

    async def _begin(
        self, place: CursorContext, prompt: Prompt, beginning: str = ""
    ) -> tuple[Reading, Generation]:
        settings, healed = self._settings, prompt.constraint
        reading = Reading(place, self.profile, settings, healed, beginning=beginning)
        room = self.engine.context_size - len(prompt.tokens) - 1
        most = (
            room
            if settings.max_tokens < 0
            else max(1, settings.max_tokens + len(healed.text.encode()))
        )
        constraint = Constraint(healed.text + beginning) if beginning else healed
        sampling = sampling_from(settings, self.profile)
        await self._end_generation()
        stream = self.engine.generate(prompt.tokens, min(most, room), constraint, sampling)
        self._running = Generation(place, healed, stream, reading, self._clock)
        if not (beginning or settings.grammar):
            self._drafts.append(self._running)
        return reading, self._running

    def _start_clock(self) -> float:
        self._clock.seconds = 0
        return time.perf_counter()

    def _finished(self, reading: Reading, usage: Usage, started: float) -> Completion:
        return replace(reading.finish(), timings=_timings(usage, started, self._clock.seconds))

    async def _end_generation(self) -> None:
        if self._running:
            await self._running.end()


def _is_best_guess(offer: _Offer, rest: Completion, place: CursorContext) -> bool:
    if offer.shown.mark.is_at(place):
        return False
    return offer.invoked or (rest.stop != Stop.UNSURE and not place.wants_block)


def _forks(reply: Candidate) -> list[str]:
    """Where the model nearly said something else, likeliest first."""
    forks = [
        (
            probability * reply.confidence(part.start),
            reply.said[: len(reply.typed) + part.start] + text,
        )
        for part in reply.parts
        for text, probability in part.rivals
        if text.strip() and "\ufffd" not in text
    ]
    return [
        fork[len(reply.typed) :] for _, fork in sorted(forks, reverse=True) if fork != reply.typed
    ]


def _from_cache(completion: Completion) -> Completion:
    return replace(completion, timings=_timings(Usage(), time.perf_counter()))


def _timings(usage: Usage, started: float, engine_seconds: float = 0) -> dict[str, float]:
    total_ms = (time.perf_counter() - started) * 1000
    timings = {"total_ms": total_ms, "engine_ms": engine_seconds * 1000, **asdict(usage)}
    return {name: round(value, 1) for name, value in timings.items()}
