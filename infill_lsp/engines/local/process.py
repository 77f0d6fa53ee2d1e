"""A client's hold on an engine's process, which it started or joined."""

import asyncio
import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from infill_lsp.engines.local.leases import (
    ADDRESS,
    LOG,
    SOCKET,
    close_down,
    door,
    is_leased,
    read_record,
    take_lease,
)
from infill_lsp.engines.local.wheel import (
    CHILD_COMMAND,
    child_environment,
    explain_wheel_failure,
    is_illegal_instruction,
)
from infill_lsp.errors import EngineError, Interrupted

_LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes.
_LOG_PREFIX = re.compile(r"\x1b\[[0-9;]*m|^[\d.]+ [EWI] ")
_POLL_SECONDS = 0.02
_LOW_MEMORY_BYTES = 200 << 20
_REMEDY = "If it happens again, check free memory and run `infill check` on the model."


class OutOfMemory(EngineError):
    """Worth another try with a smaller context."""


class EngineProcess:
    def __init__(
        self, record: Path, found: dict[str, Any], child: subprocess.Popen[bytes] | None
    ) -> None:
        self.folder = Path(found["folder"])
        self.pid: int = found["pid"]
        self.key: str = found["key"]
        self.parameters: dict[str, Any] = found["parameters"]
        self._record = record
        self._child = child
        self._process = psutil.Process(self.pid)
        self._lease = take_lease(self.folder)
        # Opened now, because another client may clear the folder away after a failure.
        self._log = (self.folder / LOG).open("rb")
        self._was_frozen = self._was_memory_low = False
        if child:
            # It may outlive our lease, and must then not stay behind as a zombie.
            threading.Thread(target=child.wait, daemon=True).start()

    @classmethod
    def attach(cls, record: Path | None, parameters: dict[str, Any]) -> "EngineProcess":
        """Join the engine that `record` names, or start one. Without a record it is private."""
        if record:
            # A data folder that cannot be written costs only the sharing.
            with suppress(OSError, psutil.Error):
                record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with door(record):
                    if _is_running(found := read_record(record)):
                        return cls(record, found, None)
                    return cls._start(record, _private_folder(), parameters)
        try:
            folder = _private_folder()
            with door(record := folder / "engine.json"):
                return cls._start(record, folder, parameters)
        except OSError as error:
            raise EngineError(
                f"The engine cannot be started: {error.strerror}",
                "Check the free space and permissions of the temporary folder.",
            ) from None

    @classmethod
    def _start(cls, record: Path, folder: Path, parameters: dict[str, Any]) -> "EngineProcess":
        found: dict[str, Any] = {
            "folder": str(folder),
            "key": secrets.token_urlsafe(),
            "parameters": parameters,
        }
        with (folder / LOG).open("wb") as log:
            child = subprocess.Popen(
                CHILD_COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd=folder,
                env=child_environment(),
                # Ctrl-C in a terminal is for one client, not for the engine that others use.
                start_new_session=True,
            )
        assert child.stdin
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(json.dumps({**found, "record": str(record)}).encode())
        process = cls(record, found := {**found, "pid": child.pid}, child)
        try:
            record.write_text(json.dumps(found))
        except OSError:
            process.kill()
            close_down(record, folder)
            raise
        return process

    async def listening(self, patience: float) -> str:
        """Its address, once the model is loaded. A load that does no work at all is frozen."""
        address, work, worked_at = self.folder / ADDRESS, None, time.monotonic()
        while not address.exists():
            if self.has_ended():
                raise self._explain_failed_load()
            self._was_memory_low |= psutil.virtual_memory().available < _LOW_MEMORY_BYTES
            with suppress(psutil.Error):
                if work != (work := (self._process.cpu_times(), self._process.memory_info())):
                    worked_at = time.monotonic()
            if time.monotonic() - worked_at > patience:
                self.kill(frozen=True)
                raise self.explain_end()
            await asyncio.sleep(_POLL_SECONDS)
        return address.read_text()

    def has_ended(self, seconds: float = 0) -> bool:
        deadline = time.monotonic() + seconds
        while self._is_alive():
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS / 5)
        return True

    def kill(self, *, frozen: bool = False) -> None:
        self._was_frozen |= frozen
        with suppress(psutil.Error):
            self._process.kill()
        self.has_ended(5)

    def leave(self) -> None:
        """The last client to leave ends it. Should that fail, it notices by itself."""
        self._lease.release(force=True)
        self._log.close()
        if not self.folder.exists():
            self.kill()
            return
        with suppress(OSError), door(self._record):
            if self.has_ended() or not is_leased(self.folder):
                self.kill()
                close_down(self._record, self.folder)

    def explain_end(self) -> EngineError:
        if self._was_frozen:
            return Interrupted("The engine froze, and was ended", _REMEDY)
        if is_illegal_instruction(self._status):
            return explain_wheel_failure(self._status, "")
        return EngineError(f"The engine stopped: {_ending(self._status)}", _REMEDY)

    @property
    def _status(self) -> int | None:
        """Only its parent learns this."""
        return self._child.returncode if self._child else None

    def _is_alive(self) -> bool:
        if self._child:
            return self._child.returncode is None
        with suppress(psutil.Error):
            return self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE
        return False

    def _explain_failed_load(self) -> EngineError:
        status, log = self._status, self._log.read().decode(errors="replace")
        if is_illegal_instruction(status) or "Traceback" in log:
            return explain_wheel_failure(status, log)
        lines = [_LOG_PREFIX.sub("", line).strip() for line in log.splitlines()]
        errors = [line for line in lines if re.search("error|failed|assert", line, re.IGNORECASE)]
        detail = errors[0][:200] if errors else _ending(status)
        cause = f"The engine could not load {self.parameters['model']}: {detail}"
        remedy = "Memory may be short: lower context_size or gpu_layers, or use a smaller model."
        # The system kills a process when memory runs out.
        if re.search("alloc|out of memory", log) or (status == -9 and self._was_memory_low):
            return OutOfMemory(cause, remedy)
        if not errors and status in (None, -9):
            return Interrupted(cause, remedy)
        if "lora" in detail.lower():
            return EngineError(cause, "Use an adapter that was made for this model.")
        return EngineError(
            cause, "The file may be damaged, or too new for this engine; try another."
        )


def _is_running(found: dict[str, Any]) -> bool:
    """Process numbers are used again, but only the engine works in its folder."""
    with suppress(psutil.Error, OSError, LookupError, TypeError, ValueError):
        return os.path.samefile(psutil.Process(found["pid"]).cwd(), found["folder"])  # noqa: PTH121
    return False


def _private_folder() -> Path:
    """`mkdtemp` makes it 0700, which keeps other users away from the socket."""
    longest = f"{tempfile.gettempdir()}/infill-12345678/{SOCKET}".encode()
    too_long = len(longest) > _LONGEST_SOCKET_PATH and sys.platform != "win32"
    return Path(tempfile.mkdtemp(prefix="infill-", dir="/tmp" if too_long else None))


def _ending(status: int | None) -> str:
    if status is None:
        return "its process ended"
    if status < 0:
        return f"it ended with signal {-status} ({signal.strsignal(-status)})"
    return f"it exited with status {status}"
