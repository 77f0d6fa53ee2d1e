"""What has been offered in one document, and what can still be made of it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from infill_lsp.decision.labels import Forecast
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.generation import Generation
from infill_lsp.suggest.suggestion import Suggestion
from infill_lsp.suggest.typing_through import Origin, rest_of
from infill_lsp.workspace.workspace import PermissionCheck

# This is room for the cursor's generation, and for those made ahead of it.
_GENERATIONS_KEPT = 4
# Each key adds up to two forecasts, and most are settled within a few keys.
_FORECASTS_KEPT = 32
# The typing may be this many characters longer than a forecast, if the editor indents further.
_ROOM_FOR_INDENTATION = 200


@dataclass
class Offer:
    """The last answer, which may have been silence."""

    origin: Origin
    suggestion: Suggestion
    invoked: bool = False
    is_early: bool = False
    """The answer was given before the model had finished, so it may yet grow."""
    forks: list[str] = field(default_factory=list)
    """Beginnings that lead to alternatives, and have not been tried."""
    alternatives: list[Suggestion] = field(default_factory=list)
    permissions: Sequence[PermissionCheck] = ()
    """The privacy checks under which the project's statistics gave text to the suggestion."""
    has_continuation: bool = False
    """What follows the suggestion has been generated, so typing through it needs no more work."""


@dataclass
class _Pending:
    """A forecast that the typing has not yet settled."""

    origin: Origin
    forecast: Forecast
    typed: str = ""
    """What had been typed at the origin by the last request."""


class SuggestionState:
    def __init__(self) -> None:
        self._offer: Offer | None = None
        self._dismissed: Offer | None = None
        self._generations: deque[Generation] = deque(maxlen=_GENERATIONS_KEPT)
        self._pending: list[_Pending] = []
        self._is_outdated = False

    @property
    def offer(self) -> Offer | None:
        return self._offer

    @property
    def generations(self) -> list[Generation]:
        """The generations that a request may take over, the latest first."""
        return list(reversed(self._generations))

    @property
    def is_outdated(self) -> bool:
        """Whether the model may now know better than it did for the offer."""
        return self._is_outdated

    def rest(self, context: CursorContext) -> Suggestion | None:
        """What is left of the offer, if all that was typed since follows it."""
        offer = self._offer
        return rest_of(offer.suggestion, offer.origin, context) if offer else None

    def make_offer(self, offer: Offer) -> None:
        self._offer, self._dismissed, self._is_outdated = offer, None, False

    def withdraw(self) -> None:
        """Forgets an offer that never reached the editor, or that is to be made anew."""
        self._offer = None

    def withdraw_if_private(self) -> None:
        """Forgets the offer if a file that it may quote has come under other privacy rules."""
        if self._offer and not all(check.still_holds() for check in self._offer.permissions):
            self.withdraw()

    def lengthen(
        self, context: CursorContext, longer: Suggestion, permission: PermissionCheck
    ) -> bool:
        """Offers `longer`, unless that would swap the text on screen. Returns whether it did."""
        offer, shown = self._offer, self.rest(context)
        if (offer and offer.invoked) or self.is_dismissed(context):
            return False
        if not longer.lengthens(shown.text if shown else ""):
            return False
        permissions = [permission]
        if offer and shown:
            longer = replace(longer, id=shown.id)
            permissions += offer.permissions
        self._offer = Offer(Origin.of(context), longer, permissions=permissions)
        return True

    def mark_finished(self) -> None:
        """Notes that the offer has the model's full reply to the best prompt that there is."""
        self._is_outdated = False
        if self._offer:
            self._offer.is_early = False

    def mark_continued(self) -> None:
        if self._offer:
            self._offer.has_continuation = True

    def prompt_improved(self) -> None:
        """Forgets what came of the earlier prompt, except for a suggestion that is on screen."""
        self._is_outdated = True
        self._generations.clear()
        if self._offer and not self._offer.suggestion.text:
            self._offer = None
        if self._offer:
            self._offer.has_continuation = False

    def dismiss(self, suggestion_id: str) -> bool:
        """Dismisses the suggestion if it is this document's, and returns whether it was."""
        offer = self._offer
        offered = (offer.suggestion, *offer.alternatives) if offer else ()
        if all(suggestion.id != suggestion_id for suggestion in offered):
            return False
        self._offer, self._dismissed = None, offer
        return True

    def is_dismissed(self, context: CursorContext) -> bool:
        """A dismissal holds at its place, and while the typing follows the dismissed text."""
        offer = self._dismissed
        return offer is not None and rest_of(offer.suggestion, offer.origin, context) is not None

    def add_generation(self, generation: Generation) -> None:
        self._generations.append(generation)

    def expect(self, context: CursorContext, forecasts: Sequence[Forecast]) -> None:
        """Keeps forecasts until the typing settles them, in place of this cursor's earlier ones."""
        origin = Origin.of(context)
        others = [pending for pending in self._pending if pending.origin != origin]
        # While the typing follows a reply, each key brings the rest of it again. Learning from
        # every copy would count one mistake many times.
        rests = [pending.forecast.rest_after(pending.typed) for pending in others]
        added = [
            _Pending(origin, forecast)
            for forecast in forecasts
            if forecast.text
            if forecast.offered or not any(rest.startswith(forecast.text) for rest in rests)
        ]
        self._pending = [*others, *added][-_FORECASTS_KEPT:]

    def settle(self, context: CursorContext) -> list[tuple[Forecast, str]]:
        """Takes out the forecasts that the typing has settled, each with what was typed."""
        waiting, settled = [], []
        for pending in self._pending:
            forecast = pending.forecast
            typed = pending.origin.typed_since(context, len(forecast.text) + _ROOM_FOR_INDENTATION)
            if typed is None:
                # The user has gone elsewhere. What they typed of it still counts, or else wrong
                # forecasts, which are settled sooner, would be learned more often than right ones.
                if pending.typed:
                    settled.append((forecast, pending.typed))
            elif forecast.is_settled(typed):
                settled.append((forecast, typed))
            else:
                waiting.append(replace(pending, typed=typed))
        self._pending = waiting
        return settled

    def forget(self) -> None:
        """Drops all that was generated, since its prompt or its settings no longer hold."""
        self._offer = None
        self._generations.clear()
        self._pending = []
