"""How much of a reply is shown, unasked."""

import pytest
from support.scripted import cursor_in, scripted_session

LONG = " + shipping_cost_of_the_order"


async def shown(*script, buffer="x = ▮", **settings):
    driver = scripted_session(script, **settings)
    return (await driver.suggest(cursor_in(buffer), invoked=False))[0].text


async def test_a_long_suggestion_is_worth_a_greater_risk_than_a_short_one():
    assert await shown(("net", 0.85), "\n") == ""
    assert await shown(("net", 0.85), LONG, "\n") == f"net{LONG}"
    assert await shown(("net", 1), "\n") == "net"


async def test_a_doubtful_end_is_left_off():
    assert await shown("net", LONG, (" + tax", 0.5), "\n") == f"net{LONG}"


async def test_more_eagerness_never_shows_less():
    script = ["net", LONG, *[(f" + fee_of_the_step_number_{n}", 0.9) for n in range(8)], "\n"]
    lengths = [
        len(await shown(*script, eagerness=eagerness)) for eagerness in ("shy", "balanced", "eager")
    ]
    assert 0 < lengths[0] <= lengths[1] <= lengths[2]
    assert lengths[0] < lengths[2]


@pytest.mark.parametrize(
    ("least", "text"), [(0.95, ""), (0.8, "one"), (0.6, "one + two"), (0, "one + two + six")]
)
async def test_min_confidence_is_a_threshold_on_the_models_probability(least, text):
    script = [("one", 0.9), (" + two", 0.7), (" + six", 0.4)]
    assert await shown(*script, min_confidence=least) == text


async def test_a_sure_block_is_shown_whole():
    body = "total = net + tax\n    check(total)\n    return total"
    assert await shown(body, buffer="def gross(net, tax):\n    ▮\n") == body


async def test_a_doubtful_start_shows_inside_a_word_but_not_where_the_user_will_pause():
    script = [("ount", 0.3), LONG, "\n"]
    assert await shown(*script, buffer="x = am▮") == f"ount{LONG}"
    assert await shown(*script, buffer="x = 1\n▮") == ""


async def test_a_word_end_that_saves_no_time_must_be_nearly_certain():
    assert await shown(("ount", 0.8), "\n", buffer="x = am▮") == ""
    assert await shown(("ount", 1), "\n", buffer="x = am▮") == "ount"


async def test_length_alone_does_not_make_an_unlikely_suggestion_worth_reading():
    assert await shown(("net", 0.03), LONG * 20, "\n", max_tokens=-1) == ""
    assert await shown(("net", 0.9), LONG * 2, "\n", max_tokens=-1) == f"net{LONG * 2}"
