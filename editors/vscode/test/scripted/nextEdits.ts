import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../support/eventually.ts";
import { readNextEdit } from "../support/screen.ts";
import type { ScriptedEditor } from "../support/scriptedEditor.ts";

const far = (name: string) => `x = new_name\n${"\n".repeat(80)}${name}()\n`;
const wide = (name: string) => `x = new_name\n${"a + ".repeat(40)}${name}\n`;
const unfinished = (text: string) => text.replace("new_name", "new_nam");

export const NEXT_EDIT_FILES = {
  "near.py": "x = new_nam\nold_name('🙂', old_name)\nold_name += 1\n",
  "far.py": unfinished(far("old_name")),
  "wide.py": unfinished(wide("old_name")),
  "caller.py": "x = new_cal\n",
  "stale.py": "x = stal\n",
  "sibling.py": "import os\nold_call()\n",
  "insert.py": "x = a, \nf(1)\n",
  "split.py": "x = spli\r\none; two\r\n",
  "dismiss.py": "x = new_nam\nold_name\n",
  "indent.py": "x = new_nam\nold_name\n",
  "ghost.py": "\nnew_name, old_name\n",
  "snippet.py": "\nnew_name, old_name\n",
  "typed.py": "x = ite\nnew_name, old_name\n",
};

export function nextEdits(editor: ScriptedEditor): void {
  async function change(name: string, typed: string, offer: string): Promise<void> {
    await editor.open(name);
    await editor.type(typed);
    await editor.seesNextEdit(offer);
  }

  it("takes each with Tab, as an undo step of its own, and moves no code to show it", async () => {
    await change("near.py", "e", "2: old_name → new_name");
    assert.equal((await readNextEdit(editor.page)).movesCode, false);
    await editor.press("Tab");
    await eventually(() => assert.equal(editor.received("workspace/executeCommand").length, 1));
    await editor.seesLine("new_name('🙂', old_name)");
    await editor.seesNextEdit("2: old_name → new_name");
    await editor.press("Tab");
    await editor.seesNextEdit("3: old_name → new_name");
    await editor.press("Tab");
    await editor.seesNextEdit("");
    await editor.savesAs("near.py", "x = new_name\nnew_name('🙂', new_name)\nnew_name += 1\n");
    assert.equal(editor.received("textDocument/didShowInlineEdit").length, 3);
    await editor.press("Control+z");
    await editor.savesAs("near.py", "x = new_name\nnew_name('🙂', new_name)\nold_name += 1\n");
    await editor.seesNextEdit("");
  });

  it("goes first to an edit that is below the screen, or right of it", async () => {
    for (const [name, text, line] of [
      ["far.py", far, 82],
      ["wide.py", wide, 2],
    ] as const) {
      await change(name, "e", `1: Tab: next edit on line ${line}`);
      await editor.press("Tab");
      await editor.seesNextEdit(`${line}: old_name → new_name`);
      assert.equal(editor.received("workspace/executeCommand").length, 0);
      await editor.press("Tab");
      await editor.seesNextEdit("");
      await editor.savesAs(name, text("new_name"));
      editor.rewind();
    }
  });

  it("drops an edit whose old text is not in the file", async () => {
    await change("stale.py", "e", "1: Tab: next edit in sibling.py:2");
    await editor.savesAs("stale.py", "x = stale\n");
    await editor.press("Tab");
    await editor.seesFile("sibling.py");
    await editor.seesNextEdit("");
    await editor.seesLine("old_call()");
    assert.equal(editor.received("workspace/executeCommand").length, 0);
  });

  it("goes first to an edit in another file", async () => {
    await change("caller.py", "l", "1: Tab: next edit in sibling.py:2");
    await editor.savesAs("caller.py", "x = new_call\n");
    await editor.press("Tab");
    await editor.seesNextEdit("2: old_call → new_call");
    await editor.press("Tab");
    await editor.seesNextEdit("");
    await editor.savesAs("sibling.py", "import os\nnew_call()\n");
  });

  it("shows an insertion, and a line break in a CRLF file", async () => {
    await change("insert.py", "b", "2: → , 2");
    await editor.press("Tab");
    await editor.seesNextEdit("");
    await editor.savesAs("insert.py", "x = a, b\nf(1, 2)\n");
    await change("split.py", "t", "2: one; two → one⏎two");
    await editor.press("Tab");
    await editor.page.getByText("Ln 3, Col 4").waitFor();
    await editor.savesAs("split.py", "x = split\r\none\r\ntwo\r\n");
  });

  it("dismisses with Escape, and gives Tab back", async () => {
    await change("dismiss.py", "e", "2: old_name → new_name");
    await editor.press("Escape");
    await editor.seesNextEdit("");
    await eventually(() => assert.equal(editor.received("infill/dismissedEdit").length, 1));
    await editor.press("Tab");
    await editor.savesAs("dismiss.py", "x = new_name    \nold_name\n");
  });

  it("lets Tab indent", async () => {
    await change("indent.py", "e", "2: old_name → new_name");
    await editor.press("Home");
    await editor.seesNextEdit("");
    await editor.press("Tab");
    await editor.savesAs("indent.py", "    x = new_name\nold_name\n");
  });

  it("waits until ghost text is gone", async () => {
    await editor.open("ghost.py");
    await editor.typesAndSees("total", " = price + tax");
    await editor.savesAs("ghost.py", "total\nnew_name, old_name\n");
    await editor.seesNextEdit("");
    await editor.press("Escape");
    await editor.seesNextEdit("2: old_name → new_name");
  });

  it("takes Tab from a popup whose selection is typed already", async () => {
    await change("typed.py", "m", "2: old_name → new_name");
    await editor.seesSelected("item");
    await editor.press("Tab");
    await editor.popup.waitFor({ state: "hidden" });
    await editor.savesAs("typed.py", "x = item\nnew_name, new_name\n");
  });

  it("leaves Tab to the popup and to a snippet", async () => {
    await change("snippet.py", "loop", "2: old_name → new_name");
    await editor.seesSelected("loop");
    await editor.press("Tab");
    await editor.seesLine("for x in y");
    await editor.type("n");
    await editor.seesNextEdit("2: old_name → new_name");
    await editor.press("Tab");
    await editor.type("z");
    await editor.savesAs("snippet.py", "for n in z\nnew_name, old_name\n");
  });
}
