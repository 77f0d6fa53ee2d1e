import { commands } from "vscode";

/** A flag for the `when` clauses in package.json. */
export class ContextKey {
  readonly #name: string;
  #value = false;

  constructor(name: string) {
    this.#name = name;
  }

  get value(): boolean {
    return this.#value;
  }

  set(value: boolean): void {
    if (value === this.#value) return;
    this.#value = value;
    void commands.executeCommand("setContext", this.#name, value);
  }
}
