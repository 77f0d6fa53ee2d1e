import time

import pytest
from support.editing import Person

from infill_lsp.settings import Settings
from infill_lsp.text.edits import TextEdit

TEXT = "def f(total):\n    total += 1\n    return total\n\nx = 1\n"
PRINTS = "".join(f"print({name})\n" for name in "abcdef")


@pytest.mark.parametrize("half", ["def f(total, (", "def f(amount, =", 'def f(amount="'])
async def test_nothing_in_the_middle_of_an_edit(tmp_path, half):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("def f(total", half)
    assert await person.ask() is None


async def test_after_a_backspace_it_waits_for_more(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.offset, began = TEXT.index(")"), time.monotonic()
    person.type("\b")
    assert await person.offered_line() == "tota += 1"
    assert time.monotonic() - began > 0.5


async def test_a_dismissed_site_is_never_offered_again(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    first = await person.ask()
    assert first == await person.ask()
    person.next_edits.dismissed(first)
    assert await person.tab_to_the_end() == 1
    assert "total += 1" in person.text


async def test_nor_is_one_that_was_passed_over(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    await person.ask()
    person.change("x = 1", "x = 2")
    assert await person.ask() is None
    person.offset = 0
    assert await person.tab_to_the_end() == 1
    assert "total += 1" in person.text


async def test_nor_one_that_was_undone(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    taken = await person.tab()
    person.edit(TextEdit(taken.edit.start, taken.edit.new_end, taken.old))
    assert await person.ask() is None
    person.change("return total", "return amount")
    assert await person.ask() is None


async def test_a_dismissed_rewrite_rests_until_another_example(tmp_path):
    person = Person(tmp_path, {"a.py": PRINTS})
    for name in "ab":
        person.change(f"print({name})", f"log({name})")
    person.next_edits.dismissed(await person.ask())
    assert await person.ask() is None
    person.change("print(d)", "log(d)")
    await person.tab_to_the_end()
    assert person.text == PRINTS.replace("print", "log").replace("log(c)", "print(c)")


async def test_what_was_just_removed_is_not_restored(tmp_path):
    person = Person(tmp_path, {"a.py": "f(a, x=1)\nf(b)\nf(c)\nf(d)\n"})
    person.change("f(a, x=1)", "f(a)")
    for name in "bc":
        person.change(f"f({name})", f"f({name}, x=1)")
    await person.tab_to_the_end()
    assert person.text == "f(a)\nf(b, x=1)\nf(c, x=1)\nf(d, x=1)\n"


async def test_nothing_when_it_is_off_or_the_file_is_excluded(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    person.session.configure(Settings(next_edits=False))
    assert await person.ask() is None
    person.session.configure(Settings())
    assert await person.ask()
    (tmp_path / ".infillignore").write_text("a.py\n")
    assert await person.ask() is None
