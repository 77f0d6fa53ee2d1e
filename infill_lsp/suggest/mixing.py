"""Weighs the model's tokens and the project's statistics together, for one cursor."""

from collections.abc import Sequence
from dataclasses import replace

from infill_lsp.decision.estimator import Estimator
from infill_lsp.decision.policy import Policy
from infill_lsp.decision.signals import Evidence, Signals, signals_of
from infill_lsp.peers.members import MembersAtCursor
from infill_lsp.predictor.poll import NO_POLL, Poll
from infill_lsp.predictor.predictor import Statistics
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.candidate import Candidate, Part
from infill_lsp.suggest.options import Option
from infill_lsp.text.cursor import Cursor
from infill_lsp.workspace.workspace import PermissionCheck

# At each step, this many of the words with the most votes are weighed.
_WORDS_WEIGHED = 2
# The statistics add at most this many words, which is a long line. In a row of equal values they
# may stay certain for ever, which would hold up the server.
_MOST_WORDS = 64
# Another token takes the place of the model's only if it is this much likelier to be right, since
# turning the stream costs a token's time.
_MARGIN = 0.05


class Mixer:
    def __init__(
        self,
        context: CursorContext,
        estimator: Estimator,
        statistics: Statistics | None = None,
        ahead: str = "",
        members: MembersAtCursor | None = None,
    ) -> None:
        """`ahead` is the text between the cursor of `statistics` and that of `context`."""
        self.context = context
        self.members = members or MembersAtCursor()
        self.follows_dot = members is not None
        self.permission = statistics.permission if statistics else PermissionCheck()
        self._estimator = estimator
        self._statistics = statistics
        self._ahead = ahead

    def moved_to(self, cursor: Cursor) -> "Mixer":
        """The mixer for a later cursor, in text that the user has yet to type or accept."""
        ahead = self._ahead + cursor.text[self.context.cursor.offset : cursor.offset]
        context = CursorContext(cursor, False, self.context.syntax)
        return Mixer(context, self._estimator, self._statistics, ahead)

    def rate(self, written: str, token: Option) -> Part:
        """The model's token as a part that follows `written`."""
        evidence = replace(
            self._evidence(written, token.text),
            probability=token.probability,
            is_unopposed=token.is_unopposed,
        )
        signals = signals_of(evidence, self.context)
        probability = 1.0 if token.probability is None else token.probability
        return Part(token.text, probability, self._chance(written, token.text, signals), signals)

    def prefer(self, written: str, options: Sequence[Option]) -> int:
        """The index of the token to go on with. The first is the model's own."""
        own, poll = options[0].text, self._poll(written)
        own_share = poll.share(own)
        # The model likes its own token best, so only those with more of the votes are weighed.
        supported = [
            index
            for index, (text, _, _) in enumerate(options)
            # A bare space agrees with most votes, but says nothing.
            if text.strip(" ")
            and not (own.startswith(text) or text.startswith(own))
            and poll.share(text) > own_share
        ]
        if not supported:
            return 0
        chances = {index: self.rate(written, options[index]).chance for index in (0, *supported)}
        chances[0] += _MARGIN
        return max(chances, key=chances.__getitem__)

    def continued(self, begun: Candidate, policy: Policy, model_text: str = "") -> Candidate:
        """Adds the statistics' words to `begun`, up to the line's end or while they could show.

        `model_text` is what the model has said at this cursor, which may speak against them.
        """
        candidate = begun
        for _ in range(min(_MOST_WORDS, policy.most_parts - len(begun.parts))):
            if policy.is_hopeless(candidate.beginning()):
                break
            parts = [
                self._rate_word(candidate.text, word, model_text)
                for word in self._poll(candidate.text).likeliest_words(_WORDS_WEIGHED)
            ]
            if not parts:
                # The statistics' last word is whole. Without a part after it, it might seem cut.
                return begun if candidate is begun else candidate.followed_by(Part(" ", 0, 0))
            candidate = candidate.followed_by(max(parts, key=lambda part: part.chance))
            if candidate.text.endswith("\n"):
                break
        return candidate

    def _rate_word(self, written: str, word: str, model_text: str) -> Part:
        said = model_text.removeprefix(written) if model_text.startswith(written) else ""
        is_contradicted = not (said.startswith(word) or word.startswith(said))
        evidence = replace(
            self._evidence(written, word), is_from_model=False, is_contradicted=is_contradicted
        )
        signals = signals_of(evidence, self.context)
        chance = self._chance(written, word, signals)
        return Part(word, chance, chance, signals)

    def _chance(self, written: str, text: str, signals: Signals) -> float:
        is_ruled_out = self.members.is_listed(written, text) is False
        return 0 if is_ruled_out else self._estimator.chance(signals)

    def _evidence(self, written: str, text: str) -> Evidence:
        line = (self.context.left + written).rpartition("\n")[2]
        is_listed = bool(self.members.is_listed(written, text))
        return Evidence(
            text,
            line,
            not written,
            self._poll(written).support(text),
            is_listed=is_listed,
            is_only_listed=is_listed and self.members.leaves_one_name(),
        )

    def _poll(self, written: str) -> Poll:
        typed = (self._ahead + written).encode(errors="replace")
        return self._statistics.poll(typed) if self._statistics else NO_POLL
