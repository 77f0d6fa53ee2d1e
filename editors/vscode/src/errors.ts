import { commands, window } from "vscode";
import { plainText } from "./plainText.ts";

const REMEDIES = {
  "Turn On": ["infill.turnOn"],
  "Show Log": ["infill.showLog"],
  "Install Server": ["infill.installServer"],
  "Restart Server": ["infill.restart"],
  "Open Setting": ["workbench.action.openSettings", "infill.server_path"],
} as const;

export function showError(message: string, ...remedies: (keyof typeof REMEDIES)[]): void {
  void window.showErrorMessage(plainText(`Infill: ${message}`), ...remedies).then((remedy) => {
    if (!remedy) return;
    const [command, ...args] = REMEDIES[remedy];
    void commands.executeCommand(command, ...args);
  });
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
