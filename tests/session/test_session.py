"""What the model is told, and when the editor hears of a better answer."""

import json

import pytest
from support.lsp_client import INVOKED, Client
from support.scripted import cursor_in, scripted_session, text_of
from support.sitting import last_prompt, rest, write
from support.stand_in import StandIn
from support.tiny import GREETER_WORDS, codellama, sentencepiece, write_model

from infill_lsp.session.trace import describe_failure
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import TextEdit, rebase


@pytest.fixture
def remote(tmp_path):
    with (
        StandIn("llama-server") as server,
        Client({**server.settings, "prompt_wait_ms": 0}, root=tmp_path) as client,
    ):
        client.status("ready")
        yield server, client


def test_an_untitled_buffer_is_named_for_its_language(remote):
    server, client = remote
    client.open("# Sum of a list\n▮", "untitled:Untitled-1", "ruby").items()
    assert "untitled.rb" in last_prompt(server)


def test_a_notebooks_cells_are_one_text_in_their_order(remote):
    server, client = remote
    uris = [f"vscode-notebook-cell:/project/a.ipynb#{name}" for name in "abcd"]
    client.open("below = 3▮", uris[2])
    client.open("above = 1▮", uris[0])
    client.open("# Prose▮", uris[3], "markdown")
    buffer = client.open("▮", uris[1])
    client.notify("infill/notebook", cells=uris)
    assert buffer.completed(INVOKED) == "hello world"
    assert last_prompt(server).startswith("# a.py\nabove = 1\n\n\n\nbelow = 3\n")


def test_the_prompt_tells_what_stood_here_and_what_was_changed_last(remote):
    server, client = remote
    buffer = client.open("a = old_name(1)\n\nb = ▮old_name(2)\n")
    buffer.edit(4, 7, "")
    for offset, key in enumerate("new", 4):
        buffer.edit(offset, offset, key)
    buffer.edit(buffer.cursor, buffer.cursor + 8, "")
    buffer.items()
    notes = "# Changed: a = old_name(1)\n# to: a = new_name(1)\n# Was: b = old_name(2)\n"
    assert notes in last_prompt(server)


def test_a_request_at_a_resting_cursor_does_not_end_its_preparation(remote):
    _, client = remote
    buffer = client.open("x = ▮\n")
    client.notify("infill/cursor", textDocument={"uri": buffer.uri}, position=buffer.position())
    buffer.items()
    prepared = client.wait_for(lambda message: message.get("method") == "infill/prepared")
    assert prepared["params"]["textDocument"] == {"uri": buffer.uri}


def test_a_typed_import_brings_its_definitions(remote, tmp_path):
    server, client = remote
    write(tmp_path, {"shapes.py": "def area(radius):\n    pass\n"})
    rest(buffer := client.open("▮\n", (tmp_path / "main.py").as_uri()))
    buffer.type("import shapes\n")
    rest(buffer)
    assert "def area(radius)" in last_prompt(server)


@pytest.mark.parametrize("status", [400, 429])
def test_a_refused_request_fails_alone(remote, status):
    server, client = remote
    server.fault = status
    assert client.open("a\n▮\nb").items() == []
    server.fault = None
    assert client.open("c\n▮\nd").completed(INVOKED) == "c\nhello world\nd"
    assert [one["state"] for one in client.sent("infill/status")].count("ready") == 1


def test_the_editor_is_told_to_ask_again_once_the_model_has_loaded(greeter, held_load):
    pause, env = held_load
    with Client({"model": greeter}, env=env) as client:
        buffer = client.open("▮\n", "file:///a.txt", "")
        assert (buffer.items(), client.outcome["reason"]) == ([], "loading")
        pause.unlink()
        refresh = client.wait_for(lambda message: message.get("method") == "infill/refresh")
        assert refresh["params"] == {"textDocument": {"uri": buffer.uri}}
        assert buffer.completed() == "hello world\n"


def test_a_suggestion_grows_by_whole_lines_while_it_is_read(tmp_path):
    vocab = codellama(sentencepiece(*GREETER_WORDS))
    says = [["▁<MID>", "hello", "<0x0A>", "leak", "▁<EOT>"]]
    with Client({"model": write_model(tmp_path / "m.gguf", vocab, says)}) as client:
        client.status("ready")
        buffer = client.open("▮\n", "file:///a.txt", "")
        assert buffer.completed() == "hello\n"
        client.wait_for(lambda message: message.get("method") == "infill/refresh")
        assert buffer.completed() == "hello\nleak\n"


