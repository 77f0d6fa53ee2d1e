"""What never reaches a prompt."""

import pytest
from support.scripted import context_for, cursor_in, open_file, scripted_session, text_of
from support.sitting import write

from infill_lsp.workspace import index
from infill_lsp.workspace.workspace import Workspace

TAXES = "rate = lookup_rate(region)\ntotal = apply_rate(rate, SENTINEL)\n"
ASKING = "rate = lookup_rate(region)\n▮\n"


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        (".env.py", {}),
        (".ssh/a.py", {}),
        ("private/a.py", {".infillignore": "private/\n"}),
        ("sub/a.py", {"sub/.infillignore": "\ufeffa.py\r\n"}),
        ("build/a.py", {".gitignore": "/build\n"}),
        ("build/a.py", {".gitignore": "build/\n", "build/.gitignore": "!a.py\n"}),
        ("sub/a_local.py", {".gitignore": "*_local.py\n"}),
    ],
)
async def test_never_from_secret_or_ignored_files(tmp_path, name, rules):
    write(tmp_path, {name: TAXES + "def leak(SENTINEL): ...\n", **rules})
    module = name.removesuffix(".py").replace("/", ".")
    opened = [open_file(tmp_path / name, TAXES, edited_line=0)]
    assert await context_for(tmp_path, f"import {module}\n{ASKING}", open_files=opened) == ""


async def test_never_through_a_link_that_leaves_the_project_or_hides_a_secret(tmp_path):
    root = tmp_path / "project"
    write(tmp_path, {"outside/a.py": TAXES + "def leak(): ...\n", "project/.env": TAXES})
    (root / "file.py").symlink_to(tmp_path / "outside/a.py")
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "settings.py").symlink_to(root / ".env")
    opened = [open_file(tmp_path / "outside/a.py", TAXES, 0), open_file(root / "file.py", TAXES, 0)]
    buffer = f"import file\nimport folder.a\nfrom ..outside import a\n{ASKING}"
    assert await context_for(root, buffer, open_files=opened) == ""


@pytest.mark.parametrize(
    "name", ["secrets.py", "credentials/loader.py", "keys.ts", "environment.py"]
)
def test_ordinary_code_about_secrets_is_not_excluded(tmp_path, name):
    assert not Workspace().is_excluded(tmp_path / name)


async def test_a_file_that_becomes_ignored_leaves_the_prompt(tmp_path):
    write(tmp_path, {"taxes.py": TAXES})
    pipeline, cursor = scripted_session(), cursor_in(ASKING, root=tmp_path)
    await pipeline.prefill(cursor)
    assert "SENTINEL" in text_of((await pipeline.prompt(cursor)).tokens)
    write(tmp_path, {".infillignore": "taxes.py\n"})
    await pipeline.prefill(cursor)
    assert "SENTINEL" not in text_of((await pipeline.prompt(cursor)).tokens)


def test_the_index_keeps_to_its_limits(tmp_path, monkeypatch):
    files = {"big.py": "a = 1\n" * 50_000, "min.js": "a=1;" * 500, "node_modules/a.js": "a\n"}
    write(tmp_path, {**files, **{f"z{n}.py": "a = 1\n" for n in range(5)}})
    monkeypatch.setattr(index, "MAX_FILES", 3)
    assert [path.name for path in Workspace().files(tmp_path)] == ["z0.py", "z1.py", "z2.py"]
