"""The shipped client, the real server and a real model, judged by the saved file."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from neovim.driver import Neovim

pytestmark = [pytest.mark.editor, pytest.mark.xdist_group("real-model")]


@pytest.fixture(scope="module")
def nvim(tmp_path_factory):
    """One for all cases, so that the model loads once."""
    model = os.environ.get("INFILL_TEST_MODEL")
    if not model or not Path(model).is_file():
        pytest.skip("INFILL_TEST_MODEL does not name a GGUF file")
    programs = str(Path(sys.executable).parent)
    if not shutil.which("infill-lsp", path=programs):
        pytest.skip(f"infill-lsp is not installed in {programs}")

    with Neovim(tmp_path_factory.mktemp("neovim"), patience=240) as nvim:
        nvim.lua("vim.env.PATH = ... .. ':' .. vim.env.PATH", programs)
        nvim.command("set nohidden autowriteall")  # A finished case is no context for the next.
        nvim.setup(settings={"model": str(Path(model).resolve()), "min_confidence": 0})
        nvim.command("edit empty.py")
        nvim.wait(lambda: nvim.statusline not in ("infill: starting", "infill: loading"))
        assert nvim.statusline != "infill: error", nvim.command("Infill")
        yield nvim


def type_and_see(nvim, keys, expected):
    nvim.type(keys)
    nvim.wait(lambda: not nvim.is_waiting)
    assert expected in nvim.screen, nvim.command("Infill")


ADD = "def add(a, b):\n    ▮\n\n\nprint(add(1, 2))\n"


def test_accepting_whole(nvim):
    nvim.open("whole.py", ADD)
    type_and_see(nvim, "ret", "return a + b")
    assert "    ret▮\n" in nvim.text
    assert " ms" in nvim.statusline
    nvim.type("<Tab>")
    assert nvim.save() == ADD.replace("▮", "return a + b")


def test_accepting_by_word(nvim):
    nvim.open("word.py", ADD)
    type_and_see(nvim, "ret", "return a + b")
    nvim.type("<M-Right>")
    nvim.type("<M-Right>")
    assert nvim.save() == ADD.replace("▮", "return a")


def test_typing_through_and_accepting_at_once(nvim):
    nvim.open("through.py", ADD)
    type_and_see(nvim, "ret", "return a + b")
    nvim.type("ur<Tab>")
    assert nvim.save() == ADD.replace("▮", "return a + b")


def test_a_paired_bracket(nvim):
    text = "def print_length(items):\n    print(▮)\n"
    nvim.open("bracket.py", text)
    type_and_see(nvim, "le", "print(len(items))")
    nvim.type("<Tab>")
    assert nvim.save() == text.replace("▮", "len(items)")


def test_an_emoji_on_the_line(nvim):
    text = 'def greet(username):\n    print("😀 Hello, " + ▮)\n'
    nvim.open("emoji.py", text)
    type_and_see(nvim, "user", '"😀 Hello, " + username')
    nvim.type("<M-Right>")
    assert nvim.save() == text.replace("▮", "username")


def test_crlf(nvim):
    text = ADD.replace("\n", "\r\n")
    nvim.open("add.py", text)  # The model sees the name, and writes "\r\n" into a crlf.py.
    type_and_see(nvim, "ret", "return a + b")
    nvim.type("<Tab>")
    assert nvim.save() == text.replace("▮", "return a + b")
