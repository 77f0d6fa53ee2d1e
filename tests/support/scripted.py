"""An engine that says what a test wants, for the shaping rules and for faults."""

import tempfile
from functools import cache
from pathlib import Path

from infill_lsp.engines.protocol import Engine, Step, Usage
from infill_lsp.model.gguf.families import load_families
from infill_lsp.model.gguf.profile import read_profile
from infill_lsp.settings import Settings
from infill_lsp.text.cursor import Cursor
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot
from support import tiny
from support.driver import Driver

QWEN_MARKERS = (
    "<|fim_prefix|>",
    "<|fim_middle|>",
    "<|fim_suffix|>",
    "<|repo_name|>",
    "<|file_sep|>",
)
VOCAB = tiny.sentencepiece().appended(*QWEN_MARKERS).with_keys(add_space_prefix=False)
_BYTES = VOCAB["<0x00>"]


@cache
def profile():
    with tempfile.TemporaryDirectory() as folder:
        path = tiny.write_model(Path(folder, "scripted.gguf"), VOCAB, weights=False)
        return read_profile(path, load_families())


class ScriptedEngine(Engine):
    """Its tokens are bytes. It repeats the healed text, then says `script`, then EOS.

    An item of the script is a text, a marker's spelling, or a pair of a text and its probability.
    """

    context_size = 16384

    def __init__(self, script=()):
        self.script = [script] if isinstance(script, str) else script
        self.prompts = []
        self.prefills = []
        self.said = ""

    async def tokenize(self, texts):
        return [[_BYTES + byte for byte in text.encode()] for text in texts]

    async def generate(self, prompt, max_tokens, constraint, sampling):
        self.prompts.append(list(prompt))
        self.said = ""
        steps = [(constraint.text, 1.0)] if constraint.text else []
        for item in self.script:
            steps += [item] if isinstance(item, tuple) else _characters(item)
        for count, (text, probability) in enumerate([*steps, ("</s>", 1.0)][:max_tokens], 1):
            is_marker = text in (*QWEN_MARKERS, "</s>")
            token, text = (VOCAB[text], "") if is_marker else (_BYTES, text)
            self.said += text
            yield Step(token, text, probability, usage=Usage(generated_tokens=count))

    async def prefill(self, prompt):
        self.prefills.append(list(prompt))
        return Usage()

    def stop(self):
        pass


def _characters(text):
    return [(text, 1.0)] if text in QWEN_MARKERS else [(char, 1.0) for char in text]


def scripted_session(script=(), **settings):
    return Driver(profile(), ScriptedEngine(script), Settings(**settings))


def text_of(tokens):
    vocabulary = profile().vocabulary
    pieces = (vocabulary.piece(t) or vocabulary.spellings[t].encode() for t in tokens)
    return b"".join(pieces).decode()


def cursor_in(buffer, name="a.py", root=None):
    """`buffer` holds ▮ at the cursor."""
    before, after = buffer.split("▮")
    return Cursor(before + after, len(before), name, (root or Path("/project")) / name, root)


def open_file(path, text, edited_line=None):
    """Another buffer of the editor's."""
    snapshot = Snapshot(text, str(path), path)
    if edited_line is None:
        return snapshot
    offset = sum(len(line) + 1 for line in text.split("\n")[:edited_line])
    return snapshot.edited(TextEdit(offset, offset, ""))


async def context_for(root, buffer, name="main.py", open_files=(), **settings):
    pipeline = scripted_session(**{"context_tokens": 2000, **settings})
    cursor = cursor_in(buffer, name, root)
    await pipeline.prefill(cursor, open_files)
    return text_of((await pipeline.prompt(cursor)).tokens).partition("<|fim_prefix|>")[0]


def accept(cursor, completion):
    text, offset = cursor.text, cursor.offset
    return text[:offset] + completion.text + text[offset + completion.replace :]
