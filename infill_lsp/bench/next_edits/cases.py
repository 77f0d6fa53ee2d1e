"""Samples files, and pairs their lines before and after a commit."""

import random
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from infill_lsp.bench.commits.git import Repository
from infill_lsp.bench.commits.history import source_language, source_text

FEWEST_CHANGED_LINES = 3
_RECENT_COMMITS = 1500
# More than this is the work of a tool.
_MOST_FILES, _MOST_LINES = 20, 200
_LEAST_LIKENESS = 0.5

Row = tuple[str | None, str | None]
"""A line before and after. It lacks one if it was added or deleted."""


@dataclass(frozen=True)
class ChangedFile:
    repository: str
    commit: str
    file: str
    language: str
    rows: tuple[Row, ...]


def is_changed(row: Row) -> bool:
    """In more than its white space."""
    old, new = row
    return old is not None and new is not None and "".join(old.split()) != "".join(new.split())


def sample_cases(folder: Path, count: int, seed: int) -> list[ChangedFile]:
    """One file of a commit at most. A smaller sample is the beginning of a larger one."""
    repository = Repository(folder)
    ids = repository.recent_commits(_RECENT_COMMITS)
    ids.sort(key=lambda id: random.Random(f"{seed} {id}").random())
    return list(islice(filter(None, (_case(repository, id, seed) for id in ids)), count))


def _case(repository: Repository, id: str, seed: int) -> ChangedFile | None:
    files = repository.modified_files(id)
    random.Random(f"{seed} {id}").shuffle(files)
    for file in files if len(files) <= _MOST_FILES else ():
        if not (language := source_language(file)):
            continue
        hunks = repository.hunks(id, file)
        if sum(len(removed) + len(added) for removed, added in hunks) > _MOST_LINES:
            continue
        if sum(min(len(removed), len(added)) for removed, added in hunks) < FEWEST_CHANGED_LINES:
            continue
        old, new = (source_text(repository.read(commit, file)) for commit in (f"{id}^", id))
        if old is None or new is None:
            continue
        rows = _rows(old.split("\n")[:-1], new.split("\n")[:-1], hunks)
        if sum(map(is_changed, rows)) >= FEWEST_CHANGED_LINES:
            return ChangedFile(repository.root.name, id, file, language, tuple(rows))
    return None


def _rows(old: list[str], new: list[str], hunks: list[tuple[range, range]]) -> list[Row]:
    rows: list[Row] = []
    done = 0
    for removed, added in hunks:
        rows += [(line, line) for line in old[done : removed.start]]
        rows += _paired(old[removed.start : removed.stop], new[added.start : added.stop])
        done = removed.stop
    return rows + [(line, line) for line in old[done:]]


def _paired(old: list[str], new: list[str]) -> list[Row]:
    """The most alike first, and then those above and below them."""
    likeness = {
        (i, j): SequenceMatcher(None, one.strip(), other.strip(), autojunk=False).ratio()
        for i, one in enumerate(old)
        for j, other in enumerate(new)
    }

    def pair(olds: range, news: range) -> list[Row]:
        pairs = [(i, j) for i in olds for j in news if likeness[i, j] >= _LEAST_LIKENESS]
        if not pairs:
            return [*((old[i], None) for i in olds), *((None, new[j]) for j in news)]
        i, j = max(pairs, key=lambda p: likeness[p] - abs(p[0] - olds[0] - p[1] + news[0]) / 20)
        above = pair(range(olds.start, i), range(news.start, j))
        return [*above, (old[i], new[j]), *pair(range(i + 1, olds.stop), range(j + 1, news.stop))]

    return pair(range(len(old)), range(len(new)))
