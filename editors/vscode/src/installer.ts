import { execFile, spawn } from "node:child_process";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { type ExtensionContext, type LogOutputChannel, ProgressLocation, window } from "vscode";
import manifest from "../package.json" with { type: "json" };
import { describe, showError } from "./errors.ts";
import { findProgram, WINDOWS } from "./programs.ts";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];

async function findPython(): Promise<string> {
  const check = ["-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"];
  for (const python of PYTHONS.flatMap((name) => findProgram(name) ?? [])) {
    try {
      await promisify(execFile)(python, check);
      return python;
    } catch {
      // Too old, or a launcher with no Python behind it.
    }
  }
  throw new Error("it needs Python 3.11 or newer, or uv. Install one of them and try again.");
}

/** Installs the server from the wheel inside this extension, never by its name from a registry. */
export class Installer {
  readonly #context: ExtensionContext;
  readonly #log: LogOutputChannel;
  /** Named for the version, so that a newer extension does not keep running an older server. */
  readonly #venv: string;
  readonly #venvPrograms: string;
  #running?: Thenable<boolean>;

  constructor(context: ExtensionContext, log: LogOutputChannel) {
    this.#context = context;
    this.#log = log;
    this.#venv = path.join(context.globalStorageUri.fsPath, "server", manifest.version);
    this.#venvPrograms = path.join(this.#venv, WINDOWS ? "Scripts" : "bin");
  }

  findServer(): string | undefined {
    return findProgram("infill-lsp", this.#venvPrograms);
  }

  /** Resolves to whether it worked. A failure has been shown to the user by then. */
  install(): Thenable<boolean> {
    const title = "Infill: installing the server";
    return (this.#running ??= window.withProgress(
      { location: ProgressLocation.Notification, title, cancellable: true },
      async (_progress, token) => {
        const cancel = new AbortController();
        token.onCancellationRequested(() => cancel.abort());
        try {
          await this.#installWheel(cancel.signal);
          return true;
        } catch (error) {
          if (!token.isCancellationRequested) {
            showError(`The server was not installed: ${describe(error)}`, "Show Log");
          }
          return false;
        } finally {
          this.#running = undefined;
        }
      },
    ));
  }

  async #installWheel(signal: AbortSignal): Promise<void> {
    const wheel = await this.#wheel();
    // uv and pipx come first, because they also put the `infill` command on PATH.
    const uv = findProgram("uv");
    if (uv)
      return this.#run(uv, ["tool", "install", "--force", "--python", ">=3.11", wheel], signal);

    const python = await findPython();
    const pipx = findProgram("pipx");
    if (pipx) return this.#run(pipx, ["install", "--force", "--python", python, wheel], signal);

    await fs.rm(path.dirname(this.#venv), { recursive: true, force: true });
    const remedy = "On Debian and Ubuntu, install python3-venv and try again.";
    await this.#run(python, ["-I", "-m", "venv", this.#venv], signal, remedy);
    const venvPython = path.join(this.#venvPrograms, WINDOWS ? "python.exe" : "python");
    await this.#run(venvPython, ["-I", "-m", "pip", "install", "--prefer-binary", wheel], signal);
  }

  async #wheel(): Promise<string> {
    const folder = this.#context.asAbsolutePath("dist");
    const name = (await fs.readdir(folder)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("the extension holds no wheel. Build it with `npm run vsix`.");
    return path.join(folder, name);
  }

  #run(
    program: string,
    args: string[],
    signal: AbortSignal,
    remedy = "The log has its output; check your network and try again.",
  ): Promise<void> {
    this.#log.info([program, ...args].join(" "));
    // Not in the opened project, whose uv.toml could choose where dependencies come from.
    const child = spawn(program, args, {
      cwd: homedir(),
      signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => this.#log.info(line));
    }
    return new Promise((resolve, reject) => {
      child.on("error", reject);
      child.on("close", (code) => {
        if (code === 0) resolve();
        else reject(new Error(`${path.basename(program)} failed. ${remedy}`));
      });
    });
  }
}
