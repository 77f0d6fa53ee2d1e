"""Puts the sources together for one cursor."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from cachetools import LRUCache

from infill_lsp.predictor.history import history_at
from infill_lsp.predictor.passage import Passage, encoded
from infill_lsp.predictor.poll import Poll
from infill_lsp.predictor.project_index import ProjectIndex
from infill_lsp.predictor.query import Query
from infill_lsp.predictor.shard import IndexedFile, ProjectSource
from infill_lsp.predictor.small_source import SmallSource
from infill_lsp.predictor.source import Occurrence, Source
from infill_lsp.predictor.votes import votes_for
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.snapshot import Snapshot
from infill_lsp.workspace.workspace import PermissionCheck, Workspace

# In characters: how much of the file is searched above and below the cursor, and how much of it
# is kept to be matched. The second is ample for the longest match even with deep indentation.
_SEARCHED_LENGTH = 48_000
_QUERY_LENGTH = 600
_MOST_PROJECTS = 3

# The text above and below the cursor's line stays the same while the user types in it.
_passage = lru_cache(maxsize=8)(Passage.of)


class Statistics:
    """What the sources say at one cursor. It holds for one request and the work that follows it."""

    def __init__(
        self,
        cursor: Cursor,
        sources: Mapping[str, Source],
        rewrites: Sequence[Occurrence],
        permission: PermissionCheck,
    ) -> None:
        self.permission = permission
        """The check that the project's files have passed on their way into the votes."""
        self._sources = sources
        self._rewrites = rewrites
        self._right = encoded(cursor.right[:_QUERY_LENGTH].strip())
        start = max(0, cursor.offset - _QUERY_LENGTH)
        self._before = encoded(cursor.text[start : cursor.offset])
        self._has_indentation = bool(cursor.left)
        self._uses_tabs = "\n\t" in cursor.text[start : cursor.offset + _QUERY_LENGTH]
        self._polls: dict[bytes, Poll] = {}

    def poll(self, written: bytes) -> Poll:
        """The votes on what follows, as if `written` had been typed at the cursor."""
        if written not in self._polls:
            self._polls[written] = self._new_poll(written)
        return self._polls[written]

    def _new_poll(self, written: bytes) -> Poll:
        may_indent = bool(written) or not self._has_indentation
        text = self._before + written[-_QUERY_LENGTH:]
        query = Query(text, self._right, may_indent, self._uses_tabs)
        rewrites = [later for one in self._rewrites if (later := one.after(written))]
        return Poll(query, votes_for(query, self._sources, rewrites))


class Predictor:
    """Keeps the indexes of the last few projects, and makes the `Statistics` for a cursor."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._projects: LRUCache[Path, ProjectIndex] = LRUCache(_MOST_PROJECTS)

    def at(self, document: Snapshot | Cursor, offset: int) -> Statistics:
        """The statistics at an offset. This never waits: it uses what has been indexed so far."""
        cursor = (
            document.cursor(offset) if isinstance(document, Snapshot) else document.moved_to(offset)
        )
        check = PermissionCheck()
        if self._workspace.is_excluded(cursor):
            return Statistics(cursor, {}, (), check)
        cursor = self._workspace.blanked(cursor)
        history = history_at(cursor, self._workspace.edited_beside(cursor))
        sources = {
            "file": _file(cursor),
            "project": self._project(cursor, check),
            "written": SmallSource(history.written),
            "deleted": SmallSource(history.deleted),
            "replaced": SmallSource(history.replaced),
        }
        return Statistics(cursor, sources, history.rewrites, check)

    def prepare(self, document: Snapshot | Cursor) -> None:
        """Starts to index the document's project in the background, or to bring that up to date."""
        if document.root:
            state = document.key, self._workspace.state_apart_from(document.key)
            self._index(document.root).update_soon(_path(document), state)

    def build(self, document: Snapshot | Cursor) -> None:
        """Blocks until the index of the document's project is up to date."""
        if document.root:
            self._index(document.root).update(_path(document))

    def _project(self, cursor: Cursor, check: PermissionCheck) -> Source:
        if cursor.root is None:
            return SmallSource(())
        self.prepare(cursor)
        index, own_path = self._index(cursor.root), _path(cursor)

        @cache
        def is_usable(indexed: IndexedFile) -> bool:
            if not indexed.is_current or indexed.file.path == own_path:
                return False
            is_allowed = check.allows(indexed.file)
            if not is_allowed:
                index.expire()
            return is_allowed

        return ProjectSource(index.shards, is_usable)

    def _index(self, root: Path) -> ProjectIndex:
        if root not in self._projects:
            self._projects[root] = ProjectIndex(self._workspace.source_files(root))
        return self._projects[root]


def _file(cursor: Cursor) -> Source:
    left = Passage.of(cursor.left[-_QUERY_LENGTH:])
    above, below = (
        _passage(cursor.above(_SEARCHED_LENGTH)),
        _passage(cursor.below(_SEARCHED_LENGTH)),
    )
    return SmallSource([left, above], [below])


def _path(document: Snapshot | Cursor) -> str | None:
    return str(document.path) if document.path else None
