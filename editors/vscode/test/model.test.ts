// The shipped VSIX, the real server and a real model, in one window with one model load.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { after, before, describe, it } from "node:test";
import { Editor } from "./support/editor.ts";
import { eventually } from "./support/eventually.ts";
import { needs, tools } from "./support/tools.ts";

const LOAD_PATIENCE_MS = 300_000;

const add = (body: string) => `def add(first, second):\n    ${body}\n\n\nprint(add(1, 2))\n`;
const greet = (call: string) =>
  `def greet(name, age):\n    print(name, age)\n\n\nname = "Ada"\nage = 36\n${call}\n`;
const moods = (entry: string) =>
  `moods = [\n    ("🙂", "one", 1),\n    ("🙂", "two", 2),\n    ${entry}\n    ("🙂", "four", 4),\n]\n`;
const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const point = (body: string) =>
  crlf(`class Point:\n    def __init__(self, x, y, z):${body}\n\n\norigin = Point(0, 0, 0)\n`);
const notebook = JSON.stringify({
  nbformat: 4,
  nbformat_minor: 2,
  metadata: { language_info: { name: "python" } },
  cells: [
    {
      cell_type: "code",
      metadata: {},
      outputs: [],
      execution_count: null,
      source: ["import numpy\n", "import pandas as pd"],
    },
  ],
});
const settingsModule = (body: string) => `import json
from pathlib import Path


def load_settings(path: Path) -> dict:
    with path.open(encoding="utf-8") as file:
        return json.load(file)


def save_settings(path: Path, settings: dict) -> None:${body}
`;

const files = {
  "first.py": "import numpy as\nimport pandas as pd\n",
  "whole.py": add(""),
  "word.py": add(""),
  "through.py": add(""),
  "popup.py": add(""),
  "bracket.py": greet(""),
  "emoji.py": moods('("🙂", "three"'),
  "crlf.py": point(""),
  "cells.ipynb": notebook,
  "settings.py": settingsModule(""),
};

describe("with the real server and model", needs("server", "model"), () => {
  const editor = new Editor();

  /** As `infill stats` counts them. */
  function partialAccepts(): number {
    const infill = path.join(path.dirname(tools.server), "infill");
    const options = { env: { INFILL_HOME: editor.host.infillHome }, encoding: "utf8" } as const;
    const stats = execFileSync(infill, ["stats", "--json"], options);
    return Number(/"accepted_in_part": (\d+)/.exec(stats)?.[1]);
  }

  before(async () => {
    await editor.start({
      settings: { "infill.min_confidence": 0 },
      machineSettings: { "infill.server_path": tools.server, "infill.model": tools.model },
      files,
    });
    await editor.seesStatus(/ready|error/, LOAD_PATIENCE_MS);
    assert.match(await editor.statusItem.innerText(), /ready/, editor.host.log());
    await editor.open("first.py");
    await editor.wakeUp();
  });
  after(() => editor.stop());

  it("lists the catalogue in the model picker", async () => {
    await editor.run("Infill: Select Model");
    await editor.choice("qwen2.5-coder-0.5b").waitFor();
    await editor.press("Escape");
  });

  it("accepts a whole suggestion", async () => {
    await editor.open("whole.py", 2);
    await editor.type("ret");
    await editor.seesGhost("urn first + second");
    await editor.press("Tab");
    await editor.savesAs("whole.py", add("return first + second"));
  });

  it("accepts word by word", async () => {
    await editor.open("word.py", 2);
    await editor.type("ret");
    for (const ghost of ["urn first + second", " first + second", "first + second"]) {
      await editor.seesGhost(ghost);
      await editor.press("Control+ArrowRight");
    }
    await editor.savesAs("word.py", add("return first"));
    await eventually(() => assert.equal(partialAccepts(), 3));
  });

  it("accepts at once after typing through", async () => {
    await editor.open("through.py", 2);
    await editor.type("ret");
    await editor.seesGhost("urn first + second");
    await editor.type("urn fi");
    await editor.press("Tab");
    await editor.savesAs("through.py", add("return first + second"));
  });

  it("does not double a paired bracket", async () => {
    await editor.open("bracket.py", 7);
    await editor.type("greet(na");
    await editor.seesGhost("me, age");
    await editor.press("Tab");
    await editor.savesAs("bracket.py", greet("greet(name, age)"));
  });

  it("inserts at the right place after an emoji", async () => {
    await editor.open("emoji.py", 4);
    await editor.type(",");
    await editor.seesGhost(" 3),");
    await editor.press("Tab");
    await editor.savesAs("emoji.py", moods('("🙂", "three", 3),'));
  });

  it("keeps CRLF line ends across several lines", async () => {
    await editor.open("crlf.py", 2);
    await editor.press("Enter");
    const body = "self.x = x\n        self.y = y\n        self.z = z";
    await editor.seesGhost(body);
    await editor.press("Tab");
    await editor.savesAs("crlf.py", point(`\n        ${body}`));
  });

  it("extends the item selected in the suggest popup", async () => {
    const popup = editor.page.locator(".suggest-widget.visible");
    await editor.open("popup.py", 2);
    await editor.type("return ");
    await editor.seesGhost("first + second");
    await editor.press("Control+Space");
    await popup.locator(".monaco-list-row", { hasText: "second" }).waitFor();
    await eventually(async () => {
      await editor.press("ArrowDown");
      assert.match(await popup.locator(".monaco-list-row.focused").innerText(), /second/);
    });
    await editor.seesGhost("second + first");
    await editor.press("Tab");
    await popup.waitFor({ state: "detached" });
    await editor.seesGhost(" + first");
    await editor.press("Tab");
    await editor.savesAs("popup.py", add("return second + first"));
  });

  it("suggests in an untitled file", async () => {
    await editor.run("File: New Untitled Text File");
    await editor.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
    await editor.type("import matplotlib.pyplot");
    await editor.wakeUp();
    await editor.type(" as");
    await editor.seesGhost(" plt");
    await editor.press("Tab", "Control+s");
    const name = editor.page.locator(".quick-input-widget input[type=text]");
    await eventually(async () => assert.match(await name.inputValue(), /project\/./));
    await name.fill(path.join(editor.host.project, "untitled.py"));
    // The dialog ignores a click while it is still checking the name.
    const confirm = editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" });
    await eventually(async () => {
      if (await confirm.isVisible()) await confirm.click({ timeout: 5000 });
      assert.equal(editor.read("untitled.py"), "import matplotlib.pyplot as plt");
    });
  });

  it("suggests in a notebook cell", async () => {
    await editor.page.getByRole("treeitem", { name: "cells.ipynb" }).dblclick();
    await editor.page.locator(".cell-editor-container .view-line", { hasText: "numpy" }).click();
    await editor.press("End");
    await editor.wakeUp();
    await editor.type(" as");
    await editor.seesGhost(" np");
    await editor.press("Tab", "Control+s");
    await eventually(() => {
      const saved = JSON.parse(editor.read("cells.ipynb")) as { cells: { source: string[] }[] };
      assert.equal(saved.cells[0]?.source.join(""), "import numpy as np\nimport pandas as pd");
    });
  });

  it("writes a function's body", async () => {
    await editor.open("settings.py", 10);
    await editor.press("Enter");
    await eventually(async () =>
      assert.match(await editor.ghostText(), /^with .*\n +json\.dump\(/),
    );
    const ghost = await editor.ghostText();
    if (process.env.INFILL_SCREENSHOT) await editor.photograph(process.env.INFILL_SCREENSHOT);
    await editor.press("Tab");
    await editor.savesAs("settings.py", settingsModule(`\n    ${ghost}`));
  });
});
