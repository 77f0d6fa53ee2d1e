import type { Position, SelectedCompletionInfo, TextDocument } from "vscode";
import { ContextKey } from "../contextKey.ts";
import type { Offer } from "./offer.ts";

/**
 * VS Code hides ghost text that differs from the suggest popup's selection, even if the popup opened
 * by itself and only selected its first row. This tells such a selection from the user's own.
 */
export class Popup {
  /** The text at which the popup has had its first selection, or was opened by hand. */
  #seen?: { document: TextDocument; version: number };
  readonly #addsNothing = new ContextKey("infill.popupAddsNothing");

  /** After a rename the popup often selects the new name itself. A next edit then keeps Tab. */
  noteSelection(document: TextDocument, selection: SelectedCompletionInfo | undefined): void {
    this.#addsNothing.set(!!selection && document.getText(selection.range) === selection.text);
  }

  leaveOpen(document: TextDocument): void {
    this.#seen = { document, version: document.version };
  }

  /** Whether the popup, unasked, takes the place of a suggestion that the user is typing. */
  displaces(
    offer: Offer | undefined,
    document: TextDocument,
    position: Position,
    selection: SelectedCompletionInfo | undefined,
  ): boolean {
    // While a new list loads, VS Code reports the selection of the old one.
    if (!selection?.range.contains(position)) return false;
    if (this.#seen?.document === document && this.#seen.version === document.version) return false;
    this.leaveOpen(document);
    return (
      offer !== undefined && offer.isTypedThrough(document, position) && !offer.fits(selection)
    );
  }
}
