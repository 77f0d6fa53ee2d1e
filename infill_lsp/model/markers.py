"""Finds a file's FIM markers and its family, checking each key against the token that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from infill_lsp.model.families import ROLES, Family
from infill_lsp.model.header import Header
from infill_lsp.model.vocabulary import Vocabulary

# Newest first, after "tokenizer.ggml.".
ROLE_KEYS = {
    "PRE": ("fim_pre_token_id", "prefix_token_id"),
    "SUF": ("fim_suf_token_id", "suffix_token_id"),
    "MID": ("fim_mid_token_id", "middle_token_id"),
}
FROM_VOCABULARY = "vocabulary"


@dataclass(frozen=True)
class Marker:
    id: int
    spelling: str
    source: str


@dataclass(frozen=True)
class FoundMarkers:
    family: Family | None
    markers: Mapping[str, Marker]
    warnings: tuple[str, ...]


def find_markers(
    header: Header, vocabulary: Vocabulary, families: Sequence[Family]
) -> FoundMarkers:
    keyed, warnings = _trusted_keys(header, vocabulary, families)
    fitting = [family for family in families if _fits(family, vocabulary, keyed)]
    family = max(fitting, key=_evidence, default=None) or _generic(vocabulary, families, keyed)
    if family is None:
        return FoundMarkers(None, {}, warnings)
    markers = {}
    for name, spelling in family.markers.items():
        token = vocabulary.find(spelling)
        users_choice = "markers" in family.user_keys and token is not None
        if name in keyed and not (users_choice and token != keyed[name].id):
            markers[name] = keyed[name]
        elif token is not None:
            markers[name] = Marker(token, vocabulary.spellings[token], FROM_VOCABULARY)
    return FoundMarkers(family, markers, warnings)


def _trusted_keys(
    header: Header, vocabulary: Vocabulary, families: Sequence[Family]
) -> tuple[dict[str, Marker], tuple[str, ...]]:
    roles_by_token: dict[int | None, set[str]] = {}
    for family in families:
        for name, spelling in (*family.markers.items(), *(("stop", s) for s in family.stops)):
            roles_by_token.setdefault(vocabulary.find(spelling), set()).add(name)
    for name in ("BOS", "EOS"):
        token = header.get(f"tokenizer.ggml.{name.lower()}_token_id", int)
        roles_by_token.setdefault(token, {name})

    trusted: dict[str, Marker] = {}
    warnings = []
    for role, keys in ROLE_KEYS.items():
        for key in keys:
            token = header.get(f"tokenizer.ggml.{key}", int)
            if token is None:
                continue
            known_as = roles_by_token.get(token, set())
            if role in known_as:
                fault = None
            elif known_as and 0 <= token < len(vocabulary):
                fault = f"names {vocabulary.spellings[token]!r}, the {min(known_as)} marker"
            else:
                fault = key_fault(vocabulary, token)
            if fault:
                warnings.append(f"The key {key} = {token} {fault}, so it is ignored")
            else:
                trusted.setdefault(role, Marker(token, vocabulary.spellings[token], f"key {key}"))
    return trusted, tuple(warnings)


def key_fault(vocabulary: Vocabulary, token: int) -> str | None:
    """Why a key cannot mean this token, if it cannot."""
    if not 0 <= token < len(vocabulary):
        return f"is out of range (the vocabulary has {len(vocabulary):,} tokens)"
    if not vocabulary.is_special(token):
        return f"names an ordinary word, {vocabulary.spellings[token]!r}"
    return None


def _fits(family: Family, vocabulary: Vocabulary, keyed: Mapping[str, Marker]) -> bool:
    spelled = {role for role in family.roles if vocabulary.find(family.markers[role]) is not None}
    return (
        bool(spelled)
        and all(role in spelled or role in keyed for role in family.roles)
        and all(vocabulary.find(spelling) is not None for spelling in family.requires)
        and family.pre_tokenizer in ("", vocabulary.pre_tokenizer)
    )


def _evidence(family: Family) -> tuple[bool, int, bool]:
    """Among families that share their spellings, the one that asks most of the file wins."""
    return bool(family.pre_tokenizer), len(family.requires), bool(family.user_keys)


def _generic(
    vocabulary: Vocabulary, families: Sequence[Family], keyed: Mapping[str, Marker]
) -> Family | None:
    """Markers that belong to no known family get the usual order."""
    spellings = {role: marker.spelling for role, marker in keyed.items()}
    for family in families:
        for role in ROLES:
            if role in family.markers and vocabulary.find(family.markers[role]) is not None:
                spellings.setdefault(role, family.markers[role])
    if len(spellings) < len(ROLES):
        return None
    markers = {role: spellings[role] for role in ROLES}
    return Family("generic", markers, leading_space=vocabulary.adds_space)
