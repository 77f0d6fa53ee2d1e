"""What the queries find in each language."""

import pytest

from infill_lsp.syntax.languages import language_of_file
from infill_lsp.syntax.symbols import comment_lines, symbols_of


def outline(name, source):
    """`Owner.name:type` of all that is not local. A minus marks what is private."""
    return " ".join(
        "-" * one.is_private
        + f"{one.owner}.{one.name}".lstrip(".")
        + f":{one.type.strip(': ')}".rstrip(":")
        for one in symbols_of(source, language_of_file(name)).definitions
        if not one.scope
    )


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        (
            "a.py",
            "K = 1\nclass A:\n  def m(self, a) -> R:\n    self.f: T = a\n    v = 1\n    def g(): 1",
            "K A A.m:R A.f:T",
        ),
        (
            "a.js",
            "class A { #p() {} }\nA.prototype.m = function () { let v }\nconst o = { f: () => 1 }",
            "A -A.p A.m o o.f",
        ),
        (
            "a.ts",
            "interface I { m(a: T): R }\nenum E { P }\nclass A { constructor(private f: T) {} }",
            "I I.m:R E E.P A A.constructor -A.f:T",
        ),
        (
            "a.go",
            "type S struct { x, y T }\nfunc (s *S[T]) M() R { var v T }\nconst K = 1\n",
            "S S.x:T S.y:T S.M:R K",
        ),
        (
            "a.rs",
            "enum E { A(u8) }\nimpl<T> Tr for S<T> { fn m() -> R { let v = 1; } }\nconst K: T = 1;",
            "E E.A S S.m:R K:T",
        ),
        (
            "a.java",
            "class A { private T f; R m(T a) { T v; } enum E { P } }\nrecord B(T c) {}",
            "A -A.f:T A.m:R A.E E.P B B.c:T",
        ),
        (
            "a.c",
            "#define GUARD\ntypedef struct { T *f; } s_t;\nenum e { P };\nR *g(T a);\n",
            "s_t s_t.f:T e P g:R",
        ),
        ("a.cpp", "class A { R& m(T a); };\nR A::n() { T v; }", "A A.m:R A.n:R"),
        ("a.cs", "class A { T P { get; } R M() { var v = 1; } }", "A A.P:T A.M:R"),
        ("a.rb", "class A\n attr_reader :x\n def self.m(a)\n  @f = a\n end\nend", "A A.x A.m -A.f"),
        ("a.php", "<?php class A { private T $f; function m(): R { $v = 1; } }", "A -A.f:T A.m:R"),
        ("a.kt", "class A(val f: T, a: U)\nfun A.m(): R = 1\n", "A A.f:T A.m:R"),
        ("a.swift", "extension A {\n func m(a: T) -> R { let v = 1 }\n}", "A A.m:R"),
        ("a.lua", "local function p() end\nfunction M:m(a) local v = 1 end", "-p M.m"),
        ("a.sh", "K=1\nf() { local v=1; }", "K f"),
        ("a.txt", "def f(): ...", ""),
    ],
)
def test_definitions(name, source, expected):
    assert outline(name, source) == expected


def test_a_licence_or_a_comment_apart_is_not_documentation():
    source = "/* Copyright me */\nint a(void);\n// Apart.\n\nint b(void); // Of b.\nint c(void);\n"
    assert {one.doc for one in symbols_of(source, language_of_file("a.c")).definitions} == {""}


def test_comment_lines():
    assert comment_lines('"""a\nb"""\nc = """\n"""  # d\n# e\n', language_of_file("a.py")) == {
        0,
        1,
        4,
    }
    assert comment_lines("/// a\nfn b() {}\n/* c\n*/\n", language_of_file("a.rs")) == {0, 2, 3}
