"""A loaded model under the present settings, and what a prompt would cost on it."""

import math
from dataclasses import dataclass
from functools import cached_property

from infill_lsp.engines.protocol import Engine
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.prompt.form import PromptForm, prompt_form
from infill_lsp.settings import Settings

_FEWEST_TOKENS = 64
_CONTEXT_TOKENS, _QUICK_CONTEXT_TOKENS = 512, 1536


@dataclass(frozen=True)
class Model:
    profile: Profile
    engine: Engine
    encoder: Encoder
    settings: Settings

    @cached_property
    def form(self) -> PromptForm:
        return prompt_form(self.profile, self.engine, self.encoder, self.settings)

    def cost(self, tokens: list[int]) -> int:
        """How many of these the engine would have to evaluate."""
        cache = self.engine.prompt_cache
        return cache.cost(tokens) if cache else len(tokens)

    @property
    def allowance(self) -> float:
        """How many tokens the engine evaluates in the time that the user is willing to wait."""
        cache, milliseconds = self.engine.prompt_cache, self.settings.prompt_wait_ms
        if cache is None or not milliseconds:
            return math.inf
        return max(_FEWEST_TOKENS, cache.speed * milliseconds / 1000)

    @property
    def is_slow(self) -> bool:
        return self.allowance < self.form.above + self.form.below

    @property
    def context_tokens(self) -> int:
        wanted, cache = self.settings.context_tokens, self.engine.prompt_cache
        if wanted is None:
            is_quick = cache is not None and cache.speed >= _QUICK_CONTEXT_TOKENS / 2
            wanted = _QUICK_CONTEXT_TOKENS if is_quick else _CONTEXT_TOKENS
        return min(wanted, self.form.elsewhere)
