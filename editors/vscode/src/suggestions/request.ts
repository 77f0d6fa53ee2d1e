import {
  type CancellationToken,
  commands,
  type InlineCompletionContext,
  type InlineCompletionItem,
  InlineCompletionTriggerKind,
  languages,
  type Position,
  type TextDocument,
  window,
} from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** The best guess and three alternatives: all that the server gives. */
const MOST_ITEMS = 4;

export type Send = Parameters<Required<Middleware>["provideInlineCompletionItems"]>[4];

/** A place at which VS Code asked for suggestions. The server can be asked about it many times. */
export class Request {
  readonly document: TextDocument;
  readonly position: Position;
  readonly selection: InlineCompletionContext["selectedCompletionInfo"];
  readonly #version: number;
  readonly #send: Send;

  constructor(
    document: TextDocument,
    position: Position,
    context: InlineCompletionContext,
    send: Send,
  ) {
    this.document = document;
    this.position = position;
    this.selection = context.selectedCompletionInfo;
    this.#version = document.version;
    this.#send = send;
  }

  /** Whether the user is still at this place, with the same text. */
  get isCurrent(): boolean {
    const editor = window.activeTextEditor;
    return (
      editor?.document === this.document &&
      this.document.version === this.#version &&
      editor.selection.active.isEqual(this.position)
    );
  }

  isLike({ document, selection }: Request): boolean {
    return document === this.document && selection?.text === this.selection?.text;
  }

  async ask(invoked: boolean, token: CancellationToken): Promise<InlineCompletionItem[]> {
    const { Invoke, Automatic } = InlineCompletionTriggerKind;
    const context = {
      triggerKind: invoked ? Invoke : Automatic,
      selectedCompletionInfo: this.selection,
    };
    const reply = await this.#send(this.document, this.position, context, token);
    return Array.isArray(reply) ? reply : (reply?.items ?? []);
  }

  /** The server adds one alternative per request, but VS Code asks only once at each place. */
  async askForAll(token: CancellationToken): Promise<InlineCompletionItem[]> {
    let items = await this.ask(true, token);
    while (items.length < MOST_ITEMS) {
      const more = await this.ask(true, token);
      if (more.length <= items.length) break;
      items = more;
    }
    return items;
  }
}

/** Makes VS Code ask, as if invoked, even where it has an answer already. */
export async function forceRequest(): Promise<void> {
  await commands.executeCommand("editor.action.inlineSuggest.hide");
  // Hiding does not clear an empty answer, but a provider that was never asked makes it stale.
  const newcomer = languages.registerInlineCompletionItemProvider("*", {
    provideInlineCompletionItems: () => [],
  });
  try {
    await commands.executeCommand("editor.action.inlineSuggest.trigger");
  } finally {
    newcomer.dispose();
  }
}