def test_the_trace_says_what_was_reused_and_what_ended_the_answer(greeter):
    with Client({"model": greeter, "trace": True}) as client:
        client.status("ready")
        buffer = client.open("▮\n", "file:///a.txt", "")
        buffer.items()
        buffer.type("h")
        buffer.items()
        where = client.call("infill/trace")
    with open(where["path"]) as file:  # noqa: PTH123
        first, second = (line for line in map(json.loads, file) if "source" in line)
    assert (first["source"], first["prompt"], first["stop"]) == ("prompt", "whole", "end_token")
    assert first["reply_confidence"] == 1 >= first["chance"] > first["needed_confidence"] > 0
    assert first["evaluated_tokens"] == first["prompt_tokens"] > 3
    assert (second["source"], second["shown_characters"]) == ("suggestion", len("ello world"))


def test_a_failure_is_described_by_our_frames_and_not_by_its_text():
    with pytest.raises(AttributeError) as raised:
        rebase(0, [type("source_text", (), {})()])
    assert "source_text" in str(raised.value)
    description = describe_failure(raised.value)
    assert description.startswith("AttributeError\n  infill_lsp/text/edits.py:")
    assert "source_text" not in description
    assert "tests/" not in description


async def test_a_suggestion_and_its_anchor_outlive_an_edit_far_above():
    driver, filler = scripted_session("total"), "value = 1\n" * 500
    await driver.suggest(cursor_in(f"{filler}x = ▮\n"), invoked=False)
    driver.session.edit("a.py", TextEdit(0, 0, "import os\n"))
    (found,) = await driver.suggest(cursor_in(f"import os\n{filler}x = ▮\n"), invoked=False)
    assert (found.text, driver.trace.source) == ("total", "suggestion")
    await driver.suggest(cursor_in(f"import os\n{filler}x = q▮\n"), invoked=False)
    assert driver.trace.kept_anchor


async def test_the_workspace_and_the_documents_outlive_the_engine(tmp_path):
    driver = scripted_session()
    session, cursor = driver.session, cursor_in("x = ▮", root=tmp_path)
    await driver.suggest(cursor, invoked=False)
    session.detach()
    assert (await session.complete(session.follow(cursor))).trace.reason == "loading"
    assert session.workspace.read(tmp_path / "a.py", tmp_path) == "x = "


async def test_no_marker_is_ever_spelled_in_a_suggestion():
    (found,) = await scripted_session("1<|file_sep|>b.py").suggest(cursor_in("n = ▮"), invoked=True)
    assert found.text == "1"


async def test_a_very_long_word_is_cut_before_it_is_tokenized():
    driver, sizes = scripted_session(), []
    tokenize = driver.engine.tokenize
    driver.engine.tokenize = lambda texts: sizes.extend(map(len, texts)) or tokenize(texts)
    prompt = await driver.prompt(Cursor("a" * 30_000 + "\n", 30_001))
    assert "a" * 500 in text_of(prompt.tokens)
    assert max(sizes) < 1000


async def test_a_delay_holds_back_a_new_suggestion_but_not_its_rest(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr("infill_lsp.session.request.asyncio.sleep", sleep)
    driver = scripted_session("total")
    driver.configure(Settings(delay_ms=9000))
    for buffer in ("x = ▮", "x = t▮"):
        await driver.suggest(cursor_in(buffer), invoked=False)
    assert len(slept) == 1


@pytest.mark.parametrize(
    ("says", "shown"), [("old_name", ""), ("old", ""), ("new_name", "new_name")]
)
async def test_what_was_just_deleted_is_not_offered_back(says, shown):
    driver = scripted_session(says)
    driver.session.follow(cursor_in("x = f(▮old_name)\n"))
    driver.session.edit("a.py", TextEdit(6, 14, ""))
    assert (await driver.suggest(cursor_in("x = f(▮)\n"), invoked=False))[0].text == shown
    assert (await driver.suggest(cursor_in("x = f(▮)\n"), invoked=True))[0].text == says


async def test_a_reply_may_begin_like_an_indented_line_that_was_deleted():
    driver = scripted_session("    return b + 1")
    driver.session.follow(cursor_in("def f():\n▮    return a\n"))
    driver.session.edit("a.py", TextEdit(9, 21, ""))
    (found,) = await driver.suggest(cursor_in("def f():\n▮\n"), invoked=False)
    assert found.text == "    return b + 1"


async def test_a_reply_that_restores_a_deletion_is_not_read_to_its_end():
    driver = scripted_session("old_name + a_long_and_certain_rest")
    driver.session.follow(cursor_in("x = ▮old_name\n"))
    driver.session.edit("a.py", TextEdit(4, 12, ""))
    assert (await driver.suggest(cursor_in("x = ▮\n"), invoked=False))[0].text == ""
    assert "certain" not in driver.engine.said
