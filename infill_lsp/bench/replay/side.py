"""What the replay asks of each of the two sides."""

from dataclasses import dataclass
from typing import Protocol

import psutil

from infill_lsp.text.cursor import Cursor

OURS, BASELINE = "infill", "baseline"


@dataclass(frozen=True)
class SideAnswer:
    text: str
    tokens: int = 0
    engine_ms: float = 0


class Side(Protocol):
    async def ask(self, cursor: Cursor) -> SideAnswer:
        """The document now has this text; what is suggested at its cursor?"""
        ...

    async def rest(self) -> None:
        """The user reads, until the side has no work left."""
        ...

    def processes(self) -> dict[str, psutil.Process]: ...
