import { commands, window } from "vscode";
import manifest from "../../package.json" with { type: "json" };
import type { Modes } from "../mode.ts";
import { plainText } from "./plainText.ts";
import type { Server } from "../server/server.ts";
import { setting } from "../settings.ts";

/** The state that each command would change, by the command's ID. */
function currentStates(server: Server, modes: Modes): Record<string, string | null | undefined> {
  const language = window.activeTextEditor?.document.languageId;
  return {
    "infill.toggle": setting("enabled") ? "on" : "off",
    "infill.toggleLanguage":
      language &&
      `${setting("disabled_languages").includes(language) ? "off" : "on"} for ${language}`,
    "infill.toggleManual": setting("manual") ? "manual" : "automatic",
    "infill.snooze": modes.snoozed ? "snoozed" : "not snoozed",
    "infill.selectModel": server.status.model,
    "infill.restart": server.status.state,
  };
}

/** The status item's menu. */
export async function showMenu(server: Server, modes: Modes): Promise<void> {
  const states = currentStates(server, modes);
  const choices = manifest.contributes.commands.map(({ title, command }) => {
    const state = states[command];
    return { label: title, description: state ? `currently ${plainText(state)}` : "", command };
  });
  const choice = await window.showQuickPick(choices, { title: "Infill" });
  // A click leaves the focus on the status bar, where Tab would not accept.
  await commands.executeCommand("workbench.action.focusActiveEditorGroup");
  if (choice) await commands.executeCommand(choice.command);
}
