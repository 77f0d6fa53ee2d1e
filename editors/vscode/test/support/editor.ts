import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { CodeServer, type Setup } from "./codeServer.ts";
import { eventually, PATIENCE_MS } from "./eventually.ts";
import { tools } from "./tools.ts";

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** A VS Code window, used as a person uses it: by keys and clicks, and by reading the screen. */
export class Editor {
  readonly host = new CodeServer();
  #browser?: Browser;
  #page?: Page;

  get page(): Page {
    assert.ok(this.#page, "The editor did not start.");
    return this.#page;
  }

  get statusItem(): Locator {
    return this.page.locator('[id="infill-lsp.infill.status"]');
  }

  async start(setup: Setup): Promise<void> {
    const url = await this.host.start(setup);
    this.#browser = await chromium.launch({
      executablePath: tools.chromium,
      args: ["--disable-gpu", ...OFFLINE],
    });
    this.#page = await this.#browser.newPage({
      viewport: { width: 1000, height: 600 },
      deviceScaleFactor: process.env.INFILL_SCREENSHOT ? 2 : 1,
    });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(url);
    await this.statusItem.waitFor();
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    await this.host.stop();
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Runs a command from the palette. */
  async run(title: string): Promise<void> {
    await this.press("F1");
    await this.pick(title, `>${title}`);
  }

  /** Chooses from the open quick pick. */
  async pick(label: string, filter = label): Promise<void> {
    const picker = this.page.locator(".quick-input-widget");
    await picker.locator("input[type=text]").fill(filter);
    // Rows move until the filter has been applied, which the highlight shows.
    const row = picker.locator(".monaco-list-row", {
      has: this.page.locator(".label-name .highlight"),
    });
    const isLabel = new RegExp(`^${label}$`);
    await row.locator(".label-name", { hasText: isLabel }).first().click();
  }

  /** The row of the open quick pick that holds this text. */
  choice(text: string): Locator {
    return this.page.locator(".quick-input-widget .monaco-list-row", { hasText: text });
  }

  /** Opens a file of the project, with the cursor at the end of `line`, counted from 1. */
  async open(name: string, line = 1): Promise<void> {
    await this.page.getByRole("treeitem", { name, exact: true }).dblclick();
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
    await this.press("Control+Home", ...Array<string>(line - 1).fill("ArrowDown"), "End");
  }

  /**
   * A new editor widget ignores typing until VS Code, when idle, loads its inline suggestions.
   * Asking by hand loads them at once.
   */
  async wakeUp(): Promise<void> {
    await this.press("Alt+\\");
    await this.seesStatus(/nothing|\d m?s/);
  }

  /** The ghost text on screen, with its lines joined by LF; empty when there is none. */
  ghostText(): Promise<string> {
    return this.page.evaluate(() => {
      const text = (selector: string) =>
        Array.from(document.querySelectorAll(selector), (element) => element.textContent);
      const first = text(
        ".view-lines .ghost-text-decoration, .view-lines .ghost-text-decoration-preview",
      );
      return [first.join(""), ...text(".suggest-preview-text .view-line")]
        .join("\n")
        .replaceAll("\u00a0", " ");
    });
  }

  async seesGhost(expected: string): Promise<void> {
    await eventually(async () => assert.equal(await this.ghostText(), expected));
  }

  async seesStatus(expected: RegExp, patienceMs?: number): Promise<void> {
    await eventually(
      async () => assert.match(await this.statusItem.innerText(), expected),
      patienceMs,
    );
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  async answer(notification: string, button: string): Promise<void> {
    await this.notification(notification)
      .getByRole("button", { name: button, exact: true })
      .click();
  }

  /** A picture of the editor and the status bar alone, sized for a README. */
  async photograph(file: string): Promise<void> {
    const [width, height] = [720, 350];
    await this.page.setViewportSize({ width, height });
    await this.press("Control+b");
    await this.page.locator(".part.sidebar").waitFor({ state: "hidden" });
    const titleBar = await this.page.locator(".part.titlebar").boundingBox();
    const y = titleBar?.height ?? 0;
    await this.page.screenshot({ path: file, clip: { x: 0, y, width, height: height - y } });
  }

  read(name: string): string {
    return fs.readFileSync(path.join(this.host.project, name), "utf8");
  }

  async savesAs(name: string, expected: string): Promise<void> {
    await this.press("Control+s");
    await eventually(() => assert.equal(this.read(name), expected));
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }
}
