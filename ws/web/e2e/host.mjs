// The real binary on a temporary home, and the real edge worker in front of it.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Client } from "../../js/ancient.js";

/** @import { ChildProcess } from "node:child_process" */
/** @import { AddressInfo, Server } from "node:net" */
/** @import { Options } from "../../js/ancient.js" */
/** @import { Action, Reply, Review } from "../../js/cards.js" */

export const root = join(import.meta.dirname, "../../..");
export const PATIENCE_MS = 60_000;
export const binary = process.env.ANCIENT_BINARY ?? join(root, "bin/ancient");

/** @template T @param {string} what @param {() => T | Promise<T>} condition */
export async function eventually(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`timed out waiting until ${what}`);
}

/** @param {Server} server @returns {Promise<number>} Its port, on loopback. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {AddressInfo} */ (server.address()).port;
}

/** @param {ChildProcess | undefined} child @param {NodeJS.Signals} signal */
async function end(child, signal) {
  if (child?.kill(signal)) await once(child, "exit");
}

export class Host {
  home = mkdtempSync(join(tmpdir(), "ancient-e2e-"));
  port = 0;
  /** @type {ChildProcess | undefined} */
  #process;
  /** @type {Client[]} */
  #clients = [];

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** @param {string} toml */
  configure(toml) {
    writeFileSync(join(this.home, "ancient.toml"), toml);
  }

  async start() {
    if (!this.port) {
      const probe = createServer();
      this.port = await listen(probe);
      await once(probe.close(), "close");
    }
    const child = spawn(binary, ["--home", this.home, "serve", "--listen", `127.0.0.1:${this.port}`], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
    await eventually("the host is ready", () => {
      if (child.exitCode !== null) throw new Error(`the host ended: ${log}`);
      return fetch(`${this.url}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    });
  }

  kill() {
    return end(this.#process, "SIGKILL");
  }

  async remove() {
    for (const client of this.#clients) client.close();
    await this.kill();
    rmSync(this.home, { recursive: true, force: true });
  }

  /** @param {string[]} args @param {string} [input] */
  async run(args, input = "") {
    const running = promisify(execFile)(binary, ["--home", this.home, ...args], { maxBuffer: 64 << 20 });
    running.child.stdin?.on("error", () => {}).end(input); // most commands exit without reading it
    return (await running).stdout;
  }

  get operatorToken() {
    return readFileSync(join(this.home, "operator.token"), "utf8").trim();
  }

  /** @param {string} name @param {string} [role] */
  async newToken(name, role = "operator") {
    return (await this.run(["token", "new", name, "--role", role])).trim();
  }

  /** @param {string} name @param {string} owner */
  async newAgent(name, owner) {
    return (await this.run(["token", "new", name, "--role", "agent", "--owner", owner])).trim();
  }

  async pairingCode() {
    return /#pair=([\w-]+)/.exec(await this.run(["pair"]))?.[1] ?? "";
  }

  /** @param {string} token @param {Partial<Options>} [options] */
  client(token, options) {
    const client = new Client({ url: this.url, token, ...options });
    this.#clients.push(client);
    return client;
  }

  /** @param {string} name A file in the workspace. @returns {string | undefined} */
  read(name) {
    try {
      return readFileSync(join(this.home, "workspace", name), "utf8");
    } catch {
      return undefined;
    }
  }

  /** @param {string} name @param {string} content */
  write(name, content) {
    const path = join(this.home, "workspace", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

/** @param {string} hostUrl @param {string[]} [flags] */
export async function startEdge(hostUrl, flags = []) {
  const args = [join(root, "ws/edge/start.mjs"), "--url", hostUrl, "--listen", "127.0.0.1:0", ...flags];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(child.stdout)) {
    const url = /is at (\S+),/.exec(line)?.[1];
    if (url) return { url, stop: () => end(child, "SIGTERM") };
  }
  throw new Error("the edge worker did not start");
}

/** The action and review cards of a reply. @param {Reply} reply */
export function jobOf({ cards }) {
  const action = cards.find((card) => card.kind === "action");
  if (!action) throw new Error(`no action among ${JSON.stringify(cards)}`);
  return { action, review: /** @type {Review} */ (cards.find((card) => card.kind === "review")) };
}

/** @param {Client} client @param {string} path @param {string} content @param {string} [objective] */
export async function requestWrite(client, path, content, objective) {
  return jobOf(await client.invoke({ capability: "files_write", params: { path, content }, objective }));
}

/** @param {Client} client @param {Action} action */
export async function stateNow(client, action) {
  return jobOf(await client.status(action.id)).action.state;
}
