"""The file itself completes a line while a slow model is late or unsure."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scripted import cursor_in, scripted_session

from infill_lsp.engines.prompt_cache import PromptCacheModel
from infill_lsp.suggest.candidate import Candidate
from infill_lsp.suggest.lookup import look_up
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot

REPEATED = "a = reader.next_record(limit)\nb = reader.next_record(limit)\nc = reader.ne▮\n"
UNSURE = [("ver", 0.05)]


def looked_up(buffer, said=""):
    return look_up(cursor_in(buffer), Candidate(said=said)).text.rstrip("\n")


def slow_session(script, **settings):
    driver = scripted_session(script, **settings)
    driver.engine.prompt_cache = PromptCacheModel()
    return driver


async def shown(driver, buffer, *, invoked=False):
    return (await driver.suggest(cursor_in(buffer), invoked=invoked))[0].text


def test_a_line_goes_on_as_its_neighbours_do():
    assert looked_up(REPEATED) == "xt_record(limit)"


def test_it_goes_on_from_what_the_model_has_said():
    assert looked_up(REPEATED.replace("ne▮", "▮"), "next") == "next_record(limit)"


def test_it_ends_where_the_neighbours_disagree():
    lines = "".join(f"x = reader.next_record{end}\n" for end in (",", "", " + 1", ".id"))
    assert looked_up(f"{lines}x = reader.ne▮") == "xt_record"


@pytest.mark.parametrize("buffer", ["unreadable = 1\nrea▮", "rea▮der = 1", "a = 1\n▮"])
def test_neither_the_middle_of_a_word_nor_the_cursors_own_word_is_a_precedent(buffer):
    assert looked_up(buffer) == ""


def test_a_change_is_repeated_though_the_old_form_is_commoner():
    text = "a = get_old(1)\nb = get_old(2)\nc = get_old(3)\nd = get_old(4)\n"
    snapshot = Snapshot(text, "a.py").edited(TextEdit(4, 11, "get_fresh"))
    start = snapshot.text.index("get_old(4)")
    cursor = snapshot.edited(TextEdit(start, start + 7, "ge")).cursor(start + 2)
    assert look_up(cursor, Candidate()).text.startswith("t_fresh")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab_é名 \t\n().*\\", max_size=80), st.integers(0, 80))
def test_it_quotes_one_line_of_the_file_in_parts_that_fit_together(text, offset):
    found = look_up(cursor_in(f"{text[:offset]}▮{text[offset:]}"), Candidate())
    assert found.text in f"{text}\n"
    assert "\n" not in found.text[:-1]
    assert "".join(found.text[part.start : part.end] for part in found.parts) == found.text
    assert all(0 < part.probability < 1 for part in found.parts)


async def test_it_stands_in_for_a_slow_model_that_is_unsure():
    driver = slow_session(UNSURE)
    assert await shown(driver, REPEATED) == "xt_record(limit)"
    assert driver.trace.is_early


async def test_it_answers_while_the_model_has_said_nothing():
    async def never(*_):
        yield await asyncio.Future()

    driver = slow_session([])
    driver.engine.generate = never
    driver.session.move(driver.session.follow(cursor_in(REPEATED)), range(len(REPEATED) - 1))
    assert await shown(driver, REPEATED) == "xt_record(limit)"


async def test_the_model_has_the_word_when_it_is_sure_or_quick_or_asked_by_hand():
    assert await shown(slow_session([("ver", 0.9)]), REPEATED) == "ver"
    assert await shown(scripted_session(UNSURE), REPEATED) == ""
    assert await shown(slow_session(UNSURE), REPEATED, invoked=True) == "ver"


async def test_it_stays_out_where_the_user_has_restricted_the_reply():
    assert await shown(slow_session(UNSURE, stop=("(",)), REPEATED) == ""
