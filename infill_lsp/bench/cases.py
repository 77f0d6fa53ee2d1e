"""A gap with a known answer."""

import hashlib
from dataclasses import dataclass

from infill_lsp.text.cursor import Cursor


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    cursor: Cursor
    hidden: str
    group: str
    """Cases of one group are not independent: two cursors on a line, or gaps in one function."""
    tests: str = ""
    """Python that raises unless the filled text is right."""
    crosses_files: bool = False

    @property
    def fingerprint(self) -> str:
        content = f"{self.cursor.offset}\n{self.cursor.text}"
        return f"{self.name}@{hashlib.sha256(content.encode()).hexdigest()[:12]}"
