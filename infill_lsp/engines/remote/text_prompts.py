"""For servers that take only text: tokens of our own making, and the way back to text."""

import re
from collections.abc import Sequence
from itertools import groupby

from infill_lsp.model.gguf.families import ROLES
from infill_lsp.model.gguf.learned import LearnedVocabulary
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.model.gguf.vocabulary import NORMAL

REMARK = (
    "It takes text and not token IDs, so prompt sizes are estimates, and a marker's spelling "
    "in your code is sent with a zero-width space in it."
)

# Shorter than real tokens, so that a prompt which fits by our count fits by the server's.
_TOKEN = re.compile(rb" ?[A-Za-z]{1,6}|[ \t]{1,4}|.", re.DOTALL)
_BREAK = "\u200b"
# What a vocabulary that we cannot see may treat as a signal.
_LIKELY_SIGNALS = (
    r"<[|｜][^\s<>]+>|</?(?:s|unk|bos|eos|pad|think|tool_\w+|(?:start|end)_of_\w+)>|\[/?INST\]"
)


class TextPrompts:
    def __init__(
        self, profile: Profile, vocabulary: LearnedVocabulary, suspects: Sequence[str] = ()
    ) -> None:
        """`suspects` are spellings that may be markers, beside those that we know to be."""
        self._vocabulary = vocabulary
        self._server_adds_space = profile.family.leading_space
        added = (token for token, kind in enumerate(vocabulary.types) if kind != NORMAL)
        signals = {*profile.stops, *filter(vocabulary.is_special, added)}
        known = [vocabulary.spellings[token] for token in signals]
        self._signal = re.compile(f"(?={_any_of([*known, *suspects])}|{_LIKELY_SIGNALS})(.)")
        ends = [vocabulary.spellings[token] for token in signals if profile.ends_infill(token)]
        known_stops = {vocabulary.spellings[token] for token in profile.stops} - {""}
        roles = {marker.spelling for name, marker in profile.markers.items() if name in ROLES}
        self.stops = sorted(known_stops, key=lambda spelling: (spelling in roles, spelling))
        """For the server to stop at, those that a model is likelier to write first."""
        self._end = re.compile(f"▁?(?:{_any_of(ends)})")

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        token_for = self._vocabulary.token_for
        return [[token_for(piece) for piece in _TOKEN.findall(text.encode())] for text in texts]

    def parts(self, prompt: Sequence[int]) -> list[str | int]:
        """Markers as IDs, and between them text in which the server will find none."""
        parts: list[str | int] = []
        for is_text, run in groupby(prompt, lambda token: bool(self._vocabulary.piece(token))):
            if is_text:
                text = self._vocabulary.bytes_of(run).decode(errors="replace")
                parts.append(self._signal.sub(rf"\1{_BREAK}", text))
            else:
                parts += run
        return parts

    def render(self, prompt: Sequence[int]) -> str:
        space = " " if self._server_adds_space else ""
        spellings = self._vocabulary.spellings
        return "".join(
            spellings[part] if isinstance(part, int) else part.removeprefix(space)
            for part in self.parts(prompt)
        )

    def read(self, said: str) -> tuple[str, bool]:
        """The text up to any marker that the server spelled out, and whether there was one."""
        text, *rest = self._end.split(said, maxsplit=1)
        return text.replace(_BREAK, ""), bool(rest)


def _any_of(spellings: Sequence[str]) -> str:
    bare = {spelling.lstrip("▁ ") for spelling in spellings} - {""}
    return "|".join(map(re.escape, sorted(bare))) or "(?!)"
