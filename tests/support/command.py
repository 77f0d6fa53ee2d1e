"""Runs the installed `infill` command."""

import json
import os
import subprocess
import sys
from pathlib import Path


def infill(*arguments, stdin=b"", env=None, cwd=None):
    done = subprocess.run(
        [Path(sys.executable).with_name("infill"), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def infill_json(*arguments, **options):
    done = infill(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_one_line(done, status, *phrases):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1), done.stderr
    for phrase in phrases:
        assert phrase in done.stderr
