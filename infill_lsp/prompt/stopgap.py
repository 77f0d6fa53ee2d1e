"""Shorter prompts, which stand in while the engine has not evaluated the whole one.

The engine reuses only a common beginning. So where it holds the text above the cursor, only the
text below is shortened; otherwise both are, and the project context is left out.
"""

from dataclasses import dataclass, replace

from infill_lsp.engines.prompt_cache import PromptCacheModel
from infill_lsp.prompt.builder import Budget, Prompt, PromptBuilder
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor

# A difference of this many tokens is not worth a shorter prompt.
_NEARLY_FREE = 8
_FEWEST_TOKENS = 64
# Until the first prompt has been timed, assume a slow CPU.
_ASSUMED_TOKENS_PER_SECOND = 50


@dataclass(frozen=True)
class _Stopgap:
    builder: PromptBuilder
    surroundings: Surroundings
    budget: Budget

    async def build(self, cursor: Cursor, settings: Settings) -> Prompt:
        return await self.builder.build(cursor, settings, self.surroundings, self.budget)


def allowance(ledger: PromptCacheModel, settings: Settings) -> float:
    """How many tokens this machine evaluates in the time that the user is willing to wait."""
    if not settings.prompt_wait_ms:
        return float("inf")
    speed = ledger.tokens_per_second or _ASSUMED_TOKENS_PER_SECOND
    return max(_FEWEST_TOKENS, speed * settings.prompt_wait_ms / 1000)


class Stopgaps:
    def __init__(self, ledger: PromptCacheModel) -> None:
        self._ledger = ledger
        self._in_use: dict[str, _Stopgap] = {}

    def forget(self, key: str) -> bool:
        """Returns whether one was in use."""
        return self._in_use.pop(key, None) is not None

    def copy(self) -> "Stopgaps":
        twin = Stopgaps(self._ledger)
        twin._in_use = {
            key: replace(stopgap, builder=stopgap.builder.copy())
            for key, stopgap in self._in_use.items()
        }
        return twin

    async def choose(
        self,
        cursor: Cursor,
        settings: Settings,
        whole: Prompt,
        builder: PromptBuilder,
        surroundings: Surroundings,
    ) -> Prompt:
        """The fullest prompt that is quick enough. `builder` has just made `whole`."""
        allowed, cost = allowance(self._ledger, settings), self._ledger.cost(whole.tokens)
        if cost > _NEARLY_FREE and (last := self._in_use.get(cursor.key)):
            prompt = await last.build(cursor, settings)
            if self._ledger.cost(prompt.tokens) <= min(allowed, cost - _NEARLY_FREE):
                return prompt
        if cost <= allowed:
            self.forget(cursor.key)
            return whole

        budget = builder.budget(settings)
        short = replace(budget, below=min(budget.below, int(allowed / 3)))
        stopgap = _Stopgap(builder.copy(), surroundings, short)
        might_do = cost - budget.below - budget.typed <= allowed
        prompt = await stopgap.build(cursor, settings) if might_do else whole
        if self._ledger.cost(prompt.tokens) > allowed:
            shortest = Budget(min(budget.above, int(allowed)), short.below * 3 // 4, budget.typed)
            stopgap = _Stopgap(builder.copy(), Surroundings(surroundings.path), shortest)
            prompt = await stopgap.build(cursor, settings)
        self._in_use[cursor.key] = stopgap
        return prompt
