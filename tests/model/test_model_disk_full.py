"""The disk fills in the middle of a download, for the real command."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import infill

from infill_lsp.model.gguf import writing
from infill_lsp.model.store.locate import find_model

NAME = "hf:acme/coder/coder.gguf"
CONTENT = b"GGUF" + random.Random(0).randbytes(300_000)
ROOM = 100_000
WITH_LITTLE_ROOM = f"""
import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, ({ROOM}, {ROOM}))
os.execv(sys.argv[1], sys.argv[1:])
"""


def failure(done):
    """The one line that is not progress."""
    progress = ("infill: Getting ", "infill: Downloading ")
    (line,) = [line for line in done.stderr.splitlines() if not line.startswith(progress)]
    assert (done.returncode, done.stdout) == (1, "")
    return line


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_FSIZE and /dev/full")
def test_it_gives_one_line_leaves_no_model_and_resumes(hub, store):
    hub.files[NAME.removeprefix("hf:")] = CONTENT
    command = [Path(sys.executable).with_name("infill"), "models", "pull", NAME]
    limited = [sys.executable, "-c", WITH_LITTLE_ROOM, *command]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert "coder.gguf: File too large" in failure(done)
    assert find_model(NAME, gpu=False) is None
    assert list(store.rglob("*.gguf")) == []
    (partial,) = store.rglob("*.infill-partial")
    assert partial.read_bytes() == CONTENT[:ROOM]

    kept = partial.rename(store / "kept")
    partial.symlink_to("/dev/full")
    assert "The disk filled up" in failure(infill("models", "pull", NAME))
    assert find_model(NAME, gpu=False) is None

    kept.replace(partial)
    assert infill("models", "pull", NAME).returncode == 0
    model = find_model(NAME, gpu=False).path
    assert (model.read_bytes(), writing.partials(model)) == (CONTENT, [])
    assert hub.cdn.downloads()[-1].headers["Range"] == f"bytes={ROOM}-"
