"""`infill doctor`. GPUs are played by scripts that print what the drivers' tools do."""

import re
import shlex
import sys
from importlib.metadata import version

import pytest
from checker_support import infill, infill_json, starcoder_like
from support.tiny import write_model

from infill_lsp.checker import gpu
from infill_lsp.engines.local.wheel import Device
from infill_lsp.settings import RULES

CPU = [Device("CPU", "A processor", 10**9, is_gpu=False)]
ROCMINFO = """
  Name:                    AMD Ryzen 9
  Marketing Name:          AMD Ryzen 9
  Name:                    gfx1100
  Marketing Name:          Radeon RX 7900 XTX
"""


@pytest.fixture
def model(tmp_path):
    indent = "▁" * 8  # Healing has the model repeat the sample's indentation first.
    says = [(indent, "o", "k", "</s>")]
    return write_model(tmp_path / "m.gguf", starcoder_like(" " * 8), says, otherwise=indent)


@pytest.fixture
def tool(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(name, output, status=0):
        (folder / name).write_text(f"#!/bin/sh\necho {shlex.quote(output)}\nexit {status}\n")
        (folder / name).chmod(0o755)

    return install


def nvidia(cuda):
    return f"GPU 0: GeForce RTX 4070 (UUID: GPU-1)\n| Driver Version: 1.2  CUDA Version: {cuda} |"


def advice():
    found = gpu.find_unused_gpu(CPU)
    return found and (found.name, found.command.rpartition("/")[2])


def test_settings_sources_model_and_completion(model, infill_home, tool):
    config = infill_home / "config.toml"
    config.write_text("max_tokens = 20\ntop_k = 1\n")
    found = infill_json("doctor", "-m", model, "-t", 1, INFILL_TOP_K="7")
    assert found["settings"].keys() == RULES.keys()
    assert [found["settings"][name] for name in ("layout", "max_tokens", "top_k", "threads")] == [
        {"value": "anchored", "source": "default"},
        {"value": 20, "source": str(config)},
        {"value": 7, "source": "INFILL_TOP_K"},
        {"value": 1, "source": "a flag"},
    ]
    assert "CPU" in [device["name"] for device in found["devices"]]
    assert (found["model"]["path"], found["model"]["file"]["family"]) == (str(model), "starcoder")
    assert found["completion"]["text"] == "ok"
    assert found["completion"]["timings"]["evaluated_tokens"] > 0
    assert (found["problems"], found["unused_gpu"]) == ([], None)


def test_a_bad_setting_is_reported_and_the_rest_goes_on(model, tool, infill_home):
    (infill_home / "config.toml").write_text('stop = ["sday"]')
    tool("nvidia-smi", nvidia("12.9"))
    done = infill("doctor", "-m", model, "-t", 1, INFILL_TOP_P="many", INFILL_API_KEY="hush")
    assert done.returncode == 1
    assert re.search(r"Problem +The setting top_p \(from INFILL_TOP_P\)", done.stdout)
    assert re.search(r"Suggested +'ok'", done.stdout)
    assert re.search(r'stop +\["sday"\] +.*config.toml', done.stdout)
    assert "hush" not in done.stdout
    if sys.platform != "darwin":  # There the engine has a GPU already.
        assert re.search(r"RTX 4070.*\n  .* install .*/whl/cu128\n", done.stdout)


def test_without_a_model_it_downloads_nothing(infill_home, tmp_path):
    elsewhere = {"HOME": str(tmp_path), "HF_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    found = infill_json("doctor", status=1, **elsewhere)
    assert found["problems"] == ["The default model is not on disk. Run `infill models pull`."]
    assert found["devices"]
    assert not list(infill_home.iterdir())


@pytest.mark.parametrize(
    ("cuda", "build"),
    [("13.2", "cu132"), ("13.0", "cu128"), ("12.8", "cu128"), ("12.4", "vulkan"), ("?", "vulkan")],
)
def test_nvidia_gets_the_newest_build_that_its_driver_runs(tool, cuda, build):
    tool("nvidia-smi", nvidia(cuda))
    assert advice() == ("GeForce RTX 4070", build)


@pytest.mark.parametrize(
    ("hip", "build"), [("7.1.25424", "rocm-7.2.4"), ("6.4.4", "rocm-6.4.1"), ("5.7", "vulkan")]
)
def test_amd(tool, hip, build):
    tool("rocminfo", ROCMINFO)
    tool("hipconfig", hip)
    assert advice() == ("Radeon RX 7900 XTX", build)


@pytest.mark.parametrize(
    ("target", "hip", "build"),
    [("gfx1103", "7.2", "vulkan"), ("gfx1151", "6.4", "vulkan"), ("gfx1151", "7.2", "rocm-7.2.4")],
)
def test_rocm_is_advised_only_for_a_target_that_its_wheel_has(tool, target, hip, build):
    tool("rocminfo", ROCMINFO.replace("gfx1100", target))
    tool("hipconfig", hip)
    assert advice()[1] == build


@pytest.mark.parametrize(("kind", "expected"), [("DISCRETE_GPU", ("Arc", "vulkan")), ("CPU", None)])
def test_vulkan(tool, kind, expected):
    tool("vulkaninfo", f"GPU0:\n\tdeviceType  = PHYSICAL_DEVICE_TYPE_{kind}\n\tdeviceName  = Arc")
    assert advice() == expected


def test_no_advice_without_a_gpu_that_goes_unused(tool):
    assert advice() is None
    tool("nvidia-smi", "NVIDIA-SMI has failed", status=9)
    assert advice() is None
    tool("nvidia-smi", nvidia("13.2"))
    assert gpu.find_unused_gpu([*CPU, Device("CUDA0", "RTX", 10**9, is_gpu=True)]) is None


@pytest.mark.parametrize("hidden", ["", "-1"])
def test_no_advice_for_a_gpu_that_the_user_hid(tool, monkeypatch, hidden):
    tool("nvidia-smi", nvidia("13.2"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", hidden)
    assert advice() is None


@pytest.mark.parametrize("has_pip", [True, False])
def test_the_command_keeps_the_pinned_version_and_this_environment(tool, monkeypatch, has_pip):
    tool("nvidia-smi", nvidia("13.2"))
    monkeypatch.setattr(gpu.importlib.util, "find_spec", lambda name: has_pip)
    words = shlex.split(gpu.find_unused_gpu(CPU).command)
    assert words[0] == (sys.executable if has_pip else "uv")
    assert {sys.executable, "--force-reinstall", f"xllamacpp=={version('xllamacpp')}"} <= set(words)
