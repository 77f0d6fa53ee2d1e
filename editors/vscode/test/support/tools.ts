// Where the tests find what they drive, and what they do when something is absent.
import * as fs from "node:fs";
import * as path from "node:path";
import { findProgram } from "../../src/server/programs.ts";

export const EXTENSION = path.resolve(import.meta.dirname, "../..");
export const REPOSITORY = path.resolve(EXTENSION, "../..");

export const tools = {
  vsix: path.join(EXTENSION, "infill.vsix"),
  codeServer: path.join(REPOSITORY, ".tools/code-server"),
  chromium: findProgram("chromium") ?? "",
  uv: path.join(REPOSITORY, ".tools/uv/bin/uv"),
  server: path.join(REPOSITORY, ".venv/bin/infill-lsp"),
  model: process.env.INFILL_TEST_MODEL ? path.resolve(process.env.INFILL_TEST_MODEL) : "",
};

const REMEDIES: Record<keyof typeof tools, string> = {
  vsix: "run `npm run vsix`",
  codeServer: "run .ci/install-vscode",
  chromium: "run .ci/install-vscode",
  uv: "run .ci/install-vscode",
  server: "run `make setup`",
  model: "set INFILL_TEST_MODEL to a GGUF file",
};

/** A suite's options: it is skipped without the editor or one of `more`. In CI, that is a failure. */
export function needs(...more: (keyof typeof tools)[]): { skip: string | false } {
  const wanted = ["vsix", "codeServer", "chromium", ...more] as const;
  const absent = wanted.find((name) => !fs.existsSync(tools[name]));
  if (!absent) return { skip: false };
  const reason = `${absent} is missing: ${REMEDIES[absent]}`;
  if (process.env.CI) throw new Error(reason);
  return { skip: reason };
}
