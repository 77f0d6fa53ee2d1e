"""The process that loads ctransformers, which aborts on a file that it does not understand.

Each request is a line of JSON on stdin. Each reply is a length and that many bytes.
"""

import ctypes
import json
import os
import sys
from typing import Any

import ctransformers

_FLOAT_BYTES = 4


def _tokenize(model: Any, text: str) -> list[int]:
    # Its own `tokenize` allows one token per character, and overruns that on other scripts.
    data = text.encode()
    tokens = (ctypes.c_int * (3 * len(data) + 4))()
    return list(tokens[: model.ctransformers_llm_tokenize(data, False, tokens)])


def _evaluate(model: Any, tokens: list[int], kept: int) -> bytes:
    array, size = (ctypes.c_int * len(tokens))(*tokens), len(tokens)
    if not model.ctransformers_llm_batch_eval(array, size, kept, size, model.config.threads):
        raise SystemExit(1)
    logits, count = model.ctransformers_llm_logits_data(), model.ctransformers_llm_logits_size()
    return ctypes.string_at(logits, count * _FLOAT_BYTES)


def _serve() -> None:
    # The library prints to stdout.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    model = None
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if "model" in request:
            config = ctransformers.Config(**request["config"])
            model, reply = ctransformers.LLM(request["model"], config=config), b""
        elif "texts" in request:
            reply = json.dumps([_tokenize(model, text) for text in request["texts"]]).encode()
        else:
            reply = _evaluate(model, request["tokens"], request["kept"])
        replies.write(len(reply).to_bytes(4) + reply)
        replies.flush()


if __name__ == "__main__":
    _serve()
