"""Which files an import names."""

from pathlib import Path

import pytest

from infill_lsp.context.modules import Modules
from infill_lsp.syntax.imports import imports_of
from infill_lsp.syntax.languages import language_of_file

ROOT = Path("/project")


@pytest.mark.parametrize(
    ("importer", "statement", "named", "others"),
    [
        ("a/b.py", "from . import c", "a/c.py", "c.py a/__init__.py"),
        ("a/b.py", "from . import c", "a/__init__.py", "c.py"),
        ("a/b/c.py", "from ..d.e import f", "a/d/e.py", "d/e.py"),
        ("a/b.py", "import json", "", "a/utils/json.py"),
        ("a/b.py", "import shop.cart", "", "cart.py shop/__init__.py"),
        ("tests/b.py", "import shop", "src/shop/__init__.py", "docs/old/shop.py"),
        ("a/b.ts", "import c from './c.js'", "a/c.ts", "c.ts"),
        ("a/b.ts", "import c from './c.service'", "a/c.service.ts", "a/c.ts"),
        ("a/b.ts", "import type { C } from './c'", "a/c.d.ts", ""),
        ("a/b/c.js", "import d from '..'", "a/index.js", "index.js"),
        ("a/b.js", "import path from 'path'", "", "a/path.js"),
        ("a/b.js", "import c from '../../c'", "", "c.js"),
        ("b.go", 'import "x.org/m/in/db"', "api/in/db/a.go api/in/db/b.go", "old/db/c.go"),
        ("b.go", 'import "till/db"', "db/a.go", "db.go"),
        ("b.go", 'import "encoding/json"', "", "codec/json/a.go"),
        ("b.go", 'import "errors"', "", "errors/a.go"),
        ("cmd/b.go", 'import "x.org/me/project/v2"', "shop.go", "cmd/c.go"),
        ("a/src/b.rs", "use crate::c::D;", "a/src/c.rs", "z/src/c.rs"),
        ("src/b.rs", "mod c;", "src/b/c/mod.rs", "src/c.rs"),
        ("src/b.rs", "use std::io;", "", "src/io.rs"),
        ("B.java", "import static a.b.C.d;", "src/a/b/C.java", "src/z/C.java src/a/b/E.java"),
        ("B.java", "import a.b.*;", "src/a/b/C.java src/a/b/D.java", "src/a/E.java"),
        ("B.cs", "using Acme.Shop;", "src/Acme.Shop/C.cs", "src/Acme.Till/D.cs"),
        ("src/unix/a.c", '#include "internal.h"', "src/unix/internal.h", "src/win/internal.h"),
        ("a.c", "#include <shop/cart.h>", "include/shop/cart.h", "cart.h"),
        ("a.c", "#include <sys/time.h>", "", "src/time.h"),
        ("a/b.rb", "require_relative '../c/d'", "c/d.rb", "a/d.rb"),
        ("a/b.php", "<?php require __DIR__ . '/c.php';", "a/c.php", "c.php"),
        ("a/b.php", "<?php require 'inc/c.php';", "a/inc/c.php", "a/c.php"),
        ("b.php", "<?php use App\\{User};", "src/User.php", "old/stuff/User.php"),
        ("bin/b.sh", "source ./lib/c.sh", "lib/c.sh", ""),
        ("b.sh", 'source "$HERE/c.sh"', "c.sh", "old/c.sh"),
        ("b.lua", "local c = require 'c'", "lua/c/init.lua", ""),
    ],
)
def test_the_files_that_an_import_names(importer, statement, named, others):
    language = language_of_file(importer)
    files = [ROOT / name for name in (importer, *others.split(), *named.split())]
    item = imports_of(statement + "\n", language)[-1]
    found = Modules(files, ROOT, language).named_by(item, ROOT / importer)
    assert found == [ROOT / name for name in named.split()]


def test_a_java_package_has_its_tests_in_another_tree():
    names = "src/test/java/a/T.java src/main/java/a/B.java src/main/java/b/C.java"
    test, sibling, _ = files = [ROOT / name for name in names.split()]
    assert Modules(files, ROOT, language_of_file("T.java")).siblings(test) == [sibling]
