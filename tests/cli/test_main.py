"""The command's streams, as scripts and other systems give them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import assert_one_line, infill

INFILL = Path(sys.executable).with_name("infill")
CTRL_C_WHILE_IMPORTING = """
import signal, sys
sys.addaudithook(
    lambda event, what: event == "import" and what[0] == "typer" and signal.raise_signal(2)
)
"""
CALLBACKS_THAT_FAIL = """
import asyncio
from infill_lsp.cli.app import run

async def fail():
    loop = asyncio.get_running_loop()
    wait = loop.create_future()
    wait.cancel()
    loop.call_soon(wait.set_result, None)
    loop.call_soon(divmod, 1, 0)
    await asyncio.sleep(0)

run(["--version"])
asyncio.run(fail())
"""


def test_a_wait_that_ends_as_it_is_cancelled_brings_no_traceback():
    done = subprocess.run([sys.executable, "-c", CALLBACKS_THAT_FAIL], capture_output=True)
    assert b"InvalidStateError" not in done.stderr
    assert b"ZeroDivisionError" in done.stderr


def test_ctrl_c_at_the_start_is_quiet(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CTRL_C_WHILE_IMPORTING)
    done = infill("--help", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (130, "")


def test_a_reader_that_has_left_is_no_error_to_print():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([INFILL, "stats", "--json"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("closing", ["complete - <&-", "purge >&-"])
def test_a_closed_stream_brings_no_traceback(closing):
    done = subprocess.run(["sh", "-c", f'"$0" {closing}', INFILL], capture_output=True, text=True)
    assert done.stderr.count("\n") <= 1


def test_a_pipe_gets_utf_8_whatever_the_locale(tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    (Path(os.environ["INFILL_HOME"]) / "config.toml").write_text('model = "模型"', "utf-8")
    assert "模型" in infill("doctor", env=ascii_only).stdout


def test_escape_codes_in_a_path_are_printed_as_text(tmp_path, greeter):
    env = {"INFILL_HOME": str(tmp_path / "\x1b[31m")}
    for words in (["purge"], ["models", "stamp", greeter], ["models", "pull", "greeter-fim"]):
        printed = infill(*words, env=env).stdout
        assert "\\x1b[31m" in printed and "\x1b" not in printed


def test_a_mistyped_command_gets_a_tidy_hint():
    assert_one_line(infill("compelte"), 2, "'complete'? See `infill --help`.")


def test_a_terminal_is_shown_the_loading_and_the_reading(greeter):
    done = infill("-m", greeter, "--in-prefix", "", env={"TTY_COMPATIBLE": "1", "TERM": "xterm"})
    assert done.stdout == "hello world"
    assert "Loading greeter" in done.stderr
    assert "Reading the prompt" in done.stderr or "Writing" in done.stderr
