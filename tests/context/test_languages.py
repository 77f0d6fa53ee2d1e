"""In every language, a definition deep in another file reaches the prompt from unfinished code."""

from dataclasses import dataclass

import pytest
from support.scripted import cursor_in, scripted_session, text_of

from infill_lsp.bench.repository import sample_lines
from infill_lsp.context.gather import gather
from infill_lsp.context.hint import definition_at
from infill_lsp.syntax.languages import language_of_file
from infill_lsp.workspace.workspace import Workspace


@dataclass
class Example:
    """In `source`, MANY stands for 150 copies of `other`. The buffer's blocks are left open."""

    name: str
    buffer: str
    file: str
    source: str
    other: str
    signature: str


SCRIPT = "export class Cart {\nMANY  /** DOC */\n  %s { BODY }\n}\n"
EXAMPLES = {
    "python": Example(
        "app/main.py",
        "from shop.cart import Cart\n\ndef pay(basket: Cart):\n    basket.settle(▮",
        "src/shop/cart.py",
        "class Cart:\nMANY    def settle(\n        self,\n"
        "        cents: int,  # BODY\n    ) -> bool:\n"
        '        """DOC\n\n        BODY"""\n        BODY\n',
        "    def otherN(self): BODY\n",
        "def settle(self, cents: int) -> bool:",
    ),
    "javascript": Example(
        "main.js",
        "const { Cart } = require('./shop/cart')\nfunction pay() {\n  const basket = new Cart()\n"
        "  basket.settle(▮",
        "shop/cart.js",
        SCRIPT % "settle(cents)",
        "  otherN() { BODY }\n",
        "settle(cents)",
    ),
    "typescript": Example(
        "app/main.ts",
        "import { Cart } from '../shop/cart.js'\nclass Till {\n  private basket: Cart\n  pay() {\n"
        "    this.basket.settle(▮",
        "shop/cart.ts",
        SCRIPT % "settle(cents: number): boolean",
        "  otherN() { BODY }\n",
        "settle(cents: number): boolean",
    ),
    "tsx": Example(
        "src/app/main.tsx",
        "import { Cart } from '@/shop/cart'\nconst Till = (basket: Cart) => {\n"
        "  return <b>{basket.settle(▮",
        "src/shop/cart.ts",
        SCRIPT % "settle(cents: number): boolean",
        "  otherN() { BODY }\n",
        "settle(cents: number): boolean",
    ),
    "go": Example(
        "cmd/main.go",
        'package main\n\nimport "example.com/till/shop"\n\nfunc pay() {\n'
        "\tbasket, err := shop.Open()\n\tif basket.Settle(▮",
        "shop/cart.go",
        "package shop\n\ntype Cart struct{}\n\nfunc Open() (*Cart, error) { BODY }\nMANY"
        "// DOC\n// BODY\nfunc (c *Cart) Settle(cents int) bool { BODY }\n",
        "func (c *Cart) OtherN() { BODY }\n",
        "func (c *Cart) Settle(cents int) bool",
    ),
    "rust": Example(
        "src/main.rs",
        "use crate::{shop::{cart::Cart}};\n\nfn pay() {\n    let basket = Cart::open().unwrap();\n"
        "    basket.settle(▮",
        "src/shop/cart.rs",
        "pub struct Cart;\nimpl Cart {\n    pub fn open() -> Result<Self> { BODY }\nMANY"
        "    /// DOC\n    #[inline]\n    pub fn settle(&self, cents: u32) -> bool { BODY }\n}\n",
        "    pub fn otherN(&self) { BODY }\n",
        "pub fn settle(&self, cents: u32) -> bool",
    ),
    "java": Example(
        "src/main/java/com/till/Till.java",
        "package com.till;\nimport com.shop.Cart;\nclass Till {\n  private Cart basket;\n"
        "  void pay() {\n    basket.settle(▮",
        "core/src/main/java/com/shop/Cart.java",
        "package com.shop;\npublic class Cart {\nMANY  /**\n   * DOC\n   * BODY\n   */\n"
        "  @Override\n  public boolean settle(int cents) { BODY(); }\n}\n",
        "  public void otherN() { BODY(); }\n",
        "public boolean settle(int cents)",
    ),
    "c": Example(
        "src/main.c",
        '#include "shop.h"\n\nint pay(cart_t *basket) {\n  if (cart_settle(▮',
        "include/shop.h",
        "#ifndef SHOP_H\n#define SHOP_H\nMANY/* DOC */\n"
        "EXPORT int cart_settle(cart_t *cart,\n                       int cents);\n#endif\n",
        "int otherN(void);\n",
        "EXPORT int cart_settle(cart_t *cart, int cents);",
    ),
    "cpp": Example(
        "main.cpp",
        '#include "shop/cart.h"\n\nvoid pay(std::unique_ptr<shop::Cart> basket) {\n'
        "  basket->settle(▮",
        "shop/cart.h",
        "namespace shop {\nclass Cart {\n public:\nMANY  // DOC\n"
        "  bool settle(int cents) const { BODY(); }\n};\n}\n",
        "  void otherN() { BODY(); }\n",
        "bool settle(int cents) const",
    ),
    "csharp": Example(
        "Till/Till.cs",
        "using Acme.Shop;\nclass Till {\n  void Pay() {\n    var basket = new Cart();\n"
        "    basket.Settle(▮",
        "Acme.Shop/Models.cs",
        "namespace Acme.Shop;\npublic class Cart {\nMANY  /// <summary>\n  /// DOC\n"
        "  /// </summary>\n  public bool Settle(int cents) { BODY(); }\n}\n",
        "  public void OtherN() { BODY(); }\n",
        "public bool Settle(int cents)",
    ),
    "ruby": Example(
        "bin/till.rb",
        "require 'shop/cart'\n\ndef pay\n  basket = Shop::Cart.new\n  basket.settle(▮",
        "lib/shop/cart.rb",
        "module Shop\n  class Cart\nMANY    # DOC\n    def settle(cents)\n      BODY\n    end\n"
        "  end\nend\n",
        "    def otherN\n      BODY\n    end\n",
        "def settle(cents)",
    ),
    "php": Example(
        "src/Till.php",
        "<?php\nnamespace App;\nuse App\\Shop\\Cart;\nclass Till {\n"
        "  function __construct(private Cart $basket) {}\n  function pay() {\n"
        "    $this->basket->settle(▮",
        "src/Shop/Cart.php",
        "<?php\nnamespace App\\Shop;\nclass Cart {\nMANY  /** DOC */\n"
        "  public function settle(int $cents): bool { BODY(); }\n}\n",
        "  public function otherN() { BODY(); }\n",
        "public function settle(int $cents): bool",
    ),
    "kotlin": Example(
        "src/till/Till.kt",
        "package till\n\nimport shop.Cart\n\nfun pay(basket: Cart?) {\n    basket?.settle(▮",
        "src/shop/Models.kt",
        "package shop\n\nclass Cart {\nMANY    /** DOC */\n"
        "    fun settle(cents: Int): Boolean = BODY\n}\n",
        "    fun otherN() = BODY\n",
        "fun settle(cents: Int): Boolean",
    ),
    "swift": Example(
        "Sources/Till/main.swift",
        "import Shop\n\nfunc pay() {\n    let basket = Cart()\n    basket.settle(▮",
        "Sources/Shop/Models.swift",
        "public struct Cart {\nMANY}\n\nextension Cart {\n    /// DOC\n"
        "    public func settle(cents: Int) -> Bool { BODY }\n}\n",
        "    func otherN() { BODY }\n",
        "public func settle(cents: Int) -> Bool",
    ),
    "lua": Example(
        "lua/till/init.lua",
        'local basket = require("shop.cart")\n\nlocal function pay()\n  basket.settle(▮',
        "lua/shop/cart.lua",
        "local M = {}\nMANY--- DOC\n---@param cents integer\nfunction M.settle(cents)\n"
        "  BODY()\nend\n\nreturn M\n",
        "function M.otherN()\n  BODY()\nend\n",
        "function M.settle(cents)",
    ),
    "shell": Example(
        "bin/till.sh",
        '. "$(dirname "$0")/../lib/cart.sh"\n\npay() {\n  cart_settle ▮',
        "lib/cart.sh",
        "MANY# DOC\ncart_settle() {\n  BODY\n}\n",
        "otherN() {\n  BODY\n}\n",
        "cart_settle()",
    ),
}
DOC = "Takes the money."


