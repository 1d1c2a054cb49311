// What the suites share: a host, a stand-in for a service that it acts on, and a browser.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { after } from "node:test";
import { axe, chromium } from "../../../build/node/tools.js";
import { Host, PATIENCE_MS, listen } from "./host.mjs";

/** @import { Socket } from "node:net" */
/** @import { TestContext } from "node:test" */
/** @import { Locator, Page } from "../../../build/node/tools.js" */

export const DESK = { viewport: { width: 1280, height: 860 } };
export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

/** A name that is not localhost, so that its pages are not a secure context. */
export const LAN_NAME = "ancient.test";

export const MARKUP = `<img src=x onerror="document.title='hit'"><b>bold</b>`;

/** The lamp service keeps each request, and answers none while `held` is pending. */
export const lamps = { requests: /** @type {string[]} */ ([]), held: Promise.resolve() };
const lampServer = createServer(async (request, response) => {
  lamps.requests.push(`${request.url} ${Buffer.concat(await request.toArray())}`.trim());
  await lamps.held;
  response.end(`${MARKUP} \u202edone\u001b[2J`);
}).unref();
const lampPort = await listen(lampServer);

/** @returns {() => void} What lets the held requests finish. */
export function holdLamps() {
  let release = () => {};
  lamps.held = new Promise((resolve) => (release = resolve));
  return release;
}

export const CONFIG = `
[server]
hosts = ["${LAN_NAME}"]

[limits]
requests_per_second = 0

[capability.lamp_set]
description = ${JSON.stringify(`Switch a lamp ${MARKUP}`)}
adapter = "http"
method = "POST"
url = "http://127.0.0.1:${lampPort}/lamps/{name}"
authority_mode = "require_lich"
phrases = ["switch the {name} lamp"]
params.name = { type = "string" }
params.level = { type = "integer", minimum = 0, maximum = 100, default = 100 }
params.colour = { type = "string", enum = ["warm", "cold"], default = "warm" }

[capability.service_restart]
description = "Restart a service"
adapter = "http"
method = "POST"
url = "http://127.0.0.1:${lampPort}/restart/{unit}"
authority_mode = "require_lich"
params.unit = { type = "string", enum = ["caddy", "jellyfin"] }

[capability.note_post]
description = "Post a note"
adapter = "http"
method = "POST"
url = "http://127.0.0.1:${lampPort}/notes"
authority_mode = "auto_execute"
params.weight = { type = "number", default = 1 }
params.message = { type = "string" }
params.copies = { type = "integer", minimum = 1, maximum = 5, default = 1 }

[capability.pause]
description = "Wait a moment"
adapter = "command"
argv = [${JSON.stringify(process.execPath)}, "-e", "setTimeout(() => {}, 300)"]
authority_mode = "require_lich"

[capability.boiler_start]
description = "Start the boiler"
adapter = "http"
method = "POST"
url = "http://127.0.0.1:${lampPort}/boiler"
authority_mode = "require_lich"
plan_review = true
on_approve = "release"
phrases = ["start the boiler"]
`;

export const host = new Host();
host.configure(CONFIG);
await host.start();

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: [`--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1`, "--no-proxy-server", "--disable-gpu", "--disable-quic"],
});

after(async () => {
  await browser.close();
  await host.remove();
  lampServer.closeAllConnections();
});

/**
 * A fresh browser profile. The test fails if its page throws, breaks the CSP or calls another origin.
 * @param {TestContext} t @param {string} url @param {object} [device]
 */
export async function visit(t, url, device = DESK) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...device });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

let principals = 0;

/**
 * Signs in as a new principal, who sees no other test's actions, with a second device as `client`.
 * @param {TestContext} t @param {{ url?: string, device?: object, role?: string }} [options]
 */
export async function signedIn(t, { url = host.url, device, role } = {}) {
  const name = `person${++principals}`;
  const token = await host.newToken(name, role);
  const page = await visit(t, url, device);
  await page.getByLabel("Pairing code or token").fill(token);
  await button(page, "Sign in").click();
  await online(page);
  return { page, name, token, client: host.client(token) };
}

/** @param {Page} page */
export const online = (page) => page.locator(".link-status.online").waitFor();

/** @param {Page | Locator} scope @param {string} name */
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** @param {Page | Locator} scope @param {string | RegExp} text */
export const shown = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

/** @param {Page} page @param {string} name */
export const openTab = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

/** @param {Page} page @param {string} id */
export async function openAction(page, id) {
  await page.evaluate((id) => (location.hash = `#/action/${id}`), id);
  const card = page.locator(`article[data-action="${id}"]:visible`);
  await card.waitFor();
  return card;
}

/** @param {Page} page @param {string} text */
export async function say(page, text) {
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
  return page.locator(".turn").last();
}

/** Fails on any finding of axe-core, and on a page that is wider than its screen. @param {Page} page */
export async function assertAccessible(page) {
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  /** @type {import("../../../build/node/tools.js").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  const spilling = await page
    .locator("html, .scroller")
    .evaluateAll((all) => all.filter((e) => e.scrollWidth > e.clientWidth).length);
  assert.equal(spilling, 0);
}

/** A network between a client and the host, which a test can cut, or stall so that it holds all that is sent. @param {TestContext} t */
export async function flakyLink(t) {
  /** Each socket, and the one that it feeds. @type {Map<Socket, Socket>} */
  const peers = new Map();
  const link = {
    url: "",
    up: true,
    stall: () => peers.forEach((to, from) => from.unpipe(to)),
    flow: () => peers.forEach((to, from) => from.pipe(to)),
    cut() {
      link.up = false;
      for (const socket of peers.keys()) socket.destroy();
    },
  };
  const server = createTcpServer((near) => {
    if (!link.up) return void near.destroy();
    const far = connect(host.port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      peers.set(from, to);
      from.on("error", () => to.destroy()).pipe(to);
    }
  });
  link.url = `http://127.0.0.1:${await listen(server)}`;
  t.after(() => {
    link.cut();
    server.close();
  });
  return link;
}
