"""Anchors, windows and healing. The real vocabularies run through the real engine."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tiny
from support.driver import start_driver
from support.scripted import cursor_in, scripted_session, text_of

from infill_lsp.model.gguf.families import load_families
from infill_lsp.model.gguf.profile import read_profile
from infill_lsp.prompt.encoder import Encoder
from infill_lsp.settings import Settings

PRE, SUF, MID = "<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"
LONG = [f"value_{number} = {number}\n" for number in range(2000)]


async def spelled(pipeline, buffer):
    prompt = await pipeline.prompt(cursor_in(buffer))
    return text_of(prompt.tokens).replace("# a.py\n", "", 1) + prompt.constraint.text


async def test_typing_goes_after_the_middle_marker_across_lines_and_pairs():
    pipeline = scripted_session()
    for typed, paired in [("", ""), ("f", ""), ("f(", ")"), ('f("', '")'), ("f(1)\n  g", "")]:
        prompt = await spelled(pipeline, f"a\n{typed}▮{paired}\nz\n")
        assert prompt == f"{PRE}a\n{SUF}\nz\n{MID}{typed}"


@pytest.mark.parametrize(
    ("buffer", "prompt"),
    [
        ("A\nb\nc▮\nz\n", f"{PRE}A\nb\n{SUF}\nz\n{MID}c"),
        ("a\nb\nc▮\nZ\n", f"{PRE}a\nb\n{SUF}\nZ\n{MID}c"),
        ("a▮\nz\n", f"{PRE}{SUF}\nz\n{MID}a"),
        ("a\nb(▮, c)\nz\n", f"{PRE}a\n{SUF}, c)\nz\n{MID}b("),
        ("a\n" + "b\n" * 200 + "c▮\nz\n", f"{PRE}a\n" + "b\n" * 200 + f"{SUF}\nz\n{MID}c"),
    ],
    ids=["above changed", "below changed", "backspace", "real text right", "much typed"],
)
async def test_what_moves_the_anchor(buffer, prompt):
    pipeline = scripted_session()
    await spelled(pipeline, "a\nb▮\nz\n")
    assert await spelled(pipeline, buffer) == prompt


async def test_the_plain_layout():
    prompt = await spelled(scripted_session(layout="plain"), "a\nf(▮)\nz\n")
    assert prompt == f"{PRE}a\nf({SUF})\nz\n{MID}"


def at_line(number):
    return "".join([*LONG[:number], "▮\n", *LONG[number:]])


@given(st.integers(0, len(LONG)), st.integers(64, 2000))
async def test_the_window_is_whole_lines_within_the_budget(number, budget):
    prompt = await spelled(scripted_session(prompt_tokens=budget), at_line(number))
    above, below = prompt.removeprefix(PRE).removesuffix(MID).split(SUF)
    assert len(above) + len(below) <= budget
    assert ("\n" + "".join(LONG[:number])).endswith("\n" + above)
    assert ("\n" + "".join(LONG[number:])).startswith(below)
    assert len(above) >= min(budget // 4, len("".join(LONG[:number])))
    assert below.endswith("\n") or budget < 80


async def test_nearby_anchors_share_the_first_line():
    pipeline = scripted_session()
    prompts = [await spelled(pipeline, at_line(number)) for number in (1000, 1005, 990, 1500)]
    firsts = [prompt.partition("\n")[0] for prompt in prompts]
    assert firsts[0] == firsts[1] == firsts[2] != firsts[3]


async def test_a_minified_line_keeps_to_the_budget_and_to_its_anchor():
    pipeline, half = scripted_session(), "a=1;" * 250_000
    first = await spelled(pipeline, f"{half}b▮{half}")
    assert len(first) < 1100
    assert await spelled(pipeline, f"{half}bc▮{half}") == first + "c"


@pytest.fixture(params=["starcoder2", "deepseek-coder", "llama2"])
async def real(request, vocab_folder, tmp_path):
    vocab = tiny.read_vocab(vocab_folder / f"{request.param}.gguf")
    if request.param == "llama2":
        vocab = tiny.codellama(vocab).appended("<tool_call>", "\t\t", kind=4)
    path = tiny.write_model(tmp_path / "model.gguf", vocab)
    pipeline = await start_driver(read_profile(path, load_families()), Settings(), gpu=False)
    yield pipeline
    pipeline.engine.stop()


async def test_source_text_comes_back_whole_and_never_as_a_marker(real):
    vocabulary = real.profile.vocabulary
    special = [token for token in range(len(vocabulary)) if vocabulary.is_special(token)]
    words = [vocabulary.spellings[token].replace("▁<", " <") for token in special[:40]]
    words += [" ", "  ", "\n", "\t", "\t\t", "x", "日本", "😀", "ü", '"', "\\", "<", "\u2028"] * 4
    chooser = random.Random(1)
    texts = ["".join(chooser.choices(words, k=chooser.randrange(8))) for _ in range(300)]
    encoded = await Encoder(real.profile, real.engine).encode_all(texts)
    for text, tokens in zip(texts, encoded, strict=True):
        assert vocabulary.bytes_of(tokens).decode() == text
        assert set(special).isdisjoint(tokens)


async def test_healing_loses_nothing_and_allows_only_what_was_typed(real):
    vocabulary = real.profile.vocabulary
    middle = real.profile.markers["MID"].id
    line = '    if total_count:\n\n        return "日本😀" + collections.x'
    for end in range(len(line) + 1):
        prompt = await real.prompt(cursor_in(f"a\n{line[:end]}▮\n"))
        kept = vocabulary.bytes_of(prompt.tokens[prompt.tokens.index(middle) + 1 :])
        assert kept.decode() + prompt.constraint.text == line[:end]
        for token in prompt.constraint.tokens:
            assert vocabulary.piece(token).startswith(prompt.constraint.text.encode())


async def test_healing_backs_up_to_a_token_that_covers_the_word(real):
    vocabulary = real.profile.vocabulary
    constraint = (await real.prompt(cursor_in("x = 1; retur▮\n"))).constraint
    assert constraint.text == " retur"
    assert {b" return", b" returns"} <= set(map(vocabulary.piece, constraint.tokens))
    indented = await real.prompt(replace(cursor_in("if a:\n    ▮\n"), key="other"))
    assert (indented.constraint.text, indented.constraint.tokens) == ("    ", ())
