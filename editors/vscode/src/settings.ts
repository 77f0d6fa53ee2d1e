import { ConfigurationTarget, workspace } from "vscode";

const SERVER_KEYS = [
  "model",
  "layout",
  "context_size",
  "threads",
  "gpu_layers",
  "max_tokens",
  "prompt_tokens",
  "min_confidence",
  "comments",
  "engine",
  "url",
  "timeout_seconds",
  "lora",
  "prompt_wait_ms",
  "context_tokens",
  "work_ahead",
  "idle_seconds",
  "saved_prompts_mb",
  "stop",
  "eagerness",
  "delay_ms",
  "next_edits",
  "trace",
];

interface ClientSettings {
  enabled: boolean;
  disabled_languages: string[];
  manual: boolean;
  server_path: string;
}

const section = () => workspace.getConfiguration("infill");

/** A value of the wrong type, which the settings editor flags, counts as unset. */
export function setting<Key extends keyof ClientSettings>(key: Key): ClientSettings[Key] {
  const value = section().get(key);
  const fallback = section().inspect(key)?.defaultValue;
  const fits = Array.isArray(fallback) ? Array.isArray(value) : typeof value === typeof fallback;
  return (fits ? value : fallback) as ClientSettings[Key];
}

/** Writes where the value in force comes from; anywhere else, the change would have no effect. */
export async function changeSetting(
  key: keyof ClientSettings | "model" | "trace",
  value: unknown,
): Promise<void> {
  const inWorkspace = section().inspect(key)?.workspaceValue !== undefined;
  const target = inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global;
  await section().update(key, value, target);
}

/** Only what the user set: the extension's defaults would override their config.toml. */
export function serverSettings(): Record<string, unknown> {
  const settings: Record<string, unknown> = {
    ask_before_download: section().get("ask_before_download") ?? true,
  };
  for (const key of SERVER_KEYS) {
    const levels = section().inspect(key);
    const value = levels?.workspaceValue ?? levels?.globalValue;
    if (value !== undefined && value !== null && value !== "") settings[key] = value;
  }
  return settings;
}
