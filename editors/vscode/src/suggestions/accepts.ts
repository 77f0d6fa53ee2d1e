import {
  commands,
  Disposable,
  type TextDocument,
  TextEditorSelectionChangeKind,
  window,
  workspace,
} from "vscode";
import { acceptedNotification, SCHEMES } from "../server/protocol.ts";
import type { Server } from "../server/server.ts";
import type { Suggestions } from "./suggestions.ts";

/**
 * Tells the server what was accepted. VS Code announces only a whole accept, through the item's
 * command. A partial one is an insertion that follows the suggestion and was not typed.
 */
export function reportAccepts(server: Server, suggestions: Suggestions): Disposable {
  let inserted = 0;
  let justEdited: TextDocument | undefined;

  const report = (partial: boolean) => {
    if (inserted <= 0) return;
    void server.client?.sendNotification(acceptedNotification, { characters: inserted, partial });
    inserted = 0;
  };

  return Disposable.from(
    commands.registerCommand("infill.accepted", () => report(false)),
    workspace.onDidChangeTextDocument(({ document, contentChanges: [change], reason }) => {
      if (!change || !SCHEMES.includes(document.uri.scheme)) return;
      inserted = Array.from(change.text.replaceAll("\r", "")).length - change.rangeLength;
      const undoOrRedo = reason !== undefined;
      justEdited = undoOrRedo ? undefined : document;
    }),
    window.onDidChangeTextEditorSelection(({ textEditor: { document, selection }, kind }) => {
      if (document !== justEdited) return;
      justEdited = undefined;
      const { Keyboard, Mouse } = TextEditorSelectionChangeKind;
      if (kind === Keyboard || kind === Mouse) return;
      if (suggestions.continuesAt(document, selection.active)) report(true);
    }),
  );
}
