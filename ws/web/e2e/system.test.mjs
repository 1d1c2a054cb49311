import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { isConsistent } from "../static/js/merkle.js";
import { sha256 } from "../static/js/sha256.js";
import { eventually, listen, requestWrite } from "./host.mjs";
import { CONFIG, LAN_NAME, PHONE, assertAccessible, button, host, online, openTab, shown, signedIn } from "./world.mjs";

/** @import { Page } from "../../../build/node/tools.js" */

/** @param {Page} page @returns {Promise<string>} */
const keptCheckpoint = (page) => page.evaluate(() => JSON.parse(localStorage["ancient/checkpoint"] ?? '""'));

test("the topology is drawn, and the checkpoint can be saved", async (t) => {
  const { page } = await signedIn(t, { device: { colorScheme: "dark" } });
  await openTab(page, "System");
  await page.getByRole("button", { name: /^Lich/ }).click();
  await shown(page, /Calls .*Zeus/);
  assert.ok((await page.locator(".links path.lit").count()) >= 3);
  await assertAccessible(page);

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save checkpoint").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /^ancient-evidence\n\d+\n/);
  await host.run(["evidence", "verify", "--checkpoint", await download.path()]);
});

test("a broken ancient.toml shows on every page, and System leads with its remedy", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  await openTab(page, "Capabilities");
  t.after(() => host.configure(CONFIG));
  host.configure(`${CONFIG}\n[capability.oops`);
  await shown(page.locator(".banner"), "is not in force");
  await openTab(page, "System");
  await shown(page.locator(".card:visible").first(), "Fix it and save");
  await assertAccessible(page);
  host.configure(CONFIG);
  await page.locator(".banner").waitFor({ state: "hidden" });
  await page.getByText("Fix it and save").waitFor({ state: "hidden" });
});

test("System notices a service that stops, without being reloaded", async (t) => {
  const service = createServer((_, response) => response.end());
  const port = await listen(service);
  t.after(() => host.configure(CONFIG));
  const { page } = await signedIn(t);
  host.configure(CONFIG.replace(/:\d+\/boiler/, `:${port}/boiler`));
  await openTab(page, "System");
  await page.getByRole("button", { name: new RegExp(`:${port} ?, ready`) }).waitFor();
  service.close().closeAllConnections();
  await shown(page.locator(".card:visible").first(), `:${port} is not ready`);
});

test("an owner sees which device this is, and revokes an agent", async (t) => {
  const { page, name } = await signedIn(t, { device: PHONE });
  const agent = host.client(await host.newAgent("doomed", name));
  await agent.ping();
  await openTab(page, "System");
  await shown(page.locator(".tokens li", { hasText: "This device" }), name);
  await shown(page.locator(".tokens li", { hasText: "doomed" }), "connected");
  await button(page, "Revoke doomed").tap();
  await button(page, "Revoke").tap();
  await eventually("the agent is signed out", () => agent.state === "refused");
  await button(page, "Revoke doomed").waitFor({ state: "hidden" });
});

test("a mistyped token leaves a working sign-in alone", async (t) => {
  const { page, token } = await signedIn(t);
  await page.goto(`${host.url}/#pair=AAAA-AAAA-AAAA-AAAA`);
  await page.getByLabel("Pairing code or token").fill(token.slice(0, -1));
  await button(page, "Sign in").click();
  await shown(page, "is not known");
  await button(page, "Stay signed in as before").click();
  await online(page);
});

test("a checkpoint is replaced only with proof, also without crypto.subtle", async (t) => {
  const { page, client } = await signedIn(t, { url: host.url.replace("127.0.0.1", LAN_NAME) });
  const first = await eventually("one is kept", () => keptCheckpoint(page));
  await requestWrite(client, "grows.txt", "x");
  await eventually("it is replaced", async () => (await keptCheckpoint(page)) !== first);

  // A log that was rolled back and has regrown is longer than the one seen, with another past.
  const [origin, size, , ...rest] = first.split("\n");
  const forked = [origin, size, randomBytes(32).toString("base64"), ...rest].join("\n");
  await page.addInitScript((text) => (localStorage["ancient/checkpoint"] = JSON.stringify(text)), forked);
  await page.reload();
  await page.getByRole("link", { name: /System.*needs attention/ }).click();
  await shown(page, "The log no longer matches what this device saw");
  assert.equal(await keptCheckpoint(page), forked);
  await button(page, "Accept the log as it is").click();
  await eventually("the host's is kept", async () => ![forked, ""].includes(await keptCheckpoint(page)));
});

test("the console's SHA-256 is Node's", () => {
  for (let length = 0; length < 200; length++) {
    const message = Uint8Array.from({ length }, (_, i) => i * 37 + length);
    assert.deepEqual(Buffer.from(sha256(message)), createHash("sha256").update(message).digest());
  }
});

test("the host's proofs verify between all sizes, and none does once it is changed", async () => {
  const client = host.client(await host.newToken("prover"));
  /** @param {string} text */
  const treeOf = (text) => ({ size: Number(text.split("\n")[1]), root: text.split("\n")[2] });
  const wrong = Buffer.alloc(32, 7).toString("base64");
  const kept = [];
  for (let i = 0; i < 18; i++) {
    await requestWrite(client, `proof-${i}.txt`, "x");
    kept.push((await client.ping()).evidence.checkpoint);
    for (const earlier of kept) {
      const answer = (await client.consistency(earlier)).cards.find((card) => card.kind === "consistency");
      assert.ok(answer);
      const [was, is, { proof }] = [treeOf(earlier), treeOf(answer.checkpoint), answer];
      assert.ok(isConsistent(was, is, proof));
      assert.ok(!isConsistent({ ...was, root: wrong }, is, proof) && !isConsistent(was, { ...is, root: wrong }, proof));
      assert.ok(!isConsistent(was, is, [wrong, ...proof]));
      assert.ok(proof.length === 0 || (!isConsistent(was, is, proof.slice(1)) && !isConsistent(is, was, proof)));
      assert.ok(proof.every((_, at) => !isConsistent(was, is, proof.with(at, wrong))));
    }
  }
});
