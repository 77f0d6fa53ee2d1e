"""The shaping rules, as data: a buffer, what the model says, and the buffer after accepting."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.scripted import accept, cursor_in, scripted_session

from infill_lsp.shaping.cursor_context import CursorContext
from infill_lsp.shaping.shape import shape as shape_reply
from infill_lsp.shaping.stop import Stop

NOTHING = None


async def check(buffer, says, result, name="a.py", invoked=False, **settings):
    cursor = cursor_in(buffer, name)
    pipeline = scripted_session(says, **settings)
    (completion,) = await pipeline.suggest(cursor, invoked=invoked)
    assert (accept(cursor, completion) if completion.text else NOTHING) == result
    return completion, pipeline.engine


RIGHT_SIDE = [
    ("print(▮)", "len(x))", "print(len(x))"),
    ("print(▮)", "len(x)", "print(len(x))"),
    ("print(▮)", "x)\nprint(y)", "print(x)"),
    ("print(▮)", ")", NOTHING),
    ('open("▮")', 'a.txt", "w")', 'open("a.txt", "w")'),
    ('open("▮")', "a.txt", 'open("a.txt")'),
    ('open("▮")', 'a.txt", "w"', 'open("a.txt", "w")'),
    ('open("▮")', 'a.txt").read()', 'open("a.txt").read()'),
    ("log(▮)", '":)")', 'log(":)")'),
    ("log(▮)", '":)"', 'log(":)")'),
    ('log("▮")', ":)", 'log(":)")'),
    ('log("▮")', 'a \\" b")', 'log("a \\" b")'),
    ("if f(▮)", "x):", "if f(x):"),
    ("if f(▮):", "x):", "if f(x):"),
    ("if f(▮):", "x) and g(y):", "if f(x) and g(y):"),
    ("f(g(▮))", "x), y)", "f(g(x), y)"),
    ("f(g(▮))", "x)", "f(g(x))"),
    ("f(g(▮)", "x))", "f(g(x))"),
    ("a = [f(▮)]", "x) for x in y]", "a = [f(x) for x in y]"),
    ("f(▮)", "x  # why (not)", "f(x)"),
    ("f(▮)", "x)  # why", "f(x)  # why"),
    ("f(▮)", "a, g(\n", "f(a, g)"),
    ("f(▮)  ", "x) + 1", "f(x) + 1  "),
    ('print(f"{▮}")', 'name}!")', 'print(f"{name}!")'),
    ("d = {\n    'a': ▮,\n}", "(1, 2),", "d = {\n    'a': (1, 2),\n}"),
    ("d = { ▮ }", "'a': 1}", "d = { 'a': 1 }"),
    ('"""▮"""', 'Add two numbers."""', '"""Add two numbers."""'),
    ("f(▮, retries=3)", "url, retries=3)", "f(url, retries=3)"),
    ("f(▮, retries=3)", "url", "f(url, retries=3)"),
    ("f(▮, retries=3)", "url, retr", "f(url, retries=3)"),
    ("f(▮, retries=3)", "url, timeout=1)", "f(url, timeout=1, retries=3)"),
    ("f(▮) + 1", "g(x)", "f(g(x)) + 1"),
    ('f("▮", 3)', 'a", 4)', 'f("a", 3)'),
    ("x = ▮fetch()", "await ", "x = await fetch()"),
    ('f(▮"")', "sep=", 'f(sep="")'),
    ("x = ▮e", "nam", "x = name"),
]


@pytest.mark.parametrize("invoked", [False, True])
@pytest.mark.parametrize(("buffer", "says", "result"), RIGHT_SIDE)
async def test_the_right_side_is_neither_doubled_nor_lost(buffer, says, result, invoked):
    await check(buffer, says, result, invoked=invoked)


