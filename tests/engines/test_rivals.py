import pytest

from infill_lsp.engines.rivals import Rivals

PROMPT = [7, 8]
LISTED = [(1, 0.7, b"total"), (2, 0.15, b"sum"), (3, 0.05, b"size"), (4, 0.001, b"zero")]


def test_the_likeliest_allowed_rival_is_weighed_among_those_that_agree():
    rivals = Rivals()
    rivals.note(PROMPT, LISTED)
    step = rivals.best(PROMPT, [3, 2])
    assert (step.token, step.text, step.probability) == (2, "sum", pytest.approx(0.75))
    assert rivals.best(PROMPT, [3, 2, 99]).probability < 0.75


def test_the_engine_is_asked_where_the_list_cannot_tell():
    rivals = Rivals()
    rivals.note(PROMPT, LISTED)
    assert rivals.best([7], [2]) is None
    assert rivals.best(PROMPT, [4, 99]) is None
    rivals.note(PROMPT, LISTED, among=[1, 2, 3, 4])
    assert rivals.best(PROMPT, [2, 99]) is None
