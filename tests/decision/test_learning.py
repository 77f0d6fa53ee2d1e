"""The estimator learns from the typing, and what it learns is stored as numbers."""

import json
import random
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.command import infill, infill_json
from support.lsp_client import Client
from support.scripted import cursor_in, scripted_session

from infill_lsp.decision.calibration import calibration_file, learn, read_calibrations
from infill_lsp.decision.estimator import Example, starting_estimator
from infill_lsp.decision.labels import Forecast, Verdict
from infill_lsp.decision.signals import Evidence, signals_of
from infill_lsp.errors import InfillError
from infill_lsp.shaping.cursor_context import CursorContext


def token(probability):
    place = SimpleNamespace(in_literal=False, only_closers_follow=True)
    return signals_of(Evidence(" total", "x =", True, probability=probability), place)


@pytest.mark.parametrize("exponent", [3, 1 / 3], ids=["too sure", "too modest"])
def test_a_model_that_misjudges_itself_is_calibrated(exponent):
    def reported(truth):
        return truth**exponent / (truth**exponent + (1 - truth) ** exponent)

    chance = random.Random(1)
    truths = [chance.uniform(0.05, 0.99) for _ in range(3000)]
    examples = [Example(token(reported(truth)), chance.random() < truth) for truth in truths]
    learned = starting_estimator().after(examples)
    for truth in (0.3, 0.7, 0.95):
        assert learned.chance(token(reported(truth))) == pytest.approx(truth, abs=0.07)


def test_one_confident_mistake_does_not_undo_the_trust_in_a_model():
    learned = starting_estimator().after([Example(token(1), False)])
    assert 0.95 < learned.chance(token(1)) < starting_estimator().chance(token(1))


def test_the_starting_weights_are_sane_for_any_model():
    chances = [starting_estimator().chance(token(p)) for p in (0, 0.1, 0.5, 0.9, 0.999, 1)]
    assert chances == sorted(chances)
    assert chances[1] < 0.35 < chances[2] < 0.65 < chances[3] < 0.99 < chances[-1]
    assert starting_estimator().chance(token(None)) > 0.9


@pytest.mark.parametrize(
    ("typed", "labels", "is_right"),
    [
        ("tot", [], None),
        ("x", [False], False),
        ("total-", [True, False], False),
        ("total +\n\t1", [True, True, True], True),
        ("total +\n    2", [True, True, False], True),
    ],
)
def test_the_typing_labels_the_parts_up_to_the_first_wrong_one(typed, labels, is_right):
    forecast = Forecast("total +\n  1", [(5, {}), (7, {}), (11, {})], offered=7, chance=0.8)
    assert [example.is_right for example in forecast.examples(typed)] == labels
    assert forecast.verdict(typed) == (None if is_right is None else Verdict(0.8, is_right))
    assert forecast.is_settled(typed) == bool(labels)


@given(st.text("ab \n", min_size=1), st.text("ab \n"))
def test_more_typing_never_changes_a_label(text, typed):
    forecast = Forecast(text, [(end, {}) for end in range(1, len(text) + 1)])
    final = forecast.examples(typed)
    for end in range(len(typed)):
        earlier = forecast.examples(typed[:end])
        assert earlier == final[: len(earlier)]


def test_the_server_learns_from_typing_and_the_command_sums_it_up_and_resets_it(greeter):
    with Client({"model": greeter}) as client:
        client.status("ready")
        for name, typed in (("a", "hello world"), ("b", "help")):
            buffer = client.open("▮\n", f"file:///{name}.txt", "")
            assert buffer.items()[0]["insertText"] == "hello world"
            buffer.type(typed)
            buffer.items()
    assert "hello" not in calibration_file().read_text()
    assert re.search(
        r"of 2 suggestions it expected \d+%, and 50% were right", infill("stats").stdout
    )
    assert read_calibrations()["greeter"].estimator != starting_estimator()
    assert infill("stats", "--reset-learning").returncode == 0
    assert infill_json("stats")["models"] == {}


def test_each_model_is_learned_by_itself_and_editors_add_up():
    for model in ("one", "two", "one"):
        learn(model, [Example(token(0.9), False)], [Verdict(0.9, False)])
    one, two = read_calibrations().values()
    assert (one.judged, two.judged) == (2, 1)
    assert one.estimator.chance(token(0.9)) < two.estimator.chance(token(0.9))


@pytest.mark.parametrize(
    "stored",
    [
        b"",
        b"\xff{",
        b"[]",
        b'{"version": 1, "models": {"m": 3}}',
        b'{"version": 1, "models": {"m": {"weights": {"a": [NaN, 1]}, "counts": [1, 1, 1]}}}',
        b'{"version": 1, "models": {"m": {"weights": {}, "counts": [Infinity, 1, 1]}}}',
    ],
)
def test_a_damaged_file_means_a_fresh_start(stored):
    calibration_file().write_bytes(stored)
    assert read_calibrations() == {}
    assert learn("m", [], [Verdict(0.5, True)]).judged == 1


def test_a_newer_file_is_left_as_it_is():
    calibration_file().write_text(stored := json.dumps({"version": 2}))
    with pytest.raises(InfillError, match="newer"):
        learn("m", [], [])
    assert calibration_file().read_text() == stored


async def test_a_mistake_is_learned_once_however_many_keys_led_up_to_it():
    driver, settled = scripted_session([]), []
    for typed in ("", "a", "am", "amo", "amou", "amoun", "amount", "amount;"):
        cursor = driver.session.follow(cursor_in(f"x = {typed}▮\n"))
        state = driver.session.documents[cursor.key].suggestions
        context = CursorContext(cursor, False)
        settled += state.settle(context)
        rest = "amount + tax".removeprefix(typed)
        state.expect(context, [Forecast(rest, [(len(rest), {})])] if ";" not in typed else [])
    assert [typed for _, typed in settled] == ["amount;"]
