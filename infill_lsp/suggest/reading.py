"""Reads the engine's tokens for one cursor, and knows when there are enough."""

from infill_lsp.engines.protocol import Constraint, Step
from infill_lsp.model.profile import Profile
from infill_lsp.settings import Settings
from infill_lsp.suggest.completion import END_TOKEN, LIMIT, STOP_STRING, UNSURE, Completion
from infill_lsp.suggest.confidence import doubt_begins
from infill_lsp.suggest.place import Place
from infill_lsp.suggest.reply import Reply
from infill_lsp.suggest.shaping import find_span, finish

DIVERGED = "diverged"


class Reading:
    def __init__(
        self,
        place: Place,
        profile: Profile,
        settings: Settings,
        healed: Constraint,
        *,
        typed_since: str = "",
        beginning: str = "",
    ) -> None:
        """`typed_since` the generation began is a fact; a forced `beginning` is suggested text."""
        self.reply = Reply(healed.text + typed_since)
        self.stop = None if settings.max_tokens else LIMIT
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
        return finish(self.reply, self.stop or LIMIT, self._place, self._min_confidence)

    def _judge(self, step: Step) -> str | None:
        reply = self.reply
        reply.usage = step.usage
        if self._profile.ends_infill(step.token):
            is_behind = self._must_agree and len(reply.said) < len(reply.typed)
            return DIVERGED if is_behind else END_TOKEN
        reply.add(step, self._forced, self._profile.vocabulary, covering=self._covering)
        if self._must_agree and not reply.typed.startswith(reply.said[: len(reply.typed)]):
            return DIVERGED
        if not reply.text:
            # Repeating the typed text is not charged to the user's limit.
            self._repeating = step.usage.generated_tokens
            return None
        if stops := [at for text in self._settings.stop if (at := reply.text.find(text)) >= 0]:
            reply.cut(min(stops))
            return STOP_STRING
        if rule := find_span(reply.text, self._place).rule:
            return rule
        if doubt_begins(reply, self._min_confidence) is not None:
            return UNSURE
        is_full = 0 <= self._settings.max_tokens <= step.usage.generated_tokens - self._repeating
        return LIMIT if is_full else None
