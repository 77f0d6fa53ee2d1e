"""The closers that an editor's auto-pairing puts right of the cursor."""

import re

from infill_lsp.text.cursor import Cursor

_CLOSERS = re.compile(r"""[)\]}>"'`;,:\s]*""")
_LONGEST = 200


def leading_closers(right: str) -> str:
    found = _CLOSERS.match(right[:_LONGEST])
    return found[0].rstrip() if found else ""


def only_closers_follow(cursor: Cursor) -> bool:
    """Is the rest of the line no more than closers? Needs no parse, so it may run on every key."""
    right = cursor.right.rstrip()
    # In `f(▮"")` the quotes are a string of their own.
    return leading_closers(right) == right and all(
        right.count(quote) <= 1 or (right.count(quote) == 3 and quote * 3 in right)
        for quote in "\"'`"
    )
