"""The other language server gives imports as next edits, and settles a rename's doubtful sites."""

import asyncio

import pytest
from scripted_peer import Editor

from infill_lsp.next_edit.advice import Advice
from infill_lsp.next_edit.service import NextEdits
from infill_lsp.text.edits import TextEdit

RENAMED = """\
class Cart:
    def total▮(self): ...

def pay(ours, other, untyped):
    ours.total()
    other.total()
    untyped.total()

print(total)
"""


def with_advice(editor):
    next_edits = NextEdits(editor.session)
    advice = Advice(editor.session, next_edits.start, editor.events.refresh)
    next_edits.reviewer = advice.review
    return next_edits, advice


@pytest.mark.parametrize("above", ["", "\n\n", "import os\n"])
@pytest.mark.parametrize(("gone", "typed"), [("dumps", ""), ("data", "# No json dumps math here")])
async def test_the_imports_of_accepted_text_are_the_next_edit(tmp_path, above, gone, typed):
    editor = Editor(tmp_path, above + "data = json.▮\n")
    next_edits, advice = with_advice(editor)

    def fixes(params):
        name = editor.text_from(params["range"]["start"])[:4]
        edit = {"range": editor.span(0, 0), "newText": f"import {name}\n"}
        return {"fixes": [{"title": "Import", "edits": [edit]}]}

    editor.answers = {"definition": {"locations": []}, "imports": fixes}
    editor.type("dumps(math.pi)")
    advice.accepted(len("dumps(math.pi)"))
    await editor.events.refreshed.wait()
    step = (await next_edits.ask(editor.uri, editor.offset)).step
    assert (step.run.kind, step.is_visit) == ("import", False)
    assert step.edit.applied_to(editor.text) == "import json\nimport math\n" + editor.text

    start = editor.text.index(gone)
    editor.session.edit(editor.uri, TextEdit(start, editor.offset, typed))
    assert (await next_edits.ask(editor.uri, start, resume=True)).steps == []


async def test_doubtful_sites_are_settled_and_missed_ones_are_visited(tmp_path):
    editor = Editor(tmp_path, RENAMED)
    next_edits, _ = with_advice(editor)
    editor.type("_cents")

    def receiver(params):
        return editor.text.split("\n")[params["position"]["line"]].strip().partition(".")[0]

    missed = editor.text.rindex("total")
    editor.answers = {
        "definition": lambda params: (
            editor.locations("other.py") if receiver(params) == "other" else {"locations": []}
        ),
        "members": lambda params: {
            "names": ["total_cents"] if receiver(params) == "ours" else [],
            "complete": True,
        },
        "diagnostics": {
            "diagnostics": [
                {"range": editor.span(missed, missed + 5), "message": "", "severity": 1},
                {"range": editor.span(0, 5), "message": "", "severity": 1},
            ]
        },
    }
    editor.may_answer.clear()
    before = await next_edits.ask(editor.uri, editor.offset)
    assert [step.is_visit for step in before.steps] == [True, True, True]
    editor.may_answer.set()
    await editor.events.refreshed.wait()
    after = await next_edits.ask(editor.uri, editor.offset)
    assert {(step.lines[1].strip(), step.is_visit) for step in after.steps} == {
        ("ours.total_cents()", False),
        ("untyped.total()", True),
        ("print(total)", True),
    }


async def test_a_visit_stays_if_a_lagging_server_resolves_it_to_a_site_that_was_made(tmp_path):
    classes = "class A:\n  def total▮(self): ...\nclass B(A):\n  def total(self): ...\n"
    editor = Editor(tmp_path, classes + "def f(x):\n  x.total()\n")
    next_edits = NextEdits(editor.session)
    editor.type("_cents")
    override = (await next_edits.ask(editor.uri, editor.offset)).step
    editor.offset = override.edit.end
    editor.type("_cents")
    resolved = asyncio.Event()

    def definition(params):
        resolved.set()
        return editor.locations("main.py", line=3)

    editor.answers = {"definition": definition}
    await Advice(editor.session, next_edits.start, editor.events.refresh).review(override.run)
    # The review uses the answer before it yields, and so before this test goes on.
    await asyncio.wait_for(resolved.wait(), 60)
    assert (await next_edits.ask(editor.uri, editor.offset)).step.is_visit
