"""Notices changes on disk by looking, without a watcher. Paths are text, which is much quicker."""

import os
import stat
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")

MAX_RULES_BYTES = 1 << 20

# FAT's clock has the coarsest steps.
_CLOCK_STEP_NS = 2_000_000_000
_MOST_REMEMBERED = 4096


class Stamp(NamedTuple):
    modified: int
    changed: int
    size: int
    inode: int
    mode: int

    @property
    def is_settled(self) -> bool:
        """Until then, another write may leave the stamp as it is."""
        return abs(time.time_ns() - self.modified) > _CLOCK_STEP_NS


def stamp_of(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return Stamp(
        status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode
    )


def exists(path: str) -> bool:
    # Raises nothing for a missing file, and so is several times quicker than os.path.exists.
    return "\0" not in path and os.access(path, os.F_OK)


def regular_file(path: str, limit: int) -> bytes | None:
    """None if it is too large or unreadable, or is a pipe or a device, which might never end."""
    stamp = stamp_of(path)
    if stamp is None or not stat.S_ISREG(stamp.mode) or stamp.size > limit:
        return None
    try:
        with open(path, "rb") as file:
            return file.read(stamp.size)
    except OSError:
        return None


_contents: dict[str, tuple[Stamp, bytes | None]] = {}


def rules_file(path: str) -> bytes | None:
    """An ignore or configuration file: empty if there is none, None if it cannot be read."""
    if not exists(path) or (stamp := stamp_of(path)) is None or not stat.S_ISREG(stamp.mode):
        return b""
    if (known := _contents.get(path)) and known[0] == stamp:
        return known[1]
    is_settled = stamp.is_settled
    content = regular_file(path, MAX_RULES_BYTES)
    if is_settled:
        if len(_contents) >= _MOST_REMEMBERED:
            _contents.clear()
        _contents[path] = stamp, content
    return content


class Observations:
    """The questions that were put to the disk, with their answers."""

    def __init__(self) -> None:
        self._answers: dict[tuple[Callable[[str], object], str], object] = {}

    def ask(self, question: Callable[[str], T], path: str) -> T:
        if (question, path) not in self._answers:
            self._answers[question, path] = question(path)
        return self._answers[question, path]  # type: ignore[return-value]

    def still_hold(self) -> bool:
        return all(question(path) == answer for (question, path), answer in self._answers.items())
