"""Reads the engine's tokens for one cursor, and knows when there are enough."""

from infill_lsp.engines.protocol import Constraint, Step
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.settings import Settings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.shape import find_span, shape
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.completion import Completion, Token
from infill_lsp.suggest.confidence import doubt_begins

DIVERGED = "diverged"


class Reading:
    def __init__(
        self,
        place: CursorContext,
        profile: Profile,
        settings: Settings,
        healed: Constraint,
        *,
        typed_since: str = "",
        beginning: str = "",
    ) -> None:
        """`typed_since` the generation began is a fact; a forced `beginning` is suggested text."""
        self.reply = Candidate(healed.text + typed_since)
        self.stop: str | None = None if settings.max_tokens else Stop.LIMIT
        self._place = place
        self._profile = profile
        self._settings = settings
        self._forced = self.reply.typed + beginning
        self._must_agree = bool(typed_since)
        ends_in_word = bool(typed_since.rpartition("\n")[2].strip())
        self._covering = ends_in_word if typed_since else bool(healed.tokens) and not beginning
        self._min_confidence = 0 if place.invoked else settings.min_confidence
        self._repeating = 0

    def take(self, step: Step) -> bool:
        """Returns whether the reading is over."""
        self.stop = self.stop or self._judge(step)
        return self.stop is not None

    def finish(self) -> Completion:
        reply = self.reply
        doubt = doubt_begins(reply, self._min_confidence)
        shaped = shape(reply.text, Stop(self.stop or Stop.LIMIT), self._place, doubt)
        tokens = tuple(
            Token(
                text=reply.text[max(p.start, 0) : min(p.end, shaped.end)], probability=p.probability
            )
            for p in reply.parts
            if shaped.text and p.start < shaped.end
        )
        confidence = reply.confidence(shaped.end) if shaped.text else 0.0
        return Completion(shaped.text, shaped.replace, confidence, shaped.stop.value, {}, tokens)

    def _judge(self, step: Step) -> str | None:
        reply = self.reply
        reply.usage = step.usage
        if self._profile.ends_infill(step.token):
            is_behind = self._must_agree and len(reply.said) < len(reply.typed)
            return DIVERGED if is_behind else Stop.END_TOKEN
        reply.add(step, self._forced, self._profile.vocabulary, covering=self._covering)
        if self._must_agree and not reply.typed.startswith(reply.said[: len(reply.typed)]):
            return DIVERGED
        if not reply.text:
            # Repeating the typed text is not charged to the user's limit.
            self._repeating = step.usage.generated_tokens
            return None
        if stops := [at for text in self._settings.stop if (at := reply.text.find(text)) >= 0]:
            reply.cut(min(stops))
            return Stop.STOP_STRING
        if rule := find_span(reply.text, self._place).rule:
            return rule
        if doubt_begins(reply, self._min_confidence) is not None:
            return Stop.UNSURE
        is_full = 0 <= self._settings.max_tokens <= step.usage.generated_tokens - self._repeating
        return Stop.LIMIT if is_full else None
