"""What the commands print. Results go to stdout, everything else to stderr."""

import json
from pathlib import Path
from typing import Any

from rich.console import Console

from infill_lsp.errors import printable


def console(*, stderr: bool = False) -> Console:
    # File names, token spellings and source text must never be read as markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def note(message: str) -> None:
    console(stderr=True).print(f"infill: {printable(message)}", soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value))


def print_path(path: Path) -> None:
    print(printable(str(path)))
