"""A position in one version of a document."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from infill_lsp.text.decoding import BOM, with_lf
from infill_lsp.text.edit_log import EditLog


@dataclass(frozen=True)
class Cursor:
    """A place in a text. `key` tells documents apart; `path` is None for an unsaved one."""

    text: str
    offset: int
    key: str = ""
    path: Path | None = None
    root: Path | None = None
    language: str = ""
    log: EditLog = field(default_factory=EditLog, compare=False, repr=False)

    @cached_property
    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.offset) + 1

    @cached_property
    def line_end(self) -> int:
        end = self.text.find("\n", self.offset)
        return len(self.text) if end < 0 else end

    @cached_property
    def left(self) -> str:
        return self.text[self.line_start : self.offset]

    @cached_property
    def right(self) -> str:
        return self.text[self.offset : self.line_end]

    def above(self, limit: int) -> str:
        return self.text[max(0, self.line_start - limit) : self.line_start]

    def below(self, limit: int) -> str:
        """What follows the cursor's line, beginning with its line end."""
        return self.text[self.line_end : self.line_end + limit]

    def moved_to(self, offset: int) -> "Cursor":
        return replace(self, offset=offset)

    def with_final_newline(self) -> "Cursor":
        """Editors differ on whether the last line has an end; the prompt must not."""
        if self.text.endswith("\n") and self.offset < len(self.text):
            return self
        return replace(self, text=self.text + "\n")

    @property
    def shown_path(self) -> str:
        """The path that a model may see: within the project, or else the file's name alone."""
        if self.path is None:
            return ""
        if self.root and self.path.is_relative_to(self.root):
            return self.path.relative_to(self.root).as_posix()
        return self.path.name


def cursor_between(prefix: str, suffix: str) -> Cursor:
    prefix = with_lf(prefix.removeprefix(BOM))
    return Cursor(prefix + with_lf(suffix), len(prefix))
