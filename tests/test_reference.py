"""What repeats the settings elsewhere agrees with them."""

import json
import re
import runpy
from pathlib import Path

from infill_lsp.settings import RULES, Settings

ROOT = Path(__file__).parents[1]
EXTENSION = ROOT / "editors" / "vscode"


def test_the_reference_page_is_fresh():
    script = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), (
        "docs/reference.md is stale. Run `python docs/write_reference.py`."
    )


def test_vs_code_passes_on_and_documents_each_setting_that_it_offers():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    properties = manifest["contributes"]["configuration"]["properties"]
    offered = {name: one for name in RULES if (one := properties.get(f"infill.{name}"))}
    del offered["ask_before_download"]  # The extension has a default of its own for this.
    source = (EXTENSION / "src" / "settings.ts").read_text(encoding="utf-8")
    passed_on = re.findall(r'"(\w+)"', re.search(r"SERVER_KEYS = \[(.*?)\]", source, re.DOTALL)[1])
    assert sorted(passed_on) == sorted(offered)

    manual = (ROOT / "docs" / "vscode.md").read_text(encoding="utf-8")
    for name, one in offered.items():
        is_machine = one.get("scope") == "machine"
        assert is_machine or not RULES[name].reloads, f"A project could set {name}"
        assert re.search(rf"\| {'Machine' if is_machine else 'Any'} \|.*`{name}`", manual), name
        assert tuple(one.get("enum", ())) == RULES[name].choices
        assert one["default"] in (None, "", [], getattr(Settings(), name))
