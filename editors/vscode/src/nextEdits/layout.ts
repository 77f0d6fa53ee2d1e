// How a next edit is worded and placed. Nothing here needs VS Code.

/** Extensions cannot see how wide the editor is. This many columns are taken to be on screen. */
const COLUMNS = 100;
/** Sticky scroll covers up to this many lines that VS Code still reports as visible. */
const STICKY_LINES = 5;
const TAB_COLUMNS = 4;

export interface Lines {
  first: number;
  last: number;
}

/** A decoration is one line, and drops what does not print. So that is spelled out. */
export function label(text: string): string {
  if (!text) return "delete";
  const spelled = text
    .replace(/^ +| +$/g, (spaces) => "·".repeat(spaces.length))
    .replaceAll("\n", "⏎")
    .replaceAll("\t", "⇥")
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, "�")
    .replaceAll(" ", "\u00a0");
  return `→\u00a0${spelled}`;
}

/** Whether the label for `text` is on screen when it follows `before`. */
export function fitsAfter(before: string, text: string): boolean {
  return before.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length + label(text).length <= COLUMNS;
}

/** `views` are the stretches of lines on screen, which folded code separates. */
export function isInView(edit: Lines, views: Lines[], cursorLine: number): boolean {
  const top = views[0]?.first ?? 0;
  // VS Code keeps the cursor's line clear of sticky scroll.
  const covered = top > 0 && edit.first < Math.min(top + STICKY_LINES, cursorLine);
  return !covered && views.some(({ first, last }) => first <= edit.first && edit.last <= last);
}

/** `line` counts from 0. `file` is absent for the cursor's own. */
export function hint(line: number, file?: string): string {
  const place = file === undefined ? `on line ${line + 1}` : `in ${file}:${line + 1}`;
  return `Tab: next edit ${place}`.replaceAll(" ", "\u00a0");
}
