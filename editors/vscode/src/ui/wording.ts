// What the user reads about the server. Nothing here needs VS Code.
import type { Mode } from "../mode.ts";
import type { Outcome } from "../server/protocol.ts";
import type { Status } from "../server/server.ts";

export type Button =
  | "Turn On"
  | "Show Log"
  | "Install Server"
  | "Restart Server"
  | "Try Again"
  | "Select Model"
  | "Run Doctor"
  | "Check Model"
  | "Open Setting";

/** The state of the latest request. `reason` is null if it showed something. */
export type LastRequest = "busy" | { reason: Outcome["reason"] | "dismissed" };

export interface StatusView {
  icon: string;
  summary: string;
  tooltip: string;
  /** Set when the user has to act. A click then says how, in place of the menu. */
  alert?: "error" | "warning";
}

const REASONS = {
  unsure: "the model was unsure. Infill: Suggest Now shows its best guess.",
  nothing: "the model had nothing to add.",
  excluded: "this file or place is excluded.",
  loading: "the model was not ready.",
  error: "the request failed. See Infill: Show Log.",
  dismissed: "you dismissed this suggestion.",
};

const ICONS: Record<Status["state"], string> = {
  installing: "loading~spin",
  starting: "loading~spin",
  loading: "loading~spin",
  downloading: "cloud-download",
  ready: "code",
  error: "error",
  "not installed": "warning",
  stopped: "circle-slash",
};

/** The commands that do the job of a subcommand of `infill`. */
const COMMANDS: [RegExp, Button][] = [
  [/^models (list|pull)\b/, "Select Model"],
  [/^doctor\b/, "Run Doctor"],
  [/^check\b/, "Check Model"],
];

/** The server words its remedies for a terminal. */
export function forEditor(message: string): string {
  return message.replace(/`infill ([^`]+)`( on the model)?/g, (whole, subcommand: string) => {
    const command = COMMANDS.find(([pattern]) => pattern.test(subcommand))?.[1];
    return command ? `Infill: ${command}` : `${whole} (in VS Code's terminal)`;
  });
}

/** The buttons for the remedies that a message of the server's names. */
export function remedyButtons(message: string): Button[] {
  const worded = forEditor(message).replace(/`model`|smaller model/, "Infill: Select Model");
  return COMMANDS.map(([, button]) => button).filter((one) => worded.includes(`Infill: ${one}`));
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function statusView(
  mode: Mode,
  status: Status,
  wait?: string,
  last?: LastRequest,
): StatusView {
  const { state, cause, remedy, model } = status;
  const reason = last === "busy" ? undefined : last?.reason;
  const view = (icon: string, summary: string, alert?: StatusView["alert"]): StatusView => {
    const lines = [
      ...(cause ? [cause, remedy] : [status.message]),
      model && `Model: ${model}`,
      wait && `Last wait: ${wait}`,
      reason && `Nothing was shown: ${REASONS[reason]}`,
      alert && "Click to settle this.",
    ];
    return { icon, summary, alert, tooltip: forEditor(lines.filter(Boolean).join("\n")) };
  };

  if (mode === "off" || mode === "off for this language") return view(ICONS.stopped, mode);
  if (status.waitingFor) return view("question", "download a model?", "warning");
  if (state === "not installed") return view(ICONS[state], state, "warning");
  if (state === "error") return view(ICONS[state], state, "error");
  if (state !== "ready") return view(ICONS[state], state);

  const result = last === "busy" ? last : last && (reason ?? wait);
  const icon = last === "busy" ? ICONS.loading : ICONS.ready;
  if (mode === "automatic") return view(icon, result ?? "ready");
  return view(icon, result ? `${mode}, ${result}` : mode);
}
