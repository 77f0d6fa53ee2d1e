"""Typing through a suggestion."""

import pytest
from support.scripted import accept, cursor_in, scripted_session


async def results(says, *buffers, invoked=False):
    pipeline = scripted_session(says)
    accepted = []
    for cursor in map(cursor_in, buffers):
        completion = (await pipeline.suggest(cursor, invoked=invoked))[0]
        accepted.append(accept(cursor, completion))
    return accepted, len(pipeline.engine.prompts)


@pytest.mark.parametrize("invoked", [False, True])
@pytest.mark.parametrize(
    ("says", "buffers", "result"),
    [
        ("urn", ["ret▮", "retu▮", "retur▮"], "return"),
        (
            'f("a", 1)',
            ["x = ▮", "x = f▮", "x = f(▮)", 'x = f("▮")', 'x = f("a"▮)'],
            'x = f("a", 1)',
        ),
        ("x):", ["if f(▮)", "if f(x▮)", "if f(x)▮"], "if f(x):"),
        ("len(x)", ["print(▮)", "print(len(▮))", "print(len(▮)"], "print(len(x))"),
        ("url", ["f(▮, n=3)", "f(u▮, n=3)"], "f(url, n=3)"),
        (
            "b(1)\n    c()",
            ["def a():\n    ▮", "def a():\n    b(▮)", "def a():\n    b(1)\n    ▮"],
            "def a():\n    b(1)\n    c()",
        ),
    ],
)
async def test_typing_through_needs_no_model(says, buffers, result, invoked):
    assert await results(says, *buffers, invoked=invoked) == ([result] * len(buffers), 1)


async def test_a_backspace_within_the_suggestion_needs_no_model():
    assert await results("urn", "ret▮", "retur▮", "retu▮", "ret▮") == (["return"] * 4, 1)


@pytest.mark.parametrize(
    "after",
    ["a\nretx▮\nz", "a\nre▮\nz", "b\nretu▮\nz", "a\nretu▮\ny", "a\nreturns▮\nz", "a\nretu▮ b\nz"],
)
async def test_any_other_change_asks_the_model(after):
    assert (await results("urn", "a\nret▮\nz", after))[1] == 2


async def test_asking_by_hand_after_a_cut_suggestion_gets_the_best_guess():
    pipeline, cursor = scripted_session(["total", (" + 1", 0.1)]), cursor_in("x = ▮")
    assert (await pipeline.suggest(cursor, invoked=False))[0].text == "total"
    assert (await pipeline.suggest(cursor, invoked=True))[0].text == "total + 1"
