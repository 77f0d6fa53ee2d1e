"""Orders definitions by how likely their names are to be typed at the cursor."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from infill_lsp.context.names import Found
from infill_lsp.context.site import Site

_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(1 << 14)
def _pieces(name: str) -> frozenset[str]:
    """`parseHTTPHeader` has parse, http and header."""
    return frozenset(piece.lower() for piece in _PIECE.findall(name))


def is_usable(site: Site, found: Found) -> bool:
    one = found.definition
    if found.file is site.file:
        return not one.scope
    is_hidden = one.name.startswith("_") and one.name not in ("__init__", "__construct")
    return not (one.is_private or is_hidden) or one.name in site.uses


def ranked(site: Site, candidates: Iterable[Found], typed: str = "") -> list[Found]:
    """Names that begin with `typed` come first. Equals keep their order."""
    heat: dict[str, float] = {}
    for name, weight in site.nearby.items():
        for piece in _pieces(name):
            heat.setdefault(piece, weight)

    def score(found: Found) -> tuple[bool, float]:
        name = found.definition.name
        pieces = _pieces(name)
        likeness = sum(heat.get(piece, 0) for piece in pieces) / (len(pieces) + 1)
        return name.startswith(typed), likeness + 0.1 * math.log1p(site.uses[name])

    usable = dict.fromkeys(found for found in candidates if is_usable(site, found))
    return sorted(usable, key=score, reverse=True)
