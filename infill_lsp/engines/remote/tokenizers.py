"""A server's tokenizer, and the profile that can be found through it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from infill_lsp.engines.remote.server import Remote
from infill_lsp.model.gguf.families import Family
from infill_lsp.model.gguf.learned import (
    UNKNOWN_SIZE,
    LearnedVocabulary,
    learned_profile,
    marker_spellings,
)
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.model.gguf.vocabulary import spelled_bytes, spelling_forms

# /tokenize passes numbers through, so an impossible ID can separate the texts of a batch.
_SEPARATOR = -1
_END_TOKENS = 128


@dataclass(frozen=True)
class Spelled:
    token: int
    spelling: str
    piece: bytes


class Tokenizer(ABC):
    """Every token that it returns has its piece in `vocabulary`."""

    def __init__(self, remote: Remote, model: str, size: int) -> None:
        self.vocabulary = LearnedVocabulary(size)
        self._remote = remote
        self._model = model

    @abstractmethod
    async def tokenize(self, texts: Sequence[str]) -> list[list[int]]: ...

    @abstractmethod
    async def _spell(self, text: str, *, add_bos: bool = False) -> list[Spelled]:
        """With markers parsed."""

    async def _ends(self) -> list[Spelled]:
        """The first and last tokens, where markers lie that no text turns into."""
        return []

    async def find_profile(self, families: Sequence[Family], eos: str | None = None) -> Profile:
        vocabulary = self.vocabulary
        bare, begun = await self._spell("a"), await self._spell("a", add_bos=True)
        vocabulary.adds_space = bare[0].piece.startswith(b" ")
        keys: dict[str, object] = {}
        if begun[0].token != bare[0].token:
            vocabulary.learn_marker(begun[0].token, begun[0].spelling)
            keys |= {"add_bos_token": True, "bos_token_id": begun[0].token}
        spellings = [*marker_spellings(families), eos or "</s>"]
        forms = {form for spelling in spellings for form in spelling_forms(spelling)}
        # A spelling that comes back as one token is a marker.
        for found in (*await self._ends(), *await self._spell("\n".join(sorted(forms)))):
            if found.spelling in forms:
                vocabulary.learn_marker(found.token, found.spelling)
        if eos and (token := vocabulary.find(eos)) is not None:
            keys["eos_token_id"] = token
        metadata = {f"tokenizer.ggml.{key}": value for key, value in keys.items()}
        return learned_profile(self._model, vocabulary, families, metadata)


class LlamaTokenizer(Tokenizer):
    async def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        content = [item for text in texts for item in (_SEPARATOR, text)]
        body = {"model": self._model, "content": content, "parse_special": False}
        batches: list[list[int]] = []
        with self._remote.failures():
            for token in (await self._remote.ask("/tokenize", body))["tokens"]:
                if token == _SEPARATOR:
                    batches.append([])
                else:
                    batches[-1].append(token)
            if len(batches) != len(texts):
                raise ValueError
            if new := {t for batch in batches for t in batch if not self.vocabulary.knows(t)}:
                for found in await self._spell(sorted(new)):
                    self.vocabulary.learn(found.token, found.piece)
        return batches

    async def _ends(self) -> list[Spelled]:
        """Older CodeGemma files type their markers as ordinary words."""
        size = self.vocabulary.size
        tokens = range(size)
        last = () if size == UNKNOWN_SIZE else tokens[-_END_TOKENS:]
        return await self._spell(sorted({*tokens[:_END_TOKENS], *last}))

    async def _spell(self, text: str | list[int], *, add_bos: bool = False) -> list[Spelled]:
        body = {"model": self._model, "content": text, "with_pieces": True, "add_special": add_bos}
        spelled = []
        for entry in (await self._remote.ask("/tokenize", body))["tokens"]:
            # Part of a character comes as a list of bytes.
            piece = entry["piece"]
            piece = piece.encode() if isinstance(piece, str) else bytes(list(piece))
            spelled.append(Spelled(entry["id"], piece.decode(errors="replace"), piece))
        return spelled


class VllmTokenizer(Tokenizer):
    """It always parses markers; the encoder cuts any that it finds in source text."""

    async def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        with self._remote.failures():
            batches = await asyncio.gather(*map(self._spell, texts))
            for found in (found for batch in batches for found in batch):
                self.vocabulary.learn(found.token, found.piece)
        return [[found.token for found in batch] for batch in batches]

    async def find_profile(self, families: Sequence[Family], eos: str | None = None) -> Profile:
        # Only a byte-level vocabulary spells a line end this way.
        if (await self._spell("\n"))[-1].spelling.endswith("Ċ"):
            self.vocabulary.tokenizer = "gpt2"
        return await super().find_profile(families, eos)

    async def _spell(self, text: str, *, add_bos: bool = False) -> list[Spelled]:
        if not text:
            return []
        body = {"model": self._model, "prompt": text, "add_special_tokens": add_bos}
        reply = await self._remote.ask("/tokenize", {**body, "return_token_strs": True})
        byte_level = self.vocabulary.tokenizer == "gpt2"
        return [
            Spelled(token, spelling, spelled_bytes(spelling, byte_level=byte_level))
            for token, spelling in zip(reply["tokens"], reply["token_strs"], strict=True)
        ]
