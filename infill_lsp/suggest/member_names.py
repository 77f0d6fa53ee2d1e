"""Steers the first name after a dot to the likeliest one that exists.

A listed name's score is the model's probability of it plus that of the statistics' votes for it.
Neither is scaled up to the list, so the one that expected no listed name has little say.

Names are compared as wholes. Forcing one token at a time would not do: a model that wants
`get_total` would be held to `get_`, and end up at `get_owner` rather than at `total`.
"""

from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace

from infill_lsp.engines.protocol import Constraint, Engine, Sampling, Step, TopToken
from infill_lsp.peers.members import Members, MembersAtCursor, leading_name
from infill_lsp.prompt.builder import Prompt
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.suggest.mixing import Mixer
from infill_lsp.suggest.options import Option
from infill_lsp.suggest.steering import steered, total_usage

# Each step of the search costs one token's time, and a name has about three tokens.
_MAX_STEPS = 8
# The model may have meant something that the search did not reach. This keeps a name that it
# thought very unlikely from looking certain only because no other was found.
_PROBABILITY_OF_UNSEEN = 0.02


class _Search:
    """Texts here are beginnings of the reply, and so start with the text that was healed."""

    def __init__(self, members: Members, healed: str, mixer: Mixer, own: Sequence[Step]) -> None:
        """`own` are the steps in which the model wrote its own name."""
        self._healed, self._typed = healed, mixer.members.typed
        own_name = leading_name(self._written("".join(step.text for step in own)))
        self._own = self._text_of(own_name)
        # An incomplete list rules nothing out, so the model's name competes like a listed one.
        if not (members.is_complete or own_name in members.names):
            members = replace(members, names=members.names | {own_name})
        self._members = members
        self.open = defaultdict(float, {"": 1.0})
        """The model's probability of each text that may still become a listed name."""
        self.endings: dict[str, defaultdict[str, float]] = {}
        """For each text that ends with a whole listed name, that of each sign after it."""
        self._scores: defaultdict[str, float] = defaultdict(float)
        for following, probability in mixer.votes():
            if (name := leading_name(self._typed + following)) in members.names:
                self._scores[self._text_of(name)] += probability
        said = ""
        for step in own:
            self.expand(said, step.top_tokens)
            said += step.text

    def expand(self, text: str, top_tokens: Sequence[TopToken]) -> None:
        before = self.open.pop(text, 0)
        for top in filter(_is_text, top_tokens):
            longer, probability = text + top.text, before * top.probability
            agrees = longer.startswith(self._healed) or self._healed.startswith(longer)
            if not (
                probability and agrees and self._members.fits(written := self._written(longer))
            ):
                continue
            if (name := leading_name(written)) == written:
                self.open[longer] += probability
            else:
                whole = self._text_of(name)
                signs = self.endings.setdefault(whole, defaultdict(float))
                signs[longer[len(whole) :]] += probability
                self._scores[whole] += probability

    def next_text(self) -> str | None:
        """The open text under which another name could overtake the best by most, if any could."""
        best = self._best()
        others = [(text, score) for text, score in self._scores.items() if text != best]

        def highest(text: str) -> float:
            return self.open[text] + max((s for t, s in others if t.startswith(text)), default=0)

        text = max(self.open, key=highest, default=None)
        return text if text is not None and highest(text) > self._scores.get(best, 0) else None

    def better_text(self) -> str | None:
        """The text with the best name, unless that is the model's own."""
        return best if (best := self._best()) != self._own else None

    def _best(self) -> str:
        return max(self._scores, key=self._scores.__getitem__, default=self._own)

    def _written(self, text: str) -> str:
        """All that stands after the dot once this text is accepted."""
        return self._typed + text[len(self._healed) :]

    def _text_of(self, name: str) -> str:
        return self._healed + name[len(self._typed) :]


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
        search = members and _Search(members, healed.text, mixer, own)
        if not search or (search.better_text() is None and search.next_text() is None):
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

    name = await _better_name(search, own[0], top_tokens_after) or own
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
    """The steps of the model's own name, and the list to weigh that name against, if any."""
    own: list[Step] = []
    async for step in stream:
        own.append(step)
        written = place.typed + "".join(one.text for one in own)[len(healed) :]
        name, members = leading_name(written), place.now()
        if not (name and members and own[0].top_tokens):
            members = None
        # A name that a complete list rules out need not be read to its end.
        if name != written or (members and members.is_complete and not members.fits(written)):
            return own, members
        if not step.text:
            # The reply ends with the name. The search cannot score that, so only a wrong one goes.
            return own, members if place.rules_out(written[len(place.typed) :]) else None
    return own, None


async def _better_name(
    search: _Search, like: Step, top_tokens_after: Callable[[str], Awaitable[Sequence[TopToken]]]
) -> list[Step]:
    """Steps for the best name and the sign after it. There are none if the model's own stands."""
    for _ in range(_MAX_STEPS):
        if (text := search.next_text()) is None:
            break
        search.expand(text, await top_tokens_after(text))
    if (best := search.better_text()) is None:
        return []
    # What follows the name is chosen here too, or the model would lengthen the name again.
    signs = search.endings.get(best) or _signs_among(await top_tokens_after(best))
    if not signs:
        return []
    # The decision weighs the votes apart, so these steps tell only the model's probabilities.
    names = {best: 0.0} | {text: sum(after.values()) for text, after in search.endings.items()}
    total = sum(names.values()) + sum(search.open.values()) + _PROBABILITY_OF_UNSEEN
    sign = max(signs, key=signs.__getitem__)
    return [_as_step(like, best, names, total), _as_step(like, sign, signs, sum(signs.values()))]


def _is_text(top: TopToken) -> bool:
    """A control token has no text, and part of a character cannot be put into a prompt."""
    return bool(top.text) and "\ufffd" not in top.text


def _signs_among(top_tokens: Sequence[TopToken]) -> dict[str, float]:
    signs = (top for top in top_tokens if _is_text(top) and not leading_name(top.text))
    return {top.text: top.probability for top in signs if top.probability}


def _as_step(like: Step, chosen: str, probabilities: Mapping[str, float], total: float) -> Step:
    """A step that chose one of these texts, each of which has its share of `total`."""
    ranked = sorted(probabilities.items(), key=lambda entry: -entry[1])
    shares = tuple(TopToken(text.encode(), probability / total) for text, probability in ranked)
    share = probabilities[chosen] / total
    return replace(like, text=chosen, probability=share, top_tokens=shares, among_allowed=True)
