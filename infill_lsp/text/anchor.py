"""A position that is remembered across edits."""

from dataclasses import dataclass

from infill_lsp.text.edit_log import EditLog
from infill_lsp.text.edits import rebase


@dataclass(frozen=True)
class Anchor:
    version: int
    offset: int

    def at(self, log: EditLog) -> int:
        """Where it stands now. If the log does not reach back, that is a guess: check the text."""
        return rebase(self.offset, log.since(self.version) or ())
