"""What the hint says of the call or the receiver at the cursor, and so how names are followed."""

import pytest

from infill_lsp.context.hint import definition_at
from infill_lsp.workspace.workspace import Workspace

PYTHON = {
    "shop/__init__.py": "from .cart import Cart as Cart\n",
    "shop/base.py": "class Base:\n    def save(self, force): ...\n",
    "shop/cart.py": "from .base import Base\nclass Item:\n    def price(self, tax): ...\n"
    "class Cart(Base):\n    def __init__(self, owner): ...\n    def _hidden(self): ...\n"
    "    def items(self) -> list[Item]: ...\n    def first(self) -> 'Item | None': ...\n",
}
GO = {
    "cart.go": "package p\ntype Cart struct {\n\tBase\n\tOwner string\n}\n",
    "base.go": "package p\ntype Base struct{}\nfunc (b Base) Save(force bool) {}\n",
}
C = {
    "a.h": '#include "b.h"\ntypedef struct cart_s cart_t;\n',
    "b.h": "struct cart_s {\n  int size;\n};\n#define GROW(cart, by) BODY\n",
}
RUST = {
    "shop/src/cart.rs": "pub struct Cart {\n    pub size: u8,\n}\n",
    "shop/src/save.rs": "impl Cart {\n    pub fn save(&self) {}\n}\n",
}
SCRIPT = {
    "lib/index.ts": "export * from './a'\nexport { inner as outer } from './b'\n",
    "lib/a.ts": "export const total = (a: number): number => a\n",
    "lib/b.ts": "export function inner(b: string) {}\nexport default function main(c) {}\n",
}
JAVA = {"Cart.java": "class Cart {\n  private int size;\n  Cart(int a) {}\n  void save() {}\n}\n"}
FILES = {"py": PYTHON, "go": GO, "c": C, "rs": RUST, "ts": SCRIPT, "java": JAVA}
PRICE, SAVE = "def price(self, tax):\n", "def save(self, force):\n"
CART = "from shop import Cart\n"


@pytest.mark.parametrize(
    ("ending", "buffer", "hint"),
    [
        ("py", CART + "Cart(▮)", "def __init__(self, owner):\n"),
        ("py", "import shop\nshop.Cart(1).save(▮", SAVE),
        ("py", "import shop.cart\nshop.cart.Item().price(▮", PRICE),
        ("py", "from shop import Cart as C\nc = C()\nc.first().▮", PRICE),
        ("py", CART + "def f(c: Cart):\n    for i in c.items():\n        i.▮", PRICE),
        ("py", CART + "class Mine(Cart):\n    def f(self):\n\n        self.save(▮", SAVE),
        ("py", CART + "class Mine(Cart):\n    def f(self):\n        super().save(▮", SAVE),
        ("py", CART + "c = Cart()\nc.save(\n    len(')'),\n    ▮\n)", SAVE),
        ("py", CART + "c = Cart()\nc.save(  # it's (so\n    ▮\n)", SAVE),
        ("py", CART + "def f(untyped):\n    untyped.price(▮", PRICE),
        ("py", CART + "def f(c: Cart):\n    c.items().▮", None),
        ("py", CART + "def f(c: Cart): ...\n\n\ndef g(c: str):\n    c.▮", None),
        ("py", CART + "def f():\n    made = elsewhere()\n    made.price(▮", None),
        ("py", CART + "import os\nos.save(▮", None),
        ("py", CART + "c = Cart()\nc.save(1)\n▮", None),
        ("py", CART + "c = Cart()\n# Ask c.▮", None),
        ("py", CART + "c = Cart()\nc.save(len(▮", None),
        ("py", "def near(a): ...\nnear(▮", None),
        ("py", "a = b\nb = a\na.▮", None),
        (
            "go",
            "package p\nfunc (c *Cart) f() {\n\tc.Sa▮\n}",
            "func (b Base) Save(force bool)\nOwner string\n",
        ),
        ("go", "package p\nvar c = &Cart{▮}", "type Cart struct\nOwner string\n"),
        ("c", '#include "a.h"\nvoid f(cart_t *c) {\n  c->▮', "int size;\n"),
        ("c", '#include "a.h"\nvoid f() {\n  GR▮', "#define GROW(cart, by)\n"),
        ("c", '#include "a.h"\nvoid f() {\n  G▮', None),
        ("c", '#include "a.h"\nvoid f() {\n  GROW(▮', "#define GROW(cart, by)\n"),
        (
            "rs",
            "use shop::Cart;\nfn f(c: Option<&mut Cart>) {\n    c?.▮",
            "pub size: u8\npub fn save(&self)\n",
        ),
        ("rs", "fn f() {\n    crate::cart::Cart::save(▮", "pub fn save(&self)\n"),
        ("rs", "use shop::Cart;\nfn f(c: Vec<Cart>) {\n    c.▮", None),
        (
            "ts",
            "import { total } from './lib'\ntotal(▮",
            "export const total = (a: number): number =>\n",
        ),
        ("ts", "import * as l from './lib'\nl.outer(▮", "export function inner(b: string)\n"),
        ("ts", "import main from './lib/b'\nmain(() => {\n  ▮", None),
        ("ts", "import main from './lib/b'\nmain(1, {\n  ▮", "export default function main(c)\n"),
        ("ts", "import main from './lib/b'\nmain(▮", "export default function main(c)\n"),
        ("java", "class A {\n  void f(Cart c) {\n    c.▮\n  }\n}", "void save()\n"),
        ("java", "class A {\n  Object c = new Cart(▮);\n}", "Cart(int a)\n"),
        ("java", "class A extends Cart {\n  void f() {\n    if (save(▮)) {\n}}}", "void save()\n"),
    ],
)
def test_the_hint(project, ending, buffer, hint):
    cursor = project({**FILES[ending], f"main.{ending}": buffer})
    found = definition_at(cursor, Workspace())
    assert (found and found.text) == hint


def test_many_members_are_named_and_those_being_typed_come_first(project):
    methods = "".join(f"    def method_{n}(self): ...\n" for n in range(90))
    project({"cart.py": f"class Cart:\n{methods}    def total(self, tax): ...\n"})

    def hint(typed):
        cursor = project({"main.py": f"from cart import Cart\nCart().{typed}▮"})
        return definition_at(cursor, Workspace()).text

    assert hint("").startswith("Cart: method_0(), method_1(), ")
    assert len(hint("")) <= 200
    assert hint("t") == hint("tot") == "def total(self, tax):\n"


def test_a_long_signature_is_cut_after_a_parameter(project):
    parameters = ",\n".join(f"parameter_{n}" for n in range(40))
    cursor = project({"a.py": f"def f({parameters}): ...\n", "b.py": "from a import f\nf(▮"})
    assert definition_at(cursor, Workspace()).text.endswith(", parameter_13, ...\n")


def test_imports_and_parameters_are_known_at_the_end_of_a_long_file(project):
    filler = "def other():\n    pass\n\n" * 15_000
    cursor = project({**PYTHON, "main.py": f"{CART}\n{filler}def f(c: Cart):\n    c.save(▮"})
    assert definition_at(cursor, Workspace()).text == SAVE
