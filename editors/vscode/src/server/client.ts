import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { LogOutputChannel } from "vscode";
import {
  CloseAction,
  type ErrorHandler,
  ExecuteCommandRequest,
  type Middleware,
  LanguageClient,
} from "vscode-languageclient/node";
import { removeMarkup } from "../ui/plainText.ts";
import { SCHEMES } from "./protocol.ts";
import { serverSettings } from "../settings.ts";

/** The library's pop-ups name no remedy, and one failure raises several. The log keeps them. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** The server's commands stay out of VS Code, where Copilot may have taken their names. */
  override registerFeature(feature: Parameters<LanguageClient["registerFeature"]>[0]): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== ExecuteCommandRequest.method) super.registerFeature(feature);
  }
}

function logLines(input: Readable, log: LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => log.info(line));
}

/** A client for `program`. It restarts a server that crashes, and calls `gaveUp` when it stops. */
export function createClient(
  program: string,
  middleware: Middleware,
  log: LogOutputChannel,
  gaveUp: () => void,
): LanguageClient {
  const errorHandler: ErrorHandler = {
    error: (...args) => standard.error(...args),
    closed: async () => {
      const { action } = client.isRunning()
        ? await standard.closed()
        : { action: CloseAction.DoNotRestart };
      if (action === CloseAction.DoNotRestart) gaveUp();
      return { action, handled: true };
    },
  };
  const client: LanguageClient = new QuietClient(
    "infill",
    "Infill",
    // Not in the opened project: Python can import modules from its working folder.
    { command: program, options: { cwd: homedir() } },
    {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      initializationOptions: serverSettings,
      initializationFailedHandler: () => false,
      errorHandler,
      outputChannel: log,
      stdioOptions: { stdout: logLines, stderr: logLines },
      connectionOptions: {
        messageStrategy: {
          handleMessage: (message, next) => {
            removeMarkup(message);
            return next(message);
          },
        },
      },
      middleware: {
        ...middleware,
        workspace: {
          configuration: ({ items }) =>
            items.map(({ section }) => (section === "infill" ? serverSettings() : null)),
        },
      },
    },
  );
  const standard = client.createDefaultErrorHandler();
  return client;
}
