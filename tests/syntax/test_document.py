import random
from pathlib import Path

import pytest

from infill_lsp.syntax import document
from infill_lsp.syntax.document import DocumentSyntax
from infill_lsp.syntax.outline import Outline
from infill_lsp.text.edits import TextEdit
from infill_lsp.text.snapshot import Snapshot

FIXTURES = sorted(Path(__file__).parents[1].glob("shaping/fixtures/*.txt"))
METHOD = (
    '  int f{0}(int a) {{\n    if (a > {0}) {{\n      g("é😀");\n    }}\n    return a;\n  }}\n\n'
)


def java_class(methods):
    body = "".join(map(METHOD.format, range(methods)))
    return Snapshot(f"class A {{\n{body}}}\n", path=Path("A.java"))


def excerpt_text(syntax, cursor):
    excerpt = syntax.excerpt(cursor)
    return excerpt.above + cursor.left + cursor.right + excerpt.below, excerpt.language


@pytest.fixture
def parsed(monkeypatch):
    """The size of each text that a document parses, and whether it had a tree to start from."""
    calls, parse = [], document.parse

    def spy(text, language, tree):
        calls.append((len(text), tree is not None))
        return parse(text, language, tree)

    monkeypatch.setattr(document, "parse", spy)
    return calls


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_the_excerpt_of_a_valid_file_is_short_and_valid(path):
    snapshot = Snapshot(path.read_text("utf-8") * 40, path=path.with_suffix(""))
    rng, syntax = random.Random(0), DocumentSyntax()
    for _ in range(20):
        text, language = excerpt_text(syntax, snapshot.cursor(rng.randrange(len(snapshot.text))))
        assert len(text) < 3000
        assert not any(Outline(text, language).faults), text


def test_a_tree_that_caught_up_gives_what_a_new_one_does():
    rng, syntax, snapshot = random.Random(0), DocumentSyntax(), java_class(30)
    for step in range(40):
        at = snapshot.text.index("    return", rng.randrange(len(snapshot.text) - 100))
        edited = snapshot.edited(TextEdit(at, at, f"    h('ü', {step});\n"))
        cursor = edited.cursor(at)
        if step % 3:  # Otherwise it was a guess, which the document does not follow.
            snapshot = edited
        assert syntax.excerpt(cursor) == DocumentSyntax().excerpt(cursor)


def test_typing_in_a_large_file_parses_a_window_once_and_then_incrementally(parsed):
    syntax, snapshot = DocumentSyntax(), java_class(7000)
    at = snapshot.text.index("    return", len(snapshot.text) // 2)
    for offset, key in enumerate("h(1);\n", at):
        syntax.excerpt(snapshot.cursor(offset))
        snapshot = snapshot.edited(TextEdit(offset, offset, key))
    assert len(parsed) == 1
    syntax.excerpt(snapshot.cursor(offset + 1))
    assert [is_incremental for _, is_incremental in parsed] == [False, True]
    assert all(size < 20_000 for size, _ in parsed)


def test_a_minified_line_is_not_parsed(parsed):
    cursor = Snapshot("f(1);" * 100_000, path=Path("a.js")).cursor(250_000)
    assert DocumentSyntax().excerpt(cursor).above == ""
    assert not parsed


def test_text_nested_past_the_limit_falls_back_to_pygments():
    text = "".join(" " * depth + "if a:\n" for depth in range(700))
    excerpt = DocumentSyntax().excerpt(Snapshot(text, path=Path("a.py")).cursor(len(text)))
    assert len(excerpt.above) < 4000


@pytest.mark.parametrize(
    ("name", "buffer", "language"),
    [
        ("a.md", "```go\n▮\n```\n", "go"),
        ("a.md", "```go\na\n```\n▮\n", "markdown"),
        ("a.md", "```nonesuch\n▮\n```\n", "markdown"),
        ("a.html", "<script>\n▮\n</script>\n", "javascript"),
        ("a.html", '<script type="text/template">\n▮\n</script>\n', "html"),
        ("a.html", "<style>\n▮\n</style>\n", "css"),
        ("a.vue", '<script lang="ts">\n▮\n</script>\n', "typescript"),
    ],
)
def test_embedded_code_is_in_its_own_language(name, buffer, language):
    cursor = Snapshot(buffer.replace("▮", "a"), path=Path(name)).cursor(buffer.index("▮"))
    assert DocumentSyntax().excerpt(cursor).language.name == language


@pytest.mark.parametrize("count", range(6, 12))
def test_a_quote_that_is_still_open_does_not_spoil_the_excerpt(count):
    below = "".join(f'fn f{n}() {{\n    g("a; }} {n}");\n    h("(");\n}}\n\n' for n in range(count))
    before = 'fn main() {\n    g("b'
    cursor = Snapshot(f"{before}\n}}\n\n{below}", path=Path("a.rs")).cursor(len(before))
    excerpt = DocumentSyntax().excerpt(cursor)
    mended = f'{excerpt.above}{cursor.left}");{excerpt.below}'
    assert len(mended) < len(cursor.text)
    assert not any(Outline(mended, excerpt.language).faults)
