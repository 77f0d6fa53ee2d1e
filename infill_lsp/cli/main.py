"""The `infill` command's entry. It imports little, so that Ctrl-C is quiet from the start."""

import gc
import io
import os
import sys

_INTERRUPTED = 130


def main() -> None:
    try:
        _prepare_streams()
        from infill_lsp.cli.app import run

        status = run(sys.argv[1:])
        gc.freeze()  # Otherwise Python searches all objects for cycles as it exits.
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe gets the system's code page, which lacks most markers and scripts.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")
