"""Keystrokes, joined into the changed lines that a diff would show."""

from dataclasses import dataclass, replace

from infill_lsp.text.edit_log import EditLog, LogEntry

_MOST_HUNKS = 8


@dataclass(frozen=True)
class Hunk:
    """The text from `start` to `end` used to be `old`. `at` is the time of its last edit."""

    start: int
    end: int
    old: str
    at: float


def hunks_of(text: str, log: EditLog) -> list[Hunk]:
    """What the user's latest typing has changed, in whole lines, the newest last."""
    hunks: list[Hunk] = []
    for entry in log.entries:
        hunks = _with_edit(hunks, entry)[-_MOST_HUNKS:]
    lines: list[Hunk] = []
    for hunk in sorted(hunks, key=lambda hunk: hunk.start):
        start = text.rfind("\n", 0, hunk.start) + 1
        end = found if (found := text.find("\n", hunk.end)) >= 0 else len(text)
        before, at = text[start : hunk.start], hunk.at
        if lines and lines[-1].end >= start:
            last = lines.pop()
            start, at = last.start, max(at, last.at)
            before = last.old[: len(last.old) - (last.end - hunk.start)]
        lines.append(Hunk(start, end, before + hunk.old + text[hunk.end : end], at))
    changed = (hunk for hunk in lines if hunk.old != text[hunk.start : hunk.end])
    return sorted(changed, key=lambda hunk: hunk.at)


def _with_edit(hunks: list[Hunk], entry: LogEntry) -> list[Hunk]:
    edit, kept, touched = entry.edit, [], []
    shift = edit.new_end - edit.end
    for hunk in hunks:
        if hunk.end < edit.start:
            kept.append(hunk)
        elif hunk.start > edit.end:
            kept.append(replace(hunk, start=hunk.start + shift, end=hunk.end + shift))
        else:
            touched.append(hunk)
    if not entry.is_typed:
        return kept
    old, start, end = "", edit.start, edit.start
    for hunk in sorted(touched, key=lambda hunk: hunk.start):
        old += entry.removed[end - edit.start : max(0, hunk.start - edit.start)] + hunk.old
        start, end = min(start, hunk.start), hunk.end
    old += entry.removed[end - edit.start :]
    return [*kept, Hunk(start, max(end, edit.end) + shift, old, entry.at)]
