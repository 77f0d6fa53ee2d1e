"""Answers one request by the cheapest means: the last suggestion, a generation, or a prompt."""

import math
import time
from collections.abc import Awaitable
from dataclasses import asdict, dataclass, field, replace
from typing import TypeVar

from infill_lsp.engines.protocol import Constraint, Usage
from infill_lsp.prompt.builder import Frame, Prompt
from infill_lsp.session.planner import Planner
from infill_lsp.session.power import may_work_ahead
from infill_lsp.session.saved_prompts import recall_prompt
from infill_lsp.session.scheduler import Scheduler
from infill_lsp.session.state import Offer
from infill_lsp.session.trace import RequestTrace
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.generation import Generation
from infill_lsp.suggest.reader import Reader
from infill_lsp.suggest.sampling import sampling_from
from infill_lsp.suggest.typing_through import Origin, rest_of
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.prediction import Prediction

T = TypeVar("T")

# A guess that costs more than this would be in the way of the next keystroke.
_MOST_TOKENS_FOR_A_GUESS = 32
# By then the engine has said how much of the prompt it really holds.
_SECONDS_TO_REPLAN = 0.7
# How far a prompt may turn out to exceed the allowance before it is given up.
_TOLERANCE = 2
_SECONDS_TO_NEXT_KEY, _SECONDS_BETWEEN_LOOKS = 0.1, 0.04
_SHORTEST_EARLY_PART = 4
_MOST_ALTERNATIVES = 3
_TRIES_PER_ALTERNATIVE = 3


