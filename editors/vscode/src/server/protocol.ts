// The server's own methods, as docs/protocol.md describes them.
import {
  type Command,
  NotificationType,
  type OptionalVersionedTextDocumentIdentifier,
  type Position,
  type Range,
  RequestType,
  RequestType0,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type VersionedTextDocumentIdentifier,
} from "vscode-languageclient/node";

export interface ServerStatus {
  state: "downloading" | "loading" | "ready" | "error";
  message: string;
  model: string | null;
  waitingFor?: "download" | null;
  cause?: string | null;
  remedy?: string | null;
}

export interface Outcome {
  waitMs: number;
  evaluatedTokens: number;
  reason: "unsure" | "nothing" | "excluded" | "loading" | "error" | null;
}

export interface Model {
  name: string;
  description: string;
  onDisk: boolean;
  size?: number | null;
  current?: boolean;
  recommended?: boolean;
}

export interface InlineEdit {
  text: string;
  oldText: string;
  /** The version is null for a file that is not open. */
  textDocument: OptionalVersionedTextDocumentIdentifier;
  range: Range;
  command?: Command;
}

export const statusNotification = new NotificationType<ServerStatus>("infill/status");
export const outcomeNotification = new NotificationType<Outcome>("infill/outcome");
export const refreshNotification = new NotificationType<{ textDocument: TextDocumentIdentifier }>(
  "infill/refresh",
);

export const cursorNotification = new NotificationType<
  TextDocumentPositionParams & { visibleRange?: Range }
>("infill/cursor");
export const notebookNotification = new NotificationType<{ cells: string[] }>("infill/notebook");
export const acceptedNotification = new NotificationType<{ characters: number; partial: boolean }>(
  "infill/accepted",
);
export const modelsRequest = new RequestType0<Model[], void>("infill/models");
export const traceRequest = new RequestType0<{ path: string; enabled: boolean }, void>(
  "infill/trace",
);

export const inlineEditRequest = new RequestType<
  { textDocument: VersionedTextDocumentIdentifier; position: Position },
  { edits: InlineEdit[] },
  void
>("textDocument/copilotInlineEdit");
export const shownEditNotification = new NotificationType<{ item: InlineEdit }>(
  "textDocument/didShowInlineEdit",
);
export const dismissedEditNotification = new NotificationType<{ item: InlineEdit }>(
  "infill/dismissedEdit",
);

/** Documents that a user writes code in, unlike output panels, diffs and input boxes. */
export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
