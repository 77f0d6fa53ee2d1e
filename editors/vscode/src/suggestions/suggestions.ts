import {
  type CancellationToken,
  CancellationTokenSource,
  commands,
  EventEmitter,
  type InlineCompletionContext,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  type Position,
  type TextDocument,
  window,
} from "vscode";
import { ContextKey } from "../contextKey.ts";
import { isOff, type Modes } from "../mode.ts";
import { SCHEMES } from "../server/protocol.ts";
import { Offer } from "./offer.ts";
import { Popup } from "./popup.ts";
import { forceRequest, Request, type Send } from "./request.ts";

interface Asked {
  request: Request;
  items: Promise<InlineCompletionItem[]>;
  /** Unset until the answer has come. */
  shown?: boolean;
}

/** Decides which of VS Code's requests reach the server, and which answers reach the screen. */
export class Suggestions {
  readonly #withheld = new EventEmitter<void>();
  readonly #changed = new EventEmitter<void>();
  /** Fires when a dismissed suggestion is kept from coming back. */
  readonly onWithheld = this.#withheld.event;
  /** Fires when a request begins or ends, and on a dismissal. */
  readonly onChange = this.#changed.event;
  /** While this holds, Tab belongs to something else, so nothing appears unasked. */
  yieldsTab: () => boolean = () => false;

  readonly #modes: Modes;
  readonly #popup = new Popup();
  /**
   * VS Code takes an invoked reply for the complete list, and cycles without asking again. While
   * this is set, the keys that cycle (see package.json) make it ask first.
   */
  readonly #bestGuessOnly = new ContextKey("infill.bestGuessOnly");
  #offer?: Offer;
  #dismissed?: Offer;
  #last?: Asked;
  #askedByHand = false;
  /** A better answer, on its way to the screen through a request that we made VS Code send. */
  #better?: { request: Request; items: InlineCompletionItem[] };

  constructor(modes: Modes) {
    this.#modes = modes;
  }

  get isAsking(): boolean {
    return this.#last !== undefined && this.#last.shown === undefined;
  }

  get isShowing(): boolean {
    return this.#last?.shown === true && this.#last.request.isCurrent;
  }

  /** Whether the user is partway through the latest suggestion. */
  continuesAt(document: TextDocument, position: Position): boolean {
    return this.#offer?.continuesAt(document, position) ?? false;
  }

  /** A suggestion that the user has left is over, even if they write its beginning again later. */
  cursorMoved(document: TextDocument, position: Position): void {
    if (!SCHEMES.includes(document.uri.scheme)) return;
    if (!this.continuesAt(document, position)) this.#offer = undefined;
    if (this.#dismissed?.isErased) this.#dismissed = undefined;
    if (!this.isAsking && !this.#last?.request.isCurrent) this.#last = undefined;
  }

  async askByHand(): Promise<void> {
    this.#askedByHand = true;
    await forceRequest().finally(() => (this.#askedByHand = false));
  }

  async openPopup(): Promise<void> {
    if (this.#last) this.#popup.leaveOpen(this.#last.request.document);
    await commands.executeCommand("editor.action.triggerSuggest");
  }

  /** VS Code keeps ghost text on the screen even when its provider has gone. */
  async hideIfOff(): Promise<void> {
    if (!isOff(this.#modes.of(window.activeTextEditor?.document))) return;
    this.#offer = undefined;
    await commands.executeCommand("editor.action.inlineSuggest.hide");
  }

  dismiss(): void {
    this.#dismissed = this.#offer;
    this.#offer = this.#last = undefined;
    this.#changed.fire();
  }

  /** Asks again at the last request's place. What is being read may grow, but is not swapped. */
  async refresh(uri: string): Promise<void> {
    const last = this.#last;
    if (last?.request.document.uri.toString() !== uri) return;
    const { request } = last;
    const stillWanted = () =>
      last === this.#last &&
      !this.#better &&
      request.isCurrent &&
      this.#isAutomatic(request.document);
    await last.items;
    if (!stillWanted()) return;
    const items = await request.ask(false, new CancellationTokenSource().token);
    this.#changed.fire();
    if (!items[0] || !stillWanted() || this.#wasDismissed(request, items)) return;
    if (this.#offer?.isExtendedBy(items[0], request.position) === false) return;
    this.#better = { request, items };
    await forceRequest().finally(() => (this.#better = undefined));
  }

  async provide(
    document: TextDocument,
    position: Position,
    context: InlineCompletionContext,
    token: CancellationToken,
    send: Send,
  ): Promise<InlineCompletionItem[]> {
    const request = new Request(document, position, context, send);
    const forced = context.triggerKind === InlineCompletionTriggerKind.Invoke;
    const invoked = forced && (this.#askedByHand || !this.#better);
    const cycling = invoked && !this.#askedByHand && this.continuesAt(document, position);
    this.#bestGuessOnly.set(forced && !cycling);
    this.#popup.noteSelection(document, request.selection);

    if (isOff(this.#modes.of(document))) return [];
    if (invoked) this.#dismissed = undefined;
    // In the other modes, a suggestion that was asked for stays while the user types it.
    else if (!this.#isAutomatic(document) && !this.continuesAt(document, position)) return [];
    else if (this.#popup.displaces(this.#offer, document, position, request.selection)) {
      // VS Code then asks again, without a selection.
      await commands.executeCommand("hideSuggestWidget");
      return [];
    }

    const last: Asked = { request, items: this.#answer(request, invoked, cycling, token) };
    this.#last = last;
    this.#changed.fire();
    let items: InlineCompletionItem[] = [];
    try {
      items = await last.items;
    } finally {
      last.shown = items.length > 0;
      this.#changed.fire();
    }
    return items;
  }

  async #answer(
    request: Request,
    invoked: boolean,
    cycling: boolean,
    token: CancellationToken,
  ): Promise<InlineCompletionItem[]> {
    const better = this.#better;
    const isReady = !invoked && better?.request.isCurrent && better.request.isLike(request);
    const items = isReady
      ? better.items
      : await (cycling ? request.askForAll(token) : request.ask(invoked, token));
    if (items.length === 0 || token.isCancellationRequested) return [];
    if (isOff(this.#modes.of(request.document))) return []; // Turned off during the wait.
    if (this.#wasDismissed(request, items)) {
      this.#withheld.fire();
      return [];
    }
    this.#offer = new Offer(request, items, this.#offer);
    for (const item of items) item.command = { command: "infill.accepted", title: "" };
    return items;
  }

  #wasDismissed({ document, position }: Request, items: InlineCompletionItem[]): boolean {
    return items.every((item) => this.#dismissed?.isRepeatedBy(item, document, position));
  }

  #isAutomatic(document: TextDocument): boolean {
    return this.#modes.of(document) === "automatic" && !this.yieldsTab();
  }
}
