import psutil
import pytest

from infill_lsp import Completion, Infill, InfillError


async def test_it_completes_even_inside_a_running_loop_and_leaves_no_process(greeter):
    before = psutil.Process().children()
    with Infill(greeter, max_tokens=1) as model:
        completion = model.complete("a\r\n", "\r\nb", path="a.py")
        assert model.complete("x = t").text == "wo"
    assert isinstance(completion, Completion)
    assert (completion.text, completion.replace, completion.stop) == ("hello", 0, "limit")
    assert psutil.Process().children() == before
    with pytest.raises(InfillError, match="closed"):
        model.complete("a")


@pytest.mark.parametrize(
    ("settings", "phrase"), [({"model": "absent.gguf"}, "no model"), ({"tokens": 1}, "Unknown")]
)
def test_failures_are_infill_errors(settings, phrase):
    with pytest.raises(InfillError, match=phrase):
        Infill(**settings)
