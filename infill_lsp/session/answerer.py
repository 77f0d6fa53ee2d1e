"""Answers one request by the cheapest means: the last suggestion, statistics, or the model."""

import time
from dataclasses import dataclass
from functools import partial

from infill_lsp.decision.policy import Policy
from infill_lsp.session.asking import use_fullest_prompt
from infill_lsp.session.document import Document
from infill_lsp.session.generator import Generator, Hurry
from infill_lsp.session.suggestion_state import Offer
from infill_lsp.session.trace import RequestTrace
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.choosing import Choice, best_guess, choose
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.reader import Reader
from infill_lsp.suggest.suggestion import Suggestion
from infill_lsp.suggest.typing_through import Origin

# The model gets this long before a first part is shown. A quick typist's next key takes longer.
_SECONDS_FOR_THE_MODEL = 0.1
# An invoked request waits this long for the editor's language servers, which a slow one needs.
_SECONDS_FOR_REPORTS = 1
# These limit the alternatives to one suggestion, and the generations that are spent on each.
_MOST_ALTERNATIVES = 3
_TRIES_PER_ALTERNATIVE = 3


@dataclass
class Answerer:
    document: Document
    policy: Policy
    trace: RequestTrace

    def remembered(self, context: CursorContext) -> Suggestion | None:
        """The last answer, or what is left of it, if that answers this request too."""
        offer, rest = self.document.suggestions.offer, self.document.suggestions.rest(context)
        if offer is None or rest is None:
            return None
        if context.invoked and not _is_best_guess(offer, rest, context):
            return None
        self.trace.source = "suggestion"
        return rest

    def from_statistics(self, mixer: Mixer) -> Suggestion | None:
        """The statistics' own suggestion, if it is worth showing without the model."""
        choice = choose(mixer, self.policy)
        return self._offer(mixer, choice, is_early=True) if choice.suggestion.text else None

    async def automatic(self, mixer: Mixer, generator: Generator) -> Suggestion:
        """Answers a request that the editor made by itself, with a first part if time is short."""
        planner, started = generator.planner, time.perf_counter()
        hurry = None
        # An editor that reports its view also asks again when told to, and so gets the rest later.
        if self.document.visible and planner.model.has_budget:
            is_ready = await planner.is_ready(mixer.context.cursor, _SECONDS_FOR_THE_MODEL)
            if not is_ready and (suggestion := self.from_statistics(mixer)):
                return suggestion
            has_first_part = partial(self._has_first_part, were_statistics_silent=not is_ready)
            hurry = Hurry(started + _SECONDS_FOR_THE_MODEL, has_first_part)
        reader = await generator.reply(mixer, hurry)
        self.trace.note_reply(reader)
        choice = choose(mixer, self.policy, reader)
        return self._offer(mixer, choice, is_early=not reader.is_over and hurry is not None)

    async def invoked(self, mixer: Mixer, generator: Generator) -> list[Suggestion]:
        """The best guess. Asked again at the same place, it adds one alternative each time."""
        context, offer = mixer.context, self.document.suggestions.offer
        if offer and offer.invoked and offer.origin.is_at(context):
            await self._add_alternative(offer, mixer, generator)
            return [offer.suggestion, *offer.alternatives]
        reported = await generator.reported(context.cursor, _SECONDS_FOR_REPORTS)
        await use_fullest_prompt(generator.planner, context.cursor, reported)
        reader = await generator.reply(mixer)
        self.trace.note_reply(reader)
        forks = reader.candidate.forks() if generator.planner.model.form.heals else []
        return [self._offer(mixer, best_guess(reader), forks=forks)]

    async def _add_alternative(self, offer: Offer, mixer: Mixer, generator: Generator) -> None:
        known = [suggestion.text for suggestion in (offer.suggestion, *offer.alternatives)]
        for _ in range(_TRIES_PER_ALTERNATIVE):
            if not offer.forks or len(offer.alternatives) == _MOST_ALTERNATIVES:
                return
            reader = await generator.new_reply(mixer, beginning=offer.forks[0])
            self.trace.note_reply(reader)
            del offer.forks[0]
            found = best_guess(reader).suggestion
            if found.text and found.text not in known:
                offer.alternatives.append(found)
                return

    def _has_first_part(self, reader: Reader, *, were_statistics_silent: bool) -> bool:
        # If the statistics had nothing to show, only a token from the model can change that.
        if were_statistics_silent and not reader.candidate.text:
            return False
        return bool(choose(reader.mixer, self.policy, reader).suggestion.text)

    def _offer(
        self,
        mixer: Mixer,
        choice: Choice,
        *,
        is_early: bool = False,
        forks: list[str] | None = None,
    ) -> Suggestion:
        context, suggestions = mixer.context, self.document.suggestions
        offer = Offer(
            Origin.of(context),
            choice.suggestion,
            context.invoked,
            is_early,
            forks or [],
            permissions=[mixer.permission],
        )
        suggestions.make_offer(offer)
        suggestions.expect(context, choice.forecasts)
        self.trace.is_early = is_early
        if choice.suggestion.text and not choice.is_from_model:
            self.trace.source = "statistics"
        return choice.suggestion


def _is_best_guess(offer: Offer, rest: Suggestion, context: CursorContext) -> bool:
    """Whether `rest` answers an invoked request, which wants more than an automatic one got."""
    if offer.origin.is_at(context):
        return False
    return offer.invoked or (rest.stop != Stop.UNSURE and not context.wants_block)
