import * as path from "node:path";
import { EventEmitter, type LogOutputChannel, window } from "vscode";
import {
  DidChangeConfigurationNotification,
  type Middleware,
  type LanguageClient,
  MessageType,
  ShowMessageNotification,
  type ShowMessageParams,
  ShowMessageRequest,
  State,
} from "vscode-languageclient/node";
import { serverSettings, setting } from "../settings.ts";
import { describe, notify, showError } from "../ui/errors.ts";
import { Question } from "../ui/question.ts";
import { type Button, forEditor, remedyButtons } from "../ui/wording.ts";
import { createClient } from "./client.ts";
import type { Installer } from "./installer.ts";
import { expandHome, isProgram } from "./programs.ts";
import {
  type Outcome,
  outcomeNotification,
  refreshNotification,
  type ServerStatus,
  statusNotification,
} from "./protocol.ts";

/** What the server says of itself, or why it cannot speak. */
export interface Status extends Omit<ServerStatus, "state"> {
  state: ServerStatus["state"] | "not installed" | "installing" | "starting" | "stopped";
  /** What mends it, if the extension knows. */
  buttons?: Button[];
}

/** When no model runs. A notification has room for three buttons. */
function loadButtons(message: string): Button[] {
  const buttons: Button[] = [...remedyButtons(message), "Select Model", "Try Again", "Run Doctor"];
  return [...new Set(buttons)].slice(0, 3);
}

/** Finds, starts and stops the language server. */
export class Server {
  readonly #statusChanged = new EventEmitter<Status>();
  readonly #answered = new EventEmitter<Outcome>();
  readonly #improved = new EventEmitter<string>();
  readonly onStatus = this.#statusChanged.event;
  readonly onOutcome = this.#answered.event;
  /** Fires with a document's URI when asking again would give a better answer. */
  readonly onRefresh = this.#improved.event;

  readonly #installer: Installer;
  readonly #middleware: Middleware;
  readonly #log: LogOutputChannel;
  readonly #question = new Question();
  #client?: LanguageClient;
  #program?: string;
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

  /** The server's file, if one was found. */
  get program(): string | undefined {
    return this.#program;
  }

  /** The client, while the server runs. */
  get client(): LanguageClient | undefined {
    return this.#client?.isRunning() ? this.#client : undefined;
  }

  /** Restarts run one after another, so that two servers never hold a model each. */
  restart(): Promise<void> {
    return (this.#lastRestart = this.#lastRestart.then(async () => {
      await this.stop();
      this.#program = setting("enabled") ? this.#locate() : undefined;
      if (this.#program) this.#start(this.#program);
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

  /** A server that runs goes on working until its successor is complete. */
  async install(): Promise<void> {
    const before = this.#status;
    if (!this.#client) this.#report("installing", "The server is being installed.");
    if (await this.#installer.install()) await this.restart();
    else if (this.#status.state === "installing") this.#statusChanged.fire(before);
  }

  /** Another window may have installed it. */
  startIfInstalled(): void {
    if (this.#status.state === "not installed" && this.#installer.findServer()) void this.restart();
  }

  /** Repeats the question that is open, or says what is wrong, with buttons to mend it. */
  explain(): void {
    const { state, message, waitingFor, buttons = loadButtons(message) } = this.#status;
    if (!setting("enabled")) showError("Suggestions are off.", "Turn On");
    else if (state === "not installed") void this.restart();
    else if (waitingFor) void (this.#question.isOpen ? this.#question.repeat() : this.restart());
    else if (state === "error") showError(forEditor(message), ...buttons);
    else notify("information", message, "Show Log");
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
    this.#fail(message, "Open Setting");
    return undefined;
  }

  async #offerInstall(): Promise<void> {
    this.#report("not installed", "The server is missing.");
    const answer = await window.showInformationMessage(
      "Infill needs its server, infill-lsp. Install the copy that came with this extension? " +
        "The Python packages that it depends on will be downloaded.",
      "Install",
      "Not now",
    );
    if (answer === "Install") await this.install();
  }

  #start(program: string): void {
    const giveUp = () => {
      if (this.#client !== client) return;
      this.#client = undefined;
      const message = `${program} stopped. The log may say why; reinstalling mends a broken copy.`;
      this.#fail(message, "Show Log", "Restart Server", "Install Server");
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
    client.onNotification(refreshNotification, ({ textDocument }) =>
      this.#improved.fire(textDocument.uri),
    );
    client.onNotification(ShowMessageNotification.type, (params) => this.#showMessage(params));
    client.onRequest(ShowMessageRequest.type, (params) => this.#question.ask(params));
    this.#log.info(`Starting ${program}`);
    // Not awaited: a server that hangs while starting must not block the next restart.
    client.start().catch(giveUp);
  }

  #showMessage({ type, message }: ShowMessageParams): void {
    this.#log.info(message);
    const isError = type === MessageType.Error;
    const severity = isError ? "error" : type === MessageType.Warning ? "warning" : "information";
    const hasFailed = isError && this.#status.state === "error";
    const [first = "Show Log", ...more] = (hasFailed ? loadButtons : remedyButtons)(message);
    notify(severity, forEditor(message), first, ...more);
  }

  #fail(message: string, ...buttons: Button[]): void {
    this.#statusChanged.fire({ state: "error", message, model: null, buttons });
    showError(message, ...buttons);
  }

  #report(state: Status["state"], message: string): void {
    this.#statusChanged.fire({ state, message, model: null });
  }
}
