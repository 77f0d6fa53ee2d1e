"""The rest of a suggestion must fit at every key, also where the editor pairs brackets."""

from pathlib import Path

import pytest

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.shape import to_edit
from infill_lsp.text.cursor import Cursor

CLOSER_OF = {"(": ")", "[": "]", "{": "}", '"': '"'}


@pytest.mark.parametrize(
    ("name", "before", "text", "after"),
    [
        ("a.py", "x = ", 'f(g(a[0]), "b") + h()', "\ny = 1\n"),
        ("a.py", "x = ", 'f"{a[0]}: {b}"', "\n"),
        ("a.js", "", 'on("a", (e) => {\n  go(e);\n})', "\n"),
        ("a.go", "func f() {\n\t", "if g(a) {", "\n\t\tb()\n\t}\n}\n"),
        ("a.rs", "fn f() {\n    ", 'println!("{:?}", a[0]);', "\n}\n"),
        ("a.dart", "var a = ", 'f([1], "b");', "\n"),
        ("a.py", "f(", 'g(a["b"])', ", retries=3)\n"),
    ],
)
def test_accepting_after_any_key_gives_the_same_text(name, before, text, after):
    closers = ""
    for count, key in enumerate(text.partition("\n")[0][:-1], 1):
        closers = closers[1:] if closers[:1] == key else CLOSER_OF.get(key, "") + closers
        left, right = before + text[:count], closers + after
        context = CursorContext(Cursor(left + right, len(left), path=Path(name)), invoked=False)
        edit = to_edit(text[count:], context)
        assert left + edit.text + right[edit.replace :] == before + text + after, left
