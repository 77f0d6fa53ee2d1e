import { EventEmitter, type TextDocument } from "vscode";
import { setting } from "./settings.ts";

export type Mode = "automatic" | "manual" | "snoozed" | "off" | "off for this language";

/** When suggestions may appear: the settings, and a snooze that lasts for this window only. */
export class Modes {
  readonly #snoozeChanged = new EventEmitter<void>();
  readonly onSnoozeChange = this.#snoozeChanged.event;
  #wakeUp?: NodeJS.Timeout;

  get snoozed(): boolean {
    return this.#wakeUp !== undefined;
  }

  of(document: TextDocument | undefined): Mode {
    if (!setting("enabled")) return "off";
    if (document && setting("disabled_languages").includes(document.languageId)) {
      return "off for this language";
    }
    if (this.snoozed) return "snoozed";
    return setting("manual") ? "manual" : "automatic";
  }

  /** 0 minutes ends a snooze. */
  snooze(minutes: number): void {
    clearTimeout(this.#wakeUp);
    this.#wakeUp = minutes > 0 ? setTimeout(() => this.snooze(0), minutes * 60_000) : undefined;
    this.#snoozeChanged.fire();
  }

  dispose(): void {
    clearTimeout(this.#wakeUp);
  }
}

export function isOff(mode: Mode): boolean {
  return mode === "off" || mode === "off for this language";
}
