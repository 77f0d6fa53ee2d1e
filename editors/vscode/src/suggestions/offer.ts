import {
  type InlineCompletionItem,
  type Position,
  Range,
  type SelectedCompletionInfo,
  type TextDocument,
} from "vscode";
import type { Request } from "./request.ts";

/** The suggestions of one reply, kept to recognise them while the user types or accepts them. */
export class Offer {
  readonly #document: TextDocument;
  readonly #position: Position;
  /** Each suggestion with its line's beginning, so that other code at this place does not match. */
  readonly #texts: string[];
  /** Where the model first suggested this. Unset if it only continued the popup's selection. */
  readonly #origin?: Position;
  readonly #followedCode: boolean;

  constructor(request: Request, items: InlineCompletionItem[], previous?: Offer) {
    const { document, position, selection } = request;
    this.#document = document;
    this.#position = position;
    this.#texts = items.map((item) => this.#textWith(item, position));
    this.#followedCode = this.#textUpTo(position).trim() !== "";
    const goesOn =
      previous?.continuesAt(document, position) &&
      items.some((item) => previous.isRepeatedBy(item, document, position));
    const inherited = previous && goesOn ? previous.#origin : undefined;
    this.#origin = inherited ?? (selection ? undefined : position);
  }

  /** Whether the user has since emptied the line on which it was made. */
  get isErased(): boolean {
    const line = new Range(this.#position.line, 0, this.#position.line + 1, 0);
    return this.#followedCode && this.#document.getText(line).trim() === "";
  }

  /** Whether all that was written from the offer's place to `position` begins a suggestion. */
  continuesAt(document: TextDocument, position: Position): boolean {
    if (document !== this.#document || position.isBefore(this.#position)) return false;
    const written = this.#textUpTo(position);
    return this.#texts.some((text) => text.length > written.length && text.startsWith(written));
  }

  /** Whether the user has written a part of what the model chose, and no more. */
  isTypedThrough(document: TextDocument, position: Position): boolean {
    return this.#origin?.isBefore(position) === true && this.continuesAt(document, position);
  }

  /** Whether a suggestion agrees with the popup's selection, as far as both go. */
  fits({ range, text }: SelectedCompletionInfo): boolean {
    const result = this.#textUpTo(range.start) + text;
    return this.#texts.some((own) => own.startsWith(result) || result.startsWith(own));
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

  /** Whether `item` holds every suggestion that may be on screen, and more. */
  isExtendedBy(item: InlineCompletionItem, position: Position): boolean {
    const result = this.#textWith(item, position);
    return this.#texts.every((text) => result.length > text.length && result.startsWith(text));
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
