"""A list of members steers the first name, and rules others out. No key waits for it."""

from dataclasses import replace

import pytest
from pygls.exceptions import JsonRpcException
from scripted_peer import Editor

BUFFER = "def pay(cart):\n    return cart.▮\n"
REPLIES = {"get|_total|()": 0.7, "total|()": 0.25, "get|_owner|()": 0.05}
MEMBERS = {"names": ["total", "get_owner"], "complete": True}


@pytest.fixture
async def editor(tmp_path):
    editor = Editor(tmp_path, BUFFER, REPLIES)
    editor.answers["members"] = MEMBERS
    return editor


@pytest.mark.parametrize("invoked", [False, True])
async def test_the_likeliest_whole_name_that_exists_is_suggested(editor, invoked):
    await editor.hear()
    assert await editor.suggest(invoked=invoked) == "total()"
    assert editor.trace.members == 2
    assert "language server" in editor.trace.context


async def test_a_begun_name_is_steered_by_the_list_of_its_dot(editor):
    await editor.hear()
    editor.type("get")
    assert await editor.suggest(invoked=True) == "_owner()"
    assert [one["method"] for one in editor.asked].count("members") == 1


@pytest.mark.parametrize(("other", "shown"), [("size", "ached()"), ("cancel", None)])
async def test_the_only_name_that_fits_shows_though_the_model_doubts_it(tmp_path, other, shown):
    replies = {f"c{number}|()": 0.1 for number in range(8)} | {"cached|()": 0.2}
    editor = Editor(tmp_path, BUFFER, replies)
    editor.session.configure(replace(editor.session.settings, min_confidence=None))
    editor.answers["members"] = {"names": ["cached", other], "complete": True}
    await editor.hear()
    editor.type("c")
    assert await editor.suggest() == shown


async def test_a_listed_name_costs_no_further_request(editor):
    editor.answers["members"] = {"names": ["total", "get_total"], "complete": True}
    await editor.hear()
    assert await editor.suggest() == "get_total()"
    assert len(editor.engine.prompts) == 1


async def test_a_name_that_is_ruled_out_shows_only_when_asked_for(editor):
    editor.answers["members"] = {"names": ["get", "size"], "complete": True}
    await editor.hear()
    assert await editor.suggest() is None
    assert await editor.suggest(invoked=True) == "get_total()"


@pytest.mark.parametrize(
    "answer",
    [
        None,
        {"names": [], "complete": True},
        {"names": ["size"], "complete": False},
        {"names": ["__class__", "__doc__"], "complete": True},
        {"names": ["size", "__getattr__"], "complete": True},
        {"names": ["total", "isinstance", "__doc__"], "complete": True},
        {"names": "total", "complete": True},
        {"names": [None], "complete": True},
        {"complete": True},
        ["total"],
        JsonRpcException("broken", -32603),
    ],
    ids=str,
)
async def test_an_empty_incomplete_or_broken_list_rules_nothing_out(editor, answer):
    editor.answers["members"] = answer
    await editor.hear()
    assert await editor.suggest() == "get_total()"


async def test_pyrights_list_of_an_object_counts_as_complete(editor):
    editor.answers["members"] = {"names": ["size", "__doc__"], "complete": False}
    await editor.hear()
    assert await editor.suggest() is None


@pytest.mark.parametrize(
    "buffer",
    [
        "class A:\n    def a(self):\n        self.▮\n",
        "class A:\n    def __getattr__(self, name): ...\n\nx = A().▮\n",
        "cart.get_total = len\nx = cart.▮\n",
    ],
)
async def test_a_member_that_no_list_can_hold_is_not_ruled_out(tmp_path, buffer):
    editor = Editor(tmp_path, buffer, REPLIES)
    editor.answers["members"] = {"names": ["size"], "complete": True}
    await editor.hear()
    assert await editor.suggest() == "get_total()"


async def test_a_keyword_that_may_follow_a_dot_is_not_ruled_out(tmp_path):
    editor = Editor(tmp_path, "let x = fetch().▮\n", {"await|;": 1}, name="main.rs")
    editor.answers["members"] = {"names": ["poll"], "complete": True}
    await editor.hear()
    assert await editor.suggest() == "await;"


async def test_a_key_does_not_wait_and_a_late_list_mends_the_suggestion(editor):
    editor.may_answer.clear()
    assert await editor.suggest() == "get_total()"
    editor.may_answer.set()
    await editor.events.refreshed.wait()
    assert await editor.suggest() == "total()"


async def test_a_list_that_comes_after_more_typing_still_counts(editor):
    editor.may_answer.clear()
    assert await editor.suggest() == "get_total()"
    editor.type("g")
    editor.may_answer.set()
    await editor.hear()
    assert await editor.suggest() == "et_owner()"


async def test_a_list_is_not_used_for_another_receiver(editor):
    await editor.hear()
    editor.answers["members"] = None
    editor.offset -= 1
    editor.type("s")
    editor.offset += 1
    await editor.hear()
    assert await editor.suggest() == "get_total()"


async def test_a_failed_question_is_asked_again_only_after_an_edit(editor):
    editor.answers["members"] = None
    await editor.hear()
    editor.answers["members"] = MEMBERS
    assert not (await editor.hear()).members
    editor.type("t")
    assert (await editor.hear()).members == {"total", "get_owner"}


@pytest.mark.parametrize(
    ("line", "is_access"),
    [
        *((line, True) for line in ("a?.", "a->b", "A::", "f(x).", "$a->", "  .", "é.é", "'a'.")),
        *((line, False) for line in ("x = 1.", "[...", "0..", "a. ", "def f() ->", "a")),
    ],
)
async def test_only_a_member_access_is_asked_about(tmp_path, line, is_access):
    editor = Editor(tmp_path, f"{line}▮\n")
    await editor.hear()
    assert any(one["method"] == "members" for one in editor.asked) == is_access
