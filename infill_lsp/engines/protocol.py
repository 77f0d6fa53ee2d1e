"""What the pipeline asks of an engine. An engine knows tokens, and nothing of files or cursors."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Constraint:
    """The reply must begin with `text`; if `tokens` are given, its first token is one of them."""

    text: str = ""
    tokens: tuple[int, ...] = ()


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_k: int
    top_p: float
    repeat_penalty: float
    seed: int


@dataclass(frozen=True)
class Usage:
    """The engine's own account of a request so far."""

    evaluated_tokens: int = 0
    cached_tokens: int = 0
    prompt_ms: float = 0.0
    generated_tokens: int = 0
    generate_ms: float = 0.0


@dataclass(frozen=True)
class Step:
    """One generated token. `text` is whole characters, so it may span several tokens.

    Probabilities are the model's own, before any constraint or sampler.
    """

    token: int
    text: str
    probability: float
    likeliest: tuple[tuple[int, float], ...] = ()
    usage: Usage = Usage()


class Engine(Protocol):
    context_size: int

    async def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text by itself, with no BOS, and without parsing control tokens."""
        ...

    def generate(
        self, prompt: Sequence[int], max_tokens: int, constraint: Constraint, sampling: Sampling
    ) -> AsyncGenerator[Step, None]:
        """Closing or cancelling the stream stops the work. What was evaluated stays cached."""
        ...

    async def prefill(self, prompt: Sequence[int]) -> Usage: ...

    def stop(self) -> None:
        """End the engine at once. Requests that are still running fail."""
        ...
