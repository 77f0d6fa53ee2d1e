import * as path from "node:path";
import { type DecorationOptions, Range, type TextEditor, ThemeColor, window } from "vscode";
import type { Edit } from "./edit.ts";
import { fitsAfter, hint, label } from "./layout.ts";

/** Draws a next edit with decorations: VS Code's own view for them is closed to extensions. */
export class View {
  readonly #struck = window.createTextEditorDecorationType({
    textDecoration: "line-through",
    backgroundColor: new ThemeColor("diffEditor.removedTextBackground"),
  });
  readonly #caret = window.createTextEditorDecorationType({
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
    borderColor: new ThemeColor("editorGutter.addedBackground"),
  });
  readonly #label = window.createTextEditorDecorationType({
    after: { margin: "0 0 0 1ch" },
  });
  #editor?: TextEditor;

  /** The edit itself if it is on screen, or else a hint at the cursor that says where it is. */
  show(editor: TextEditor, edit: Edit): void {
    if (editor !== this.#editor) this.hide();
    this.#editor = editor;
    const ranges = edit.isOnScreen(editor) ? [edit.range] : [];
    editor.setDecorations(this.#struck, edit.range.isEmpty ? [] : ranges);
    editor.setDecorations(this.#caret, edit.range.isEmpty ? ranges : []);
    editor.setDecorations(this.#label, [(ranges.length ? newText : signpost)(editor, edit)]);
  }

  hide(): void {
    for (const type of [this.#struck, this.#caret, this.#label])
      this.#editor?.setDecorations(type, []);
    this.#editor = undefined;
  }

  dispose(): void {
    for (const type of [this.#struck, this.#caret, this.#label]) type.dispose();
  }
}

/** At the line's end, where it moves no code, unless that is too far right to be seen. */
function newText({ document }: TextEditor, { range, item }: Edit): DecorationOptions {
  const line = document.lineAt(range.start.line);
  const isInline = range.isSingleLine && !fitsAfter(line.text, item.text);
  const place = isInline ? range.end : line.range.end;
  const after = {
    contentText: label(item.text),
    color: new ThemeColor("editor.foreground"),
    backgroundColor: new ThemeColor(
      `diffEditor.${item.text ? "inserted" : "removed"}TextBackground`,
    ),
  };
  return { range: new Range(place, place), renderOptions: { after } };
}

function signpost({ document, selection }: TextEditor, edit: Edit): DecorationOptions {
  const { end } = document.lineAt(selection.active.line).range;
  const name = edit.uri.fragment ? "another cell" : path.posix.basename(edit.uri.path);
  const after = {
    contentText: hint(edit.range.start.line, edit.isIn(document) ? undefined : name),
    color: new ThemeColor("editorGhostText.foreground"),
    fontStyle: "italic",
  };
  return { range: new Range(end, end), renderOptions: { after } };
}
