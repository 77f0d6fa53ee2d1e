// What the client does by itself, in real code-server against a scripted language server.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { Editor } from "./support/editor.ts";
import { eventually } from "./support/eventually.ts";
import { needs } from "./support/tools.ts";

describe("the client", needs(), () => {
  const editor = new Editor();
  const { host } = editor;
  const transcript = path.join(host.root, "messages.jsonl");
  const scripted = path.join(import.meta.dirname, "support/scriptedServer.ts");
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${scripted}" "${transcript}"\n`;

  const projectSettings = {
    "infill.max_tokens": 7,
    "infill.model": "chosen-by-the-project",
    "infill.engine": "openai",
    "infill.url": "http://127.0.0.1:1",
    "infill.lora": ["/chosen/by/the/project.gguf"],
    "infill.server_path": "/chosen/by/the/project",
    "infill.ask_before_download": false,
  };

  /** The parameters of each message of this kind that the server got during this test. */
  function received<Params>(method: string): Params[] {
    const lines = fs.readFileSync(transcript, "utf8").split("\n").slice(0, -1);
    const messages = lines.map((line) => JSON.parse(line) as { method: string; params: Params });
    return messages.filter((message) => message.method === method).map(({ params }) => params);
  }

  function triggerKinds(): number[] {
    const requests = received<{ context: { triggerKind: number } }>(
      "textDocument/inlineCompletion",
    );
    return requests.map(({ context }) => context.triggerKind);
  }

  async function typesAndSees(text: string, ghost: string): Promise<void> {
    await editor.type(text);
    await editor.seesGhost(ghost);
  }

  /** Types a line that has a suggestion. The save gives its requests the time to go out. */
  async function typesAndSeesNothing(): Promise<void> {
    await editor.type("total");
    await editor.savesAs("a.py", "total");
    assert.equal(await editor.ghostText(), "");
    assert.deepEqual(triggerKinds(), []);
  }

  before(async () => {
    await editor.start({
      settings: { "infill.min_confidence": 0, "infill.manual": false },
      files: { "a.py": "", "b.md": "", ".vscode/settings.json": JSON.stringify(projectSettings) },
    });
  });
  after(() => editor.stop());
  beforeEach(() => fs.writeFileSync(transcript, ""));

  describe("setting up", () => {
    it("says what to install when there is no Python", async () => {
      await editor.seesStatus(/not installed/);
      await editor.answer("Infill needs its server", "Install");
      await editor.notification("it needs Python 3.11 or newer, or uv").waitFor();
    });

    it("installs its own wheel with uv, and finds the server where uv puts it", async () => {
      const staged = host.write("staged", launcher, 0o755);
      const uv = `#!/bin/sh\necho "$@" > "${host.root}/uv-args"\n/bin/cp "${staged}" "$HOME/.local/bin/infill-lsp"\n`;
      host.write("home/.local/bin/uv", uv, 0o755);
      await editor.run("Infill: Install Server");
      await editor.seesStatus(/ready/);
      const args = fs.readFileSync(path.join(host.root, "uv-args"), "utf8").trim();
      const wheel = /^tool install .* (\S+\/extensions\/\S+\/infill_lsp-\S+\.whl)$/.exec(args)?.[1];
      assert.ok(wheel && fs.existsSync(wheel), args);
    });

    it("sends only the server's settings that were set, and no model of the project's", async () => {
      await editor.run("Infill: Restart Server");
      const expected = { ask_before_download: true, max_tokens: 7, min_confidence: 0 };
      await eventually(() => assert.deepEqual(received("settings"), [expected]));
      const [initialize] = received<{ initializationOptions: unknown }>("initialize");
      assert.deepEqual(initialize?.initializationOptions, expected);
    });

    it("picks a model from the status item, and passes on the question about its download", async () => {
      await editor.statusItem.click();
      await editor.pick("Select Model");
      await editor.pick("large");
      await editor.answer("Download large?", "Download");
      await editor.seesStatus(/downloading/);
      assert.deepEqual(received("answer"), [{ title: "Download" }]);

      await editor.run("Infill: Select Model");
      await editor.page
        .locator(".quick-input-widget")
        .getByText(/\$.\(bug\)/)
        .waitFor();
      await editor.pick("small");
      await editor.seesStatus(/ready/);
      assert.match((await editor.statusItem.getAttribute("aria-label")) ?? "", /Model: small/);
    });

    it("explains a wrong server path and a server that cannot start, then recovers", async () => {
      host.setMachineSettings({ "infill.server_path": "/no/such/server" });
      await editor.run("Developer: Reload Window");
      await editor.notification("/no/such/server is not the full path of a program").waitFor();
      await editor.seesStatus(/error/);

      const broken = host.write(
        "broken",
        "#!/bin/sh\necho No module named pygls >&2\nexit 1\n",
        0o755,
      );
      host.setMachineSettings({ "infill.server_path": broken });
      await editor.notification("broken stopped").waitFor();
      await eventually(() => assert.match(host.log(), /No module named pygls/));

      host.write("broken", launcher);
      await editor.answer("broken stopped", "Restart Server");
      await editor.seesStatus(/ready/);
    });
  });

  describe("while typing", () => {
    before(async () => {
      await editor.open("a.py");
      await editor.wakeUp();
    });
    beforeEach(async () => {
      await editor.open("a.py");
      fs.writeFileSync(transcript, "");
    });
    afterEach(async () => {
      await editor.press("Control+a", "Delete");
      await editor.savesAs("a.py", "");
    });

    it("reports whole and partial accepts, but not what was typed", async () => {
      await typesAndSees("t", "otal = price + tax");
      await typesAndSees("o", "tal = price + tax");
      await editor.press("Control+ArrowRight");
      await editor.seesGhost(" = price + tax");
      await editor.press("Tab");
      await editor.savesAs("a.py", "total = price + tax");
      const expected = [
        { characters: 3, partial: true },
        { characters: 14, partial: false },
      ];
      await eventually(() => assert.deepEqual(received("infill/accepted"), expected));
    });

    it("shows many lines, and accepts one of them", async () => {
      await typesAndSees("if r", "eady:\n    start()\n    wait()");
      await editor.press("Control+ArrowDown");
      await editor.savesAs("a.py", "if ready:\n");
      await eventually(() =>
        assert.deepEqual(received("infill/accepted"), [{ characters: 6, partial: true }]),
      );
    });

    it("accepts with Tab a suggestion that begins with indentation", async () => {
      await editor.type("def f");
      await editor.press("Enter");
      await editor.seesGhost("    return 1");
      await editor.press("Tab");
      await editor.savesAs("a.py", "def f\n    return 1");
    });

    it("leaves Tab its usual job when nothing is shown", async () => {
      await editor.press("Tab");
      await editor.savesAs("a.py", "    ");
    });

    it("cycles through every alternative", async () => {
      await typesAndSees("total", " = price + tax");
      for (const [key, ghost] of [
        ["Alt+]", " = price"],
        ["Alt+]", " = 0"],
        ["Alt+[", " = price"],
      ] as const) {
        await editor.press(key);
        await editor.seesGhost(ghost);
      }
      await editor.press("Tab");
      await editor.savesAs("a.py", "total = price");
    });

    it("cycles from a suggestion that was asked for by hand", async () => {
      await typesAndSees("total", " = price + tax");
      await editor.press("Escape");
      await editor.seesGhost("");
      await editor.press("Alt+\\");
      await editor.seesGhost(" = price + tax");
      await editor.press("Alt+]");
      await editor.seesGhost(" = price");
    });

    it("keeps a dismissed suggestion away until it is asked for", async () => {
      await typesAndSees("tot", "al = price + tax");
      await editor.press("Escape");
      await editor.seesGhost("");
      await editor.savesAs("a.py", "tot");
      await editor.type("al");
      await editor.seesStatus(/dismissed/);
      assert.equal(await editor.ghostText(), "");
      await editor.press("Alt+\\");
      await editor.seesGhost(" = price + tax");
    });

    it("in manual mode suggests only when asked, and keeps that while it is typed", async () => {
      await editor.run("Infill: Switch Between Automatic and Manual");
      await editor.seesStatus(/manual/);
      await typesAndSeesNothing();
      await editor.press("Alt+\\");
      await editor.seesGhost(" = price + tax");
      assert.deepEqual(triggerKinds(), [1]);
      await editor.type(" =");
      await eventually(() => assert.ok(triggerKinds().includes(2)));
      await editor.seesGhost(" price + tax");
      await editor.run("Infill: Switch Between Automatic and Manual");
      await editor.seesStatus(/Infill: (ready|42 ms)/);
    });

    it("snoozes and resumes", async () => {
      await editor.run("Infill: Snooze or Resume");
      await editor.pick("5 minutes");
      await editor.seesStatus(/snoozed/);
      await typesAndSeesNothing();
      await editor.run("Infill: Snooze or Resume");
      await editor.seesStatus(/ready/);
      await typesAndSees(" ", "= price + tax");
    });

    it("turns off for one language only", async () => {
      await editor.run("Infill: Turn On or Off for This Language");
      await editor.seesStatus(/off for this language/);
      await typesAndSeesNothing();
      await editor.open("b.md");
      await typesAndSees("total", " = price + tax");
      await editor.savesAs("b.md", "total");
      await editor.open("a.py");
      await editor.run("Infill: Turn On or Off for This Language");
      await editor.seesStatus(/ready/);
      await typesAndSees(" ", "= price + tax");
    });

    it("stops the server when turned off, and starts it again", async () => {
      await editor.run("Infill: Turn On or Off");
      await editor.seesStatus(/off$/);
      await eventually(() => assert.equal(received("shutdown").length, 1));
      await typesAndSeesNothing();
      await editor.run("Infill: Turn On or Off");
      await editor.seesStatus(/ready/);
      await typesAndSees(" ", "= price + tax");
    });

    it("removes ghost text when turned off", async () => {
      // Through the file, so that the editor keeps the focus: losing it can hide ghost text too.
      const setInProject = (more: object) =>
        host.write(
          "project/.vscode/settings.json",
          JSON.stringify({ ...projectSettings, ...more }),
        );
      for (const off of [
        { "infill.disabled_languages": ["python"] },
        { "infill.enabled": false },
      ]) {
        await editor.press("Control+a");
        await typesAndSees("total", " = price + tax");
        setInProject(off);
        await editor.seesStatus(/off/);
        await editor.seesGhost("");
        setInProject({});
        await editor.seesStatus(/ready|42 ms/);
      }
    });

    it("shows the current state in the menu, and offers Turn On for selecting a model", async () => {
      await editor.statusItem.click();
      for (const state of ["on for python", "automatic", "not snoozed", "ready"]) {
        await editor.choice(`currently ${state}`).waitFor();
      }
      await editor.pick("Turn On or Off");
      await editor.seesStatus(/off$/);
      await editor.statusItem.click();
      await editor.choice("currently off").waitFor();
      await editor.pick("Select Model");
      await editor.answer("Suggestions are off", "Turn On");
      await editor.seesStatus(/ready/);
      await editor.open("a.py");
    });

    it("keeps the last real wait after a cached answer", async () => {
      await typesAndSees("total", " = price + tax");
      await editor.press("Control+a");
      await typesAndSees("cached", " = True");
      await editor.savesAs("a.py", "cached");
      await editor.seesStatus(/42 ms/);
    });

    it("shows the last wait, or why nothing was shown", async () => {
      for (const [line, status] of [
        ["total", /42 ms/],
        ["unsure", /unsure/],
        ["excluded", /excluded/],
      ] as const) {
        await editor.press("Control+a");
        await editor.type(line);
        await editor.seesStatus(status);
      }
    });

    it("tells the server where the cursor rests", async () => {
      await editor.type("xyz");
      await editor.press("ArrowLeft");
      const expected = {
        textDocument: { uri: `file://${host.project}/a.py` },
        position: { line: 0, character: 2 },
      };
      await eventually(() => assert.deepEqual(received("infill/cursor").at(-1), expected));
    });

    it("shows the server's messages as text", async () => {
      await editor.type("markup");
      const message = editor
        .notification("command:infill.toggle")
        .locator(".notification-list-item-message");
      assert.equal(
        (await message.innerText()).replaceAll("\u200b", ""),
        "[a](command:infill.toggle) $(bug) **b**",
      );
      assert.equal(await message.locator("a, strong, .codicon").count(), 0);
    });

    it("restarts a server that crashed, and logs no source text", async () => {
      await editor.type("crash");
      await eventually(() => assert.equal(received("initialized").length, 1));
      await editor.seesStatus(/ready/);
      await editor.press("Control+a");
      await typesAndSees("total", " = price + tax");
      assert.doesNotMatch(host.log(), /total|price/);
    });
  });
});
