from pathlib import Path

import pytest

from infill_lsp.settings import RULES, Settings, resolve_settings


def test_each_layer_wins_over_the_one_before(infill_home, monkeypatch):
    (infill_home / "config.toml").write_text("threads = 1\nseed = 1\ntop_k = 1\n")
    monkeypatch.setenv("INFILL_SEED", "2")
    monkeypatch.setenv("INFILL_TOP_K", "2")
    resolved = resolve_settings({"top_k": 3, "threads": None}, "a flag")
    assert resolved.settings == Settings(threads=1, seed=2, top_k=3)
    sources = [resolved.sources[name] for name in ("layout", "threads", "seed", "top_k")]
    assert sources == ["default", str(infill_home / "config.toml"), "INFILL_SEED", "a flag"]


@pytest.mark.parametrize(
    ("name", "value", "phrase"),
    [
        ("max_tokens", "many", "a whole number"),
        ("max_tokens", True, "a whole number"),
        ("max_tokens", 1.5, "a whole number"),
        ("min_confidence", 2, "from 0 to 1"),
        ("min_confidence", "nan", "from 0 to 1"),
        ("layout", "fancy", "anchored or plain"),
        ("comments", "perhaps", "true or false"),
        ("model", 7, "text"),
        ("modle", "a", "Did you mean model?"),
    ],
)
def test_a_bad_value_is_named_and_passed_over(name, value, phrase):
    resolved = resolve_settings({name: value, "seed": 5}, "the editor")
    (problem,) = map(str, resolved.problems)
    assert name in problem
    assert phrase in problem
    assert resolved.settings == Settings(seed=5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_file_saved_on_windows(infill_home, encoding):
    (infill_home / "config.toml").write_bytes("seed = 4\r\ncomments = false".encode(encoding))
    assert resolve_settings({}, "").settings == Settings(seed=4, comments=False)


def test_a_broken_config_file_is_named_with_its_line(infill_home):
    (infill_home / "config.toml").write_text("seed = 1\nmodel = a.gguf\n")
    (problem,) = resolve_settings({}, "").problems
    assert "config.toml is not valid TOML" in str(problem)
    assert "line 2" in str(problem)


def test_a_relative_model_in_the_config_file_is_beside_that_file(infill_home):
    (infill_home / "config.toml").write_text('model = "./a.gguf"')
    assert resolve_settings({}, "").settings.model == str(infill_home / "a.gguf")


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs" / "settings.md").read_text()
    assert [name for name in RULES if f"| `{name}` |" not in manual] == []
