"""A tiny Llama checkpoint with random weights, and what `transformers` would compute from it."""

import json

import numpy as np
from safetensors import TensorSpec, serialize_file

CONFIG = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 48,  # Not a multiple of Q8_0's block.
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "vocab_size": 264,
    "max_position_embeddings": 256,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100.0,
    "bos_token_id": 257,
    "eos_token_id": 257,
    "tie_word_embeddings": True,
}
HEAD = 32


def tokenizer():
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    spellings = [*map(chr, visible), *map(chr, range(0x100, 0x200 - len(visible))), "ab"]
    steps = [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
    ]
    return {
        "added_tokens": [
            {"id": 257, "content": "<|endoftext|>", "special": True},
            {"id": 258, "content": "<tool>", "special": False},
        ],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {
            "type": "BPE",
            "vocab": {spelling: token for token, spelling in enumerate(spellings)},
            "merges": [["a", "b"]],
        },
    }


def weights(config):
    shapes = {"model.embed_tokens": (264, 64), "model.norm": (64,)}
    if not config["tie_word_embeddings"]:
        shapes["lm_head"] = (264, 64)
    for layer in range(2):
        for name, shape in {
            "input_layernorm": (64,),
            "post_attention_layernorm": (64,),
            "self_attn.q_proj": (64, 64),
            "self_attn.k_proj": (32, 64),
            "self_attn.v_proj": (32, 64),
            "self_attn.o_proj": (64, 64),
            "mlp.gate_proj": (48, 64),
            "mlp.up_proj": (48, 64),
            "mlp.down_proj": (64, 48),
        }.items():
            shapes[f"model.layers.{layer}.{name}"] = shape
    random, tensors = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        tensors[f"{name}.weight"] = random.normal(len(shape) == 1, 0.15, shape)
        if config.get("attention_bias") and "self_attn" in name:
            tensors[f"{name}.bias"] = random.normal(0, 0.5, shape[0])
    return tensors


def save_tensors(path, tensors, dtype="bfloat16"):
    if dtype == "bfloat16":
        raw = {name: (v.astype("f4").view("u4") >> 16).astype("u2") for name, v in tensors.items()}
    else:
        raw = {name: values.astype(dtype) for name, values in tensors.items()}
    specs = {
        name: TensorSpec(dtype=dtype, shape=v.shape, data_ptr=v.ctypes.data, data_len=v.nbytes)
        for name, v in raw.items()
    }
    serialize_file(specs, path)


def write_checkpoint(folder, dtype="bfloat16", **changes):
    config = CONFIG | changes
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer()))
    save_tensors(folder / "model.safetensors", weights(config), dtype)
    return folder


def next_token_logprobs(tokens, **changes):
    config = CONFIG | changes
    tensors = weights(config)
    angles = np.outer(np.arange(len(tokens)), np.tile(_frequencies(config), 2))

    def linear(name, x):
        return x @ tensors[f"{name}.weight"].T + tensors.get(f"{name}.bias", 0)

    def norm(name, x):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-5) * tensors[f"{name}.weight"]

    def rotate(x):
        first, second = np.split(x, 2, axis=-1)
        return x * np.cos(angles) + np.hstack([-second, first]) * np.sin(angles)

    x = tensors["model.embed_tokens.weight"][tokens]
    for layer in ("model.layers.0", "model.layers.1"):
        inner = norm(f"{layer}.input_layernorm", x)
        q, k, v = (linear(f"{layer}.self_attn.{part}_proj", inner) for part in "qkv")
        heads = []
        for query in np.split(q, 2, axis=-1):
            scores = np.tril(np.exp(rotate(query) @ rotate(k).T / HEAD**0.5))
            heads.append(scores / scores.sum(-1, keepdims=True) @ v)
        x = x + linear(f"{layer}.self_attn.o_proj", np.hstack(heads))
        inner = norm(f"{layer}.post_attention_layernorm", x)
        gate, up = (linear(f"{layer}.mlp.{part}_proj", inner) for part in ("gate", "up"))
        x = x + linear(f"{layer}.mlp.down_proj", gate / (1 + np.exp(-gate)) * up)
    output = "model.embed_tokens" if config["tie_word_embeddings"] else "lm_head"
    logits = linear(output, norm("model.norm", x[-1]))
    return logits - np.log(np.exp(logits).sum())


def _frequencies(config):
    plain = config["rope_theta"] ** -(np.arange(0, HEAD, 2) / HEAD)
    rope = config.get("rope_scaling")
    if not rope:
        return plain
    if rope["rope_type"] == "linear":
        return plain / rope["factor"]
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    wavelengths = 2 * np.pi / plain
    kept = ((rope["original_max_position_embeddings"] / wavelengths - low) / (high - low)).clip(
        0, 1
    )
    return kept * plain + (1 - kept) * plain / rope["factor"]
