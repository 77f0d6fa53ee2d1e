"""What reaches the prompt from outside the window."""

import asyncio

import pytest
from support.lsp_client import Client
from support.scripted import VOCAB, context_for, cursor_in, open_file, scripted_session, text_of
from support.sitting import write
from support.tiny import write_model

FILLER = "".join(f"        n{number} = {number}\n" for number in range(200))
TAXES = "rate = lookup_rate(region)\ntotal = apply_rate(rate, SENTINEL)\n"
ASKING = "rate = lookup_rate(region)\n▮\n"


async def test_similar_code_comes_in_the_familys_layout_with_real_paths(tmp_path):
    write(tmp_path, {"shop/taxes.py": TAXES, "other.py": "unrelated = 1\n"})
    assert await context_for(tmp_path, ASKING) == (
        f"<|repo_name|>{tmp_path.name}\n<|file_sep|>shop/taxes.py\n{TAXES}\n<|file_sep|>main.py\n"
    )


@pytest.mark.parametrize(
    ("name", "statement", "file", "source", "signatures"),
    [
        (
            "app/main.py",
            "from .shapes import Circle",
            "app/shapes.py",
            "@final\nclass Circle:\n    def area(self) -> float:\n        BODY\n\ndef b(): ...\n",
            "class Circle:\n    def area(self) -> float:\n",
        ),
        ("main.py", "import a.b", "src/a/b/__init__.py", "def c(d):\n    BODY\n", "def c(d):\n"),
        ("a/main.py", "from .. import tools", "tools.py", "def c(d):\n    BODY\n", "def c(d):\n"),
        (
            "main.ts",
            "import {\n  area,\n} from './lib/shapes.js';",
            "lib/shapes.ts",
            "export function area(r: number): number {\n  BODY\n}\n",
            "export function area(r: number): number\n",
        ),
        (
            "main.js",
            "const db = require('./db')",
            "db/index.js",
            "class Pool {\n  take (n) { BODY }\n}\n",
            "class Pool\n  take (n)\n",
        ),
    ],
)
async def test_signatures_of_what_is_imported(tmp_path, name, statement, file, source, signatures):
    write(tmp_path, {file: source})
    far = "\n".join(f"x{n} = {n}" for n in range(9))
    context = await context_for(tmp_path, f"{statement}\n{far}\n▮\n", name)
    assert f"<|file_sep|>{file}\n{signatures}\n" in context
    assert "BODY" not in context


async def test_imports_and_enclosing_definitions_outside_the_window(tmp_path):
    buffer = (
        f"import os\n\nclass Shop:\n    def a(self): ...\n    def b(self):\n{FILLER}        ▮\n"
    )
    assert "import os\nclass Shop:\n    def b(self):\n" in await context_for(tmp_path, buffer)
    assert await context_for(tmp_path, buffer.replace(FILLER, "")) == ""


async def test_recent_edits_and_unsaved_buffers(tmp_path):
    write(tmp_path, {"taxes.py": TAXES})
    opened = [
        open_file(tmp_path / "notes.py", FILLER, edited_line=100),
        open_file(tmp_path / "taxes.py", TAXES.replace("SENTINEL", "UNSAVED")),
    ]
    context = await context_for(tmp_path, ASKING, open_files=opened)
    assert "n100 = 100" in context
    assert "UNSAVED" in context
    assert "SENTINEL" not in context


async def test_the_file_on_disk_never_stands_in_for_the_buffer(tmp_path):
    write(tmp_path, {"main.py": TAXES})
    assert await context_for(tmp_path, ASKING) == ""


async def test_context_keeps_to_its_budget_and_can_be_turned_off(tmp_path):
    write(tmp_path, {f"taxes{n}.py": TAXES + f"n = {n}\n" for n in range(9)})
    assert (await context_for(tmp_path, ASKING, context_tokens=200)).count("SENTINEL") == 2
    assert await context_for(tmp_path, ASKING, context_tokens=0) == ""


async def test_context_counts_only_once_evaluated_and_resumes_where_it_was_interrupted(tmp_path):
    write(tmp_path, {"taxes.py": TAXES})
    pipeline, cursor = scripted_session(), cursor_in(ASKING, root=tmp_path)
    before = await pipeline.prompt(cursor)
    prefilling, attempts = asyncio.Event(), []

    async def slow_prefill(prompt):
        attempts.append(text_of(prompt).partition("<|fim_prefix|>")[0])
        prefilling.set()
        await asyncio.Future()

    pipeline.engine.prefill = slow_prefill
    for _ in range(2):
        prefilling.clear()
        widening = asyncio.create_task(pipeline.prefill(cursor))
        await prefilling.wait()
        widening.cancel()
        assert await pipeline.prompt(cursor) == before
        write(tmp_path, {"taxes.py": TAXES + "changed = 1\n"})
    assert attempts[0] == attempts[1]


def test_a_resting_cursor_prepares_the_prompt_so_a_keystroke_stays_cheap(tmp_path):
    write(tmp_path, {"taxes.py": TAXES})
    with Client({"model": write_model(tmp_path / "m.gguf", VOCAB)}, root=tmp_path) as client:
        client.status("ready")
        buffer = client.open(ASKING, (tmp_path / "main.py").as_uri())
        place = {"textDocument": {"uri": buffer.uri}, "position": buffer.position()}
        client.notify("infill/cursor", **place)
        prepared = client.wait_for(lambda message: message.get("method") == "infill/prepared")
        assert prepared["params"] == {"textDocument": {"uri": buffer.uri}, "snippets": 1}
        buffer.type("t")
        buffer.items()
        assert client.outcome["evaluatedTokens"] == 1
