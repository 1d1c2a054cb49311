// Runs the worker under workerd, in front of a host.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { stage } from "./stage.mjs";

const USAGE = "usage: node ws/edge/start.mjs [--url HOST_URL] [--listen ADDR] [--hosts NAMES] [--origins ORIGINS]";

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

function readSettings() {
  try {
    const options = /** @type {const} */ ({
      url: { type: "string", default: process.env.ANCIENT_URL ?? "http://127.0.0.1:7427" },
      listen: { type: "string", default: "127.0.0.1:8787" },
      hosts: { type: "string", default: "" },
      origins: { type: "string", default: "" },
    });
    const { values } = parseArgs({ options });
    if (!/^https?:\/\/./.test(values.url)) throw new Error("--url must begin with http:// or https://.");
    return values;
  } catch (error) {
    return fail(`${/** @type {Error} */ (error).message}\n${USAGE}`);
  }
}

/** @returns {string} */
function findWorkerd() {
  try {
    return createRequire(new URL("../../build/node/", import.meta.url))("workerd").default;
  } catch {
    return fail("workerd is not installed: run npm install in build/node.");
  }
}

const { url, listen, hosts, origins } = readSettings();
const binary = findWorkerd();
const address = listen.replace(/:\d+$/, "");
const assets = mkdtempSync(join(tmpdir(), "ancient-edge-"));
process.on("exit", () => rmSync(assets, { recursive: true, force: true }));
stage(assets);

const config = join(import.meta.dirname, "workerd.capnp");
const workerd = spawn(
  binary,
  ["serve", config, `--socket-addr=http=${listen}`, `--directory-path=assets=${assets}`, "--control-fd=1"],
  {
    stdio: ["ignore", "pipe", "inherit"],
    env: {
      ANCIENT_URL: url,
      // Unlisted names are refused, so that another site cannot point its own name at this port.
      ANCIENT_EDGE_HOSTS: `localhost,127.0.0.1,[::1],${address},${hosts}`,
      ANCIENT_EDGE_ORIGINS: origins,
    },
  },
);
createInterface(workerd.stdout).on("line", (line) => {
  const port = /"event":"listen".*"port":(\d+)/.exec(line)?.[1];
  console.log(port ? `The edge is at http://${address}:${port}, in front of ${url}` : line);
});
workerd.on("exit", (status) => process.exit(status ?? 0));
// On a gentler signal, workerd would wait for every open WebSocket to end.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => workerd.kill("SIGKILL"));
