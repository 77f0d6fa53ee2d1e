"""The language server over stdio, with a real fill-in-the-middle model."""

import re
import statistics

import pytest
from support.lsp_client import INVOKED, Client

PLUS = "def add(a, b):\n    return a +▮\n"


@pytest.fixture(scope="module")
def client(test_model):
    with Client({"model": test_model, "min_confidence": 0}) as client:
        client.status("ready")
        yield client


def test_mid_word(client):
    buffer = client.open("import colle▮\n\ncounts = collections.Counter()\n")
    assert buffer.completed().startswith("import collections\n")


def test_typing_through(client):
    buffer = client.open("def add(a, b):\n    ret▮\n")
    whole = buffer.completed()
    assert whole == "def add(a, b):\n    return a + b\n"
    buffer.type("u")
    assert buffer.completed() == whole
    assert client.outcome["evaluatedTokens"] == 0


@pytest.mark.parametrize(
    ("before", "line", "result"),
    [
        ("items = [1, 2]\n# Print the length of items.\n", "print(▮)", "print(len(items))"),
        ("# Open a.txt for writing.\n", 'f = open("▮")', 'f = open("a.txt", "w")'),
        ('# Log the smiley ":)".\n', "log(▮)", 'log(":)")'),
        ("def load(url):\n    ", "return fetch(▮, retries=3)", "return fetch(url, retries=3)"),
    ],
)
def test_closers(client, before, line, result):
    assert client.open(f"{before}{line}\n").completed() == f"{before}{result}\n"


def test_a_block_end_is_not_doubled(client):
    text = "function add(a, b) {\n  ▮\n}\n"
    completed = client.open(text, "file:///project/a.js", "javascript").completed()
    assert completed == text.replace("▮", "return a + b;")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_astral_characters(test_model, encoding):
    with Client({"model": test_model}, encoding) as client:
        assert client.capabilities["positionEncoding"] == encoding
        buffer = client.open('def smiles(text):\n    if text.count("😀"▮)\n        return True\n')
        buffer.type(" + ")
        buffer.edit(buffer.cursor - 3, buffer.cursor, "")
        buffer.cursor -= 3
        line = buffer.completed(INVOKED).split("\n")[1]
        assert re.fullmatch(r'    if text.count\("😀"\)[^)"]*:', line)


def test_characters_cut_by_the_token_limit_are_whole(client):
    def limit(tokens):
        settings = {"infill": {"max_tokens": tokens}}
        client.notify("workspace/didChangeConfiguration", settings=settings)

    row = "鬱𠮷饕餮鬱𠮷饕餮"
    try:
        for tokens in (1, 2, 3, 4):
            limit(tokens)
            (item,) = client.open(f"# {row}\n# {row}\n# {row}\n# 鬱▮\nx = 1\n").items()
            assert row[1:].startswith(item["insertText"])
    finally:
        limit(None)


def test_crlf_gives_the_same_prompt(client):
    text = "def sign(a):\n    if a < 0:\n        ▮\n    return 1\n"
    (with_lf,) = client.open(text, "file:///lf/sign.py").items()
    assert client.open(text.replace("\n", "\r\n"), "file:///crlf/sign.py").items() == [with_lf]
    assert client.outcome["evaluatedTokens"] == 1


@pytest.mark.parametrize("odd", ["\f", "\u2028"])
def test_edits_below_a_form_feed_land_on_the_right_line(client, odd):
    buffer = client.open(f"# one{odd}two\ndef add(a, b):\n    ▮\n")
    buffer.type("return a +")
    assert buffer.completed().endswith("\n    return a + b\n")


def test_edges(client):
    assert isinstance(client.open("▮").items(), list)
    last_line = client.open("def add(a, b):\n▮")
    assert last_line.completed().startswith("def add(a, b):\n    ")
    buffer = client.open(PLUS)
    (item,) = buffer.items(position={"line": 1, "character": 999})
    assert buffer.accepted(item) == PLUS.replace("▮", " b")


def test_typing_during_load(test_model):
    with Client({"model": test_model}) as client:
        buffer = client.open("def add(a, b):\n    ▮\n")
        asked = []
        for char in "return a +":
            buffer.type(char)
            asked.append(buffer.ask(INVOKED))
            if len(asked) < 10:
                client.notify("$/cancelRequest", id=asked[-1])
        *cancelled, last = map(client.reply_to, asked)
        assert not any(reply.get("result") for reply in cancelled)
        assert buffer.accepted(last["result"][0]) == PLUS.replace("▮", " b")
        assert len(client.sent("infill/outcome")) == 1


def test_a_keystroke_costs_a_few_tokens_and_a_paired_bracket_keeps_the_anchor(client):
    lines = [f"def scale_{n}(value):\n    return value * {n}\n\n\n" for n in range(250)]
    buffer = client.open("".join([*lines[:125], "▮\n", *lines[125:]]))
    buffer.items()
    assert client.outcome["evaluatedTokens"] > 40
    evaluated = {}
    for index, char in enumerate("zq = okapi(wy"):
        buffer.type(char, ")" if char == "(" else "")
        buffer.items()
        evaluated[index, char] = client.outcome["evaluatedTokens"]
    from_the_model = [count for count in evaluated.values() if count]
    print("Tokens evaluated per keystroke:", evaluated)
    assert len(from_the_model) >= 7
    assert statistics.median(from_the_model) <= 4
    assert max(from_the_model) <= 8
