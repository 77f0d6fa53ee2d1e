import { commands, Disposable, type LogOutputChannel, window } from "vscode";
import { showError } from "./errors.ts";
import type { Installer } from "./installer.ts";
import { showMenu } from "./menu.ts";
import { isOff, type Modes } from "./mode.ts";
import { selectModel } from "./modelPicker.ts";
import type { Server } from "./server.ts";
import { changeSetting, setting } from "./settings.ts";
import type { Suggestions } from "./suggestions.ts";

const SNOOZE_MINUTES = [5, 15, 60];

async function toggleLanguage(): Promise<void> {
  const language = window.activeTextEditor?.document.languageId;
  if (!language) {
    showError("No file is open. Open one in the language to turn on or off.");
    return;
  }
  const disabled = new Set(setting("disabled_languages"));
  if (!disabled.delete(language)) disabled.add(language);
  await changeSetting("disabled_languages", [...disabled]);
}

async function toggleSnooze(modes: Modes): Promise<void> {
  if (modes.snoozed) {
    modes.snooze(0);
    return;
  }
  const choices = SNOOZE_MINUTES.map((minutes) => ({ label: `${minutes} minutes`, minutes }));
  const choice = await window.showQuickPick(choices, { title: "Infill: Snooze" });
  if (choice) modes.snooze(choice.minutes);
}

async function suggest(modes: Modes, suggestions: Suggestions): Promise<void> {
  const mode = modes.of(window.activeTextEditor?.document);
  if (isOff(mode))
    showError(`Suggestions are ${mode}. Click Infill in the status bar to turn them on.`);
  else await suggestions.askByHand();
}

interface Parts {
  server: Server;
  installer: Installer;
  modes: Modes;
  suggestions: Suggestions;
  log: LogOutputChannel;
}

export function registerCommands({
  server,
  installer,
  modes,
  suggestions,
  log,
}: Parts): Disposable {
  const handlers = {
    suggest: () => suggest(modes, suggestions),
    toggle: () => changeSetting("enabled", !setting("enabled")),
    toggleLanguage,
    toggleManual: () => changeSetting("manual", !setting("manual")),
    snooze: () => toggleSnooze(modes),
    selectModel: () => selectModel(server),
    restart: () => server.restart(),
    installServer: async () => {
      const wasRunning = server.client !== undefined;
      // Windows cannot replace the files of a running program.
      await server.stop();
      if ((await installer.install()) || wasRunning) await server.restart();
    },
    showLog: () => log.show(),
    // Not in the palette: the status item, a notification and the Escape key run these.
    menu: () => showMenu(server, modes),
    turnOn: () => changeSetting("enabled", true),
    dismissed: () => suggestions.dismiss(),
  };
  return Disposable.from(
    ...Object.entries(handlers).map(([name, run]) =>
      commands.registerCommand(`infill.${name}`, run),
    ),
  );
}