ROWS = "    [1, 0],\n    [0, 1],\n    [1, 1],\n    [0, 0],"
SHAPES = {
    "doubled block end": ("a.js", "if (a) {\n  ▮\n}", "go();\n}", "if (a) {\n  go();\n}"),
    "block end on the same line": ("a.js", "if (a) {\n  ▮\n}", "go(); }", "if (a) {\n  go();\n}"),
    "block end, indented": ("a.ts", "if (a) {\n  ▮\n}", "go();\n  }", "if (a) {\n  go();\n}"),
    "block end, no grammar": ("a.c", "if (a) {\n  ▮\n}", "go();\n}", "if (a) {\n  go();\n}"),
    "inner block end": (
        "a.js",
        "if (a) {\n  ▮\n}",
        "if (b) {\n    go();\n  }\n}",
        "if (a) {\n  if (b) {\n    go();\n  }\n}",
    ),
    "missing block end": ("a.c", "if (a) {▮", "\n  go();\n}\nb();", "if (a) {\n  go();\n}"),
    "doubled indentation": ("a.py", "if ok:\n    ▮", "    go()", "if ok:\n    go()"),
    "doubled in a body": ("a.py", "if a:\n  b()\n  ▮", "  c()", "if a:\n  b()\n  c()"),
    "needed indentation": (
        "a.py",
        "if a:\n    if b:\n    ▮",
        "    go()",
        "if a:\n    if b:\n        go()",
    ),
    "tabs in Go": ("a.go", "func a() {\n▮\n}", "    go1()", "func a() {\n\tgo1()\n}"),
    "tabs in a Makefile": ("Makefile", "all:▮", "\n    cc a.c", "all:\n\tcc a.c"),
    "tabs by example": (
        "a.js",
        "if (a) {\n\t▮\n}",
        "if (b) {\n    go();\n  }",
        "if (a) {\n\tif (b) {\n\t\tgo();\n\t}\n}",
    ),
    "echo": ("a.py", "▮\nsave()", "save()", NOTHING),
    "echo past blank lines": ("a.py", "sa▮\n\nsave()", "ve()\n", NOTHING),
    "only begins like the next line": ("a.py", "▮\nsave()", "save().x\n", "save().x\nsave()"),
    "runs into the suffix": (
        "a.py",
        "▮\nreturn total",
        "total += 1\nreturn total",
        "total += 1\nreturn total",
    ),
    "loop": ("a.py", "def a():\n    ▮", "go()\n    " * 9, "def a():\n    go()"),
    "loop of two lines": (
        "a.py",
        "def a():\n    ▮",
        "b()\n    c()\n    " * 9,
        "def a():\n    b()\n    c()",
    ),
    "loop within a line": ("a.py", "p = os.▮", "path.join(a" + ", '..'" * 99, "p = os.path.join"),
    "row of zeros": ("a.py", "p = ▮", "[0" + ", 0" * 9 + "]", "p = [0" + ", 0" * 9 + "]"),
    "table": ("a.py", "t = {\n▮\n}", ROWS + "\n}", "t = {\n" + ROWS + "\n}"),
    "leaves the block": (
        "a.py",
        "def a():\n    ▮",
        "x = 1\n\n    return x\n\n\ndef b():\n    pass",
        "def a():\n    x = 1\n\n    return x",
    ),
    "leaves a method": (
        "a.py",
        "class A:\n    def a(self):▮",
        "\n        return 1\n\n    def b(self):\n        pass",
        "class A:\n    def a(self):\n        return 1",
    ),
    "a string may dedent": (
        "a.py",
        "def a():\n    ▮",
        'return """\nx\n"""\nb()',
        'def a():\n    return """\nx\n"""',
    ),
    "one line mid-line": ("a.py", "import colle▮", "ctions\nimport os", "import collections"),
    "marker": ("a.py", "n = ▮", ["1", "<|file_sep|>", "more"], "n = 1"),
    "fence": ("a.py", "▮", "```python\nx = 1\n```\nDone.", "x = 1"),
    "closing fence": ("a.py", "def a():\n    ▮", "b()\n    ```\n", "def a():\n    b()"),
    "fence in Markdown": ("a.md", "▮", "```python", "```python"),
    "broken character": ("a.py", "# ▮", "日本\ufffd", "# 日本"),
    "a secret's blank": ("a.py", "# ▮", "the word is ▨   !", "# the word is"),
    "terminal command": ("a.py", "# ▮", "red\x1b[31m", "# red"),
    "carriage return": ("a.py", "def a():\n    ▮", "b()\r\n    c()", "def a():\n    b()\n    c()"),
    "an opener is no fault": ("a.js", "a();\n▮\nb();\n", "if (c) {\n", "a();\nif (c) {\nb();\n"),
}