@dataclass
class Answerer:
    planner: Planner
    scheduler: Scheduler
    trace: RequestTrace = field(default_factory=RequestTrace)
    started: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        self._state, self._model = self.planner.state, self.planner.model
        self._may_hurry = False
        self._early: Prediction | None = None

    async def suggest(self, cursor: Cursor, *, invoked: bool) -> list[Prediction]:
        """For an editor: the first is the best guess, and the last is what this call made."""
        context, offer = CursorContext(cursor, invoked, self._state.syntax), self._state.offer
        if not (invoked or self._model.settings.comments) and context.in_comment:
            return [self._timed(Prediction(cursor.key, cursor.log.version, (), 0, Stop.IN_COMMENT))]
        if offer and offer.invoked and invoked and offer.origin.is_at(context):
            return await self._add_alternative(offer, context)
        rest = rest_of(offer.prediction, offer.origin, context) if offer else None
        # What was cut for an automatic request is not the best guess that an invoked one wants.
        if offer and rest and (not invoked or _is_best_guess(offer, rest, context)):
            self.trace.source = "suggestion"
            return [self._timed(rest)]
        self._may_hurry = not invoked and self._model.is_slow
        reader = await self._follow(context) or await self._generate(context)
        if self._early:
            self._state.offer = Offer(Origin.of(context), self._early, is_partial=True)
            return [self._finish(reader, self._early)]
        prediction = self._finish(reader)
        if self._may_hurry and prediction.stop == Stop.UNSURE and not prediction.text:
            # A short prompt shows the model little of the file.
            prediction = self._finish(reader, self._first_part(reader))
        can_fork = invoked and self._model.form.heals
        forks = reader.candidate.forks() if can_fork else []
        self._state.offer = Offer(Origin.of(context), prediction, invoked, forks)
        self._state.has_better_prompt = False
        return [self._state.offer.prediction]

    async def best_guess(self, cursor: Cursor) -> Prediction:
        """Always from the model and the whole prompt."""
        prompt, frame = await self.planner.whole(cursor)
        self._use(prompt, frame)
        model, earlier = self._model, Usage()
        if model.cost(prompt.tokens) > model.allowance:
            # In pieces, so that a key in an editor that shares the engine need not wait for it.
            earlier = await self._on_engine(model.engine.prefill(prompt.tokens[:-1]))
        context = CursorContext(cursor, True, self._state.syntax)
        reader, generation = await self._begin(context, prompt)
        await self._on_engine(generation.wait())
        usage = reader.candidate.usage
        reader.candidate.usage = replace(
            usage,
            evaluated_tokens=usage.evaluated_tokens + earlier.evaluated_tokens,
            cached_tokens=max(0, usage.cached_tokens - earlier.evaluated_tokens),
            prompt_ms=usage.prompt_ms + earlier.prompt_ms,
        )
        return self._finish(reader)

    async def guess(self, cursor: Cursor) -> Reader | None:
        """For text that may never be typed, which must not move the real anchor or cost much."""
        context = CursorContext(cursor, False, self._state.syntax)
        if reader := await self._follow(context):
            return reader
        prompt, _ = await self.planner.quick(cursor)
        if self._model.cost(prompt.tokens) > _MOST_TOKENS_FOR_A_GUESS:
            return None
        reader, generation = await self._begin(context, prompt)
        await generation.wait()
        return reader

    async def _add_alternative(self, offer: Offer, context: CursorContext) -> list[Prediction]:
        offered = [self._timed(known) for known in (offer.prediction, *offer.alternatives)]
        for _ in range(_TRIES_PER_ALTERNATIVE):
            if not offer.forks or len(offer.alternatives) == _MOST_ALTERNATIVES:
                break
            found = self._finish(await self._generate(context, offer.forks[0]))
            del offer.forks[0]
            if found.text and found.text not in (known.text for known in offered):
                offer.alternatives.append(found)
                return [*offered, found]
        return offered

    async def _follow(self, context: CursorContext) -> Reader | None:
        """The answer from a generation that began earlier, if one foresaw what was typed since."""
        model = self._model
        for generation in reversed(self._state.generations.copy()):
            if (typed := generation.typed_since(context)) is not None:
                healed = generation.healed
                reader = Reader(context, model.form, model.settings, healed, typed_since=typed)
                generation.hand_to(reader)
                # The user is typing along, so the next key is about to ask for more.
                await self._read(generation, reader, _SECONDS_TO_NEXT_KEY if typed else None)
                if self._early or (reader.stop is not None and not reader.has_diverged):
                    self.trace.source, reader.candidate.usage = "generation", Usage()
                    return reader
        return None

    async def _generate(self, context: CursorContext, beginning: str = "") -> Reader:
        await self.scheduler.end_generation()
        await recall_prompt(self.planner, context.cursor)
        # An editor that reports its view also asks again when it is told to.
        patience = _SECONDS_TO_NEXT_KEY if self._state.visible else None
        for may_replan in (True, False):
            prompt, frame = await self.planner.quick(context.cursor)
            self._use(prompt, frame)
            reader, generation = await self._begin(context, prompt, beginning)
            await self._read(generation, reader, patience, _SECONDS_TO_REPLAN)
            is_too_slow = self._model.cost(prompt.tokens) > self._model.allowance * _TOLERANCE
            if self._early or generation.has_begun or not (may_replan and is_too_slow):
                break
        await self._read(generation, reader, patience)
        return reader

    async def _read(
        self, generation: Generation, reader: Reader, patience: float | None, most: float = math.inf
    ) -> None:
        """Until the reader is over, or after `patience` seconds has enough to show a first part."""
        look = self.started + patience if patience is not None and self._may_hurry else math.inf
        end, seen = time.perf_counter() + most, -1
        while generation.is_running and not (reader.is_over or self._early):
            if (now := time.perf_counter()) >= end:
                return
            if now < look:
                seconds = min(look, end) - now
                await self._on_engine(generation.wait(seconds if seconds < math.inf else None))
                continue
            if seen != (seen := len(reader.candidate.parts)):
                self._early = self._first_part(reader)
            look = now + _SECONDS_BETWEEN_LOOKS
        if self._early:
            await generation.wait(0)  # It ends soon, unless other work takes it over.
        elif not reader.is_over:
            await generation.wait()  # Raises the engine's error, if that is what ended it.

    def _first_part(self, reader: Reader) -> Prediction | None:
        part = reader.with_lookup()
        self.trace.is_early = len(part.text.strip()) >= _SHORTEST_EARLY_PART
        return part if self.trace.is_early else None

    async def _begin(
        self, context: CursorContext, prompt: Prompt, beginning: str = ""
    ) -> tuple[Reader, Generation]:
        model, settings, healed = self._model, self._model.settings, prompt.constraint
        reader = Reader(context, model.form, settings, healed, beginning=beginning)
        most = model.engine.context_size - len(prompt.tokens) - 1
        if settings.max_tokens >= 0:
            most = min(most, max(1, settings.max_tokens + len(healed.text.encode())))
        constraint = Constraint(healed.text + beginning) if beginning else healed
        sampling = sampling_from(settings, model.profile)
        await self.scheduler.end_generation()
        stream = model.engine.generate(prompt.tokens, most, constraint, sampling)
        lingers = model.engine.prompt_cache is not None and may_work_ahead(settings)
        generation = Generation(context, healed, stream, reader, lingers=lingers)
        self.scheduler.generation = generation
        if not (beginning or settings.grammar):
            self._state.generations.append(generation)
        return reader, generation

    def _use(self, prompt: Prompt, frame: Frame) -> None:
        trace = self.trace
        trace.source, trace.prompt = "prompt", "whole" if frame.is_whole else "short"
        trace.prompt_tokens, trace.kept_anchor = len(prompt.tokens), frame is self._state.frame
        trace.head_lines, trace.notes = len(frame.head.lines), len(frame.notes)
        trace.snippets = len(frame.head.surroundings.snippets)
        trace.plan_ms = (time.perf_counter() - self.started) * 1000 - trace.engine_ms
        self._state.use(frame)

    async def _on_engine(self, waiting: Awaitable[T]) -> T:
        started = time.perf_counter()
        try:
            return await waiting
        finally:
            self.trace.engine_ms += (time.perf_counter() - started) * 1000

    def _finish(self, reader: Reader, early: Prediction | None = None) -> Prediction:
        prediction, usage, trace = early or reader.finish(), reader.candidate.usage, self.trace
        trace.cached_tokens, trace.evaluated_tokens = usage.cached_tokens, usage.evaluated_tokens
        trace.generated_tokens, trace.prompt_ms = usage.generated_tokens, usage.prompt_ms
        trace.reply_characters, trace.filters = len(reader.candidate.text), list(reader.filters)
        trace.reply_confidence = reader.candidate.confidence(trace.reply_characters)
        trace.needed_confidence = reader.thresholds.line
        return self._timed(prediction, usage)

    def _timed(self, prediction: Prediction, usage: Usage | None = None) -> Prediction:
        total_ms = (time.perf_counter() - self.started) * 1000
        spent = {
            "total_ms": total_ms,
            "engine_ms": self.trace.engine_ms,
            **asdict(usage or Usage()),
        }
        return replace(prediction, timings={name: round(value, 1) for name, value in spent.items()})


def _is_best_guess(offer: Offer, rest: Prediction, context: CursorContext) -> bool:
    if offer.origin.is_at(context):
        return False
    return offer.invoked or (rest.stop != Stop.UNSURE and not context.wants_block)
