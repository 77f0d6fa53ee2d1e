import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { TOAST_GAP_MS } from "../support/editor.ts";
import { eventually } from "../support/eventually.ts";
import type { ScriptedEditor } from "../support/scriptedEditor.ts";

export function setUp(editor: ScriptedEditor): void {
  const { host } = editor;

  /** Stands in for uv, which test/server/environments.test.ts runs for real. */
  function writeUv(install: string): void {
    const script = `#!/bin/sh
[ "$1" = pip ] || exec /bin/mkdir -p "$5/bin"
echo "$5" > "${host.root}/wheel"
bin="\${4%/*}"
${install}
`;
    host.write("home/.local/bin/uv", script, 0o755);
  }

  async function selectModel(label: string): Promise<void> {
    await editor.run("Infill: Select Model");
    await editor.pick(label);
  }

  it("sends only the server's settings that were set, and no model of the project's", async () => {
    await editor.run("Infill: Restart Server");
    const expected = { ask_before_download: true, max_tokens: 7, min_confidence: 0 };
    await eventually(() => assert.deepEqual(editor.received("settings").at(-1), expected));
    const [initialize] = editor.received<{ initializationOptions: unknown }>("initialize");
    assert.deepEqual(initialize?.initializationOptions, expected);
  });

  it("offers to turn the trace on, and opens it", async () => {
    await editor.run("Infill: Open Trace");
    await editor.answer("The trace is off", "Turn On");
    await eventually(() =>
      assert.ok(editor.received<{ trace?: boolean }>("settings").at(-1)?.trace),
    );
    host.write("trace.jsonl", "{}\n");
    await editor.run("Infill: Open Trace");
    await editor.seesFile("trace.jsonl");
  });

  it("says that it waits for a download, and asks again on a click or Alt+\\", async () => {
    const question = editor.notification("Download large?");
    await editor.statusItem.click();
    await editor.pick("Select Model");
    await editor.choice("3.3 GB, needs a download").waitFor();
    await editor.pick("large");
    await editor.seesStatus(/download a model\?/);
    for (const ask of [() => editor.press("Alt+\\"), () => editor.statusItem.click()]) {
      await question.waitFor();
      // As VS Code does by itself after ten seconds.
      await editor.press("Escape");
      await question.waitFor({ state: "detached" });
      await editor.page.waitForTimeout(TOAST_GAP_MS);
      await ask();
    }
    await editor.answer("Download large?", "Download");
    await editor.seesStatus(/downloading/);
    assert.deepEqual(editor.received("answer"), [{ title: "Download" }]);
  });

  it("gives a bad model's cause first, and a button that mends it", async () => {
    await selectModel("damaged");
    await editor.seesStatus(/error/);
    const message = "Infill: The file is no model. See Infill: Select Model.";
    await editor.answer(message, "Select Model");
    await editor
      .choice("530 MB, on disk, recommended for this machine")
      .getByText(/\$.\(bug\)/)
      .waitFor();
    await editor.press("Escape");
    await editor.notification(message).waitFor({ state: "detached" });
    await editor.statusItem.click();
    await editor.answer(message, "Select Model");
    await editor.pick("small");
    await editor.seesStatus(/ready/);
    assert.match((await editor.statusItem.getAttribute("aria-label")) ?? "", /Model: small/);
  });

  it("marks the model in use, remembers a chosen file, and goes back to the default", async () => {
    const file = host.write("own.gguf", "");
    const model = () => editor.received<{ model?: string }>("settings").at(-1);
    await selectModel("A GGUF file…");
    await editor.chooseFile(file);
    await eventually(() => assert.equal(model()?.model, file));
    await selectModel("small");
    await eventually(() => assert.equal(model()?.model, "small"));
    await editor.run("Infill: Select Model");
    await editor.choice("in use, 530 MB").locator(".codicon-check").first().waitFor();
    await editor.choice("own.gguf").waitFor();
    await editor.pick("The default");
    await eventually(() => assert.equal(model()?.model, undefined));
  });

  it("offers to install on a click, and says what to install when there is no Python", async () => {
    fs.rmSync(path.join(host.bin, "infill-lsp"));
    await editor.run("Infill: Restart Server");
    await editor.seesStatus(/not installed/);
    await editor.answer("Infill needs its server", "Not now");
    await editor.notification("Infill needs its server").waitFor({ state: "detached" });
    await editor.statusItem.click();
    await editor.answer("Infill needs its server", "Install");
    await editor.notification("it needs Python 3.11 or newer, or uv").waitFor();
    await editor.seesStatus(/not installed/);
  });

  it("installs its own wheel, and keeps that server when the next install is cancelled", async () => {
    const staged = host.write("staged", editor.launcher, 0o755);
    writeUv(`/bin/cp "${staged}" "$bin/infill-lsp"; /bin/cp "${staged}" "$bin/infill"`);
    await editor.run("Infill: Install Server");
    await eventually(() => assert.match(host.log(), /Starting .*globalStorage.*infill-lsp/));
    await editor.seesStatus(/ready/);
    const wheel = fs.readFileSync(path.join(host.root, "wheel"), "utf8").trim();
    assert.match(wheel, /\/extensions\/\S+\/infill_lsp-\S+\.whl$/);
    assert.ok(fs.existsSync(wheel));

    // Each earlier install's progress notice stays for a moment after its work has ended.
    const notices = editor.notification("installing the server");
    await eventually(async () => assert.equal(await notices.count(), 0));
    writeUv("echo Downloading; exec /bin/sleep 600");
    await editor.run("Infill: Install Server");
    await eventually(() => assert.match(host.log(), /Downloading\n/));
    await editor.answer("installing the server", "Cancel");
    await eventually(() => assert.match(host.log(), /installation was cancelled/));
    editor.rewind();
    await editor.run("Infill: Restart Server");
    await eventually(() => assert.equal(editor.received("settings").length, 1));
    await editor.seesStatus(/ready/);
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

    host.write("broken", editor.launcher);
    await editor.answer("broken stopped", "Restart Server");
    await editor.seesStatus(/ready/);
  });
}
