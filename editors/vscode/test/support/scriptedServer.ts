// A language server with fixed answers, for behaviour that is the client's alone. It appends each
// message that it gets to the file named by its argument.
import { appendFileSync } from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import type * as lsp from "vscode-languageclient";

/** A line that begins like one of these is completed to it. The first match is the best guess. */
const LINES = [
  "total = price + tax",
  "total = price",
  "total = 0",
  "if ready:\n    start()\n    wait()",
];
const AFTER_DEF = "    return 1";
const MARKUP = "[a](command:infill.toggle) $(bug) **b**";

const connection = createMessageConnection(process.stdin, process.stdout);
const documents = new Map<string, TextDocument>();
let alternatives = 0;

function record(method: string, params: unknown): void {
  appendFileSync(process.argv[2] ?? "", JSON.stringify({ method, params }) + "\n");
}

function notify(method: string, params: object): void {
  void connection.sendNotification(method, params);
}

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
function on<Params>(method: string, handle: (params: Params) => unknown): void {
  const recorded = (params: Params) => {
    record(method, params);
    return handle(params);
  };
  connection.onRequest(method, recorded);
  connection.onNotification(method, (params: Params) => void recorded(params));
}

function complete({ textDocument, position, context }: lsp.InlineCompletionParams): object[] {
  const lines = documents.get(textDocument.uri)?.getText().split("\n") ?? [];
  const typed = lines[position.line]?.slice(0, position.character) ?? "";
  if (typed === "crash") process.exit(1);
  if (typed === "markup") notify("window/showMessage", { type: 2, message: MARKUP });
  if (typed === "cached") {
    notify("infill/outcome", { waitMs: 0, evaluatedTokens: 0, reason: null });
    return [{ insertText: " = True", range: { start: position, end: position } }];
  }

  const known = lines[position.line - 1]?.startsWith("def") ? [AFTER_DEF] : typed ? LINES : [];
  if (context.triggerKind === 1) alternatives++;
  const items = known
    .filter((line) => line.startsWith(typed) && line !== typed)
    .slice(0, Math.max(alternatives, 1))
    .map((line) => ({
      insertText: line.slice(typed.length),
      range: { start: position, end: position },
    }));
  const reason = items.length > 0 ? null : (/^(unsure|excluded)$/.exec(typed)?.[0] ?? "nothing");
  notify("infill/outcome", { waitMs: 42, evaluatedTokens: 1, reason });
  return items;
}

async function load(): Promise<void> {
  const items = [{ section: "infill" }];
  const [settings] = await connection.sendRequest<[{ model?: string }]>("workspace/configuration", {
    items,
  });
  record("settings", settings);
  const model = settings.model ?? "tiny";
  if (model === "large") {
    const question = { type: 3, message: "Download large?", actions: [{ title: "Download" }] };
    record("answer", await connection.sendRequest("window/showMessageRequest", question));
    notify("infill/status", { state: "downloading", message: "Downloading large", model });
  } else {
    notify("infill/status", { state: "ready", message: "Ready", model });
  }
}

on("initialize", () => ({ capabilities: { textDocumentSync: 2, inlineCompletionProvider: {} } }));
on("initialized", load);
on("workspace/didChangeConfiguration", load);
on("textDocument/didOpen", ({ textDocument: { uri, text } }: lsp.DidOpenTextDocumentParams) =>
  documents.set(uri, TextDocument.create(uri, "", 0, text)),
);
on(
  "textDocument/didChange",
  ({ textDocument, contentChanges }: lsp.DidChangeTextDocumentParams) => {
    const document = documents.get(textDocument.uri);
    if (document) TextDocument.update(document, contentChanges, textDocument.version);
    alternatives = 0;
  },
);
on("textDocument/inlineCompletion", complete);
on("infill/models", () => [
  { name: "small", description: MARKUP, onDisk: true },
  { name: "large", description: "Slower", onDisk: false },
]);
on("shutdown", () => null);
on("exit", () => process.exit(0));
connection.onNotification(record);
connection.listen();
