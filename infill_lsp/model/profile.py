"""Everything that a prompt needs to know of a model, read from its file alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from infill_lsp.model.families import Family
from infill_lsp.model.header import Header, check_complete, read_header
from infill_lsp.model.markers import Marker, find_markers, key_fault
from infill_lsp.model.vocabulary import Vocabulary

PREFIX_ONLY = "prefix-only"


@dataclass(frozen=True)
class Profile:
    header: Header
    vocabulary: Vocabulary
    family: Family
    markers: Mapping[str, Marker]
    bos: int | None
    stops: frozenset[int]
    warnings: tuple[str, ...]

    @property
    def can_infill(self) -> bool:
        return bool(self.markers)

    @property
    def context_length(self) -> int | None:
        architecture = self.header.get("general.architecture", str)
        return self.header.get(f"{architecture}.context_length", int)

    def ends_infill(self, token: int) -> bool:
        known = 0 <= token < len(self.vocabulary)
        return not known or token in self.stops or self.vocabulary.is_control(token)


def read_profile(path: Path, families: Sequence[Family]) -> Profile:
    header = read_header(path)
    check_complete(header)
    vocabulary = Vocabulary(header)
    found = find_markers(header, vocabulary, families)
    family = found.family or Family(
        PREFIX_ONLY, order="{prefix}", leading_space=vocabulary.adds_space
    )
    warnings = list(found.warnings)

    stops = {marker.id for marker in found.markers.values()}
    stops |= {token for s in family.stops if (token := vocabulary.find(s)) is not None}
    if (eos := _sentence_token(header, vocabulary, "eos")) is not None:
        stops.add(eos)
    if (eot := header.get("tokenizer.ggml.eot_token_id", int)) is not None and eot not in stops:
        if fault := key_fault(vocabulary, eot):
            warnings.append(f"The key eot_token_id = {eot} {fault}, so it is ignored")
        else:
            stops.add(eot)

    adds_bos = _adds_bos(header, vocabulary, family)
    bos = _sentence_token(header, vocabulary, "bos") if adds_bos else None
    return Profile(
        header, vocabulary, family, found.markers, bos, frozenset(stops), tuple(warnings)
    )


def _adds_bos(header: Header, vocabulary: Vocabulary, family: Family) -> bool:
    users = family.bos if "bos" in family.user_keys else None
    files = header.get("tokenizer.ggml.add_bos_token", bool)
    choices = (users, files, family.bos, vocabulary.is_sentencepiece)
    return next(choice for choice in choices if choice is not None)


def _sentence_token(header: Header, vocabulary: Vocabulary, name: str) -> int | None:
    token = header.get(f"tokenizer.ggml.{name}_token_id", int)
    if token is not None and 0 <= token < len(vocabulary):
        return token
    return vocabulary.find({"bos": "<s>", "eos": "</s>"}[name])
