"""Gathers counts for `infill stats`, and writes them now and then, away from the keystrokes."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from infill_lsp.errors import InfillError
from infill_lsp.stats import add_stats

_DELAY_SECONDS = 1


class Counting:
    def __init__(self) -> None:
        self._pending: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._language = ""
        self._last_offer = ""
        self._writer = ThreadPoolExecutor(1)

    def answered(self, language: str, text: str) -> None:
        self._language = language
        # What is left of a suggestion while it is typed through is not a new one.
        is_new = bool(text) and not self._last_offer.endswith(text)
        self._last_offer = text
        self._add(requests=1, offered=is_new)

    def accepted(self, characters: int, *, partial: bool) -> None:
        self._add(accepted=not partial, accepted_in_part=partial, accepted_characters=characters)
        if not partial:
            self._last_offer = ""

    def next_edit(self, language: str, *, shown: bool, accepted: bool) -> None:
        self._language = language
        self._add(next_edits_shown=shown, next_edits_accepted=accepted)

    def flush(self) -> None:
        """In a thread, because another editor may hold the file's lock."""
        pending, self._pending = self._pending, defaultdict(Counter)
        if pending:
            self._writer.submit(_write, pending)

    def close(self) -> None:
        """Blocks until all is written."""
        self.flush()
        self._writer.submit(int).result()

    def _add(self, **counts: int) -> None:
        if not self._pending:
            asyncio.get_running_loop().call_later(_DELAY_SECONDS, self.flush)
        self._pending[self._language or "unknown"].update({k: int(n) for k, n in counts.items()})


def _write(counts: Mapping[str, Counter[str]]) -> None:
    # Counts are not worth interrupting the user for; `infill stats` reports a damaged file.
    with suppress(OSError, InfillError):
        add_stats(counts)