@pytest.mark.parametrize("shape", SHAPES)
async def test_shape(shape):
    name, buffer, says, result = SHAPES[shape]
    await check(buffer, says, result, name)


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "an opener is no fault"])
async def test_shape_when_invoked(shape):
    name, buffer, says, result = SHAPES[shape]
    await check(buffer, says, result, name, invoked=True)


BY_HAND = [
    ("a = 1\n▮\n", "b = 2\nc = 3\n\nd = 4", "a = 1\nb = 2\nc = 3\n", "a = 1\nb = 2\n"),
    ("x = ▮", "f(\n    1,\n)\ny = 2", "x = f(\n    1,\n)", "x = f("),
    (
        "def a():\n    for x in y:\n        b()\n        ▮",
        "c()\n    return x\n\ndef z():",
        "def a():\n    for x in y:\n        b()\n        c()\n    return x",
        "def a():\n    for x in y:\n        b()\n        c()",
    ),
    ("a = 1\n▮\n", "b = = 2", "a = 1\nb = = 2\n", NOTHING),
]


@pytest.mark.parametrize(("buffer", "says", "invoked", "automatic"), BY_HAND)
async def test_asking_by_hand_gets_more(buffer, says, invoked, automatic):
    await check(buffer, says, invoked, invoked=True)
    await check(buffer, says, automatic)


@pytest.mark.parametrize(
    ("name", "buffer", "says"),
    [("a.js", "a();\n▮\n", "let 1 b;"), ("a.ts", "let a: x▮;\n", " number")],
)
async def test_a_suggestion_that_breaks_parsing_code_is_dropped(name, buffer, says):
    await check(buffer, says, NOTHING, name)


async def test_code_that_did_not_parse_is_no_reason_to_drop():
    await check("a = = 1\nb = ▮", "2", "a = = 1\nb = 2")


async def test_generation_stops_when_the_rules_know_the_end():
    _, engine = await check("x = ▮", "1\n" + "y = 2\n" * 10, "x = 1")
    assert engine.said == " 1\n"


async def test_a_block_cut_by_the_limit_keeps_whole_lines():
    completion, _ = await check(
        "def a():\n    ▮", "b()\n    long_name()", "def a():\n    b()", max_tokens=12
    )
    assert completion.stop == "limit"


CONFIDENCE = [
    ("x = ▮", ["items.sort(", ("key", 0.3), ")"], "x = items.sort"),
    ("x = ▮", ["total + ", ("count", 0.3)], "x = total"),
    ("x = ▮", ["total + cou", ("nt", 0.3)], "x = total"),
    ("x = ▮", ["a", (".b", 0.3)], NOTHING),
    ("x = ▮", [("first", 0.3), ".second"], NOTHING),
    ("x = ▮", [("one", 0.8), (" + two", 0.8), (" + three", 0.7)], "x = one + two"),
    ("f(▮)", ["name, ", ("other", 0.2), ")"], "f(name)"),
    ("def a():\n    ▮", ["b()\n    c(", ("1", 0.2), ")"], "def a():\n    b()"),
    ("x = ▮", ["1", ("\n", 0.4)], "x = 1"),
]


@pytest.mark.parametrize(("buffer", "says", "result"), CONFIDENCE)
async def test_an_automatic_suggestion_is_cut_to_its_confident_part(buffer, says, result):
    await check(buffer, says, result, min_confidence=0.5)


@pytest.mark.parametrize("settings", [{"invoked": True}, {"min_confidence": 0}])
async def test_the_best_guess_is_not_cut(settings):
    completion, _ = await check("x = ▮", [("a", 0.5), (".b", 0.2)], "x = a.b", **settings)
    assert completion.confidence == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("name", "buffer", "is_comment"),
    [
        ("a.py", "x = 1  # the ▮", True),
        ("a.py", 'def a():\n    """First.\n\n    The ▮\n    """\n', True),
        ("a.js", "/*\n * The ▮\n */\n", True),
        ("a.lua", "-- the ▮", True),
        ("a.py", 'x = "# the " + ▮', False),
        ("a.js", "/* a */ x = ▮", False),
    ],
)
async def test_comments_can_be_turned_off(name, buffer, is_comment):
    filled = buffer.replace("▮", "end")
    await check(buffer, "end", NOTHING if is_comment else filled, name, comments=False)
    await check(buffer, "end", filled, name, comments=False, invoked=True)


