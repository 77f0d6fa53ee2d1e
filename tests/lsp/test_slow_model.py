"""When the user is told that the model cannot keep up."""

from types import SimpleNamespace

import pytest

from infill_lsp.lsp.backend import Backend
from infill_lsp.settings import Settings


@pytest.mark.parametrize(
    ("speeds", "is_told"),
    [([6, 7, 5], True), ([6, 6, 6, 6], False), ([6, 7, 30, 9, 8], False), ([30, 25, 28], False)],
)
async def test_it_takes_three_slow_prompts_in_a_row(speeds, is_told):
    said = []
    backend = Backend(SimpleNamespace(say_once=said.append), None)
    backend.located = SimpleNamespace(name="large")
    for speed in speeds:
        backend.timed(speed)
    assert ["large is too slow" in message for message in said] == [True] * is_told


async def test_a_new_model_is_not_blamed_for_the_last_one():
    said = []
    backend = Backend(SimpleNamespace(say_once=said.append), None)
    backend.timed(6)
    backend.timed(7)
    backend.configure(Settings(model="small"))
    backend._loading.cancel()
    backend.located = SimpleNamespace(name="small")
    backend.timed(5)
    assert said == []
    backend.timed(4)
    backend.timed(3)
    assert len(said) == 1
