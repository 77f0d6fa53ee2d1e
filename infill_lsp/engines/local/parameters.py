"""From settings to what llama.cpp's server is started with."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from infill_lsp.engines.prompt_cache import SIMILARITY
from infill_lsp.errors import ModelError, UsageError
from infill_lsp.model.gguf.header import read_header
from infill_lsp.model.gguf.profile import Profile
from infill_lsp.model.gguf.splits import parts
from infill_lsp.model.progress import format_size
from infill_lsp.paths import saved_prompts_folder
from infill_lsp.settings import Settings, split_adapter

SMALLEST_CONTEXT = 128

_AUTOMATIC_CONTEXT = 4096
# A prefill stops only between batches. Below 16, a CPU evaluates a third more slowly.
_CPU_BATCH, _GPU_BATCH = 16, 512
_USUAL_SIMILARITY = 0.1
_SET_ASIDE_TOKENS = 4096
_SET_ASIDE_MIB = 256, 2048


def engine_parameters(profile: Profile, settings: Settings, *, gpu: bool) -> dict[str, Any]:
    """Named as in llama.cpp, except for `threads`, `flash_attention`, `cache_type` and `lora`."""
    model = profile.header.path
    if not profile.header.tensors and not profile.header.get("split.count", int):
        raise ModelError(
            f"{model} holds a vocabulary but no weights",
            "Name a full model; `infill check --static` can inspect this one.",
        )
    if not gpu:
        _require_memory(model)
    batch = settings.batch_size or (_GPU_BATCH if gpu else _CPU_BATCH)
    least, most = _SET_ASIDE_MIB
    return {
        # The parts of a split model are found by its name, which a link may change.
        "model": str(model.absolute() if len(parts(model)) > 1 else model.resolve()),
        "threads": settings.threads or -1,
        "flash_attention": _flash_attention(settings, gpu),
        "cache_type": settings.cache_type,
        "lora": [_adapter(entry) for entry in settings.lora],
        "n_ctx": context_size(profile, settings) * settings.parallel,
        "n_parallel": settings.parallel,
        "n_batch": max(batch, settings.parallel),
        "n_ubatch": batch,
        "n_gpu_layers": settings.gpu_layers,
        "sleep_idle_seconds": settings.idle_seconds or -1,
        # Among several slots, a high one would send a growing prompt from slot to slot.
        "slot_prompt_similarity": SIMILARITY if settings.parallel == 1 else _USUAL_SIMILARITY,
        "slot_save_path": f"{saved_prompts_folder()}/",
        "cache_ram_mib": min(max(_SET_ASIDE_TOKENS * bytes_per_token(profile) >> 20, least), most),
    }


def fingerprint(parameters: dict[str, Any], names: Iterable[str]) -> str:
    """Changes with the named parameters, the engine's build, and the model's files."""
    stamps = []
    for path in (parameters["model"], *(path for path, _ in parameters["lora"])):
        with suppress(OSError):
            status = Path(path).stat()
            stamps.append((status.st_size, status.st_mtime_ns))
    made_of = [version("xllamacpp"), stamps, [parameters[name] for name in sorted(names)]]
    return hashlib.sha256(json.dumps(made_of).encode()).hexdigest()[:16]


def bytes_per_token(profile: Profile) -> int:
    """Of the key and value cache at 16 bits; an estimate for unusual architectures."""
    architecture = profile.header.get("general.architecture", str)

    def number(name: str) -> int | None:
        return profile.header.get(f"{architecture}.{name}", int)

    heads = number("attention.head_count") or 1
    width = number("attention.key_length") or (number("embedding_length") or 1) // heads
    return max(
        1, 4 * (number("block_count") or 1) * (number("attention.head_count_kv") or heads) * width
    )


def _require_memory(model: Path) -> None:
    """The engine would start, and then read the file from disk again for every token."""
    size, memory = sum(part.stat().st_size for part in parts(model)), psutil.virtual_memory().total
    if size > memory:
        raise ModelError(
            f"{model.name} is too large for this machine: it takes {format_size(size)}, "
            f"and there is {format_size(memory)} of memory",
            "Choose a smaller one from `infill models list`, or use a server.",
        )


def _flash_attention(settings: Settings, gpu: bool) -> str:
    is_quantized = settings.cache_type != "f16"
    if is_quantized and settings.flash_attention == "off":
        raise UsageError(
            f"A cache_type of {settings.cache_type} needs flash attention",
            "Set flash_attention to auto, or cache_type to f16.",
        )
    # On a CPU it gains nothing.
    is_better_off = settings.flash_attention == "auto" and not gpu and not is_quantized
    return "off" if is_better_off else settings.flash_attention


def _adapter(entry: str) -> tuple[str, float]:
    path, scale = split_adapter(entry)
    if not path.is_file():
        raise ModelError(f"The LoRA adapter {path} is not a file", "Correct the setting lora.")
    with suppress(ModelError):
        if read_header(path).get("general.type", str) == "adapter":
            return str(path), scale
    raise ModelError(
        f"{path} is not a LoRA adapter", "Name a file made by llama.cpp's convert_lora_to_gguf.py."
    )


def context_size(profile: Profile, settings: Settings) -> int:
    size = settings.context_size or _AUTOMATIC_CONTEXT
    if size < SMALLEST_CONTEXT:
        raise UsageError(
            f"A context_size of {size} leaves no room for a prompt",
            f"Use at least {SMALLEST_CONTEXT}, or 0 for automatic.",
        )
    # The server never gives a sequence more than the model was trained on.
    return min(size, profile.context_length or size)
