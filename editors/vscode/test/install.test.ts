// The install offer, for real, with Python alone. It downloads the server's dependencies, so it is
// not part of `npm test`.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, describe, it } from "node:test";
import { Editor } from "./support/editor.ts";
import { needs, tools } from "./support/tools.ts";

const INSTALL_PATIENCE_MS = 600_000;

/** How this machine reaches its package index. */
const networkSettings = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(PIP_|SSL_CERT_)|_(PROXY|CA_BUNDLE)$/i.test(name),
  ),
);

describe("the install offer", needs("server"), () => {
  let editor: Editor;
  after(() => editor.stop());

  it("installs the wheel into a private environment, and starts it", async () => {
    editor = new Editor();
    const { host } = editor;
    const python = fs.realpathSync(path.join(path.dirname(tools.server), "python"));
    host.write("bin/python3", `#!/bin/sh\nexec "${python}" "$@"\n`, 0o755);
    await editor.start({ env: networkSettings });

    await editor.answer("Infill needs its server", "Install");
    await editor.seesStatus(/Infill: (?!not installed)/, INSTALL_PATIENCE_MS);
    assert.match(host.log(), /Starting .*globalStorage.*infill-lsp/);

    // Only a working server asks this.
    await editor.notification("needs a model").waitFor();
  });
});
