"""The one path from a cursor to a suggestion: prompt, engine, rules, edit."""

import time
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import asdict, dataclass, field, replace

from infill_lsp.context.gather import OpenFile
from infill_lsp.document import Cursor
from infill_lsp.engines.protocol import Constraint, Engine, Usage
from infill_lsp.model.profile import Profile
from infill_lsp.prompt.builder import Prompt, PromptBuilder
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.settings import Settings
from infill_lsp.suggest.cache import Shown
from infill_lsp.suggest.completion import END_TOKEN, IN_COMMENT, LIMIT, UNSURE, Completion
from infill_lsp.suggest.confidence import doubt_begins
from infill_lsp.suggest.place import Place
from infill_lsp.suggest.reply import Reply
from infill_lsp.suggest.sampling import sampling_from
from infill_lsp.suggest.shaping import find_span, finish
from infill_lsp.suggest.surroundings import ContextKeeper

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
        self._prompts = PromptBuilder(profile, engine)
        self._context = ContextKeeper(self._prompts.encoder)
        self._offers: dict[str, _Offer] = {}

    def configure(self, settings: Settings) -> None:
        if settings != self._settings:
            if settings.context_tokens != self._settings.context_tokens:
                self._context.forget_all()
            self._settings = settings
            self._offers.clear()

    def forget(self, key: str) -> None:
        self._prompts.forget(key)
        self._context.forget(key)
        self._offers.pop(key, None)

    async def prompt(self, cursor: Cursor) -> Prompt:
        return await self._prompts.build(cursor, self._settings, self._context.current(cursor))

    async def prepare(self, cursor: Cursor) -> None:
        await self.engine.prefill((await self.prompt(cursor)).tokens)

    async def widen(self, cursor: Cursor, open_files: Sequence[OpenFile] = ()) -> Surroundings:
        """Add project context. It counts only once evaluated, so no keystroke waits for it."""
        budget = self._prompts.room_for_context(self._settings)
        if budget <= 0 or not cursor.path or self._context.is_fresh(cursor):
            return self._context.current(cursor)
        window = (await self.prompt(cursor)).window
        surroundings = await self._context.propose(cursor, window, open_files, budget)
        trial = self._prompts.copy()
        await self.engine.prefill((await trial.build(cursor, self._settings, surroundings)).tokens)
        self._prompts = trial
        self._context.keep_proposal(cursor)
        return surroundings

    async def complete(self, cursor: Cursor) -> Completion:
        """The best guess, always from the model."""
        return (await self._run(Place(cursor, invoked=True)))[0]

    async def suggest(self, cursor: Cursor, *, invoked: bool) -> list[Completion]:
        """For an editor: the first is the best guess, and the last is what this call made."""
        place = Place(cursor, invoked)
        if not (invoked or self._settings.comments) and place.in_comment:
            return [_from_cache(Completion("", 0, 0.0, IN_COMMENT, {}))]
        offer = self._offers.get(cursor.key)
        if offer and offer.invoked and invoked and offer.shown.is_at(place):
            return await self._add_alternative(offer, place)
        rest = offer.shown.rest_at(place) if offer else None
        # What was cut for an automatic request is not the best guess that an invoked one wants.
        if offer and rest and (not invoked or _is_best_guess(offer, rest, place)):
            return [_from_cache(rest)]
        completion, reply = await self._run(place)
        self._offers[cursor.key] = _Offer(Shown.at(place, completion), invoked, _forks(reply))
        return [completion]

    async def _add_alternative(self, offer: _Offer, place: Place) -> list[Completion]:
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

    async def _run(self, place: Place, beginning: str = "") -> tuple[Completion, Reply]:
        started = time.perf_counter()
        prompt = await self.prompt(place.cursor)
        min_confidence = 0 if place.invoked else self._settings.min_confidence
        reply, stop = await self._generate(prompt, place, beginning, min_confidence)
        completion = finish(reply, stop, place, min_confidence)
        return replace(completion, timings=_timings(reply.usage, started)), reply

    async def _generate(
        self, prompt: Prompt, place: Place, beginning: str, min_confidence: float
    ) -> tuple[Reply, str]:
        settings = self._settings
        sampling = sampling_from(settings, self.profile)
        constraint = Constraint(prompt.constraint.text + beginning) if beginning else None
        constraint = constraint or prompt.constraint
        reply = Reply(prompt.constraint.text)
        room = self.engine.context_size - len(prompt.tokens) - 1
        limit = room if settings.max_tokens < 0 else settings.max_tokens
        if limit == 0:
            return reply, LIMIT
        # Repeating the typed text is not charged to the user's limit.
        most = min(room, limit + len(reply.typed.encode()))
        steps = self.engine.generate(prompt.tokens, most, constraint, sampling)
        async with aclosing(steps):
            repeating = 0
            async for step in steps:
                reply.usage = step.usage
                if self.profile.ends_infill(step.token):
                    return reply, END_TOKEN
                reply.add(step, constraint, self.profile.vocabulary)
                repeating = repeating if reply.text else step.usage.generated_tokens
                if rule := find_span(reply.text, place).rule:
                    return reply, rule
                if doubt_begins(reply, min_confidence) is not None:
                    return reply, UNSURE
                if step.usage.generated_tokens - repeating >= limit:
                    break
        return reply, LIMIT


def _is_best_guess(offer: _Offer, rest: Completion, place: Place) -> bool:
    if offer.shown.is_at(place):
        return False
    return offer.invoked or (rest.stop != UNSURE and not place.wants_block)


def _forks(reply: Reply) -> list[str]:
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


def _timings(usage: Usage, started: float) -> dict[str, float]:
    timings = {"total_ms": (time.perf_counter() - started) * 1000, **asdict(usage)}
    return {name: round(value, 1) for name, value in timings.items()}
