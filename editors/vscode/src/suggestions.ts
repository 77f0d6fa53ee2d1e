import {
  type CancellationToken,
  commands,
  EventEmitter,
  type InlineCompletionContext,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  type Position,
  type TextDocument,
  window,
} from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { isOff, type Modes } from "./mode.ts";
import { Offer } from "./offer.ts";
import { SCHEMES } from "./protocol.ts";

/** The best guess and three alternatives: all that the server gives. */
const MOST_ITEMS = 4;

type SendRequest = Parameters<Required<Middleware>["provideInlineCompletionItems"]>[4];
type Ask = () => Promise<InlineCompletionItem[]>;

/** The server adds one alternative per request, but VS Code asks only once at each place. */
async function withAlternatives(ask: Ask): Promise<InlineCompletionItem[]> {
  let items = await ask();
  while (items.length < MOST_ITEMS) {
    const more = await ask();
    if (more.length <= items.length) break;
    items = more;
  }
  return items;
}

/** Decides which of VS Code's requests reach the server. */
export class Suggestions {
  readonly #withheld = new EventEmitter<void>();
  /** Fires when a dismissed suggestion is kept from coming back. */
  readonly onWithheld = this.#withheld.event;

  readonly #modes: Modes;
  #offer?: Offer;
  #dismissed?: Offer;
  #askedByHand = false;
  #bestGuessOnly = false;

  constructor(modes: Modes) {
    this.#modes = modes;
  }

  /** Whether the user is partway through the latest suggestion. */
  continuesAt(document: TextDocument, position: Position): boolean {
    return this.#offer?.continuesAt(document, position) ?? false;
  }

  /** A suggestion that the user has left is over, even if they write its beginning again later. */
  cursorMoved(document: TextDocument, position: Position): void {
    if (SCHEMES.includes(document.uri.scheme) && !this.continuesAt(document, position)) {
      this.#offer = undefined;
    }
  }

  async askByHand(): Promise<void> {
    await commands.executeCommand("editor.action.inlineSuggest.hide");
    this.#askedByHand = true;
    try {
      await commands.executeCommand("editor.action.inlineSuggest.trigger");
    } finally {
      this.#askedByHand = false;
    }
  }

  /** VS Code keeps ghost text on the screen even when its provider has gone. */
  async hideIfOff(): Promise<void> {
    if (!isOff(this.#modes.of(window.activeTextEditor?.document))) return;
    this.#offer = undefined;
    await commands.executeCommand("editor.action.inlineSuggest.hide");
  }

  dismiss(): void {
    this.#dismissed = this.#offer;
    this.#offer = undefined;
  }

  async provide(
    document: TextDocument,
    position: Position,
    context: InlineCompletionContext,
    token: CancellationToken,
    next: SendRequest,
  ): Promise<InlineCompletionItem[]> {
    const invoked = context.triggerKind === InlineCompletionTriggerKind.Invoke;
    const cycling = invoked && !this.#askedByHand && this.continuesAt(document, position);
    this.#setBestGuessOnly(invoked && !cycling);

    if (isOff(this.#modes.of(document))) return [];
    if (invoked) this.#dismissed = undefined;
    else if (!this.#mayAppearUnasked(document, position)) return [];

    const ask: Ask = async () => {
      const reply = await next(document, position, context, token);
      return Array.isArray(reply) ? reply : (reply?.items ?? []);
    };
    const items = await (cycling ? withAlternatives(ask) : ask());
    if (items.length === 0 || token.isCancellationRequested) return [];
    if (isOff(this.#modes.of(document))) return []; // Turned off during the wait.
    if (items.every((item) => this.#dismissed?.isRepeatedBy(item, document, position))) {
      this.#withheld.fire();
      return [];
    }
    this.#offer = new Offer(document, position, items);
    for (const item of items) item.command = { command: "infill.accepted", title: "" };
    return items;
  }

  /**
   * VS Code takes an invoked reply for the complete list, and cycles without asking again. While
   * this context key is set, the keys that cycle (see package.json) make it ask first.
   */
  #setBestGuessOnly(value: boolean): void {
    if (value === this.#bestGuessOnly) return;
    this.#bestGuessOnly = value;
    void commands.executeCommand("setContext", "infill.bestGuessOnly", value);
  }

  #mayAppearUnasked(document: TextDocument, position: Position): boolean {
    // In the other modes, a suggestion that was asked for stays while the user types it.
    return this.#modes.of(document) === "automatic" || this.continuesAt(document, position);
  }
}
