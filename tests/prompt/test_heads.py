"""Evaluated lines are used again after a jump or an edit."""

from hypothesis import given
from hypothesis import strategies as st

from infill_lsp.prompt.heads import Head, lines_between, reuse_lines, run_start
from infill_lsp.prompt.layout import Surroundings
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot

WIDTH = 10
TEXT = "".join(f"line {n:04}\n" for n in range(200))


def numbers(evaluated, near, text=TEXT):
    near = range(near.start * WIDTH, near.stop * WIDTH)
    lines = reuse_lines(evaluated, text, near, near.start)
    return [-int(line.text[5:]) if line.follows_gap else int(line.text[5:]) for line in lines]


def held(start, stop):
    return lines_between(TEXT, start * WIDTH, stop * WIDTH)


def test_a_move_within_or_just_past_the_head_keeps_it_unbroken():
    assert numbers(held(10, 30), range(18, 22)) == [*range(10, 22)]
    assert numbers(held(10, 30), range(29, 33)) == [*range(10, 33)]


def test_after_a_jump_the_old_head_precedes_a_gap():
    assert numbers(held(10, 13), range(90, 92)) == [10, 11, 12, -90, 91]
    assert numbers(held(90, 93), range(10, 12)) == [90, 91, 92, -10, 11]


def test_what_is_just_below_the_cursor_is_never_put_above_it():
    assert numbers(held(13, 20), range(10, 12)) == [10, 11]


def test_a_changed_line_serves_far_above_but_not_near():
    text = TEXT.replace("line 0012", "LINE 9999")
    assert numbers(held(10, 30), range(25, 30), text) == [*range(10, 30)]
    assert numbers(held(10, 30), range(11, 14), text) == [10, 11, 9999, 13]


@given(st.data())
def test_a_head_always_ends_with_the_present_text_before_the_anchor(data):
    snapshot, lines = Snapshot(TEXT), []
    for _ in range(6):
        head = Head(snapshot.version, Surroundings(), tuple(lines), [], 0)
        start = data.draw(st.integers(0, 700))
        edit = TextEdit(start, start + data.draw(st.integers(0, 30)), data.draw(st.text("a\n")))
        snapshot = snapshot.edited(edit)
        anchor = snapshot.cursor(data.draw(st.integers(0, 700))).line_start
        near = range(snapshot.cursor(max(0, anchor - 60)).line_start, anchor)
        lines = reuse_lines(head.lines_at(snapshot.log), snapshot.text, near, near.start)
        assert run_start(lines, snapshot.text, anchor) <= near.start
        assert "".join(line.text for line in lines).endswith(snapshot.text[near.start : anchor])
