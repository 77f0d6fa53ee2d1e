"""What release 0.1.0 (b36c8ab) offered keeps working. Anything may be added.

Each function in `AREAS` lists facts about the installed build. `public_surface.json` holds the
released build's facts, and files that it stored. Run as a script, this file prints such a record.
"""

import dataclasses
import inspect
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
import typer
from support import tiny
from support.command import infill, infill_json
from support.lsp_client import INVOKED, Client

import infill_lsp
from infill_lsp.bench.journal import Journal
from infill_lsp.cli.app import app
from infill_lsp.settings import RULES
from infill_lsp.shaping.stop import Stop

RECORD = Path(__file__).with_name("public_surface.json")
SOURCE = "".join(f"number{n} = {n} + {n}\n" for n in range(30))
CONFIG = """\
max_tokens = 1
min_confidence = 0.5
stop = [";"]

[families.acme]
markers = { PRE = "<before>", SUF = "<after>", MID = "<gap>", FILE = "<file>" }
stops = ["<done>"]
bos = false
other_file = "{FILE}{path}\\n{text}"
this_file = "{FILE}{path}\\n"
"""


def keys(value, path):
    """Such as `doctor.model.name`, for every key at any depth."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    if isinstance(value, dict):
        below = (keys(item, f"{path}.{key}") for key, item in value.items())
        return {f"{path}.{key}" for key in value}.union(*below)
    return set()


def project(folder):
    (folder / "project").mkdir(exist_ok=True)
    (folder / "project/main.py").write_text(SOURCE)
    return folder / "project"


def commands(model, folder):
    def facts(command, name):
        yield name
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        yield from (f"{name} argument {number}" for number, _ in enumerate(arguments, 1))
        for option in (one for one in command.params if one not in arguments):
            value = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
            yield from (f"{name} {flag}{value}" for flag in option.opts + option.secondary_opts)
        for child_name, child in getattr(command, "commands", {}).items():
            yield from facts(child, f"{name} {child_name}")

    return set(facts(typer.main.get_command(app), "infill"))


def settings(model, folder):
    choices = {f"{name} = {choice}" for name, rule in RULES.items() for choice in rule.choices}
    return {f"{name}: {rule.kind.__name__}" for name, rule in RULES.items()} | choices


def json_keys(model, folder):
    gap, repository = ("--in-prefix", "", "-m", model), ("--repo", project(folder), "-m", model)
    runs = {
        "complete": gap,
        "prompt": gap,
        "check": (model,),
        "doctor": ("-m", model),
        "models list": (),
        "stats": (),
        "bench quality": (*repository, "--lines", 1, "--arm", "window"),
    }
    # Not the status: the tiny model fails its check.
    outputs = {name: infill(*name.split(), *more, "--json").stdout for name, more in runs.items()}
    return {key for name, output in outputs.items() for key in keys(json.loads(output), name)}


def python_api(model, folder):
    facts = set(infill_lsp.__all__)
    for function in ("__init__", "__enter__", "complete", "close"):
        parameters = inspect.signature(getattr(infill_lsp.Infill, function)).parameters.values()
        for number, one in enumerate(parameters):
            place = f"at {number}" if one.kind is one.POSITIONAL_OR_KEYWORD else one.kind.name
            default = "" if one.default is one.empty else f"={one.default!r}"
            facts.add(f"Infill.{function}({one.name}{default}) {place}")
    fields = enumerate(dataclasses.fields(infill_lsp.Completion))
    facts |= {f"Completion.{field.name} at {number}" for number, field in fields}
    return facts | keys(vars(infill_lsp.InfillError("Cause", "Remedy")), "InfillError")


def sitting(model, folder):
    """The facts of one sitting, which also leaves statistics and a saved prompt."""
    root = project(folder)
    with Client({"model": model, "popup_completion": True}, root=root) as client:
        client.status("ready")
        buffer = client.open(f"{SOURCE}▮\n", (root / "main.py").as_uri())
        place = {"textDocument": {"uri": buffer.uri}, "position": buffer.position()}
        client.notify("infill/cursor", **place)
        client.wait_for(lambda message: message.get("method") == "infill/prepared")
        items = buffer.items(INVOKED)
        assert items[0]["insertText"] == "hello world"
        messages = {
            "initialize": client.capabilities,
            "textDocument/inlineCompletion": items,
            "textDocument/completion": client.call("textDocument/completion", **place),
            "infill/models": client.call("infill/models"),
            **{name: client.sent(name) for name in ("infill/status", "infill/outcome")},
            "infill/prepared": client.sent("infill/prepared"),
        }
        client.notify("infill/accepted", characters=11, partial=False)
        client.call("shutdown")
        assert client.shown_messages == []
    facts = {key for name, message in messages.items() for key in keys(message, name)}
    return facts | keys(infill_json("stats"), "stats after infill/accepted")


def stop_values():
    return sorted(Stop)


AREAS = [commands, settings, json_keys, python_api, sitting]


@pytest.fixture(scope="module")
def released():
    return json.loads(RECORD.read_text("utf-8"))


@pytest.fixture
def stored(released, infill_home):
    for name, text in released["stored"].items():
        (infill_home / name).parent.mkdir(exist_ok=True)
        (infill_home / name).write_text(text, "utf-8")
    return infill_home


@pytest.mark.parametrize("area", AREAS)
def test_nothing_is_gone(area, released, greeter, tmp_path):
    assert sorted(set(released[area.__name__]) - area(greeter, tmp_path)) == []


def test_stop_values(released):
    assert set(released["stop"]) <= set(stop_values())


def test_config_and_a_users_family_still_hold(greeter, infill_home, tmp_path):
    (infill_home / "config.toml").write_text(CONFIG)
    markers = ("<before>", "<after>", "<gap>", "<file>", "<done>")
    vocab = tiny.sentencepiece(*tiny.GREETER_WORDS, first=("<unk>", "<s>", "</s>", *markers))
    model = tiny.write_greeter(tmp_path / "acme.gguf", vocab, "<gap>", "<done>")
    assert infill_json("prompt", "--in-prefix", "", "-m", model)["family"] == "acme"
    assert infill_json("complete", "--in-prefix", "", "-m", model)["text"] == "hello"


def test_statistics_still_open(stored):
    assert infill_json("stats")["languages"]["python"]["accepted_characters"] == 11


def test_a_receipt_still_marks_a_model_as_ours(stored, greeter):
    (receipt,) = stored.glob("models/.*.receipt")
    model = stored / "models/greeter-fim.gguf"
    model.write_bytes(greeter.read_bytes())
    os.truncate(model, int(receipt.read_text()))
    assert infill("models", "rm", "greeter-fim").returncode == 0
    assert not model.exists()


def test_a_benchmark_journal_still_opens(stored):
    _, *lines = map(json.loads, (stored / "journal.jsonl").read_text().splitlines())
    answers = Journal(stored / "journal.jsonl").answers
    assert lines
    for line in lines:
        assert line["answer"].items() <= dataclasses.asdict(answers[line["key"]]).items()


def test_a_saved_prompts_record_does_no_harm_and_is_purged(stored, greeter, tmp_path):
    """It is a cache, so it need not be used."""
    (old,) = stored.glob("prompts/*.json")
    record = old.read_text()
    sitting(greeter, tmp_path)
    for path in stored.glob("prompts/*.json"):
        path.write_text(record)
    sitting(greeter, tmp_path)
    assert infill("purge").returncode == 0
    assert list(stored.glob("prompts/*.json")) == []


def record(folder):
    home = folder / "home"
    os.environ["INFILL_HOME"] = str(home)
    model = tiny.write_greeter(folder / "greeter.gguf")
    facts = {area.__name__: sorted(area(model, folder)) for area in AREAS}
    facts["stop"] = stop_values()
    infill("models", "stamp", model)
    journal = ("--lines", 1, "--arm", "window", "--resume", home / "journal.jsonl")
    infill("bench", "quality", "-m", model, "--repo", project(folder), *journal)
    patterns = ("stats.json", "journal.jsonl", "models/.*.receipt", "prompts/*.json")
    files = [path for pattern in patterns for path in home.glob(pattern)]
    facts["stored"] = {path.relative_to(home).as_posix(): path.read_text() for path in files}
    return facts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        json.dump(record(Path(scratch)), sys.stdout, indent=1)