@pytest.fixture(params=EXAMPLES)
def example(request, tmp_path):
    example = EXAMPLES[request.param]
    many = "".join(example.other.replace("N", str(number)) for number in range(150))
    comment = language_of_file(example.file).comment
    licence = f"{comment} Copyright 2020 Someone\n"
    source = example.source.replace("MANY", many).replace("DOC", DOC)
    if source.startswith("<?php"):
        source = source.replace("\n", "\n" + licence, 1)
    else:
        source = licence + source
    (tmp_path / example.file).parent.mkdir(parents=True)
    (tmp_path / example.file).write_text(source)
    return example


def first_snippet(buffer, example, root):
    cursor = cursor_in(buffer, example.name, root)
    return gather(cursor, range(len(cursor.text)), Workspace())[0]


async def test_the_definition_reaches_the_prompt_past_a_dozen_callers(example, tmp_path):
    here = tmp_path / example.name
    here.parent.mkdir(parents=True, exist_ok=True)
    for number in range(12):
        caller = example.buffer.replace("▮", f"{number})\n")
        here.with_stem(f"caller{number}").write_text(caller)
    session = scripted_session(context_tokens=300)  # Its tokens are bytes.
    cursor = cursor_in(example.buffer, example.name, tmp_path)
    await session.prefill(cursor)
    assert example.signature in text_of((await session.prompt(cursor)).tokens)