CODE = st.text("ab1 ,;:.#\"'`\\()[]{}\n\t😀", max_size=14)


@given(left=CODE, right=CODE, says=CODE, invoked=st.booleans())
async def test_every_edit_is_one_that_editors_can_show(left, right, says, invoked):
    cursor = cursor_in(f"{left}▮{right}")
    (completion,) = await scripted_session(says).suggest(cursor, invoked=invoked)
    assert completion.replace <= len(cursor.right)
    remaining = iter(completion.text.partition("\n")[0])
    assert all(char in remaining for char in cursor.right[: completion.replace])


@pytest.mark.parametrize("says", ["a:\n  b()\nif d", "a:\n  b()\nif d > 1:\n  c()"])
async def test_asking_by_hand_may_bridge_a_gap_with_several_lines(says):
    await check("if ▮ > 1:\n  c()", says, "if a:\n  b()\nif d > 1:\n  c()", invoked=True)


async def test_a_bridge_does_not_double_the_right_sides_indentation():
    await check("if a▮  go()", ":\n    go()\n", "if a:\n    go()", invoked=True)


def test_the_filters_that_changed_a_reply_are_named():
    context = CursorContext(cursor_in("print(▮)\n"), invoked=False)
    shaped = shape_reply("len(x))<|cursor|>", Stop.END_TOKEN, context)
    assert (shaped.text, shaped.end, shaped.stop) == ("len(x)", 7, Stop.MARKER)
    assert shaped.filters == ("marker", "paired_closers")


@pytest.mark.parametrize(
    ("buffer", "says", "result", "said"),
    [
        ('name▮ = "bash" + rest', ': str = "bash" + rest\n', 'name: str = "bash" + rest', '"bash'),
        (
            "f(a▮, retries=3)",
            ", g(b, retries=1), retries=3)\n",
            "f(a, g(b, retries=1), retries=3)",
            "), retri",
        ),
        ("x = ▮config.b", "config.a + config.b\n", "x = config.a + config.b", "config.b\n"),
    ],
)
async def test_generation_stops_once_it_has_run_into_the_right_side(buffer, says, result, said):
    _, engine = await check(buffer, says, result)
    assert engine.said.endswith(said)


@pytest.mark.parametrize(
    "says", [[": str", (' = "bash"', 0.2)], [": str =", (' "', 0.2)], [': str = "b', ("a", 0.2)]]
)
async def test_doubt_about_the_right_side_hides_nothing_before_it(says):
    await check('name▮ = "bash"', says, 'name: str = "bash"', min_confidence=0.5)


async def test_a_block_follows_its_first_line_where_the_editor_indents_unlike_the_file():
    above = "def a():\n\tb()\n\tc()\n\ndef d():\n    "
    says = "if e:\n\t\tf()\n\tg()"
    await check(above + "▮", says, above + "if e:\n        f()\n    g()", invoked=True)


@pytest.mark.parametrize("blank", [" ", "\t", "\n", "\n    "], ids=repr)
async def test_generation_stops_in_endless_white_space(blank):
    _, engine = await check("def a():\n    ▮", ["go()", *[blank] * 100], "def a():\n    go()")
    assert engine.said.count(blank) < 40


async def test_text_may_be_aligned_with_the_line_above():
    call = "total = a_function_with_a_very_long_name_indeed("
    says = f"{call}first,\n{' ' * len(call)}second)"
    await check("▮", says, says, min_confidence=0.5)


async def test_text_may_be_aligned_like_a_line_further_off():
    above, gap = f"#define A{' ' * 31}1\n\n/* b */\n#define B", " " * 31
    await check(f"{above}▮", f"{gap}2", f"{above}{gap}2", name="a.c")


async def test_a_user_who_asks_gets_any_white_space():
    says = f's = "{" " * 40}"'
    await check("▮", says, says, invoked=True)
