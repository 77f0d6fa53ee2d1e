"""The engine's process, and the only file that loads llama.cpp.

With `--devices` it lists the compute devices. Otherwise it reads one line of JSON from stdin,
starts the server, prints its address, and lives until stdin closes: that is, until its parent
ends, however that happens.
"""

import json
import os
import shutil
import sys
from typing import Any

import xllamacpp

_ERRORS_ONLY = 1
_PROMPT_CACHE_MIB = 512


def _devices() -> list[dict[str, Any]]:
    return [
        {
            "name": device["name"],
            "description": device["description"],
            "memory": device["memory_total"],
            "is_gpu": device["type"].name.endswith("GPU"),
        }
        for device in xllamacpp.get_device_info()
    ]


def _parameters(request: dict[str, Any]) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = request["model"]
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = request["threads"]
    flash_attention = {"auto": -1, "off": 0, "on": 1}[request["flash_attention"]]
    parameters.flash_attn_type = xllamacpp.llama_flash_attn_type(flash_attention)
    parameters.verbosity = _ERRORS_ONLY
    parameters.ui = parameters.endpoint_slots = False
    parameters.cors_origins = "http://infill.invalid"
    parameters.cache_ram_mib = _PROMPT_CACHE_MIB
    # Any prompt less alike than this is saved before it is overwritten, and so can come back.
    parameters.slot_prompt_similarity = 0.9
    # Sliding-window models can roll back to an earlier token only with the full cache.
    parameters.swa_full = True
    # We never chat, and a template that the server cannot parse would stop it from starting.
    parameters.use_jinja = False
    parameters.chat_template = "chatml"
    for name, value in request["parameters"].items():
        setattr(parameters, name, value)
    return parameters


def _serve() -> None:
    request = json.loads(sys.stdin.readline())
    try:
        server = xllamacpp.Server(_parameters(request))
        print(server.listening_address, flush=True)
        # From here on, llama.cpp's messages could quote the user's code.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        sys.stdin.read()
    finally:
        shutil.rmtree(request["folder"], ignore_errors=True)
        # The server's own shutdown waits for work that nobody wants any more.
        os._exit(0)


if __name__ == "__main__":
    if sys.argv[1:] == ["--devices"]:
        print(json.dumps(_devices()))
    else:
        _serve()
