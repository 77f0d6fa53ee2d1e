import math
from pathlib import Path

import pytest

from infill_lsp.settings import Settings, resolve_settings, split_adapter, split_bias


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
        *(
            ("logit_bias", ["7+1", bad], f"cannot be {bad!r}. Use ID+BIAS")
            for bad in ("7", "7+nan", "7+inf", "7+1e99", "-7+1", "a+1", "7+-1", "", 7)
        ),
        ("logit_bias", {"7": 1}, "a list, each ID+BIAS"),
        *(
            ("lora", [bad], "PATH:SCALE")
            for bad in ("", ":0.5", "a.gguf:", "a.gguf:nan", "a.gguf:0,5", "a.gguf:1e99", "a\0")
        ),
        ("stop", ["a", ""], "not empty"),
        ("stop", ["\ud800"], "text"),
        ("grammar", "json.gbnf", "a root rule"),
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


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("seed =\xa01", "the no-break space there"),
        ("seed\u200b = 1", "the zero width space there"),
        ("model = “a.gguf”", "the left double quotation mark there"),
        ("model = é.gguf", "text needs quotes"),
        ("model =", "text needs quotes"),
    ],
)
def test_a_look_alike_character_in_the_config_file_is_named(infill_home, line, phrase):
    (infill_home / "config.toml").write_bytes(f"# é\r\n{line}\r\n".encode())
    (problem,) = resolve_settings({}, "").problems
    assert phrase in str(problem)


def test_a_choice_may_have_capitals_and_spaces():
    resolved = resolve_settings({"eagerness": "SHY", "cache_type": " Q8_0 "}, "")
    assert resolved.settings == Settings(eagerness="shy", cache_type="q8_0")


def test_a_relative_model_in_the_config_file_is_beside_that_file(infill_home):
    (infill_home / "config.toml").write_text('model = "./a.gguf"')
    assert resolve_settings({}, "").settings.model == str(infill_home / "a.gguf")


@pytest.mark.parametrize(
    ("entry", "parts"),
    [("7+1", (7, 1)), ("7-.5", (7, -0.5)), ("7+1e-2", (7, 0.01)), ("0-INF", (0, -math.inf))],
)
def test_a_bias_is_spelled_as_in_llama_cpp(entry, parts):
    assert split_bias(entry) == parts


@pytest.mark.parametrize(
    ("entry", "path", "scale"),
    [("a.gguf", "a.gguf", 1), ("a.gguf:-.5", "a.gguf", -0.5), (r"C:\a.gguf:2", r"C:\a.gguf", 2)],
)
def test_an_adapter_may_have_a_scale(entry, path, scale):
    assert split_adapter(entry) == (Path(path).absolute(), scale)


def test_a_relative_adapter_in_the_config_file_is_beside_that_file(infill_home, tmp_path):
    config = infill_home / "config.toml"
    config.write_text(f"lora = ['a.gguf:0.5', '~/b.gguf', '{tmp_path / 'c.gguf'}']")
    assert list(map(split_adapter, resolve_settings({}, "").settings.lora)) == [
        (infill_home / "a.gguf", 0.5),
        (Path.home() / "b.gguf", 1),
        (tmp_path / "c.gguf", 1),
    ]
    config.write_text("lora = 'a.gguf'")
    assert resolve_settings({}, "").settings.lora == (str(infill_home / "a.gguf"),)


@pytest.mark.parametrize(
    ("text", "items"),
    [("a, b", ("a, b",)), ("[", ("[",)), ("1", ("1",)), (r'["a", "\n"]', ("a", "\n")), ("[]", ())],
)
def test_a_list_in_a_variable_is_one_item_or_json(text, items, monkeypatch):
    monkeypatch.setenv("INFILL_STOP", text)
    assert resolve_settings({}, "").settings.stop == items


@pytest.mark.parametrize("url", ["http://127.0.0.1:8080", "https://a.test/v1/", "http://[::1]:80"])
def test_a_url_is_kept_as_written(url):
    assert resolve_settings({"url": url}, "").settings.url == url


def test_a_login_in_the_url_is_kept_but_not_shown():
    resolved = resolve_settings({"url": "https://me:hunter2@a.test"}, "")
    assert resolved.settings.url == "https://me:hunter2@a.test"
    assert "hunter2" not in repr(resolved)


@pytest.mark.parametrize(
    "url",
    [
        "me:hunter2@a.test",
        "http://me:1/hunter2@a.test",
        "http://a.test/?key=hunter2",
        "http://a.test:hunter2",
        "http://[hunter2",
        "http:///hunter2",
        "ftp://hunter2.test",
        "hunter2.test:8080",
        "http://hunter2.test\n",
        ["http://me:hunter2@a.test"],
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    resolved = resolve_settings({"url": url}, "the editor")
    (problem,) = resolved.problems
    assert "INFILL_API_KEY" in str(problem)
    assert "hunter2" not in repr(resolved)
