"""Run as a script: loads a GGUF in llama.cpp itself, with none of our code in between."""

import json
import os
import sys
import tempfile

import xllamacpp

model, request = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.hostnames = [f"{folder}/engine.sock"]
    params.n_ctx = 256
    params.n_parallel = 1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
    server = xllamacpp.Server(params)
    print(json.dumps(server.handle_completions(json.loads(request))), flush=True)
os._exit(0)
