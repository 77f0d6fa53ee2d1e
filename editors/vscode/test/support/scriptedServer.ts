// A language server with fixed answers, for behaviour that is the client's alone. Its argument is
// a folder: it appends each message to messages.jsonl there, and some answers wait for a file, go.
import * as fs from "node:fs";
import * as path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import type * as lsp from "vscode-languageclient";
import { eventually } from "./eventually.ts";
import { BETTER, LINES, MARKUP, POPUP_WORDS, REWRITES } from "./script.ts";

const folder = process.argv[2] ?? "";
const connection = createMessageConnection(process.stdin, process.stdout);
const documents = new Map<string, TextDocument>();
const go = path.join(folder, "go");
let alternatives = 0;
let settings: { model?: string; trace?: boolean } = {};

function record(method: string, params: unknown): void {
  fs.appendFileSync(path.join(folder, "messages.jsonl"), JSON.stringify({ method, params }) + "\n");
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

function released(): Promise<void> {
  return eventually(() => fs.accessSync(go), Infinity);
}

function linesOf({ uri }: lsp.TextDocumentIdentifier): string[] {
  return documents.get(uri)?.getText().split(/\r?\n/) ?? [];
}

async function complete({ textDocument, position, context }: lsp.InlineCompletionParams) {
  const lines = linesOf(textDocument);
  const line = lines[position.line] ?? "";
  const selection = context.selectedCompletionInfo;
  const start = selection?.range.start ?? position;
  const typed = line.slice(0, start.character) + (selection?.text ?? "");
  const right = line.slice(position.character);
  const range = { start, end: { ...position, character: line.length } };
  if (typed === "crash") process.exit(1);
  if (typed === "slow") await released();
  if (typed === "markup") notify("window/showMessage", { type: 2, message: MARKUP });
  if (typed === "cached") {
    notify("infill/outcome", { waitMs: 0, evaluatedTokens: 0, reason: null });
    return [{ insertText: " = True", range }];
  }

  let known = lines[position.line - 1]?.startsWith("def") ? ["    return 1"] : typed ? LINES : [];
  const better = BETTER[typed];
  if (better && fs.existsSync(go)) known = [better];
  else if (better) void released().then(() => notify("infill/refresh", { textDocument }));
  if (context.triggerKind === 1) alternatives++;
  // Only a closer may stand on the right, and the suggestion takes its place.
  const fits = (rest: string) => rest !== right && /^[)"]?$/.test(right) && rest.includes(right);
  const items = known
    .filter((text) => text.startsWith(typed) && fits(text.slice(typed.length)))
    .slice(0, Math.max(alternatives, 1))
    .map((text) => ({ insertText: text.slice(start.character), range }));
  const reason = items.length > 0 ? null : (/^(unsure|excluded)$/.exec(typed)?.[0] ?? "nothing");
  notify("infill/outcome", { waitMs: 42, evaluatedTokens: 1, reason });
  return items;
}

/** Stands in for the language's own server, which fills the suggest popup. */
function popupItems({ textDocument, position }: lsp.CompletionParams): lsp.CompletionItem[] {
  const left = linesOf(textDocument)[position.line]?.slice(0, position.character) ?? "";
  const kind = /\.\w*$/.test(left) ? "members" : "names";
  const words = left === "loop" ? [] : POPUP_WORDS[kind].map((label) => ({ label }));
  return [...words, ...(left === "loop" ? [snippet] : [])];
}
const snippet = { label: "loop", insertText: "for ${1:x} in ${2:y}", insertTextFormat: 2 } as const;

function nextEdit({ textDocument: { uri } }: lsp.TextDocumentPositionParams) {
  const here = documents.get(uri);
  const rewrite = REWRITES.find(({ after }) => here?.getText().includes(after));
  if (!here || !rewrite) return { edits: [] };
  const sibling = pathToFileURL(path.join(folder, "project/sibling.py")).href;
  const onDisk = fs.readFileSync(fileURLToPath(sibling), "utf8");
  const edits = [
    here,
    documents.get(sibling) ?? TextDocument.create(sibling, "", 0, onDisk),
  ].flatMap((document) => {
    const found = rewrite.site.exec(document.getText());
    if (!found) return [];
    const [start, end] = [found.index, found.index + found[0].length];
    return {
      text: rewrite.text,
      oldText: rewrite.oldText ?? found[0].replaceAll("\r", ""),
      textDocument: { uri: document.uri, version: documents.get(document.uri)?.version ?? null },
      range: { start: document.positionAt(start), end: document.positionAt(end) },
      command: { title: "", command: "scripted.accepted", arguments: [start] },
    };
  });
  return { edits: edits.slice(0, 1) };
}

async function load(): Promise<void> {
  const items = [{ section: "infill" }];
  [settings] = await connection.sendRequest<[object]>("workspace/configuration", { items });
  record("settings", settings);
  const model = settings.model ?? "tiny";
  const status = (state: string, message: string, more = {}) =>
    notify("infill/status", { state, message, model, ...more });
  if (model === "large") {
    status("loading", "Waiting for your consent", { waitingFor: "download" });
    const question = { type: 3, message: "Download large?", actions: [{ title: "Download" }] };
    record("answer", await connection.sendRequest("window/showMessageRequest", question));
    status("downloading", "Downloading large");
  } else if (model === "damaged") {
    const [cause, remedy] = ["The file is no model", "See `infill models list`."];
    status("error", `${cause}. ${remedy}`, { cause, remedy });
    notify("window/showMessage", { type: 1, message: `${cause}. ${remedy}` });
  } else {
    status("ready", "Ready");
  }
}

on("initialize", () => ({
  capabilities: {
    textDocumentSync: 2,
    inlineCompletionProvider: {},
    completionProvider: { triggerCharacters: ["."] },
    // The name is taken, which would stop a client that registers it.
    executeCommandProvider: { commands: ["infill.suggest"] },
  },
}));
on("initialized", load);
on("workspace/didChangeConfiguration", load);
on(
  "textDocument/didOpen",
  ({ textDocument: { uri, version, text } }: lsp.DidOpenTextDocumentParams) =>
    documents.set(uri, TextDocument.create(uri, "", version, text)),
);
on("textDocument/didClose", ({ textDocument }: lsp.DidCloseTextDocumentParams) =>
  documents.delete(textDocument.uri),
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
on("textDocument/completion", popupItems);
on("textDocument/copilotInlineEdit", nextEdit);
on("workspace/executeCommand", () => null);
on("infill/trace", () => ({ path: path.join(folder, "trace.jsonl"), enabled: !!settings.trace }));
on("infill/models", () =>
  [
    { name: "large", description: "Slower", onDisk: false, size: 3.3e9 },
    { name: "small", description: MARKUP, onDisk: true, size: 5.3e8, recommended: true },
    { name: "damaged", description: "", onDisk: true, size: null },
  ].map((row) => ({ ...row, current: row.name === settings.model })),
);
on("shutdown", () => null);
on("exit", () => process.exit(0));
connection.onNotification(record);
connection.onClose(() => process.exit(0));
connection.listen();
