import pytest
from support.editing import Person

from infill_lsp.next_edit import service
from infill_lsp.settings import Settings
from infill_lsp.text.edits import TextEdit

TEXT = "def f(total):\n    total += 1\n    return total\n\nx = 1\n"
PRINTS = "".join(f"print({name})\n" for name in "abcdef")


@pytest.mark.parametrize("half", ["def f(total, (", "def f(amount, =", 'def f(amount="'])
async def test_nothing_in_the_middle_of_an_edit(tmp_path, half):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("def f(total", half)
    assert await person.ask() is None


USES = "def f(total, amount):\n    print(total)  # subtotals\n    return total + amount\n"


def type_over_a_use(folder, letters):
    person = Person(folder, {"a.py": USES})
    start = USES.index("total)")
    person.edit(TextEdit(start, start + len("total"), ""))
    person.type(letters)
    return person


@pytest.mark.parametrize("letters", ["t", "tota", "am"])
async def test_the_beginning_of_a_known_name_at_a_use_is_not_yet_a_rename(tmp_path, letters):
    person = type_over_a_use(tmp_path, letters)
    assert (await person.ask(), person.answer.steps) == (None, [])
    person.offset -= 1
    assert await person.tab_to_the_end() == 2
    assert person.text == (
        f"def f({letters}, amount):\n"
        f"    print({letters})  # subtotals\n"
        f"    return {letters} + amount\n"
    )


async def test_a_user_who_asks_gets_the_rename_to_such_a_beginning(tmp_path):
    person = type_over_a_use(tmp_path, "tot")
    assert await person.ask(resume=True)
    assert await person.tab_to_the_end() == 2


async def test_a_word_in_a_comment_holds_no_rename_back(tmp_path):
    assert await type_over_a_use(tmp_path, "sub").tab_to_the_end() == 2


async def test_after_a_backspace_it_waits_for_more(tmp_path, monkeypatch):
    person = Person(tmp_path, {"a.py": TEXT})
    person.offset = TEXT.index(")")
    person.type("\b")

    async def type_on(seconds):
        person.type("x")

    monkeypatch.setattr(service, "_SECONDS_AFTER_BACKSPACE", 600)
    monkeypatch.setattr(service.asyncio, "sleep", type_on)
    assert await person.ask() is None
    assert await person.offered_line() == "totax += 1"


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
    person = Person(tmp_path, {"a.py": "f(b)\nf(c)\nf(a, x=1)\nf(d)\n"})
    person.change("f(a, x=1)", "f(a)")
    for name in "bc":
        person.change(f"f({name})", f"f({name}, x=1)")
    await person.tab_to_the_end()
    assert person.text == "f(b, x=1)\nf(c, x=1)\nf(a)\nf(d, x=1)\n"


async def test_nothing_when_it_is_off_or_the_file_is_excluded(tmp_path):
    person = Person(tmp_path, {"a.py": TEXT})
    person.change("total", "amount")
    person.session.configure(Settings(next_edits=False))
    assert await person.ask() is None
    person.session.configure(Settings())
    assert await person.ask()
    (tmp_path / ".infillignore").write_text("a.py\n")
    assert await person.ask() is None