def test_it_comes_with_one_line_of_documentation_and_no_body_or_licence(example, tmp_path):
    snippet = first_snippet(example.buffer, example, tmp_path)
    comment = language_of_file(example.file).comment
    assert snippet.path == example.file
    assert [line.strip() for line in snippet.text.splitlines()][-2:] == [
        f"{comment} {DOC}",
        example.signature,
    ]
    assert "BODY" not in snippet.text
    assert "Copyright" not in snippet.text


def test_the_beginning_of_its_name_is_enough(example, tmp_path):
    buffer = example.buffer.replace("tle(▮", "▮").replace("tle ▮", "▮")
    assert example.signature in first_snippet(buffer, example, tmp_path).text


def test_the_hint_is_its_signature(example, tmp_path):
    hint = definition_at(cursor_in(example.buffer, example.name, tmp_path), Workspace())
    assert (hint.path, hint.text) == (example.file, example.signature + "\n")


def test_a_bom_and_crlf_change_nothing(example, tmp_path):
    clean = first_snippet(example.buffer, example, tmp_path)
    path = tmp_path / example.file
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().rstrip().replace(b"\n", b"\r\n"))
    assert first_snippet(example.buffer, example, tmp_path) == clean


def test_the_benchmark_knows_a_line_that_uses_its_name(example, tmp_path):
    here = tmp_path / example.name
    here.parent.mkdir(parents=True, exist_ok=True)
    comment = language_of_file(example.name).comment
    here.write_text(example.buffer.replace("▮", "1)") + f"\n{comment} Uses the Cart to settle.\n")
    cases = sample_lines(tmp_path, 1000, seed=1, cross_file=True)
    hidden = [case.hidden for case in cases[::2] if case.cursor.path == here]
    assert hidden[-1].lower().endswith(("settle(1)", "settle 1)"))
