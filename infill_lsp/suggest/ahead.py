"""The cursors that are likely to come next, and whether to spend power on them."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import psutil

from infill_lsp.settings import Settings
from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.suggest.completion import Completion
from infill_lsp.syntax.scan import indentation
from infill_lsp.text.cursor import Cursor

_BATTERY_CHECK_SECONDS = 20


def may_work_ahead(settings: Settings) -> bool:
    if settings.work_ahead == "on_mains":
        return not _is_on_battery(int(time.monotonic() / _BATTERY_CHECK_SECONDS))
    return settings.work_ahead == "always"


@lru_cache(maxsize=1)
def _is_on_battery(_period: int) -> bool:
    with suppress(OSError, AttributeError, NotImplementedError, ValueError):
        battery = psutil.sensors_battery()
        return battery is not None and battery.power_plugged is False
    return False


def after_accepting(cursor: Cursor, completion: Completion) -> Cursor:
    return _typed(cursor, cursor.offset, completion.text, cursor.offset + completion.replace)


def after_enter(cursor: Cursor) -> Cursor:
    """At the start of a new line, indented as an editor would."""
    place = CursorContext(cursor, invoked=False)
    line = place.left + place.right
    indent = indentation(line)
    if place.opens_block(line) or line.endswith(("(", "[")):
        indent += _one_level([*place.lines_above, line])
    return _typed(cursor, cursor.line_end, f"\n{indent}", cursor.line_end)


def _one_level(lines: list[str]) -> str:
    """The step by which the nearest block above was indented."""
    inner = ""
    for indent in map(indentation, reversed(lines)):
        if len(inner) > len(indent) and inner.startswith(indent):
            return inner[len(indent) :]
        inner = indent
    return " " * 4


def _typed(cursor: Cursor, start: int, text: str, end: int) -> Cursor:
    edited = f"{cursor.text[:start]}{text}{cursor.text[end:]}"
    return replace(cursor, text=edited, offset=start + len(text))
