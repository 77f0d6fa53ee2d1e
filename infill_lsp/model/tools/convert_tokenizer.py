"""Writes a checkpoint's byte-level BPE tokenizer as GGUF metadata."""

from pathlib import Path
from typing import Any

import gguf

from infill_lsp.model.tools.checkpoint import damaged, read_json, unsupported

_GPT2_WORDS = "the GPT-2 pattern"
_EACH_DIGIT = "each digit"
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|%s"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp knows each way of splitting text by a name. A wrong name still loads, and then gives
# subtly wrong tokens, so any other way is refused.
_SPLITTERS: dict[tuple[str, ...], str] = {
    (_GPT2_WORDS,): "gpt-2",
    (_EACH_DIGIT, _GPT2_WORDS): "smollm",
    (_WORDS % r"\p{N}{1,3}",): "llama-bpe",
    (_WORDS % r"\p{N}",): "qwen2",
    ("[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", "[一-龥ࠀ-一가-퟿]+", _EACH_DIGIT): "deepseek-coder",
}


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    file = folder / "tokenizer.json"
    if not file.exists():
        raise unsupported(folder, "no tokenizer.json")
    tokenizer = read_json(file)
    model = tokenizer["model"]
    if model.get("type") != "BPE" or model.get("byte_fallback"):
        raise unsupported(folder, "a SentencePiece or other kind of tokenizer")
    splitter = _SPLITTERS.get(_splitting_steps(tokenizer.get("pre_tokenizer") or {}))
    if splitter is None:
        raise unsupported(folder, "an unknown pre-tokenizer")

    tokens = {id_: (text, gguf.TokenType.NORMAL) for text, id_ in model["vocab"].items()}
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    if max(tokens) >= size:
        raise damaged(file, f"has more tokens than the model's {size}")
    # Embedding tables are often padded to a round size.
    rows = [tokens.get(id_, (f"[PAD{id_}]", gguf.TokenType.UNUSED)) for id_ in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([kind for _, kind in rows])

    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    if not special.merges:
        raise damaged(file, "has no merges")
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _splitting_steps(step: dict[str, Any]) -> tuple[str, ...]:
    match step:
        case {"type": "Sequence", "pretokenizers": steps}:
            return tuple(name for inner in steps for name in _splitting_steps(inner))
        case {"type": "ByteLevel", "add_prefix_space": False}:
            return (_GPT2_WORDS,) if step.get("use_regex", True) else ()
        case {"type": "Digits", "individual_digits": True}:
            return (_EACH_DIGIT,)
        case {"type": "Split", "pattern": {"Regex": str(pattern)}, "behavior": "Isolated"}:
            return (pattern,)
    return ("unknown",)
