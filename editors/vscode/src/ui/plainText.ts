import { Message } from "vscode-languageclient/node";

/**
 * Notifications turn `[a](command:b)` into a link, and labels turn `$(a)` into an icon. VS Code has
 * no escape for the link, so a zero-width space breaks both.
 */
export function plainText(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

interface Shown {
  title?: unknown;
  message?: unknown;
}

/** Rewrites, in place, the messages that the language client shows by itself. */
export function removeMarkup(message: Message): void {
  if (!Message.isNotification(message) && !Message.isRequest(message)) return;
  const params = message.params as (Shown & { value?: Shown }) | undefined;
  let shown: Shown | undefined;
  if (message.method.startsWith("window/showMessage")) shown = params;
  if (message.method === "$/progress") shown = params?.value;
  if (typeof shown?.title === "string") shown.title = plainText(shown.title);
  if (typeof shown?.message === "string") shown.message = plainText(shown.message);
}
