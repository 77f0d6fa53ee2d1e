"""What happened while a commit was typed. A record holds no source text."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from infill_lsp.errors import InfillError

WHOLE, FIRST_LINE = "whole", "first line"
SITE, LEAVES = "site", "leaves"

_HEADING = json.dumps({"format": "infill bench commits", "version": 1})


@dataclass(frozen=True)
class Stroke:
    """One key that was pressed."""

    site: int
    at: int
    kind: str
    is_after_pause: bool
    shown: int
    """The length of the suggestion on screen, without blanks at its ends, but at least 1."""
    right: str | None
    """How much of that suggestion was right: WHOLE or FIRST_LINE."""
    accepted: int
    """The characters that the key accepted, without indentation."""
    keys: dict[str, int]
    """The keys that it stood for, by the kind of their lines."""


@dataclass
class Wait:
    """From a SITE's opening edit, or a key that LEAVES a suggestion, until one is on screen."""

    cause: str
    kind: str
    ms: float | None = None
    """None if the line was finished first."""


@dataclass(frozen=True)
class Foresight:
    """A line in a file just opened."""

    kind: str
    characters: int
    foreseen: int


@dataclass
class Record:
    arm: str
    repository: str
    commit: str
    file: str
    conditions: str
    """A hash of the seed, the server's command and the settings."""
    strokes: list[Stroke] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    foresights: list[Foresight] = field(default_factory=list)
    seconds: float = 0
    cpu_seconds: float = 0


class Records:
    """Written down as they come, a line each, so that an interrupted run can go on."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.all: list[Record] = []
        if path is None:
            return
        heading, *lines = (path.read_bytes() if path.exists() else b"").split(b"\n")
        if not heading and not lines:
            path.write_text(_HEADING)
        elif heading != _HEADING.encode():
            raise InfillError(f"{path} holds no records of typed commits", "Name a new file.")
        for line in lines:
            # A run that was killed may have left half a line.
            with suppress(ValueError, LookupError, TypeError):
                self.all.append(_record(json.loads(line)))

    def find(self, arm: str, commit: str, conditions: str) -> Record | None:
        key = arm, commit, conditions
        return next((one for one in self.all if (one.arm, one.commit, one.conditions) == key), None)

    def add(self, record: Record) -> None:
        self.all.append(record)
        if self._path:
            with self._path.open("a") as file:
                file.write("\n" + json.dumps(asdict(record)))


def _record(fields: dict[str, Any]) -> Record:
    for name, kind in (("strokes", Stroke), ("waits", Wait), ("foresights", Foresight)):
        fields[name] = [kind(**entry) for entry in fields[name]]
    return Record(**fields)
