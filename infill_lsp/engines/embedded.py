"""llama.cpp's server in a private child process."""

import asyncio
import json
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

import httpx

from infill_lsp.engines.llama_http import LlamaClient
from infill_lsp.engines.wheel import (
    CHILD_COMMAND,
    child_environment,
    explain_wheel_failure,
    is_illegal_instruction,
)
from infill_lsp.errors import EngineError, ModelError, UsageError
from infill_lsp.model.profile import Profile
from infill_lsp.settings import Settings

_AUTOMATIC_CONTEXT = 4096
_SMALLEST_CONTEXT = 128
# A prefill stops only between batches, so on a CPU a small batch is what makes cancelling prompt.
_CPU_BATCH, _GPU_BATCH = 32, 512
_SOCKET = "engine.sock"
_LONGEST_SOCKET_PATH = 100  # macOS allows 104 bytes.
_SILENCE_SECONDS = 120
_LOG_PREFIX = re.compile(r"\x1b\[[0-9;]*m|^[\d.]+ [EWI] ")


class _Child:
    def __init__(self) -> None:
        self.folder = _private_folder()
        self.log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        self.process = subprocess.Popen(
            CHILD_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            cwd=self.folder,
            env=child_environment(),
            # Ctrl-C in a terminal is for us; we then stop the child ourselves.
            start_new_session=True,
        )

    def load(self, request: dict[str, object]) -> str:
        """Blocks until the server listens. Returns its address, or "" if it died."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            for line in self.process.stdout:
                if line.startswith((b"unix://", b"http://")):
                    return line.decode().strip()
        self.process.wait()
        return ""

    def explain_failed_load(self, model: Path) -> EngineError:
        status = self.process.returncode
        self.log.seek(0)
        log = self.log.read().decode(errors="replace")
        if is_illegal_instruction(status) or "Traceback" in log:
            return explain_wheel_failure(status, log)
        lines = [_LOG_PREFIX.sub("", line).strip() for line in log.splitlines()]
        errors = [line for line in lines if re.search("error|failed|assert", line, re.IGNORECASE)]
        detail = errors[0][:200] if errors else _ending(status)
        remedy = "The file may be damaged, or too new for this engine; try another."
        if "alloc" in log or status == -9:
            remedy = (
                "Memory may be short: lower context_size or gpu_layers, or use a smaller model."
            )
        return EngineError(f"The engine could not load {model}: {detail}", remedy)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self.log):
            with suppress(OSError):
                if stream:
                    stream.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class EmbeddedEngine(LlamaClient):
    def __init__(self, child: _Child, http: httpx.AsyncClient, context_size: int) -> None:
        super().__init__(http, context_size)
        self._child = child

    @property
    def pid(self) -> int:
        return self._child.process.pid

    @classmethod
    async def start(cls, profile: Profile, settings: Settings, *, gpu: bool) -> "EmbeddedEngine":
        model = profile.header.path
        if not profile.header.tensors and not profile.header.get("split.count", int):
            raise ModelError(
                f"{model} holds a vocabulary but no weights",
                "Name a full model; `infill check --static` can inspect this one.",
            )
        context_size = _context_size(profile, settings)
        batch = settings.batch_size or (_GPU_BATCH if gpu else _CPU_BATCH)
        key = secrets.token_urlsafe()
        child = _Child()
        socket = None if sys.platform == "win32" else str(child.folder / _SOCKET)
        request = {
            "model": str(model.absolute()),
            "folder": str(child.folder),
            "threads": settings.threads or -1,
            "flash_attention": settings.flash_attention,
            "parameters": {
                "hostnames": [socket or "127.0.0.1"],
                "api_keys": [key],
                "n_ctx": context_size,
                "n_batch": batch,
                "n_ubatch": batch,
                "n_gpu_layers": settings.gpu_layers,
            },
        }
        try:
            address = await asyncio.to_thread(child.load, request)
            if not address:
                raise child.explain_failed_load(model)
        except BaseException:
            child.stop()
            raise
        http = httpx.AsyncClient(
            base_url="http://engine" if socket else address,
            # No TLS is spoken here, so skip the time it takes to load certificates.
            transport=httpx.AsyncHTTPTransport(uds=socket, verify=False),
            # Otherwise HTTP_PROXY would hand the user's code to a proxy.
            trust_env=False,
            # A connection per request: none can go stale, and none is left to close.
            headers={"Authorization": f"Bearer {key}", "Connection": "close"},
            timeout=_SILENCE_SECONDS,
        )
        return cls(child, http, context_size)

    def explain(self, error: Exception) -> EngineError:
        with suppress(subprocess.TimeoutExpired):
            status = self._child.process.wait(0.2)
            if is_illegal_instruction(status):
                return explain_wheel_failure(status, "")
            return EngineError(
                f"The engine stopped: {_ending(status)}",
                "If it happens again, check free memory and run `infill check` on the model.",
            )
        return super().explain(error)

    def stop(self) -> None:
        self._child.stop()


def _context_size(profile: Profile, settings: Settings) -> int:
    size = settings.context_size or _AUTOMATIC_CONTEXT
    if size < _SMALLEST_CONTEXT:
        raise UsageError(
            f"A context_size of {size} leaves no room for a prompt",
            f"Use at least {_SMALLEST_CONTEXT}, or 0 for automatic.",
        )
    # The server never gives a sequence more than the model was trained on.
    return min(size, profile.context_length or size)


def _private_folder() -> Path:
    """`mkdtemp` makes it 0700, which keeps other users away from the socket."""
    longest = f"{tempfile.gettempdir()}/infill-12345678/{_SOCKET}".encode()
    too_long = len(longest) > _LONGEST_SOCKET_PATH and sys.platform != "win32"
    return Path(tempfile.mkdtemp(prefix="infill-", dir="/tmp" if too_long else None))


def _ending(status: int | None) -> str:
    if status is not None and status < 0:
        return f"it ended with signal {-status} ({signal.strsignal(-status)})"
    return f"it exited with status {status}"
