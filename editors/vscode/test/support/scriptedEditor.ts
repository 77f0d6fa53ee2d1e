import * as fs from "node:fs";
import * as path from "node:path";
import { Editor } from "./editor.ts";

interface Request {
  position: { character: number };
  context: { triggerKind: number };
}

/** An editor whose language server is scriptedServer.ts. */
export class ScriptedEditor extends Editor {
  readonly #transcript = path.join(this.host.root, "messages.jsonl");
  readonly #script = path.join(import.meta.dirname, "scriptedServer.ts");
  readonly launcher = `#!/bin/sh\nexec "${process.execPath}" "${this.#script}" "${this.host.root}"\n`;

  /** Forgets the messages so far, and holds back the answers that wait for `release`. */
  rewind(): void {
    fs.writeFileSync(this.#transcript, "");
    fs.rmSync(path.join(this.host.root, "go"), { force: true });
  }

  release(): void {
    this.host.write("go", "");
  }

  /** The parameters of each message of this kind that the server got. */
  received<Params>(method: string): Params[] {
    const lines = fs.readFileSync(this.#transcript, "utf8").split("\n").slice(0, -1);
    const messages = lines.map((line) => JSON.parse(line) as { method: string; params: Params });
    return messages.filter((message) => message.method === method).map(({ params }) => params);
  }

  /** The requests for suggestions, less the one that may come late from `clear`. */
  requests(): Request[] {
    const all = this.received<Request>("textDocument/inlineCompletion");
    return all.filter(({ position }) => position.character > 0);
  }

  async typesAndSees(text: string, ghost: string): Promise<void> {
    await this.type(text);
    await this.seesGhost(ghost);
  }

  /** Leaves a.py open and empty. */
  async clear(): Promise<void> {
    await this.focus("a.py");
    await this.press("Control+a", "Delete");
    await this.savesAs("a.py", "");
  }
}
