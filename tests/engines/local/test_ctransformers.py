"""ctransformers beside the embedded engine, and the sampler that it needs."""

import os
import signal

import numpy as np
import pytest
from support import tiny
from support.command import assert_one_line, infill
from support.driver import load

from infill_lsp.engines.local.sampler import Sampler
from infill_lsp.engines.opening import Observer
from infill_lsp.engines.protocol import Constraint, Sampling
from infill_lsp.errors import EngineError
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.settings import Settings

SOURCE = "def naïve(x):\n\treturn '日本語' * 12  # <PRE> hello world\n"


async def start(model, engine="ctransformers", **settings):
    chosen = Settings(model=str(model), engine=engine, threads=1, **settings)
    return (await load(chosen, Observer())).driver


async def test_it_gives_the_embedded_engines_greedy_tokens(vocab_folder, tmp_path, monkeypatch):
    def with_attention(*arguments, scripted=tiny._tensors):
        """So that a token depends on the whole prompt, and a stale cache would show."""
        tensors, random = scripted(*arguments), np.random.default_rng(2)
        for name in ("attn_q", "attn_k", "attn_v", "attn_output"):
            tensors[f"blk.0.{name}"] = random.normal(scale=0.15, size=(tiny.WIDTH, tiny.WIDTH))
        return tensors

    monkeypatch.setattr(tiny, "_tensors", with_attention)
    vocab = tiny.codellama(tiny.read_vocab(vocab_folder / "llama2.gguf"))
    # With a single head, which no real model has, ctransformers evaluates a batch wrongly.
    heads = {"llama.attention.head_count": 2, "llama.attention.head_count_kv": 2}
    model = tiny.write_model(tmp_path / "random.gguf", vocab, seed=1, metadata=heads)
    said = {}
    for name in ("embedded", "ctransformers"):
        pipeline = await start(model, name)
        said[name] = []
        for text in (SOURCE, SOURCE.replace("return", "yield"), SOURCE):
            prompt = [1, *await Encoder(pipeline.profile, pipeline.engine).encode(text)]
            steps = pipeline.engine.generate(prompt, 12, Constraint(), Sampling())
            said[name].append((prompt, [step.token async for step in steps]))
        pipeline.engine.stop()
    assert said["ctransformers"] == said["embedded"]
    first, other, again = (reply for _, reply in said["embedded"])
    assert first == again != other
    assert len(set(first)) > 6


async def test_a_common_beginning_is_not_evaluated_again(greeter):
    engine = (await start(greeter)).engine
    await engine.prefill([300] * 40)
    usage = await engine.prefill([300] * 35 + [301] * 2)
    engine.stop()
    assert (usage.cached_tokens, usage.evaluated_tokens) == (35, 2)


@pytest.mark.parametrize(("blow", "cause"), [("SIGSEGV", "stopped"), ("SIGSTOP", "silent")])
async def test_a_crash_or_a_freeze_is_an_error_and_no_more(greeter, blow, cause):
    engine = (await start(greeter)).engine
    engine._timeout = 2
    os.kill(engine.pid, getattr(signal, blow))
    with pytest.raises(EngineError, match=cause):
        await engine.prefill([1, 300])
    engine.stop()


@pytest.mark.parametrize("weights", [True, False])
def test_a_file_that_it_cannot_load_names_the_engine_that_can(tmp_path, weights):
    # We refuse Gemma's vocabulary ourselves; the file without weights reaches the library.
    vocab = tiny.codegemma() if weights else tiny.sentencepiece()
    model = tiny.write_model(tmp_path / "m.gguf", vocab, weights=weights)
    done = infill("complete", "--engine", "ctransformers", "-m", model, "--in-prefix", "")
    assert_one_line(done, 1, "ctransformers cannot load", "the embedded engine")


@pytest.mark.parametrize(
    ("sampling", "drawn"),
    [
        ({}, {0, 1, 2, 3}),
        ({"temperature": 0}, {0}),
        ({"top_k": 2}, {0, 1}),
        ({"top_p": 0.85}, {0, 1, 2}),
        ({"min_p": 0.5}, {0, 1}),
        ({"typical_p": 0.1}, {1}),
        ({"logit_bias": ((0, -np.inf), (2, -np.inf))}, {1, 3}),
        ({"temperature": 0, "repeat_penalty": 2}, {1}),
        ({"temperature": 0, "presence_penalty": 0.6}, {1}),
        ({"temperature": 0, "presence_penalty": 0.3}, {0}),
        ({"temperature": 0, "frequency_penalty": 0.3}, {1}),
        ({"mirostat": 1, "mirostat_tau": 0}, {0}),
        ({"mirostat": 2, "mirostat_tau": 0}, {0}),
        ({"mirostat": 1, "top_k": 1}, {0, 1, 2, 3}),
        ({"mirostat": 2, "top_k": 1}, {0, 1, 2, 3}),
    ],
)
def test_each_sampler_takes_effect(sampling, drawn):
    sampler = Sampler(Sampling(**{"temperature": 1, **sampling}))
    logits = np.log([0.5, 0.3, 0.12, 0.08])
    assert {sampler.choose(logits, [0, 0]) for _ in range(200)} == drawn
