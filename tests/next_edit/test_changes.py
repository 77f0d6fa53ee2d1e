import os
import random

from support.editing import Person

from infill_lsp.next_edit.changes import History
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot

TEXT = "def f(total):\n    total += 1\n    print(total)\n    return total\n"


def changes(person):
    history = History.of(person.session.documents[person.key].snapshot)
    return [(change.old, change.new) for change in history.changes if change.teaches]


async def test_backspaces_and_second_thoughts_are_one_change(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.offset = TEXT.index(")")
    person.type("\b\b\b\b\bsum")
    assert await person.offered_line() == "sum += 1"
    person.edit(TextEdit(person.offset - 3, person.offset, ""))
    person.type("amuo\b\bount")
    assert changes(person) == [("def f(total):", "def f(amount):")]
    assert await person.offered_line() == "amount += 1"


async def test_an_undo_teaches_nothing(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    person.edit(TextEdit(8, 12, ""))
    assert await person.ask() is None
    person.edit(TextEdit(6, 8, "total"))
    assert (person.text, changes(person), await person.ask()) == (TEXT, [], None)


async def test_a_tool_teaches_nothing(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.edit(TextEdit(6, 11, "amount"), is_typed=False)
    assert await person.ask() is None
    person.change("total += 1", "total  +=  1")
    assert changes(person) == []


async def test_a_reload_teaches_nothing(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    (tmp_path / "a.py").write_text(TEXT.replace("total", "amount", 1))
    person.edit(TextEdit(6, 11, "amount"))
    assert await person.ask() is None


async def test_a_save_is_no_reload(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.edit(TextEdit(6, 11, "amount"))
    (path := tmp_path / "a.py").write_text(person.text)
    os.utime(path, (path.stat().st_mtime + 1,) * 2)
    assert await person.offered_line() == "amount += 1"


def test_changes_add_up_to_the_text_whatever_the_edits():
    for seed in range(200):
        rng, snapshot = random.Random(seed), Snapshot("ab\ncd\n\nef é\n")
        history = History.of(snapshot)
        for _ in range(12):
            start = rng.randint(0, len(snapshot.text))
            end = min(start + rng.choice([0, 0, 1, 4]), len(snapshot.text))
            snapshot = snapshot.edited(TextEdit(start, end, rng.choice(["", "a", "\n", "ab\n"])))
            history = history.caught_up(snapshot) if rng.random() < 0.5 else history
        text, edits = history.caught_up(snapshot).as_of(0)
        for edit in edits:
            text = edit.applied_to(text)
        assert text == snapshot.text
        for change in history.changes:
            assert change.lines.applied_to(change.before.text) == change.after
