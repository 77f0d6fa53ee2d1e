import { type InlineCompletionItem, type Position, Range, type TextDocument } from "vscode";

/** The suggestions of one reply, kept to recognise them while the user types or accepts them. */
export class Offer {
  readonly #document: TextDocument;
  readonly #position: Position;
  /** Each suggestion with its line's beginning, so that other code at this place does not match. */
  readonly #texts: string[];

  constructor(document: TextDocument, position: Position, items: InlineCompletionItem[]) {
    this.#document = document;
    this.#position = position;
    this.#texts = items.map((item) => this.#textWith(item, position));
  }

  /** Whether all that was written from the offer's place to `position` begins a suggestion. */
  continuesAt(document: TextDocument, position: Position): boolean {
    if (document !== this.#document || position.isBefore(this.#position)) return false;
    const written = this.#textUpTo(position);
    return this.#texts.some((text) => text.length > written.length && text.startsWith(written));
  }

  /** Whether `item` would write one of these suggestions again, shorter or longer. */
  isRepeatedBy(item: InlineCompletionItem, document: TextDocument, position: Position): boolean {
    if (document !== this.#document || position.line < this.#position.line) return false;
    const written = this.#textUpTo(position);
    const result = this.#textWith(item, position);
    return this.#texts.some(
      (text) =>
        text.length > written.length && (text.startsWith(result) || result.startsWith(text)),
    );
  }

  #textWith({ range, insertText }: InlineCompletionItem, position: Position): string {
    const text = typeof insertText === "string" ? insertText : insertText.value;
    return this.#textUpTo(range?.start ?? position) + text;
  }

  #textUpTo(end: Position): string {
    const lineStart = this.#position.with({ character: 0 });
    return this.#document.getText(new Range(lineStart, end)).replaceAll("\r\n", "\n");
  }
}
