import { type QuickPickItem, window } from "vscode";
import { showError } from "./errors.ts";
import { plainText } from "./plainText.ts";
import { modelsRequest } from "./protocol.ts";
import type { Server } from "./server.ts";
import { changeSetting, serverSettings, setting } from "./settings.ts";

interface Choice extends QuickPickItem {
  /** Absent for the choice that opens a file dialog. */
  model?: string;
}

async function browse(): Promise<string | undefined> {
  const files = await window.showOpenDialog({
    title: "Select a model",
    filters: { GGUF: ["gguf"] },
  });
  return files?.[0]?.fsPath;
}

export async function selectModel(server: Server): Promise<void> {
  if (!setting("enabled")) {
    showError("Suggestions are off. Turn them on, then select a model.", "Turn On");
    return;
  }
  if (!server.client) {
    showError("The models cannot be listed until the server runs.", "Restart Server");
    return;
  }
  const current = serverSettings().model;
  const models = await server.client.sendRequest(modelsRequest);
  const choices: Choice[] = models.map(({ name, description, onDisk }) => ({
    model: name,
    label: plainText(name),
    description: (name === current ? "selected, " : "") + (onDisk ? "on disk" : "needs a download"),
    detail: plainText(description),
  }));
  choices.push({ label: "A GGUF file…" });

  const choice = await window.showQuickPick(choices, { title: "Infill: Select Model" });
  const model = choice && (choice.model ?? (await browse()));
  if (model) await changeSetting("model", model);
}
