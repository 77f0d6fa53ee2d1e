"""Steers the first name after a dot to one that exists.

The model's own name stands if it is listed, which costs nothing. Otherwise we search its top tokens
for the likeliest listed name as a whole. Forcing one token at a time would not do: a model that
wants `get_total` would be held to `get_`, and end up at `get_owner` rather than at `total`.
"""

import math
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from infill_lsp.engines.protocol import Constraint, Engine, Sampling, Step, TopToken
from infill_lsp.peers.members import Members, MembersAtCursor, leading_name
from infill_lsp.prompt.builder import Prompt
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.options import Option
from infill_lsp.suggest.steering import steered, total_usage

# Each step of the search costs one token's time, and a name has about three tokens.
_MAX_STEPS = 8
# With an incomplete list, a listed name needs this share of the probability of the model's name.
_WEIGHT_OF_UNLISTED = 0.1
# The model may have meant something that the search did not reach. This keeps a name that it
# thought very unlikely from looking certain only because no other was found.
_PROBABILITY_OF_UNSEEN = 0.02


@dataclass
class _Search:
    """Texts here are beginnings of the reply, and so start with the text that was healed."""

    members: Members
    healed: str
    typed: str
    """The part of the name that stands before the cursor."""
    open: dict[str, float] = field(default_factory=lambda: {"": 1.0})
    """The probability of each text that may still become a listed name."""
    endings: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each text that ends with a whole listed name, the probability of each sign after it."""

    @property
    def finished(self) -> dict[str, float]:
        return {text: sum(signs.values()) for text, signs in self.endings.items()}

    def name_in(self, text: str) -> str:
        return self.typed + text[len(self.healed) :]

    def expand(self, text: str, top_tokens: Sequence[TopToken]) -> None:
        probability = self.open.pop(text, 0)
        for top in top_tokens:
            longer = text + top.text
            agrees = longer.startswith(self.healed) or self.healed.startswith(longer)
            is_text = top.text and "\ufffd" not in top.text
            if not (is_text and agrees and self.members.fits(written := self.name_in(longer))):
                continue
            name = leading_name(written)
            if name == written:
                self.open[longer] = self.open.get(longer, 0) + probability * top.probability
            else:
                whole = self.healed + name[len(self.typed) :]
                signs = self.endings.setdefault(whole, {})
                signs[longer[len(whole) :]] = probability * top.probability

    def next_text(self) -> str | None:
        """The likeliest open text, unless a finished one is likelier still."""
        text = max(self.open, key=self.open.__getitem__, default=None)
        is_settled = text is None or self.open[text] <= max(self.finished.values(), default=0)
        return None if is_settled else text


async def with_listed_name(
    engine: Engine,
    encoder: Encoder,
    prompt: Prompt,
    max_tokens: int,
    sampling: Sampling,
    mixer: Mixer,
) -> AsyncGenerator[Step, None]:
    """The reply at a cursor that follows a dot. The list may come while it is being read."""
    healed = prompt.constraint
    stream = steered(engine, encoder, prompt.tokens, max_tokens, healed, sampling, mixer.prefer)
    async with aclosing(stream):
        own, members = await _read_name(stream, healed.text, mixer.members)
        if members is None:
            for step in own:
                yield step
            async for step in stream:
                yield step
            return

    async def top_tokens_after(text: str) -> Sequence[TopToken]:
        tokens = [*prompt.tokens, *await encoder.encode(text)]
        rest = Constraint(healed.text[len(text) :])
        steps = [step async for step in engine.generate(tokens, 1, rest, sampling)]
        return steps[0].top_tokens if steps else ()

    search = _Search(members, healed.text, mixer.members.typed)
    name = await _best_name(search, own, top_tokens_after)
    for step in name:
        yield step
    said = "".join(step.text for step in name)

    def prefer(written: str, options: Sequence[Option]) -> int:
        return mixer.prefer(said[len(healed.text) :] + written, options)

    tokens, left = [*prompt.tokens, *await encoder.encode(said)], max_tokens - len(own)
    async with aclosing(
        steered(engine, encoder, tokens, left, Constraint(), sampling, prefer)
    ) as rest:
        async for step in rest:
            yield replace(step, usage=total_usage(own[-1].usage, step.usage))


async def _read_name(
    stream: AsyncGenerator[Step, None], healed: str, place: MembersAtCursor
) -> tuple[list[Step], Members | None]:
    """The steps of the model's own name, and the list if that name is not on it."""
    own: list[Step] = []
    async for step in stream:
        own.append(step)
        written = place.typed + "".join(one.text for one in own)[len(healed) :]
        name, members = leading_name(written), place.now()
        is_over = name != written or not step.text
        is_unlisted = bool(name and members and own[0].top_tokens and not members.fits(written))
        # To weigh the model's name against an incomplete list, all of it is needed.
        if is_unlisted and members and (is_over or members.is_complete):
            return own, members
        if is_over:
            break
    return own, None


async def _best_name(
    search: _Search,
    own: list[Step],
    top_tokens_after: Callable[[str], Awaitable[Sequence[TopToken]]],
) -> list[Step]:
    """The likeliest listed name and the sign after it, or the model's own steps if none wins."""
    said = ""
    for step in own:
        search.expand(said, step.top_tokens)
        said += step.text
    for _ in range(_MAX_STEPS):
        if (text := search.next_text()) is None:
            break
        search.expand(text, await top_tokens_after(text))
    ranked = _ranked(search.finished)
    unlisted = 0.0
    if not search.members.is_complete:
        unlisted = _WEIGHT_OF_UNLISTED * math.prod(step.probability or 0 for step in own[:-1])
    if not ranked or ranked[0][1] <= unlisted:
        return own
    total = sum(search.finished.values()) + sum(search.open.values())
    total += max(unlisted, _PROBABILITY_OF_UNSEEN)
    best, probability = ranked[0]
    names = _as_step(own[0], ranked, total)
    # What follows the name comes from the search too, or the model would lengthen the name again.
    return [names, _as_step(own[0], _ranked(search.endings[best]), probability)]


def _ranked(probabilities: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(probabilities.items(), key=lambda entry: -entry[1])


def _as_step(like: Step, ranked: Sequence[tuple[str, float]], total: float) -> Step:
    """A step that chose the first of these texts, each of which has its share of `total`."""
    shares = tuple(TopToken(text.encode(), probability / total) for text, probability in ranked)
    text, probability = shares[0].text, shares[0].probability
    return replace(like, text=text, probability=probability, top_tokens=shares, among_allowed=True)
