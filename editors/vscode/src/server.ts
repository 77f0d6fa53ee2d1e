import * as path from "node:path";
import { commands, EventEmitter, type LogOutputChannel, window } from "vscode";
import {
  DidChangeConfigurationNotification,
  type Middleware,
  type LanguageClient,
  State,
} from "vscode-languageclient/node";
import { createClient } from "./client.ts";
import { describe, showError } from "./errors.ts";
import type { Installer } from "./installer.ts";
import { expandHome, isProgram } from "./programs.ts";
import {
  type Outcome,
  outcomeNotification,
  type ServerStatus,
  statusNotification,
} from "./protocol.ts";
import { serverSettings, setting } from "./settings.ts";

/** What the server says of itself, or why it cannot speak. */
export interface Status extends Omit<ServerStatus, "state"> {
  state: ServerStatus["state"] | "starting" | "not installed" | "stopped";
}

/** Finds, starts and stops the language server. */
export class Server {
  readonly #statusChanged = new EventEmitter<Status>();
  readonly #answered = new EventEmitter<Outcome>();
  readonly onStatus = this.#statusChanged.event;
  readonly onOutcome = this.#answered.event;

  readonly #installer: Installer;
  readonly #middleware: Middleware;
  readonly #log: LogOutputChannel;
  #client?: LanguageClient;
  #status: Status = { state: "stopped", message: "The server is not running.", model: null };
  #lastRestart = Promise.resolve();

  constructor(installer: Installer, middleware: Middleware, log: LogOutputChannel) {
    this.#installer = installer;
    this.#middleware = middleware;
    this.#log = log;
    this.onStatus((status) => (this.#status = status));
  }

  get status(): Status {
    return this.#status;
  }

  /** The client, while the server runs. */
  get client(): LanguageClient | undefined {
    return this.#client?.isRunning() ? this.#client : undefined;
  }

  /** Restarts run one after another, so that two servers never hold a model each. */
  restart(): Promise<void> {
    return (this.#lastRestart = this.#lastRestart.then(async () => {
      await this.stop();
      const program = setting("enabled") ? this.#locate() : undefined;
      if (program) this.#start(program);
    }));
  }

  async stop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    if (!client) return;
    this.#report("stopped", "The server is not running.");
    // This rejects when the server is hung or still starting; the library then kills it.
    await client.dispose().catch((error: unknown) => this.#log.warn(describe(error)));
  }

  sendSettings(): void {
    const settings = { infill: serverSettings() };
    void this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }

  #locate(): string | undefined {
    const chosen = expandHome(setting("server_path"));
    if (!chosen) {
      const found = this.#installer.findServer();
      if (!found) void this.#offerInstall();
      return found;
    }
    if (path.isAbsolute(chosen) && isProgram(chosen)) return chosen;
    const message = `${chosen} is not the full path of a program. Correct or clear infill.server_path.`;
    this.#report("error", message);
    showError(message, "Open Setting");
    return undefined;
  }

  async #offerInstall(): Promise<void> {
    this.#report("not installed", "The server is missing. Run Infill: Install Server.");
    const answer = await window.showInformationMessage(
      "Infill needs its server, infill-lsp. Install the copy that came with this extension? " +
        "The Python packages that it depends on will be downloaded.",
      "Install",
      "Not Now",
    );
    if (answer === "Install") await commands.executeCommand("infill.installServer");
  }

  #start(program: string): void {
    const giveUp = () => {
      if (this.#client !== client) return;
      this.#client = undefined;
      const message = `${program} stopped. The log may say why; reinstalling mends a broken copy.`;
      this.#report("error", message);
      showError(message, "Show Log", "Restart Server", "Install Server");
    };
    const client = createClient(program, this.#middleware, this.#log, giveUp);
    this.#client = client;
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) this.#report("starting", "The server is starting.");
    });
    client.onNotification(statusNotification, (status) => {
      if (this.#client === client) this.#statusChanged.fire(status);
    });
    client.onNotification(outcomeNotification, (outcome) => this.#answered.fire(outcome));
    this.#log.info(`Starting ${program}`);
    // Not awaited: a server that hangs while starting must not block the next restart.
    client.start().catch(giveUp);
  }

  #report(state: Status["state"], message: string): void {
    this.#statusChanged.fire({ state, message, model: null });
  }
}
