"""What the editor reports of a suggestion, and what the server makes of it."""

import pytest
from support.lsp_client import INVOKED, Client
from support.scripted import cursor_in, scripted_session

from infill_lsp.decision.calibration import read_calibrations
from infill_lsp.stats import read_stats
from infill_lsp.text.edits import TextEdit


def test_a_suggestion_keeps_its_id_and_stays_away_once_dismissed(greeter):
    with Client({"model": greeter}) as client:
        client.status("ready")
        buffer = client.open("▮\n", "file:///a.txt", "")
        (item,) = buffer.items()
        client.notify("infill/shown", id=item["id"])
        buffer.type("h")
        assert [(one["id"], one["insertText"]) for one in buffer.items()] == [
            (item["id"], "ello world")
        ]
        client.notify("infill/dismissed", id=item["id"])
        assert (buffer.items(), client.outcome["reason"]) == ([], "dismissed")
        buffer.type("e")
        assert (buffer.items(), client.outcome["reason"]) == ([], "dismissed")
        (asked_for,) = buffer.items(INVOKED)
        assert asked_for["id"] != item["id"]
    counts = read_stats()["unknown"]
    assert (counts["offered"], counts["shown"], counts["dismissed"]) == (2, 1, 1)


def test_the_editor_hears_that_a_file_is_excluded_before_any_key(greeter, tmp_path):
    with Client({"model": greeter}, root=tmp_path) as client:
        for name in (".env", "a.py"):
            client.open("▮\n", (tmp_path / name).as_uri()).items()
        assert [one["excluded"] for one in client.sent("infill/document")] == [True, False]


@pytest.mark.parametrize(
    "starts", [range(17, 3, -1), [4] * 14, [*range(9, 3, -1), *[4] * 8]], ids=str
)
async def test_what_was_deleted_key_by_key_is_not_offered_back(starts):
    driver = scripted_session("audit(row, 12)\n")
    driver.session.follow(cursor_in("x = ▮audit(row, 12)\n"))
    for start in starts:
        driver.session.edit("a.py", TextEdit(start, start + 1, ""))
    assert (await driver.suggest(cursor_in("x = ▮\n"), invoked=False))[0].text == ""
    driver.session.edit("a.py", TextEdit(4, 4, "-"))
    assert (await driver.suggest(cursor_in("x = -▮\n"), invoked=False))[0].text == "audit(row, 12)"


@pytest.mark.parametrize(
    ("old", "says", "shown"),
    [
        ("Visitor7", "sitor7)", ""),
        ("Visitor7", "sitor8)", "sitor8"),
        ("Visitor", "sitorBase)", "sitorBase"),
        ("Visitor.accept.first", "sitor.accept.first)", "sitor.accept"),
    ],
)
async def test_a_deleted_text_that_is_begun_again_is_not_finished_unasked(old, says, shown):
    driver = scripted_session(says)
    driver.session.follow(cursor_in(f"x = make(▮{old})\n"))
    driver.session.edit("a.py", TextEdit(9, 9 + len(old), ""))
    driver.session.edit("a.py", TextEdit(9, 9, "Vi"))
    cursor = cursor_in("x = make(Vi▮)\n")
    assert (await driver.suggest(cursor, invoked=False))[0].text == shown
    assert (await driver.suggest(cursor, invoked=True))[0].text == says.removesuffix(")")


async def ask(session, buffer):
    outcome = await session.complete(session.follow(cursor_in(buffer)))
    return "".join(one.text for one in outcome.suggestions)


def learning_session(script):
    driver = scripted_session(script)
    return driver.session.attach(driver.profile, driver.engine, "scripted")


def judged_and_right(session):
    session.shut_down()
    learned = read_calibrations()["scripted"]
    return learned.judged, learned.right


async def test_a_suggestion_counts_as_right_when_the_user_takes_it_and_goes_elsewhere():
    session = learning_session(["total_amount", (" +", 0.01)])
    assert await ask(session, "x = ▮\ny = \n") == "total_amount"
    await ask(session, "x = total_amount▮\ny = \n")
    await ask(session, "x = total_amount\ny = ▮\n")
    assert judged_and_right(session) == (1, 1)


async def test_an_item_that_is_only_selected_in_a_popup_is_not_learned_as_typing():
    session = learning_session(["total_amount", "\n"])
    assert await ask(session, "x = ▮\n") == "total_amount"
    selected = session.snapshot("a.py").edited(TextEdit(4, 4, "zip"), is_typed=False)
    await session.complete(selected.cursor(7))
    await ask(session, "x = total_amount\n▮\n")
    assert judged_and_right(session) == (1, 1)


async def test_what_shaping_drops_from_the_start_of_a_reply_does_not_make_it_wrong():
    session = learning_session(["```python\n", "total_amount", "\n"])
    assert await ask(session, "x = ▮\n") == "total_amount"
    await ask(session, "x = total_amount\n▮\n")
    assert judged_and_right(session) == (1, 1)
