from dataclasses import replace

import pytest

from infill_lsp.syntax.languages import language_named
from infill_lsp.syntax.literals import Kind
from infill_lsp.syntax.outline import Outline

PLACES = [
    ("python", 'x = "é😀" # a▮b', Kind.COMMENT),
    ("python", 'x = "#a▮b"', Kind.STRING),
    ("python", 'x = f"{a▮b}"', Kind.CODE),
    ("python", 'x = """a\nb▮c', Kind.STRING),
    ("js", 'x = /"/g + a▮b', Kind.CODE),
    ("js", "x = `${a▮b}`", Kind.CODE),
    ("js", "/* a\n b▮c", Kind.COMMENT),
    ("sh", "echo $# a▮b", Kind.TEXT),
    ("sh", "cat <<E\n# a▮b\nE", Kind.STRING),
    ("rust", "fn f<'a>(a▮b: u8) {}", Kind.CODE),
    ("haskell", "f' = a▮b", Kind.CODE),
    ("haskell", "{- a\nb▮c -}", Kind.COMMENT),
]


@pytest.mark.parametrize(("name", "text", "kind"), PLACES)
def test_kind_of_a_place(name, text, kind):
    outline = Outline(text.replace("▮", "") + "\n", language_named(name))
    assert outline.kind_at(text.index("▮")) is kind


@pytest.mark.parametrize("grammar", ["tree_sitter_go:language", "not_installed:language"])
@pytest.mark.parametrize(
    ("code", "loose"), [("f(')', `(`) // (", 0), ("f(g(1)", 1), ("f(1))", 1), ('f(); a = "b', 1)]
)
def test_loose_brackets_and_quotes_are_counted_with_or_without_the_grammar(grammar, code, loose):
    language = replace(language_named("go"), grammar=grammar)
    assert Outline(f"func a() {{\n\t{code}\n}}\n", language).faults.loose == loose
