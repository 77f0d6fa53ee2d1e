import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from loopback_hub import Hub
from tiny_checkpoint import write_checkpoint
from typer.testing import CliRunner

from infill_lsp.cli.models import app
from infill_lsp.model.store.catalogue import entry_named


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """Every test gets an empty home, and no hub but this one."""
    for name in list(os.environ):
        prefixes = ("HF_", "HUGGINGFACE_", "INFILL_", "LLAMA_", "XDG_")
        if name.startswith(prefixes) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("INFILL_HOME", str(tmp_path / "infill"))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "ollama"))
    monkeypatch.chdir(tmp_path)
    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture
def pin(monkeypatch):
    """Pins a catalogue entry to other content than the real model."""

    def to(name, content):
        monkeypatch.setitem(vars(entry_named(name)), "sha256", hashlib.sha256(content).hexdigest())

    return to


@pytest.fixture
def store(tmp_path):
    return tmp_path / "infill" / "models"


@pytest.fixture
def starter_on_hub(hub, tmp_path):
    for file in write_checkpoint(tmp_path / "starter").iterdir():
        hub.files[f"HuggingFaceTB/SmolLM2-135M/{file.name}"] = file.read_bytes()


@pytest.fixture
def models():
    """Runs `infill models …`. Errors are raised: it is `infill` itself that prints them."""
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def ask_engine():
    def ask(model, **request):
        script = Path(__file__).with_name("ask_engine.py")
        command = [sys.executable, script, model, json.dumps({"temperature": 0, **request})]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["choices"][0]

    return ask
