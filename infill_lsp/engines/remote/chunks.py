"""Turns the pieces of a streamed reply into steps, for servers that do not time each token."""

import math
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace

from infill_lsp.engines.protocol import Step, Usage
from infill_lsp.model.gguf.learned import LearnedVocabulary


@dataclass(frozen=True)
class Chunk:
    text: str
    token: int | None = None
    logprob: float = 0.0
    likeliest: tuple[tuple[str, float], ...] = ()
    """Texts with their log probabilities."""
    tokens: int = 1
    ends: bool = False
    """The model ended the reply, as opposed to the token limit."""


async def steps_of(
    chunks: AsyncGenerator[Chunk, None],
    vocabulary: LearnedVocabulary,
    read: Callable[[str], tuple[str, bool]] = lambda text: (text, False),
) -> AsyncGenerator[Step, None]:
    """The times are ours and include the network. What the server had cached is not known."""
    started = time.perf_counter()
    usage = Usage()
    async with aclosing(chunks):
        async for chunk in chunks:
            elapsed = (time.perf_counter() - started) * 1000
            first = usage.prompt_ms or elapsed
            count = usage.generated_tokens + chunk.tokens
            usage = Usage(prompt_ms=first, generated_tokens=count, generate_ms=elapsed - first)
            text, is_marker = read(chunk.text)
            if _is_control(chunk.token, vocabulary):
                text, is_marker = "", True
            if text:
                yield replace(_step(chunk, text, vocabulary), usage=usage)
            if is_marker or chunk.ends:
                yield Step(vocabulary.end, "", 1.0, usage=usage)
                return


def _is_control(token: int | None, vocabulary: LearnedVocabulary) -> bool:
    return token is not None and (not 0 <= token < vocabulary.size or vocabulary.is_control(token))


def _step(chunk: Chunk, text: str, vocabulary: LearnedVocabulary) -> Step:
    def token_for(said: str) -> int:
        if said == chunk.text and chunk.token is not None:
            return chunk.token
        return vocabulary.token_for(said.encode(errors="replace"))

    likeliest = tuple((token_for(said), math.exp(min(p, 0))) for said, p in chunk.likeliest)
    return Step(token_for(chunk.text), text, math.exp(min(chunk.logprob, 0)), likeliest)
