import { Disposable, StatusBarAlignment, ThemeColor, window, workspace } from "vscode";
import type { Modes } from "../mode.ts";
import type { Server } from "../server/server.ts";
import type { Suggestions } from "../suggestions/suggestions.ts";
import { plainText } from "./plainText.ts";
import { duration, type LastRequest, statusView } from "./wording.ts";

/** Quicker answers would only make the item flicker. */
const BUSY_MS = 200;

export function showStatusItem(server: Server, modes: Modes, suggestions: Suggestions): Disposable {
  const item = window.createStatusBarItem("status", StatusBarAlignment.Right);
  item.name = "Infill";
  let wait: string | undefined;
  let shown: LastRequest | undefined;
  let turnBusy: NodeJS.Timeout | undefined;

  // Whatever else changes, the last request's result no longer describes what the user sees.
  const render = (last?: LastRequest) => {
    shown = last;
    const mode = modes.of(window.activeTextEditor?.document);
    const { icon, summary, tooltip, alert } = statusView(mode, server.status, wait, last);
    item.text = `$(${icon}) Infill: ${plainText(summary)}`;
    item.tooltip = tooltip;
    item.command = alert ? "infill.explain" : "infill.menu";
    item.backgroundColor = alert && new ThemeColor(`statusBarItem.${alert}Background`);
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
      clearTimeout(turnBusy);
      // A cached answer says nothing about the model's speed.
      if (outcome.evaluatedTokens > 0) wait = duration(outcome.waitMs);
      render(outcome);
    }),
    suggestions.onChange(() => {
      clearTimeout(turnBusy);
      if (suggestions.isAsking) turnBusy = setTimeout(render, BUSY_MS, "busy");
      else if (shown === "busy") render();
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
    new Disposable(() => clearTimeout(turnBusy)),
  );
}
