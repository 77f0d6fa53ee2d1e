"""A client of llama.cpp's HTTP server."""

import json
import math
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import asdict
from typing import Any

import httpx2

from infill_lsp.engines.prompt_cache import PromptCacheModel
from infill_lsp.engines.protocol import Abilities, Constraint, Sampling, Step, Usage
from infill_lsp.errors import EngineError, unreadable_grammar

# /tokenize passes numbers through, so an impossible ID can separate the texts of a batch.
_SEPARATOR = -1
_LIKELIEST = 10
# By then a server has noticed that a request was abandoned.
_SECONDS_TO_NOTICE = 5


class LlamaClient:
    def __init__(self, http: httpx2.AsyncClient, context_size: int, slots: int) -> None:
        self.context_size = context_size
        self.abilities = Abilities()
        self.prompt_cache: PromptCacheModel | None = None
        self._http = http
        self._slots = slots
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
        body = {
            "prompt": list(prompt),
            "n_predict": max_tokens,
            "n_probs": _LIKELIEST,
            **asdict(sampling),
            "grammar": sampling.grammar or _grammar(constraint),
            # JSON has no infinity; the server reads false as a ban.
            "logit_bias": [[t, math.isfinite(bias) and bias] for t, bias in sampling.logit_bias],
        }
        async with aclosing(self.complete(body)) as events:
            async for event in events:
                if event.get("tokens") and "prompt_progress" not in event:
                    with self._failures():
                        step = _step(event)
                    yield step

    async def prefill(self, prompt: Sequence[int]) -> Usage:
        usage = Usage()
        body = {"prompt": list(prompt), "n_predict": 0}
        async with aclosing(self.complete(body)) as events:
            async for event in events:
                usage = usage_of(event)
        return usage

    async def complete(self, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """The events of /completion, entered in the ledger as they pass."""
        ledger, tokens = self.prompt_cache or PromptCacheModel(), list(body["prompt"])
        timed: tuple[int, float] | None = None
        await self._let_slot_come_free()
        has_ended = False
        try:
            async with aclosing(self.stream("/completion", body)) as events:
                async for event in events:
                    with self._failures():
                        if progress := event.get("prompt_progress"):
                            if timed is None:
                                ledger.began(tokens, progress["cache"])
                            ledger.holds(tokens[: progress["processed"]])
                            timed = progress["processed"] - progress["cache"], progress["time_ms"]
                        elif timed and event.get("tokens"):
                            ledger.holds(tokens)
                            tokens += event["tokens"]
                        has_ended = bool(event.get("stop"))
                    yield event
        finally:
            self._abandoned_at = -math.inf if has_ended else time.monotonic()
            if timed:
                ledger.timed(*timed)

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


def _grammar(constraint: Constraint) -> str:
    if constraint.tokens:
        start = "(" + " | ".join(f"<[{token}]>" for token in constraint.tokens) + ")"
    elif constraint.text:
        # Every character is escaped, so that the user's text can never be a rule.
        start = '"' + "".join(f"\\U{ord(char):08X}" for char in constraint.text) + '"'
    else:
        return ""
    return f"root ::= {start} [^\\x00]*"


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
