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


def retyped(says, left, old, right, *, is_typed=True):
    """Deletes `old`, and types its first character again."""
    driver, at = scripted_session(says), len(left)
    driver.session.follow(cursor_in(f"{left}▮{old}{right}\n"))
    driver.session.edit("a.py", TextEdit(at, at + len(old), ""), is_typed=is_typed)
    driver.session.edit("a.py", TextEdit(at, at, old[0]), is_typed=is_typed)
    return driver, cursor_in(f"{left}{old[0]}▮{right}\n")


@pytest.mark.parametrize(
    ("left", "old", "right", "says", "if_asked"),
    [
        ("x = make(", "Visitor7", ")", "isitor7)", "isitor7"),
        ("x = ", "Visitor", "Base", "isitorBase\n", "isitor"),
        ("if ", "old_name:", "", "ld_name:", "ld_name:"),
        ("x = ", "old_name()", "", "ld_name", "ld_name"),
        ("x = ", '"hello world"', "", 'hello world"', 'hello world"'),
    ],
)
async def test_a_deleted_text_that_is_begun_again_is_finished_only_if_asked(
    left, old, right, says, if_asked
):
    driver, cursor = retyped(says, left, old, right)
    assert (await driver.suggest(cursor, invoked=False))[0].text == ""
    assert (await driver.suggest(cursor, invoked=True))[0].text == if_asked


@pytest.mark.parametrize(
    ("old", "says"),
    [
        ("Visitor7", "isitor8"),
        ("Visitor", "isitorBase"),
        ("count", "ount + offset"),
        ("10", "0.25"),
        ("count + offset", "ount"),
    ],
)
async def test_a_replacement_may_begin_like_the_deleted_text(old, says):
    driver, cursor = retyped(says, "x = ", old, "")
    assert (await driver.suggest(cursor, invoked=False))[0].text == says


async def test_what_a_reload_took_out_may_be_offered():
    driver, cursor = retyped("ld_name", "x = ", "old_name", "", is_typed=False)
    assert (await driver.suggest(cursor, invoked=False))[0].text == "ld_name"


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
