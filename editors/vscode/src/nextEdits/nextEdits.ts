import {
  CancellationTokenSource,
  commands,
  Disposable,
  type Position,
  Range,
  type TextDocumentChangeEvent,
  type TextEditor,
  TextEditorRevealType,
  window,
  workspace,
} from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { ContextKey } from "../contextKey.ts";
import type { Modes } from "../mode.ts";
import {
  dismissedEditNotification,
  inlineEditRequest,
  SCHEMES,
  shownEditNotification,
} from "../server/protocol.ts";
import type { Server } from "../server/server.ts";
import type { Suggestions } from "../suggestions/suggestions.ts";
import { Edit } from "./edit.ts";
import { View } from "./view.ts";

const REST_MS = 300;
/** One after a change, and one when the cursor leaves it, which shows that it is finished. */
const ASKS_PER_CHANGE = 2;

/** After a change, offers the edits that follow from it, one at a time. Tab takes each. */
export class NextEdits {
  readonly #server: Server;
  readonly #modes: Modes;
  readonly #suggestions: Suggestions;
  readonly #view = new View();
  readonly #hasTab = new ContextKey("infill.nextEdit");
  readonly #listeners: Disposable;

  #edit?: Edit;
  #reported?: Edit;
  #asksLeft = 0;
  #timer?: NodeJS.Timeout;
  #request?: CancellationTokenSource;
  /** While Tab's work is under way, the changes and moves are ours. */
  #acting = false;
  /** Where Tab left the cursor. From there it goes on, even in a line's indentation. */
  #landing?: Position;

  constructor(server: Server, modes: Modes, suggestions: Suggestions) {
    this.#server = server;
    this.#modes = modes;
    this.#suggestions = suggestions;
    suggestions.yieldsTab = () => this.#hasTab.value;
    this.#listeners = Disposable.from(
      commands.registerCommand("infill.takeNextEdit", () => this.#take()),
      commands.registerCommand("infill.dismissNextEdit", () => this.#dismiss()),
      workspace.onDidChangeTextDocument((change) => this.#textChanged(change)),
      window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === window.activeTextEditor) this.#cursorMoved(textEditor);
      }),
      window.onDidChangeTextEditorVisibleRanges(() => this.#draw()),
      window.onDidChangeActiveTextEditor(() => {
        if (!this.#acting) this.#clear();
      }),
      suggestions.onChange(() => {
        this.#draw();
        if (!this.#timer) void this.#askIfDue();
      }),
      server.onStatus(() => {
        if (!server.client) this.#clear();
      }),
      modes.onSnoozeChange(() => this.#clear()),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("infill")) this.#clear();
      }),
    );
  }

  dispose(): void {
    this.#clear();
    this.#listeners.dispose();
    this.#view.dispose();
  }

  #textChanged({ document, contentChanges, reason }: TextDocumentChangeEvent): void {
    if (this.#acting || contentChanges.length === 0) return;
    const isActive = document === window.activeTextEditor?.document;
    if (isActive || this.#edit?.isIn(document)) this.#clear();
    const undoOrRedo = reason !== undefined;
    if (!isActive || undoOrRedo) return;
    this.#asksLeft = ASKS_PER_CHANGE;
    this.#askAfterRest();
  }

  #cursorMoved({ selection }: TextEditor): void {
    if (this.#acting) return;
    if (!this.#landing?.isEqual(selection.active)) this.#landing = undefined;
    this.#draw();
    if (this.#asksLeft > 0) this.#askAfterRest();
  }

  #askAfterRest(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      void this.#askIfDue();
    }, REST_MS);
  }

  /** Ghost text comes first. Waiting for it also keeps Tab from changing its job under a finger. */
  async #askIfDue(): Promise<void> {
    const editor = window.activeTextEditor;
    if (this.#asksLeft === 0 || this.#edit || this.#request) return;
    if (!editor || !this.#isTabFree(editor) || this.#suggestions.isAsking) return;
    this.#asksLeft--;
    await this.#ask(editor);
  }

  async #ask({ document, selection }: TextEditor): Promise<void> {
    const { client } = this.#server;
    if (!client || !SCHEMES.includes(document.uri.scheme)) return;
    if (this.#modes.of(document) !== "automatic") return;
    const request = (this.#request = new CancellationTokenSource());
    const convert = client.code2ProtocolConverter;
    const params = {
      textDocument: convert.asVersionedTextDocumentIdentifier(document),
      position: convert.asPosition(selection.active),
    };
    // A cancelled request rejects, as does a server too old to know the method.
    const reply = await client
      .sendRequest(inlineEditRequest, params, request.token)
      .catch(() => undefined);
    if (request !== this.#request) return;
    this.#request = undefined;
    this.#edit = reply?.edits[0] && new Edit(reply.edits[0]);
    this.#draw();
  }

  #isTabFree({ document, selection, selections }: TextEditor): boolean {
    if (selections.length > 1 || !selection.isEmpty || this.#suggestions.isShowing) return false;
    const { line, character } = selection.active;
    const indents = character <= document.lineAt(line).firstNonWhitespaceCharacterIndex;
    return !indents || this.#landing?.isEqual(selection.active) === true;
  }

  #draw(): void {
    if (this.#acting) return;
    if (this.#edit?.isStale) this.#edit = undefined;
    const [editor, edit] = [window.activeTextEditor, this.#edit];
    const isShown = editor && edit && this.#isTabFree(editor);
    // Between two edits of a run, a hasty Tab must not put a tab into the code.
    const isBetween = this.#landing !== undefined && this.#request !== undefined;
    this.#hasTab.set(isShown === true || isBetween);
    if (!isShown) {
      this.#view.hide();
      return;
    }
    this.#view.show(editor, edit);
    if (this.#reported === edit) return;
    this.#reported = edit;
    void this.#server.client?.sendNotification(shownEditNotification, { item: edit.item });
  }

  async #take(): Promise<void> {
    // VS Code hears late that the offer has gone.
    if (!this.#hasTab.value) return commands.executeCommand("tab");
    const [editor, edit] = [window.activeTextEditor, this.#edit];
    if (this.#acting || !editor || !edit) return;
    this.#acting = true;
    try {
      await commands.executeCommand("hideSuggestWidget");
      await (edit.isOnScreen(editor) ? this.#accept(editor, edit) : this.#goTo(edit));
    } catch (error) {
      this.#edit = undefined;
      throw error;
    } finally {
      this.#acting = false;
      this.#draw();
    }
  }

  async #goTo({ uri, range: { start } }: Edit): Promise<void> {
    const selection = new Range(start, start);
    const editor = await window.showTextDocument(uri, { selection, preview: false });
    editor.revealRange(selection, TextEditorRevealType.InCenterIfOutsideViewport);
    this.#landing = start;
  }

  async #accept(editor: TextEditor, edit: Edit): Promise<void> {
    this.#edit = undefined;
    this.#view.hide();
    if (edit.isStale || !(await edit.apply(editor))) return;
    this.#landing = editor.selection.active;
    this.#asksLeft = 0;
    const { command } = edit.item;
    if (command) void this.#server.client?.sendRequest(ExecuteCommandRequest.type, command);
    void this.#ask(editor);
  }

  #dismiss(): void {
    const item = this.#edit?.item;
    if (item) void this.#server.client?.sendNotification(dismissedEditNotification, { item });
    this.#clear();
  }

  #clear(): void {
    clearTimeout(this.#timer);
    this.#request?.cancel();
    this.#edit = this.#timer = this.#request = this.#landing = undefined;
    this.#asksLeft = 0;
    this.#draw();
  }
}
