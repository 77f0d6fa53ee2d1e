"""Types a commit's sites into an editor, and records every key."""

import asyncio
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from infill_lsp.bench.commits.editor import Editor
from infill_lsp.bench.commits.records import (
    FIRST_LINE,
    LEAVES,
    SITE,
    WHOLE,
    Foresight,
    Record,
    Stroke,
    Wait,
)
from infill_lsp.bench.commits.site import EditSite, Suggestion
from infill_lsp.text.edits import common_length

_WORD_START = re.compile(r"\b\w")
_FIRST_LINE = re.compile(r"\s*[^\n]*")
_REQUESTS_WHEN_JUST_OPENED = 4


@dataclass(frozen=True)
class Pace:
    """In seconds. A pair is the range from which a pause is drawn."""

    reading: float = 10
    key: float = 0.15
    jump: tuple[float, float] = 0.5, 2
    line: tuple[float, float] = 0.5, 2.5
    word: tuple[float, float] = 0.5, 1.5
    share_of_words: float = 1 / 7

    def pause(self, site: EditSite, at: int, seed: str) -> float | None:
        """Before the key at `at`. It depends on the place alone, not on how it was reached."""
        chance = random.Random(f"{seed} {at}")
        if site.wanted[site.next_key(at)] == "\n":
            return None
        if at == 0 or site.wanted[:at].rstrip(" \t").endswith("\n"):
            return chance.uniform(*self.line)
        if _WORD_START.match(site.wanted, at) and chance.random() < self.share_of_words:
            return chance.uniform(*self.word)
        return None


class Typist:
    def __init__(self, editor: Editor, record: Record, pace: Pace, seed: str) -> None:
        self._editor = editor
        self._record = record
        self._pace = pace
        self._seed = seed
        self._waiting: list[tuple[Wait, float]] = []
        editor.on_shown = self._end_waits

    async def type(self, sites: Sequence[EditSite], *, is_patient: bool = False) -> None:
        """A patient typist waits for each site's whole prompt, and for every answer."""
        await asyncio.sleep(0 if is_patient else self._pace.reading)
        for number, site in enumerate(sites):
            seed = f"{self._seed} {number}"
            self._jump_to(site)
            await asyncio.sleep(random.Random(seed).uniform(*self._pace.jump))
            has_edited = self._open(site)
            self._begin_wait(SITE, site.kind)
            if is_patient:
                await self._editor.prepare()
            if has_edited:
                self._editor.ask()
            at = 0
            while site.next_key(at) < site.stop:
                if is_patient:
                    await self._editor.answer()
                pause = self._pace.pause(site, at, seed)
                await asyncio.sleep(self._pace.key if pause is None else pause)
                at = self._press(site, number, at, is_after_pause=pause is not None)
                self._editor.ask()
            await asyncio.sleep(self._pace.key)
        self._editor.dismiss()

    async def type_just_opened(self, site: EditSite) -> None:
        """One line, with no pause and a few requests: each where the last suggestion ran out."""
        self._editor.jump(site.opening.start)
        self._open(site)
        self._begin_wait(SITE, site.kind)
        at = foreseen = 0
        for _ in range(_REQUESTS_WHEN_JUST_OPENED):
            self._editor.ask()
            await self._editor.answer()
            self._waiting.clear()
            offered = self._editor.shown.text if self._editor.shown else ""
            agreed = common_length(offered, site.part[at:])
            foreseen += agreed
            leaves = agreed < len(offered)
            end = at + agreed + (leaves or not offered)
            if end >= len(site.part):
                break
            self._editor.type(site.part[at:end], self._editor.cursor.offset)
            at = end
            if leaves:
                self._begin_wait(LEAVES, site.kind)
        # The last key may have begun a wait that no request followed.
        del self._record.waits[len(self._record.waits) - len(self._waiting) :]
        self._editor.dismiss()
        self._record.foresights.append(Foresight(site.kind, len(site.part), foreseen))

    def _jump_to(self, site: EditSite) -> None:
        for edit in site.uncounted:
            self._editor.edit(edit, edit.start)
        self._editor.jump(site.opening.start)

    def _open(self, site: EditSite) -> bool:
        has_edit = bool(site.opening.text) or site.opening.start < site.opening.end
        if has_edit:
            self._editor.edit(site.opening, len(site.above))
        return has_edit

    def _press(self, site: EditSite, number: int, at: int, *, is_after_pause: bool) -> int:
        """Accepts what is right, if that saves a key, and otherwise types. Returns the new `at`."""
        shown, key = self._editor.shown, site.next_key(at)
        taken, end = right_part(site, at, shown) if shown else (None, at)
        right = None if taken is None else WHOLE if taken == shown else FIRST_LINE
        accepted = site.keys(at, end) if site.keys(at, min(end, site.stop)) > 1 else 0
        if taken and accepted:
            self._editor.accept(taken, len(site.above) + end)
            if "\n" in taken.text and end < (indented := site.next_key(end)):
                self._editor.type(site.wanted[end:indented], self._editor.cursor.offset)
                end = indented
        else:
            end = site.next_key(key + 1) if site.wanted[key] == "\n" else key + 1
            self._editor.type(site.wanted[key:end], len(site.above) + key)
        if site.wanted[site.next_key(end) :][:1] in ("", "\n"):
            self._waiting.clear()
        elif shown and not shown.text.startswith(site.wanted[key:end]) and not accepted:
            self._begin_wait(LEAVES, site.kind_at(end))
        covered = (n for n in range(at, min(end, site.stop)) if site.keys(n, n + 1))
        keys = dict(Counter(map(site.kind_at, covered)))
        length = max(1, len(shown.text.strip())) if shown else 0
        self._record.strokes.append(
            Stroke(number, at, site.kind_at(at), is_after_pause, length, right, accepted, keys)
        )
        return end

    def _begin_wait(self, cause: str, kind: str) -> None:
        self._record.waits.append(Wait(cause, kind))
        self._waiting.append((self._record.waits[-1], time.perf_counter()))

    def _end_waits(self) -> None:
        for wait, started in self._waiting:
            wait.ms = round((time.perf_counter() - started) * 1000, 1)
        self._waiting.clear()


def right_part(site: EditSite, at: int, shown: Suggestion) -> tuple[Suggestion | None, int]:
    """All of the suggestion, or else its first line, and how far that gets the typist."""
    first = _FIRST_LINE.findall(shown.text)[0]
    # The accept-line key replaces the closers only if that line types them again.
    lines = [Suggestion(first), Suggestion(first, shown.replace)] if first != shown.text else []
    for part in (shown, *lines):
        if end := site.reach(at, part):
            return part, end
    return None, at
