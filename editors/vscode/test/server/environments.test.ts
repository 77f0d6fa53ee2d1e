// Real installations of the wheel that the VSIX holds. They download its dependencies.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, describe, it } from "node:test";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { Environments } from "../../src/server/environments.ts";
import { EXTENSION, needs, tools } from "../support/tools.ts";

describe("installing the server", needs("server", "uv"), () => {
  const root = fs.mkdtempSync(path.join(tmpdir(), "infill-"));
  const python = fs.realpathSync(path.join(path.dirname(tools.server), "python"));
  after(() => fs.rmSync(root, { recursive: true, force: true }));

  /** Leaves nothing else to be found, on PATH or where uv puts programs. */
  function machineWith(name: string, programs: Record<string, string>): Environments {
    const bin = path.join(root, name, "bin");
    fs.mkdirSync(bin, { recursive: true });
    for (const [program, target] of Object.entries(programs))
      fs.writeFileSync(path.join(bin, program), `#!/bin/sh\nexec "${target}" "$@"\n`, {
        mode: 0o755,
      });
    Object.assign(process.env, { PATH: bin, HOME: path.dirname(bin), XDG_BIN_HOME: bin });
    return new Environments(path.join(root, name, "server"), "1.0.0");
  }

  async function install(environments: Environments, cancelAt?: RegExp): Promise<string> {
    const [wheel = ""] = fs.globSync(path.join(EXTENSION, "dist/*.whl"));
    const cancel = new AbortController();
    let output = "";
    const log = (line: string) => {
      output += `${line}\n`;
      if (cancelAt?.test(line)) cancel.abort();
    };
    await environments.install({ wheel, signal: cancel.signal, log }).catch((cause: unknown) => {
      throw new Error(`${String(cause)}\n${output}`);
    });
    return output;
  }

  async function assertWorks({ current }: Environments): Promise<void> {
    assert.ok(current);
    const help = execFileSync(path.join(current.commandFolder, "infill"), ["--help"]);
    assert.match(help.toString(), /doctor/);
    const child = spawn(current.server, { stdio: ["pipe", "pipe", "inherit"] });
    const connection = createMessageConnection(child.stdout, child.stdin);
    connection.onClose(() => connection.dispose());
    connection.listen();
    const params = { processId: null, rootUri: null, capabilities: {} };
    const reply = await connection.sendRequest<{ capabilities: object }>("initialize", params);
    child.kill();
    await once(child, "exit");
    assert.ok("inlineCompletionProvider" in reply.capabilities);
  }

  it("works with Python alone", async () => {
    const environments = machineWith("python", { python3: python });
    assert.match(await install(environments), /-m pip install/);
    await assertWorks(environments);
  });

  it("works with uv, and replaces a server only by a finished one", async () => {
    const environments = machineWith("uv", { uv: tools.uv, python3: python });
    const folders = () => fs.readdirSync(path.join(root, "uv/server"));
    assert.match(await install(environments), /uv pip install/);
    const first = environments.current;

    await assert.rejects(install(environments, /pip install/), /AbortError/);
    assert.deepEqual(environments.current, first);
    assert.equal(folders().length, 1);
    await assertWorks(environments);

    await install(environments);
    const previous = folders().at(-1);
    await install(environments);
    assert.notDeepEqual(environments.current, first);
    assert.deepEqual(folders().slice(0, -1), [previous]);
    assert.equal(new Environments(path.join(root, "uv/server"), "2.0.0").current, undefined);
  });
});
