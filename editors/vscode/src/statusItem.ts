import { Disposable, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import { isOff, type Mode, type Modes } from "./mode.ts";
import { plainText } from "./plainText.ts";
import type { Outcome } from "./protocol.ts";
import type { Server, Status } from "./server.ts";
import type { Suggestions } from "./suggestions.ts";

interface LastRequest {
  reason: Outcome["reason"] | "dismissed";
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
  starting: "loading~spin",
  loading: "loading~spin",
  downloading: "cloud-download",
  ready: "code",
  error: "error",
  "not installed": "warning",
  stopped: "circle-slash",
};

function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function summary(mode: Mode, status: Status, wait?: string, last?: LastRequest): string {
  if (isOff(mode)) return mode;
  if (status.state !== "ready") return status.state;
  const result = last && (last.reason ?? wait);
  if (mode === "automatic") return result ?? "ready";
  return result ? `${mode}, ${result}` : mode;
}

function details(status: Status, wait?: string, last?: LastRequest): string {
  const lines = [
    status.message,
    status.model && `Model: ${status.model}`,
    wait && `Last wait: ${wait}`,
    last?.reason && `Nothing was shown: ${REASONS[last.reason]}`,
  ];
  return lines.filter(Boolean).join("\n");
}

export function showStatusItem(server: Server, modes: Modes, suggestions: Suggestions): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "Infill";
  item.command = "infill.menu";
  let wait: string | undefined;

  // Whatever else changes, the last request's result no longer describes what the user sees.
  const render = (last?: LastRequest) => {
    const { status } = server;
    const mode = modes.of(window.activeTextEditor?.document);
    const icon = isOff(mode) ? ICONS.stopped : ICONS[status.state];
    item.text = `$(${icon}) Infill: ${plainText(summary(mode, status, wait, last))}`;
    item.tooltip = details(status, wait, last);
    item.backgroundColor =
      icon === ICONS.error ? new ThemeColor("statusBarItem.errorBackground") : undefined;
  };
  render();
  item.show();

  return Disposable.from(
    item,
    server.onStatus(() => {
      wait = undefined;
      render();
    }),
    server.onOutcome((outcome) => {
      // A cached answer says nothing about the model's speed.
      if (outcome.evaluatedTokens > 0) wait = duration(outcome.waitMs);
      render(outcome);
    }),
    suggestions.onWithheld(() => render({ reason: "dismissed" })),
    modes.onSnoozeChange(() => render()),
    window.onDidChangeActiveTextEditor(() => render()),
    // Also fires when a document's language changes.
    workspace.onDidOpenTextDocument((document) => {
      if (document === window.activeTextEditor?.document) render();
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("infill")) render();
    }),
  );
}
