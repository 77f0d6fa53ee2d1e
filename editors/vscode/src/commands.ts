import { commands, Disposable, type LogOutputChannel, type Memento, window } from "vscode";
import { isOff, type Modes } from "./mode.ts";
import { showReport } from "./server/reports.ts";
import type { Server } from "./server/server.ts";
import { changeSetting, setting } from "./settings.ts";
import type { Suggestions } from "./suggestions/suggestions.ts";
import { showError } from "./ui/errors.ts";
import { showMenu } from "./ui/menu.ts";
import { selectModel } from "./ui/modelPicker.ts";
import { openTrace } from "./ui/trace.ts";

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

async function suggest(server: Server, modes: Modes, suggestions: Suggestions): Promise<void> {
  const mode = modes.of(window.activeTextEditor?.document);
  if (isOff(mode))
    showError(`Suggestions are ${mode}. Click Infill in the status bar to turn them on.`);
  else if (!server.client || server.status.waitingFor) server.explain();
  else await suggestions.askByHand();
}

interface Parts {
  server: Server;
  memory: Memento;
  modes: Modes;
  suggestions: Suggestions;
  log: LogOutputChannel;
}

export function registerCommands({ server, memory, modes, suggestions, log }: Parts): Disposable {
  const report = window.createOutputChannel("Infill Report");
  const handlers = {
    suggest: () => suggest(server, modes, suggestions),
    toggle: () => changeSetting("enabled", !setting("enabled")),
    toggleLanguage,
    toggleManual: () => changeSetting("manual", !setting("manual")),
    snooze: () => toggleSnooze(modes),
    selectModel: () => selectModel(server, memory),
    restart: () => server.restart(),
    installServer: () => server.install(),
    showLog: () => log.show(),
    openTrace: () => openTrace(server),
    runDoctor: () => showReport(server, report, "doctor"),
    checkModel: () => showReport(server, report, "check"),
    // Not in the palette: the status item, notifications and keys run these.
    explain: () => server.explain(),
    openPopup: () => suggestions.openPopup(),
    menu: () => showMenu(server, modes),
    turnOn: () => changeSetting("enabled", true),
    dismissed: () => suggestions.dismiss(),
  };
  return Disposable.from(
    report,
    ...Object.entries(handlers).map(([name, run]) =>
      commands.registerCommand(`infill.${name}`, run),
    ),
  );
}
