// Gathers the files that the worker serves into one folder, which is how both
// workerd and Cloudflare take them. Run alone, it fills dist/edge for wrangler.

import { cpSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "../..");

/** @param {string} folder */
export function stage(folder) {
  cpSync(join(root, "ws/web/static"), folder, { recursive: true });
  cpSync(join(root, "ws/js/ancient.js"), join(folder, "ancient.js"));
  cpSync(join(root, "host/sandbox/core.wasm"), join(folder, "core.wasm"));
}

if (realpathSync(process.argv[1]) === import.meta.filename) {
  const folder = join(root, "dist/edge");
  rmSync(folder, { recursive: true, force: true });
  stage(folder);
}
