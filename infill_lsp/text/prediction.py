"""What is suggested for a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from infill_lsp.text.edits import TextEdit, rebase
from infill_lsp.text.snapshot import Snapshot


@dataclass(frozen=True)
class Prediction:
    """Edits anywhere in one version of a document. Ghost text is one edit, at the cursor."""

    key: str
    version: int
    edits: tuple[TextEdit, ...]
    confidence: float = 1.0
    stop: str = ""
    timings: Mapping[str, float] = field(default_factory=dict)
    tokens: tuple[tuple[str, float], ...] = ()
    """The model's tokens behind it, each with its probability."""

    @property
    def text(self) -> str:
        return self.edits[0].text if self.edits else ""

    @property
    def replaced(self) -> int:
        return self.edits[0].end - self.edits[0].start if self.edits else 0

    def rebased(self, snapshot: Snapshot) -> "Prediction | None":
        """The same for a later version, unless the text of an edit has changed since."""
        if (since := snapshot.log.since(self.version)) is None:
            return None
        edits = tuple(moved for edit in self.edits if (moved := rebase(edit, since)))
        if len(edits) < len(self.edits):
            return None
        return replace(self, version=snapshot.version, edits=edits)
