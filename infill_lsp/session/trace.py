"""The opt-in log of decisions and timings. It has no field that could hold source text."""

import json
import os
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from infill_lsp.paths import trace_file

_MOST_BYTES = 4 << 20
_PACKAGE = Path(__file__).parents[1]


@dataclass
class RequestTrace:
    language: str = ""
    """Our name for it."""
    invoked: bool = False
    source: str = "none"
    """What answered: `suggestion` and `generation` are earlier ones, `prompt` a new one."""
    is_early: bool = False
    """Before the model had finished, or instead of its silence."""
    prompt: str | None = None
    prompt_tokens: int = 0
    kept_anchor: bool = False
    head_lines: int = 0
    snippets: int = 0
    notes: int = 0
    cached_tokens: int = 0
    evaluated_tokens: int = 0
    generated_tokens: int = 0
    plan_ms: float = 0
    engine_ms: float = 0
    prompt_ms: float = 0
    total_ms: float = 0
    stop: str | None = None
    filters: list[str] = field(default_factory=list)
    reply_characters: int = 0
    shown_characters: int = 0
    confidence: float = 0
    reply_confidence: float = 0
    needed_confidence: float = 0
    reason: str | None = None


@dataclass
class JobTrace:
    job: str
    total_ms: float
    finished: bool


def write_trace(event: RequestTrace | JobTrace) -> None:
    values = {k: round(v, 2) if isinstance(v, float) else v for k, v in asdict(event).items()}
    line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%S"), "pid": os.getpid(), **values})
    # A trace that cannot be written must not cost a suggestion.
    with suppress(OSError):
        (path := trace_file()).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            print(line, file=file)
        if path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".old.jsonl"))


def describe_failure(error: BaseException) -> str:
    """Its type and our own stack frames. The text of an error can quote the user's code."""
    frames = [
        f"\n  {path.relative_to(_PACKAGE.parent).as_posix()}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (path := Path(frame.f_code.co_filename)).is_relative_to(_PACKAGE)
    ]
    return type(error).__name__ + "".join(frames)
