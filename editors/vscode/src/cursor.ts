import { Disposable, window } from "vscode";
import type { Modes } from "./mode.ts";
import { cursorNotification, SCHEMES } from "./protocol.ts";
import type { Server } from "./server.ts";

/** Longer than a key's repeat, so that scrolling through a file prepares no prompts. */
const REST_MS = 300;

/** Tells the server where the cursor rests, so that the prompt is ready before the user types. */
export function reportRestingCursor(server: Server, modes: Modes): Disposable {
  let timer: NodeJS.Timeout | undefined;

  const send = () => {
    const { client } = server;
    const editor = window.activeTextEditor;
    if (!client || !editor?.selection.isEmpty) return;
    const { document, selection } = editor;
    const mode = modes.of(document);
    if (!SCHEMES.includes(document.uri.scheme) || (mode !== "automatic" && mode !== "manual"))
      return;
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(
      document,
      selection.active,
    );
    void client.sendNotification(cursorNotification, place);
  };
  const sendAfterRest = () => {
    clearTimeout(timer);
    timer = setTimeout(send, REST_MS);
  };

  return Disposable.from(
    window.onDidChangeTextEditorSelection(sendAfterRest),
    window.onDidChangeActiveTextEditor(sendAfterRest),
    server.onStatus(({ state }) => {
      if (state === "ready") sendAfterRest();
    }),
    new Disposable(() => clearTimeout(timer)),
  );
}
