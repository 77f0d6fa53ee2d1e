"""What a model, its engine and the settings allow a prompt to be."""

from dataclasses import dataclass, field

from infill_lsp.engines.protocol import Engine
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.settings import Settings

_MOST_TYPED = 256
_SUFFIX_SHARE = 0.25


@dataclass(frozen=True)
class PromptForm:
    profile: Profile = field(compare=False)
    encoder: Encoder = field(compare=False)
    heals: bool
    anchored: bool
    above: int
    """This and the rest are budgets, in tokens."""
    below: int
    typed: int
    elsewhere: int


def prompt_form(
    profile: Profile, engine: Engine, encoder: Encoder, settings: Settings
) -> PromptForm:
    # A user's grammar describes the suggestion, so the reply cannot also repeat typed text.
    heals = engine.abilities.constraints and not settings.grammar
    anchored = heals and settings.layout == "anchored" and profile.can_anchor
    # The remaining quarter is for the markers, the path, the notes and the reply.
    room = engine.context_size * 3 // 4
    typed = min(_MOST_TYPED, engine.context_size // 4)
    total = min(settings.prompt_tokens, room - typed)
    below = int(total * _SUFFIX_SHARE) if profile.can_infill else 0
    elsewhere = room - typed - total
    return PromptForm(profile, encoder, heals, anchored, total - below, below, typed, elsewhere)
