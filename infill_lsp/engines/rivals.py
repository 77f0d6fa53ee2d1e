"""The tokens that the model nearly chose. A key that leaves a suggestion often begins one."""

from collections.abc import Collection, Sequence

from infill_lsp.engines.protocol import Step

_PROMPTS_KEPT = 64
# The listed tokens that agree must have this much of the probability of all unlisted ones,
_ENOUGH = 0.3
# of which about this much will agree too.
_UNLISTED_SHARE = 0.1

Rival = tuple[int, float, list[int]]


class Rivals:
    def __init__(self) -> None:
        self._after: dict[int, tuple[Collection[int] | None, Sequence[Rival]]] = {}

    def note(
        self, prompt: Sequence[int], rivals: Sequence[Rival], among: Collection[int] | None = None
    ) -> None:
        """`rivals` may follow `prompt`, the likeliest first."""
        self._after[hash(tuple(prompt))] = among and frozenset(among), rivals
        if len(self._after) > _PROMPTS_KEPT:
            del self._after[next(iter(self._after))]

    def best(self, prompt: Sequence[int], allowed: Collection[int]) -> Step | None:
        """The likeliest of `allowed`, if the engine need not be asked."""
        among, rivals = self._after.get(hash(tuple(prompt)), (None, ()))
        wanted = frozenset(allowed)
        agreeing = [rival for rival in rivals if rival[0] in wanted and rival[2]]
        listed, unlisted = sum(one[1] for one in agreeing), 1 - sum(one[1] for one in rivals)
        # Too small a sum would drown in the rounding of the rest.
        if listed < max(unlisted * _ENOUGH, 1e-6) or (among and not wanted.issubset(among)):
            return None
        total = listed + max(0, unlisted) * _UNLISTED_SHARE * (len(agreeing) < len(wanted))
        likeliest = tuple((token, probability / total) for token, probability, _ in agreeing)
        text = bytes(agreeing[0][2]).decode(errors="replace")
        return Step(likeliest[0][0], text, likeliest[0][1], likeliest, among_allowed=True)
