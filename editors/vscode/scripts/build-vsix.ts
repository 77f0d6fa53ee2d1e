// Builds infill.vsix: the bundled client, the server's wheel, and the licences of both.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

process.chdir(path.join(import.meta.dirname, ".."));
const repository = path.resolve("../..");

async function bundle(): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: ["src/extension.ts"],
    outfile: "dist/extension.cjs",
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeLicences(bundledFiles: string[]): void {
  const packages = new Set(
    bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []),
  );
  const notices = [...packages].sort().map((folder) => {
    const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} is bundled, but has no licence file.`);
    return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  const own = fs.readFileSync(path.join(repository, "LICENSE"), "utf8");
  fs.writeFileSync("dist/LICENSES.txt", [own, ...notices].join("\n\n----\n\n"));
}

function buildWheel(): void {
  const windows = process.platform === "win32";
  const inVenv = path.join(repository, ".venv", windows ? "Scripts/python.exe" : "bin/python");
  const python = fs.existsSync(inVenv) ? inVenv : windows ? "python" : "python3";
  const options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir", "dist"];
  execFileSync(python, ["-m", "pip", "wheel", ...options, repository], { stdio: "inherit" });
}

fs.rmSync("dist", { recursive: true, force: true });
writeLicences(await bundle());
buildWheel();
await createVSIX({
  packagePath: "infill.vsix",
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
