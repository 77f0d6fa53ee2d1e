"""Orders definitions by how likely their names are to be typed at the cursor."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from infill_lsp.context.names import Found, is_constructor
from infill_lsp.context.site import Site
from infill_lsp.syntax.symbols import SymbolKind

OVERLOADS = 3

_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(1 << 14)
def _pieces(name: str) -> frozenset[str]:
    """`parseHTTPHeader` has parse, http and header."""
    return frozenset(piece.lower() for piece in _PIECE.findall(name))


def _is_usable(site: Site, found: Found) -> bool:
    one = found.definition
    if found.file is site.file:
        return not one.scope
    is_hidden = one.name.startswith("_") and not is_constructor(found)
    return not one.is_private and (not is_hidden or (len(one.name) > 1 and one.name in site.uses))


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

    # A field that is declared and then assigned, or a method and the one it overrides, count once.
    usable: dict[str, list[Found]] = {}
    for found in candidates:
        same = usable.setdefault(found.definition.name, [])
        if _is_usable(site, found) and (not same or _overloads(found, same)):
            same.append(found)
    return sorted(chain.from_iterable(usable.values()), key=score, reverse=True)


def _overloads(found: Found, others: list[Found]) -> bool:
    one, first = found.definition, others[0].definition
    is_alike = (one.kind, one.owner, found.file) == (
        SymbolKind.FUNCTION,
        first.owner,
        others[0].file,
    )
    return is_alike and len(others) < OVERLOADS
