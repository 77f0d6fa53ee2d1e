import { Range, Selection, type TextDocument, type TextEditor, Uri, workspace } from "vscode";
import type { InlineEdit } from "../server/protocol.ts";
import { fitsAfter, isInView } from "./layout.ts";

/** One edit that the server offers. */
export class Edit {
  readonly item: InlineEdit;
  readonly uri: Uri;
  readonly range: Range;

  constructor(item: InlineEdit) {
    const { start, end } = item.range;
    this.item = item;
    this.uri = Uri.parse(item.textDocument.uri);
    this.range = new Range(start.line, start.character, end.line, end.character);
  }

  /** Whether the text has changed since the server read it. A closed file tells once it is open. */
  get isStale(): boolean {
    const document = workspace.textDocuments.find((open) => this.isIn(open));
    if (!document) return false;
    const { textDocument, oldText } = this.item;
    return (
      (textDocument.version ?? document.version) !== document.version ||
      !document.validateRange(this.range).isEqual(this.range) ||
      document.getText(this.range).replaceAll("\r\n", "\n") !== oldText
    );
  }

  isIn(document: TextDocument): boolean {
    return document.uri.toString() === this.uri.toString();
  }

  /** Only then may Tab apply it. */
  isOnScreen({ document, selection, visibleRanges }: TextEditor): boolean {
    if (!this.isIn(document)) return false;
    const { start, end } = this.range;
    const views = visibleRanges.map((view) => ({ first: view.start.line, last: view.end.line }));
    const cursor = selection.active;
    // Going there is all that can be done for an edit that is too tall or too far right.
    if (cursor.isEqual(start))
      return isInView({ first: start.line, last: start.line }, views, cursor.line);
    return (
      isInView({ first: start.line, last: end.line }, views, cursor.line) &&
      fitsAfter(document.lineAt(end.line).text.slice(0, end.character), this.item.text)
    );
  }

  /** As one undo step, with the cursor after it. VS Code refuses if the text has changed. */
  async apply(editor: TextEditor): Promise<boolean> {
    if (!(await editor.edit((builder) => builder.replace(this.range, this.item.text))))
      return false;
    const lines = this.item.text.split("\n");
    const { line, character } = this.range.start;
    const column = (lines.length === 1 ? character : 0) + (lines.at(-1)?.length ?? 0);
    const row = line + lines.length - 1;
    editor.selection = new Selection(row, column, row, column);
    return true;
  }
}
