// The server's own methods, as docs/protocol.md describes them.
import {
  NotificationType,
  RequestType0,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";

export interface ServerStatus {
  state: "downloading" | "loading" | "ready" | "error";
  message: string;
  model: string | null;
}

export interface Outcome {
  waitMs: number;
  evaluatedTokens: number;
  reason: "unsure" | "nothing" | "excluded" | "loading" | "error" | null;
}

export interface Accepted {
  characters: number;
  partial: boolean;
}

export interface Model {
  name: string;
  description: string;
  onDisk: boolean;
}

export const statusNotification = new NotificationType<ServerStatus>("infill/status");
export const outcomeNotification = new NotificationType<Outcome>("infill/outcome");
export const cursorNotification = new NotificationType<TextDocumentPositionParams>("infill/cursor");
export const acceptedNotification = new NotificationType<Accepted>("infill/accepted");
export const modelsRequest = new RequestType0<Model[], void>("infill/models");

/** Documents that a user writes code in, unlike output panels, diffs and input boxes. */
export const SCHEMES = ["file", "untitled", "vscode-notebook-cell"];
