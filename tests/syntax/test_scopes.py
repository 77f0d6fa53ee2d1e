import re

import pytest

from infill_lsp.syntax.languages import language_of_file
from infill_lsp.syntax.scopes import scopes_of

# Each `x` with the same digit after it is one thing. With 0 it is not defined here, and without a
# digit it is no name at all.
CASES = {
    "a.py": [
        "def f(x1):\n  return x1 + o.x0 + g(x0=x1)  # x\ndef g():\n  x2 = 'x'\n  return f'{x2}'",
        "x1 = 1\ndef f(x2=x1):\n  return [x3 for x3 in x2]\ndef g():\n  global x1\n  x1 = 2",
        "class A:\n  x1 = 1\n  y = x1\n  def f(self):\n    self.x1 = x0\n    return self.x1",
        "from m import x1, y as z\nfrom n import x0 as w\ndef f():\n  é = 'é'; x1()",
        "def f():\n  for a, (x1, b) in l:\n    with o as x1:\n      lambda x2: x2\n  return x1",
    ],
    "a.js": [
        "let x1 = 1; function f(x2) { { const x3 = x3; } return { x2, x0: o.x0 }; } x1++",
        "function f() { if (a) { var x1 = 1; } return x1; } const g = x2 => `${x2}`; x0",
        "import { x1 } from 'm'; class A { x2() { this.x2(x1); } } for (const x3 of l) x3",
    ],
    "a.ts": [
        "type x1 = 1; function f<x2>(a: x2): x2 {} let b: x1; interface I { x3: x1 }",
        "class A { private x1 = 1; f(x2?: T) { return this.x1 + x2 } }",
    ],
    "a.tsx": ["const x1 = 1; const f = ({ x2 }) => <A x0={x2} />; x1"],
    "a.go": [
        "package p\nvar x1 = 1\nfunc f() { g(x1); x2 := x1; y, x2 := x2, 1; { x3 := x2; g(x3) } }",
        "package p\ntype T struct { x1 int }\nfunc f(x2 int) { y, x2 := T{x0: x2}, t.x0 }",
        "package p\nfunc x1() { for _, x2 := range l { g(x2) }; x1() }",
    ],
    "a.rs": [
        'fn f(x1: u8) { let x2 = x1 + 1; let x3 = x2; println!("{x3} x {{x}}", o.x0, x3); }',
        "fn f(x1: O) { if let Some(x2) = x1 { x2 } else { x1 }; match x1 { S { x3 } => x3 } }",
        "use m::x1; impl T { fn x2(&self) { self.x2(); x1(); Self::x2(self) } }",
    ],
    "A.java": [
        "class A { int x1; A(int x2) { this.x1 = x2; } int f() { g(x1); int x3 = 1; return x3; } }",
        "class x1 { x1() {} static x1 f() { return new x1(); } }",
        "class A { void x1() { x1(); o.x0(); for (int x2 : l) g(x2); } int x3; }",
    ],
    "a.c": [
        "int *x1(int x2);\nint *x1(int x3) { return x3 + s.x0; }\n#define M x1(1)\nint y = x1(2);",
        "struct s { int x1; };\nvoid f(char **x2) { { int x3 = 1; g(x3); } g(x2); }",
    ],
    "a.cpp": ["class A { int x1; void f(int& x2) { this->x1 = x2; } int g() { return x1; } };"],
    "a.cs": ["class A { int x1; void F(int x2) { this.x1 = x2; G(x0: o.x0); } int G() => x1; }"],
    "a.lua": ["local x1 = 1\nlocal function f(x2) local x3 = x2; return { x0 = x3 } end\ng(x1)"],
}


@pytest.mark.parametrize(
    ("name", "marked"), [(name, text) for name, texts in CASES.items() for text in texts]
)
def test_occurrences_share_a_symbol_when_they_mean_one_thing(name, marked):
    text = re.sub(r"\bx\d\b", "x ", marked).replace("{x }", "{x} ") + "\n"
    numbers = {None: "0"}
    found = {
        one.start: numbers.setdefault(one.symbol, str(len(numbers)))
        for one in scopes_of(text, language_of_file(name)).occurrences("x")
    }
    assert found == {one.start(): one[1] for one in re.finditer(r"\bx(\d)\b", marked)}


def test_a_language_without_scopes_has_none():
    assert scopes_of("a: 1\n", language_of_file("a.yaml")) is None
