// Writes the JavaScript client's npm package, with its types and the core, into dist/ or a given folder.

import { execSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import ts from "typescript";

const root = join(import.meta.dirname, "../..");
const destination = resolve(process.argv[2] ?? join(root, "dist"));
const staging = mkdtempSync(join(tmpdir(), "ancient-client-"));

const CONTENTS = {
  "package.json": "ws/js/package.json",
  "ancient.js": "ws/js/ancient.js",
  "cards.d.ts": "ws/js/cards.d.ts",
  "core.wasm": "host/sandbox/core.wasm",
  "README.md": "docs/javascript.md",
};

try {
  for (const [name, source] of Object.entries(CONTENTS)) cpSync(join(root, source), join(staging, name));

  const program = ts.createProgram([join(staging, "ancient.js")], {
    allowJs: true,
    strict: true,
    declaration: true,
    emitDeclarationOnly: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
  });
  if (program.emit().emitSkipped) throw new Error("The type declarations could not be written: run npm run check.");

  mkdirSync(destination, { recursive: true });
  execSync("npm pack --silent", {
    cwd: staging,
    stdio: "inherit",
    env: { ...process.env, npm_config_pack_destination: destination },
  });
} finally {
  rmSync(staging, { recursive: true, force: true });
}
