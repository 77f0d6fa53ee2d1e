"""Finds a GPU that the installed engine cannot use, and the command that installs one that can."""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from infill_lsp.engines.local.wheel import Device

_ENGINE = "xllamacpp"
_VULKAN = "vulkan"
_TOOL_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class UnusedGpu:
    name: str
    command: str


def find_unused_gpu(devices: Sequence[Device]) -> UnusedGpu | None:
    # A user who hides the GPUs from CUDA wants the CPU, and no advice on another build.
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if is_hidden or any(device.is_gpu for device in devices):
        return None
    description = distribution(_ENGINE).read_text("METADATA") or ""
    indexes = _wheel_indexes(description)
    builds = list(indexes)
    found = _nvidia(builds) or _amd(builds, description) or _vulkan()
    if found is None or found[1] not in indexes:
        return None
    return UnusedGpu(found[0], _install_command(indexes[found[1]]))


def _wheel_indexes(description: str) -> dict[str, str]:
    """Returns the address of each GPU build that the engine package's description lists."""
    addresses = re.findall(r"--index-url (https://\S+/whl/[\w.-]+)", description)
    return {address.rpartition("/")[2]: address for address in addresses}


def _nvidia(builds: Sequence[str]) -> tuple[str, str] | None:
    card = re.search(r"^GPU \d+: (.+?)(?: \(UUID|$)", _output_of("nvidia-smi", "-L"), re.MULTILINE)
    if not card:
        return None
    driver = re.search(r"CUDA (?:UMD )?Version *: *(\d+)\.(\d+)", _output_of("nvidia-smi"))
    # A build needs a driver at least as new as its toolkit.
    supported = (int(driver[1]), int(driver[2])) if driver else (0, 0)
    toolkits = {
        (int(match[1]), int(match[2])): build
        for build in builds
        if (match := re.fullmatch(r"cu(\d+)(\d)", build))
    }
    usable = [version for version in toolkits if version <= supported]
    return card[1], toolkits[max(usable)] if usable else _VULKAN


def _amd(builds: Sequence[str], description: str) -> tuple[str, str] | None:
    pattern = r"Name: +(gfx\w+).*?Marketing Name: +([^\n]*)"
    card = re.search(pattern, _output_of("rocminfo"), re.DOTALL)
    if not card:
        return None
    # A ROCm build runs on any runtime of its own major version, but only on the targets that it
    # was compiled for.
    major = _output_of("hipconfig", "--version").strip().partition(".")[0]
    fitting = _rocm_builds_for(card[1], description)
    usable = (build for build in builds if build.startswith(f"rocm-{major}.") and build in fitting)
    return card[2].strip() or "An AMD GPU", next(usable, _VULKAN)


def _rocm_builds_for(target: str, description: str) -> list[str]:
    """Reads the description's table, whose rows are targets and whose columns are builds."""
    heading = re.search(r"^\| Target .*ROCm.*", description, re.MULTILINE)
    row = re.search(rf"^\| `{target}` .*", description, re.MULTILINE)
    if not heading or not row:
        return []
    cells = zip(heading[0].split("|"), row[0].split("|"), strict=False)
    return [f"rocm-{title.split()[1]}" for title, cell in cells if "✅" in cell]


def _vulkan() -> tuple[str, str] | None:
    # Software renderers have the type CPU.
    pattern = r"deviceType *= \w+_(?:DISCRETE|INTEGRATED)_GPU\s+deviceName *= (.+)"
    card = re.search(pattern, _output_of("vulkaninfo", "--summary"))
    return (card[1].strip(), _VULKAN) if card else None


def _output_of(tool: str, *arguments: str) -> str:
    """Returns what a driver's tool prints, or nothing if it is absent or fails."""
    program = shutil.which(tool)
    # Windows also looks in the working folder, which may be a stranger's project.
    if program is None or not Path(program).is_absolute():
        return ""
    try:
        return subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TOOL_TIMEOUT_SECONDS,
            check=True,
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return ""


def _install_command(index: str) -> str:
    # Environments made by uv have no pip.
    if importlib.util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:
        installer = ["uv", "pip", "install", "--python", sys.executable]
    wheel = f"{_ENGINE}=={distribution(_ENGINE).version}"
    command = [*installer, "--force-reinstall", "--no-deps", wheel, "--index-url", index]
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)
