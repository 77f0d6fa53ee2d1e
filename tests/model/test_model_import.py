import json

import numpy as np
import pytest
from tiny_checkpoint import (
    CONFIG,
    next_token_logprobs,
    save_tensors,
    tokenizer,
    weights,
    write_checkpoint,
)

from infill_lsp.errors import ModelError
from infill_lsp.model.gguf.header import read_header
from infill_lsp.model.store.locate import find_model

LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.fixture
def folder(tmp_path):
    return write_checkpoint(tmp_path / "My Model")


@pytest.fixture
def refusal(models, folder, store):
    def refuse():
        with pytest.raises(ModelError) as caught:
            models("import", folder)
        assert list(store.glob("*")) == []
        return str(caught.value)

    return refuse


@pytest.mark.parametrize(
    ("dtype", "changes"),
    [
        ("bfloat16", {}),
        ("float16", {"tie_word_embeddings": False, "rope_scaling": LLAMA3_ROPE}),
        ("float32", {"attention_bias": True, "rope_scaling": {"rope_type": "linear", "factor": 4}}),
    ],
)
def test_the_engine_computes_what_the_checkpoint_would(models, folder, ask_engine, dtype, changes):
    models("import", write_checkpoint(folder, dtype, **changes), "-o", "out.gguf")
    prompt = list(range(10, 90, 2))
    # The engine withholds its probabilities when it picks half of a UTF-8 character.
    reply = ask_engine("out.gguf", prompt=prompt, max_tokens=1, n_probs=20, grammar='root ::= "a"')
    top = reply["logprobs"]["content"][0]["top_logprobs"]
    expected = next_token_logprobs(prompt, **changes)
    assert len(top) == 20
    # Rounding to Q8_0 moves these by up to 0.2; wrong row order or scaling, by more than 2.
    for choice in top:
        assert choice["logprob"] == pytest.approx(expected[choice["id"]], abs=0.4)


def test_an_import_keeps_the_tokenizer_and_is_usable_by_name(models, folder):
    printed = models("import", folder).stdout
    path = find_model("my-model-q8_0", gpu=False).path
    assert printed == f"{path}\n"
    keys = {key.rpartition(".")[2]: value for key, value in read_header(path).metadata.items()}
    assert keys["tokens"][256:260] == ["ab", "<|endoftext|>", "<tool>", "[PAD259]"]
    assert keys["token_type"][256:260] == [1, 3, 4, 5]
    assert (keys["pre"], keys["merges"]) == ("smollm", ["a b"])
    assert (keys["eos_token_id"], keys["add_bos_token"]) == (257, False)
    with pytest.raises(ModelError, match="already exists"):
        models("import", folder)
    models("rm", "my-model-q8_0")
    assert not path.exists()


def test_shards_give_the_same_file(models, folder, tmp_path):
    models("import", folder, "-o", "whole.gguf")
    (folder / "model.safetensors").unlink()
    tensors = list(weights(CONFIG).items())
    save_tensors(folder / "model-1.safetensors", dict(tensors[:5]))
    with pytest.raises(ModelError, match="all the safetensors files"):
        models("import", folder, "-o", "shards.gguf")
    save_tensors(folder / "model-2.safetensors", dict(tensors[5:]))
    models("import", folder, "-o", "shards.gguf")
    assert (tmp_path / "shards.gguf").read_bytes() == (tmp_path / "whole.gguf").read_bytes()


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        ("config.json", {"model_type": "qwen2"}),
        ("config.json", {"hidden_act": "gelu"}),
        ("config.json", {"rope_scaling": {"type": "yarn"}}),
        ("tokenizer.json", {"model": {"type": "Unigram"}}),
        ("tokenizer.json", {"model": {**tokenizer()["model"], "byte_fallback": True}}),
        ("tokenizer.json", {"pre_tokenizer": {"type": "Whitespace"}}),
    ],
)
def test_other_models_are_sent_to_llama_cpps_converter(folder, refusal, file, changes):
    (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | changes))
    assert "convert_hf_to_gguf.py" in refusal()


def test_a_tensor_that_llama_lacks_is_not_dropped_in_silence(folder, refusal):
    save_tensors(folder / "model-2.safetensors", {"model.layers.0.q_norm.weight": np.ones(4)})
    assert "the tensor model.layers.0.q_norm.weight" in refusal()


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_cut_or_missing_file_is_named(folder, refusal, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:-10])
    assert refusal().startswith(str(folder / file))
    (folder / file).unlink()
    assert file.removeprefix("model.") in refusal()


@pytest.mark.parametrize("changes", [{"hidden_size": "wide"}, {"num_attention_heads": 0}])
def test_a_wrong_field_is_one_line(folder, refusal, changes):
    (folder / "config.json").write_text(json.dumps(CONFIG | changes))
    assert "hold a wrong one" in refusal()
