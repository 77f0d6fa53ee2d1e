import { type ExtensionContext, window, workspace } from "vscode";
import { registerCommands } from "./commands.ts";
import { Modes } from "./mode.ts";
import { NextEdits } from "./nextEdits/nextEdits.ts";
import { reportRestingCursor } from "./server/cursor.ts";
import { Installer } from "./server/installer.ts";
import { reportCellOrder } from "./server/notebooks.ts";
import { Server } from "./server/server.ts";
import { reportAccepts } from "./suggestions/accepts.ts";
import { Suggestions } from "./suggestions/suggestions.ts";
import { showStatusItem } from "./ui/statusItem.ts";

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
    reportCellOrder(server),
    registerCommands({ server, memory: context.globalState, modes, suggestions, log }),
    server.onRefresh((uri) => suggestions.refresh(uri)),
    window.onDidChangeWindowState(() => server.startIfInstalled()),
    window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) =>
      suggestions.cursorMoved(document, selection.active),
    ),
    new NextEdits(server, modes, suggestions),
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
