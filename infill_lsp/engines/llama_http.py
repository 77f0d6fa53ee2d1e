"""A client of llama.cpp's HTTP server."""

import json
import math
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import replace
from typing import Any

import httpx2

from infill_lsp.engines.prompt_cache import PromptCacheModel
from infill_lsp.engines.protocol import Constraint, Engine, Sampling, Step, Usage
from infill_lsp.errors import EngineError, unreadable_grammar

# /tokenize passes numbers through, so an impossible ID can separate the texts of a batch.
_SEPARATOR = -1
_LIKELIEST = 10
# By then a server has noticed that a request was abandoned.
_SECONDS_TO_NOTICE = 5
# Added to the logits of the allowed tokens, which leaves their ratios and rules out all others.
_ALLOWING_BIAS = 100
_GREEDY_AMONG_ALLOWED = {"samplers": ["penalties", "top_k"], "top_k": 200, "mirostat": 0}
# A prefill is sent in pieces that take about this long, so that nobody waits longer for it.
_PIECE_SECONDS = 0.3
# A CPU evaluates whole batches of this size a third more quickly than any smaller number.
_BATCH = 16


class LlamaClient(Engine):
    def __init__(self, http: httpx2.AsyncClient, context_size: int, slots: int) -> None:
        self.context_size = context_size
        self._http = http
        self._slots = slots
        self._last_slot = 0
        self._route: dict[str, str] = {}
        self._abandoned_at = -math.inf

    async def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        content = [item for text in texts for item in (_SEPARATOR, text)]
        body = {"content": content, "add_special": False, "parse_special": False}
        with self._failures():
            response = await self._http.post("/tokenize", json=body)
            _raise_if_error(reply := response.json())
            batches: list[list[int]] = []
            for token in reply["tokens"]:
                if token == _SEPARATOR:
                    batches.append([])
                else:
                    batches[-1].append(token)
            return batches

    async def generate(
        self, prompt: Sequence[int], max_tokens: int, constraint: Constraint, sampling: Sampling
    ) -> AsyncGenerator[Step, None]:
        await self._recall(tokens := list(prompt))
        first = None
        if constraint.tokens:
            yield (first := await self._choose_among(constraint.tokens, tokens, sampling))
            if max_tokens == 1:
                return
            tokens, max_tokens, constraint = [*tokens, first.token], max_tokens - 1, Constraint()
        body = _request(tokens, max_tokens, sampling)
        body["grammar"] = sampling.grammar or _grammar(constraint.text)
        async with aclosing(self.complete(body)) as events:
            async for event in events:
                if event.get("tokens") and "prompt_progress" not in event:
                    with self._failures():
                        step = _step(event)
                    yield replace(step, usage=_after(first.usage, step.usage)) if first else step

    async def _choose_among(
        self, allowed: Sequence[int], prompt: list[int], sampling: Sampling
    ) -> Step:
        """By bias, in a request of its own. A grammar of thousands of IDs takes seconds, and does
        not tell how likely a token is among them."""
        biases = dict.fromkeys(allowed, float(_ALLOWING_BIAS))
        for token, bias in sampling.logit_bias:
            if token in biases:
                biases[token] += max(bias, -_ALLOWING_BIAS / 2)
        body = _request(prompt, 1, replace(sampling, logit_bias=tuple(biases.items())))
        is_greedy = sampling.temperature <= 0
        body |= {"post_sampling_probs": True, **(_GREEDY_AMONG_ALLOWED if is_greedy else {})}
        events = [event async for event in self.complete(body)]
        with self._failures():
            event = [one for one in events if one.get("completion_probabilities")][-1]
            drawn = event["completion_probabilities"][-1]
            # The server draws at random: a greedy sampler would report a probability of 1.
            chosen = drawn["top_probs"][0] if is_greedy else drawn
            likeliest = tuple((top["id"], top["prob"]) for top in drawn["top_probs"])
            text = bytes(chosen["bytes"]).decode(errors="replace")
            return Step(chosen["id"], text, chosen["prob"], likeliest, usage_of(event), True)

    async def prefill(self, prompt: Sequence[int]) -> Usage:
        tokens, cache, total = list(prompt), self.prompt_cache, Usage()
        if cache is None:
            return await self._evaluate(tokens, len(tokens))
        await self._recall(tokens)
        held, stalls = len(tokens) - cache.cost(tokens), 0
        while True:
            await self._give_way()
            # If other clients keep pushing the pieces out, larger ones still get to the end.
            piece = _BATCH * max(1, int(cache.speed * _PIECE_SECONDS / _BATCH)) << stalls
            usage = await self._evaluate(tokens[: held + piece], piece)
            total = _sum(total, usage)
            before, held = held, usage.cached_tokens + usage.evaluated_tokens
            if held >= len(tokens):
                return replace(total, cached_tokens=max(0, len(tokens) - total.evaluated_tokens))
            stalls += held <= before

    async def _give_way(self) -> None:
        """Called before each piece of a prefill."""

    async def _recall(self, prompt: list[int]) -> None:
        if self.prompt_cache and (longer := self.prompt_cache.to_recall(prompt)):
            await self._evaluate(longer, _BATCH)

    async def _evaluate(self, tokens: list[int], most: int) -> Usage:
        """Gives up at once if the engine turns out to lack far more than `most` of the tokens."""
        usage = Usage()
        async with aclosing(self.complete({"prompt": tokens, "n_predict": 0})) as events:
            async for event in events:
                usage, held = usage_of(event), event.get("prompt_progress", {}).get("cache")
                if held is not None and len(tokens) - held > most + _BATCH:
                    return Usage(cached_tokens=held)
                self._last_slot = (
                    event["id_slot"] if event.get("id_slot", -1) >= 0 else self._last_slot
                )
        return replace(usage, cached_tokens=len(tokens) - usage.evaluated_tokens)

    async def complete(self, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """The events of /completion, entered in the cache model as they pass."""
        cache, tokens = self.prompt_cache or PromptCacheModel(), list(body["prompt"])
        timed: tuple[int, float] | None = None
        await self._let_slot_come_free()
        has_ended = False
        try:
            async with aclosing(self.stream("/completion", body)) as events:
                async for event in events:
                    with self._failures():
                        if progress := event.get("prompt_progress"):
                            if timed is None:
                                cache.began(tokens, progress["cache"])
                            cache.holds(tokens[: progress["processed"]])
                            timed = progress["processed"] - progress["cache"], progress["time_ms"]
                        elif timed and event.get("tokens"):
                            cache.holds(tokens)
                            tokens += event["tokens"]
                        has_ended = bool(event.get("stop"))
                    yield event
        finally:
            self._abandoned_at = -math.inf if has_ended else time.monotonic()
            if timed:
                cache.timed(*timed)

    async def _let_slot_come_free(self) -> None:
        """An abandoned request keeps its slot until its next write, and meanwhile a new one would
        get another slot and evaluate the whole prompt again."""
        if self._slots > 1 and time.monotonic() - self._abandoned_at < _SECONDS_TO_NOTICE:
            # Asked only because it changes nothing and is answered after the batch in progress.
            with suppress(httpx2.HTTPError, EngineError):
                await self._http.get("/lora-adapters", params=self._route)

    async def stream(self, path: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        # The server notices a closed connection only when it writes, so ask for progress events.
        options = ("stream", "return_progress", "return_tokens", "timings_per_token")
        with self._failures():
            request = {**body, **dict.fromkeys(options, True)}
            async with self._http.stream("POST", path, json=request) as response:
                if response.is_error:
                    _raise_if_error(json.loads(await response.aread()))
                # Not `aiter_lines`: it also splits at U+2028, which JSON leaves unescaped.
                pending = b""
                async for chunk in response.aiter_bytes():
                    *lines, pending = (pending + chunk).split(b"\n")
                    for line in lines:
                        if line.startswith(b"data: "):
                            _raise_if_error(event := json.loads(line[6:]))
                            yield event
                            if event.get("stop"):
                                return
            raise httpx2.ReadError("the stream ended early")

    def explain(self, error: Exception) -> EngineError:
        return EngineError(f"The engine stopped answering ({type(error).__name__})", "Try again.")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.explain(error) from None


def _raise_if_error(reply: dict[str, Any]) -> None:
    if "error" in reply:
        if "parse grammar" in str(reply["error"]).lower():
            raise unreadable_grammar()
        # Never the server's own words, which can quote the user's code.
        raise EngineError("The engine refused a request", "Run `infill check` on the model.")


def _request(prompt: list[int], max_tokens: int, sampling: Sampling) -> dict[str, Any]:
    return {
        "prompt": prompt,
        "n_predict": max_tokens,
        "n_probs": _LIKELIEST,
        **vars(sampling),
        # JSON has no infinity; the server reads false as a ban.
        "logit_bias": [[t, math.isfinite(bias) and bias] for t, bias in sampling.logit_bias],
    }


def _grammar(start: str) -> str:
    # Every character is escaped, so that the user's text can never be a rule.
    escaped = "".join(f"\\U{ord(char):08X}" for char in start)
    return start and f'root ::= "{escaped}" [^\\x00]*'


def _after(first: Usage, rest: Usage) -> Usage:
    """The second request's prompt is the first one's token, so it counts as generating."""
    milliseconds = first.generate_ms + rest.prompt_ms + rest.generate_ms
    return replace(first, generated_tokens=1 + rest.generated_tokens, generate_ms=milliseconds)


def _sum(one: Usage, other: Usage) -> Usage:
    tokens = one.evaluated_tokens + other.evaluated_tokens
    return Usage(evaluated_tokens=tokens, prompt_ms=one.prompt_ms + other.prompt_ms)


def _step(event: dict[str, Any]) -> Step:
    chosen = (event.get("completion_probabilities") or [{}])[-1]
    likeliest = tuple((top["id"], _probability(top)) for top in chosen.get("top_logprobs", ()))
    return Step(
        event["tokens"][-1], event["content"], _probability(chosen), likeliest, usage_of(event)
    )


def _probability(entry: dict[str, Any]) -> float:
    logprob = entry.get("logprob")
    return 0.0 if logprob is None else math.exp(logprob)


def usage_of(event: dict[str, Any]) -> Usage:
    timings = event.get("timings", {})
    names = ("prompt_n", "cache_n", "prompt_ms", "predicted_n", "predicted_ms")
    return Usage(*(timings.get(name, 0) for name in names))
