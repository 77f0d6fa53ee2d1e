import * as fs from "node:fs";
import * as path from "node:path";
import { type Memento, type QuickPickItem, ThemeIcon, window } from "vscode";
import { type Model, modelsRequest } from "../server/protocol.ts";
import type { Server } from "../server/server.ts";
import { changeSetting, serverSettings, setting } from "../settings.ts";
import { showError } from "./errors.ts";
import { modelChoices } from "./modelChoices.ts";
import { plainText } from "./plainText.ts";

const FILES_KEY = "modelFiles";
const MOST_FILES = 5;

const DEFAULT: QuickPickItem = {
  label: "The default",
  detail: "What config.toml names, or else the model recommended for this machine",
};
const BROWSE: QuickPickItem = { label: "A GGUF file…" };

async function browse(): Promise<string | undefined> {
  const files = await window.showOpenDialog({
    title: "Select a model",
    filters: { GGUF: ["gguf"] },
  });
  return files?.[0]?.fsPath;
}

/** The files that were selected before, which the server may not know, while they exist. */
async function ownFiles(memory: Memento, selected: unknown): Promise<Model[]> {
  const known = memory.get<string[]>(FILES_KEY, []);
  const latest = typeof selected === "string" && path.isAbsolute(selected) ? [selected] : [];
  const files = [...new Set([...latest, ...known])].filter(fs.existsSync).slice(0, MOST_FILES);
  await memory.update(FILES_KEY, files);
  return files.map((name) => ({
    name,
    description: "Your own file",
    onDisk: true,
    size: fs.statSync(name).size,
  }));
}

export async function selectModel(server: Server, memory: Memento): Promise<void> {
  if (!setting("enabled")) {
    showError("Suggestions are off. Turn them on, then select a model.", "Turn On");
    return;
  }
  if (!server.client) {
    server.explain();
    return;
  }
  const selected = serverSettings().model;
  const listed = await server.client.sendRequest(modelsRequest);
  const models = [...listed, ...(await ownFiles(memory, selected))];
  const rows = modelChoices(models, selected).map(({ name, facts, detail, current }) => ({
    name,
    label: plainText(path.isAbsolute(name) ? path.basename(name) : name),
    description: facts,
    detail: plainText(path.isAbsolute(name) ? name : detail),
    iconPath: new ThemeIcon(current ? "check" : "blank"),
  }));

  const choice = await window.showQuickPick<QuickPickItem & { name?: string }>(
    [...rows, DEFAULT, BROWSE],
    { title: "Infill: Select Model" },
  );
  const model = choice === BROWSE ? await browse() : choice?.name;
  if (!model && choice !== DEFAULT) return;
  await ownFiles(memory, model);
  if (model !== selected) await changeSetting("model", model);
  // The setting stays as it is, so nothing else would try the model again.
  else if (server.status.state === "error") await server.restart();
}
