import { type ExtensionContext, window, workspace } from "vscode";
import { reportAccepts } from "./accepts.ts";
import { registerCommands } from "./commands.ts";
import { reportRestingCursor } from "./cursor.ts";
import { Installer } from "./installer.ts";
import { Modes } from "./mode.ts";
import { Server } from "./server.ts";
import { showStatusItem } from "./statusItem.ts";
import { Suggestions } from "./suggestions.ts";

let activeServer: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Infill", { log: true });
  const modes = new Modes();
  const suggestions = new Suggestions(modes);
  const installer = new Installer(context, log);
  const middleware = { provideInlineCompletionItems: suggestions.provide.bind(suggestions) };
  const server = new Server(installer, middleware, log);
  activeServer = server;

  context.subscriptions.push(
    log,
    modes,
    showStatusItem(server, modes, suggestions),
    reportAccepts(server, suggestions),
    reportRestingCursor(server, modes),
    registerCommands({ server, installer, modes, suggestions, log }),
    window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) =>
      suggestions.cursorMoved(document, selection.active),
    ),
    workspace.onDidChangeConfiguration((change) => {
      const changed = (section: string) => change.affectsConfiguration(section);
      if (changed("infill.enabled") || changed("infill.disabled_languages"))
        void suggestions.hideIfOff();
      if (changed("infill.enabled") || changed("infill.server_path")) void server.restart();
      else if (changed("infill")) server.sendSettings();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
