"""Reads the engine's tokens for one cursor, and knows when there are enough."""

from collections.abc import Sequence
from dataclasses import replace

from infill_lsp.decision.policy import Policy
from infill_lsp.engines.protocol import Constraint, Step, Usage
from infill_lsp.prompt.form import PromptForm
from infill_lsp.settings import Settings
from infill_lsp.shaping.shape import find_span
from infill_lsp.shaping.stop import Stop
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.options import options_at


class Reader:
    def __init__(
        self,
        mixer: Mixer,
        form: PromptForm,
        settings: Settings,
        healed: Constraint,
        *,
        typed_since: str = "",
        beginning: str = "",
    ) -> None:
        """The reply repeats `healed`, then `typed_since`, and then a forced `beginning`.

        The first two are in the document already. The candidate starts with the third.
        """
        self.mixer = mixer
        self.candidate = Candidate()
        self.usage = Usage()
        self.stop = None if settings.max_tokens else Stop.LIMIT
        self.has_diverged = False
        """Whether the generation said something other than `typed_since`."""
        self._form = form
        self._settings = settings
        self._policy = Policy.of(settings, mixer.context.left)
        self._said = ""
        self._typed = healed.text + typed_since
        self._forced = self._typed + beginning
        self._must_agree = bool(typed_since)
        ends_in_word = bool(typed_since.rpartition("\n")[2].strip())
        self._in_one_token = ends_in_word if typed_since else bool(healed.tokens) and not beginning
        self._repeating_tokens = 0

    @property
    def is_over(self) -> bool:
        return self.has_diverged or self.stop is not None

    def take(self, step: Step) -> bool:
        """Reads one step, and returns whether the reader now has enough."""
        if not self.is_over:
            self.usage = step.usage
            self.stop = self._read(step)
        return self.is_over

    def _read(self, step: Step) -> Stop | None:
        if self._form.profile.ends_infill(step.token):
            self.has_diverged = self._must_agree and len(self._said) < len(self._typed)
            return Stop.END_TOKEN
        # Both `repeated` and `required` describe the reply as it was before this step.
        repeated = max(0, len(self._typed) - len(self._said))
        required = self._forced[len(self._said) :]
        self._said += step.text.replace("\r", "")
        agrees = self._typed.startswith(self._said[: len(self._typed)])
        self.has_diverged = self._must_agree and not agrees
        if self.has_diverged or len(self._said) <= len(self._typed):
            # Repeating the typed text is not charged to the user's limit.
            self._repeating_tokens = step.usage.generated_tokens
            return None
        options = options_at(step, required, in_one_token=self._in_one_token)
        own, *others = (one._replace(text=one.text.replace("\r", "")[repeated:]) for one in options)
        part = self.mixer.rate(self.candidate.text, own)
        self.candidate = self.candidate.followed_by(replace(part, alternatives=others))
        return self._reason_to_stop(step.usage.generated_tokens - self._repeating_tokens)

    def _reason_to_stop(self, generated: int) -> Stop | None:
        context, text = self.mixer.context, self.candidate.text
        if self._cut_at(self._settings.stop):
            return Stop.STOP_STRING
        # Some model files class their markers as plain text, and some models spell them out.
        spelled = [marker for marker in self._form.encoder.markers if marker in text]
        if self._cut_at([marker for marker in spelled if marker not in context.cursor.text]):
            return Stop.END_TOKEN
        if rule := find_span(text, context).rule:
            return rule
        if not context.invoked and self._policy.is_hopeless(self.candidate.beginning()):
            return Stop.UNSURE
        return Stop.LIMIT if 0 <= self._settings.max_tokens <= generated else None

    def _cut_at(self, texts: Sequence[str]) -> bool:
        found = [at for text in texts if (at := self.candidate.text.find(text)) >= 0]
        if found:
            self.candidate = self.candidate.cut(min(found))
        return bool(found)
