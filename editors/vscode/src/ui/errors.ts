import { commands, window } from "vscode";
import { plainText } from "./plainText.ts";
import type { Button } from "./wording.ts";

const BUTTONS: Record<Button, [string, ...string[]]> = {
  "Turn On": ["infill.turnOn"],
  "Show Log": ["infill.showLog"],
  "Install Server": ["infill.installServer"],
  "Restart Server": ["infill.restart"],
  "Try Again": ["infill.restart"],
  "Select Model": ["infill.selectModel"],
  "Run Doctor": ["infill.runDoctor"],
  "Check Model": ["infill.checkModel"],
  "Open Setting": ["workbench.action.openSettings", "infill.server_path"],
};

const SHOW = {
  error: window.showErrorMessage,
  warning: window.showWarningMessage,
  information: window.showInformationMessage,
};

/** Without a button, VS Code cuts a notification to one line. */
export function notify(severity: keyof typeof SHOW, message: string, ...buttons: Button[]): void {
  void SHOW[severity](plainText(`Infill: ${message}`), ...buttons).then((button) => {
    if (button) void commands.executeCommand(...BUTTONS[button]);
  });
}

export function showError(message: string, ...buttons: Button[]): void {
  notify("error", message, ...buttons);
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
