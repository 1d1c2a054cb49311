import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, jobOf, requestWrite, stateNow } from "./host.mjs";
import {
  PHONE,
  button,
  flakyLink,
  holdLamps,
  host,
  online,
  openAction,
  openTab,
  say,
  shown,
  signedIn,
} from "./world.mjs";

/** @import { Action } from "../../js/cards.js" */

test("a returning page shows the job that finished and the review that opened, once each", async (t) => {
  const link = await flakyLink(t);
  const { page, client } = await signedIn(t, { url: link.url, device: PHONE });
  const release = holdLamps();
  t.after(release);
  const turn = await say(page, "switch the attic lamp");
  await button(turn, "Approve and run").click();
  await shown(turn, "Running");
  const running = /** @type {Action} */ ({ id: await turn.locator("article").getAttribute("data-action") });

  link.cut();
  await shown(page, "Offline, retrying");
  release();
  await eventually("the job ends", async () => (await stateNow(client, running)) === "completed");
  const { action } = await requestWrite(client, "away.txt", "x");
  link.up = true;

  await shown(turn, "Completed, as reported");
  await openTab(page, "Inbox");
  await shown(page.locator(`a[data-action="${action.id}"]`), "Awaiting review");
  await shown(page.locator(`a[data-action="${running.id}"]`), "Completed, as reported");
  assert.equal(await page.locator("a[data-action]:visible").count(), 2);
  assert.equal(await page.locator(".icon-spinner").count(), 0);
});

test("a decision made offline is refused, not sent later", async (t) => {
  const link = await flakyLink(t);
  const { page, client } = await signedIn(t, { url: link.url });
  const { action } = await requestWrite(client, "offline.txt", "x");
  const card = await openAction(page, action.id);
  await button(card, "Approve").waitFor();
  link.cut();
  await shown(page, "Offline, retrying");
  await button(card, "Approve and run").click();
  await shown(card, "nothing was sent");
  link.up = true;
  await online(page);
  assert.equal(await stateNow(client, action), "awaiting_lich");
});

test("a tap just after the device goes offline is never sent", async (t) => {
  const { page, client } = await signedIn(t);
  const { action } = await requestWrite(client, "tunnel.txt", "x");
  const card = await openAction(page, action.id);
  await button(card, "Approve").click({ trial: true });
  await page.context().setOffline(true);
  await shown(page, "Offline, retrying");
  await button(card, "Approve and run").click();
  await shown(card, "nothing was sent");
  await page.context().setOffline(false);
  await online(page);
  assert.equal(await stateNow(client, action), "awaiting_lich");
});

for (const [before, after] of [
  [0, 2000],
  [2500, 0],
]) {
  test(`a tap ${before} ms into a stall that ends ${after} ms later is never sent`, async (t) => {
    const link = await flakyLink(t);
    const { page, client } = await signedIn(t, { url: link.url, device: PHONE });
    const { action } = await requestWrite(client, `stalled-${before}.txt`, "x");
    const card = await openAction(page, action.id);
    await button(card, "Approve").click({ trial: true });
    link.stall();
    await sleep(before);
    await button(card, "Approve and run").tap();
    await sleep(after);
    link.flow();
    await shown(card, "nothing was sent");
    await sleep(1000);
    assert.equal(await stateNow(client, action), "awaiting_lich");

    await button(card, "Approve and run").tap();
    await shown(card, "Completed and observed");
    assert.doesNotMatch(await card.innerText(), /nothing was sent/);
  });
}

test("a form sent on a stalled link is never sent, and keeps what was typed", async (t) => {
  const link = await flakyLink(t);
  const { page, client } = await signedIn(t, { url: link.url, device: PHONE });
  await page.goto(`${link.url}/#/capabilities/note_post`);
  await page.locator('[name="message"]').fill("into the void");
  link.stall();
  await button(page, "Run now").tap();
  await shown(page, "nothing was sent");
  link.flow();
  await sleep(1000);
  assert.deepEqual((await client.history()).cards.find((card) => card.kind === "history")?.rows ?? [], []);
  assert.equal(await page.locator('[name="message"]').inputValue(), "into the void");
});

test("a tap whose link stalls just after the ping is refused by the host", async (t) => {
  const { page, client } = await signedIn(t);
  await page.routeWebSocket(/\/ws$/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((frame) => sleep(frame.includes('"decide"') ? 3200 : 0).then(() => server.send(frame)));
  });
  await page.reload();
  const { action } = await requestWrite(client, "late.txt", "x");
  const card = await openAction(page, action.id);
  await button(card, "Approve and run").click();
  await shown(card, /nothing was done/);
  assert.equal(await stateNow(client, action), "awaiting_lich");
});

test("a decision that lost only its reply is not put in doubt", async (t) => {
  const { page, client } = await signedIn(t);
  const release = holdLamps();
  t.after(release);
  let cut = () => {};
  let connections = 0;
  await page.routeWebSocket(/\/ws$/, (socket) => {
    connections++;
    cut = () => socket.close();
    socket.connectToServer().onMessage((frame) => /"reply".*"executing"/.test(String(frame)) || socket.send(frame));
  });
  await page.reload();
  const { action } = jobOf(await client.invoke({ capability: "lamp_set", params: { name: "boathouse" } }));
  const card = await openAction(page, action.id);
  await button(card, "Approve and run").click();
  await shown(card, "Running");
  cut();
  await eventually("the page has connected again", () => connections > 1);
  assert.doesNotMatch(await card.innerText(), /may not have arrived/);
});

test("a host that has frozen is soon shown as unreachable, and not as healthy", async (t) => {
  const link = await flakyLink(t);
  const { page } = await signedIn(t, { url: link.url });
  await page.clock.install();
  await page.goto(`${link.url}/?again#/system`);
  await shown(page, "Readiness");
  link.stall();
  link.up = false;
  await page.clock.runFor(21_000);
  await shown(page, "Offline, retrying");
  await shown(page, "its health is not known");
  assert.equal(await page.locator(".report").count(), 0);
});

test("a review outlives the host, and its page carries on", async (t) => {
  const { page } = await signedIn(t);
  const turn = await say(page, "write kept to restart.txt");
  await button(turn, "Approve").waitFor();
  await host.kill();
  await shown(page, "Offline, retrying");
  await host.start();
  await online(page);
  await button(turn, "Approve and run").click();
  await shown(turn, "Completed and observed");
  assert.equal(host.read("restart.txt"), "kept");
});

for (const when of ["connected", "away"]) {
  test(`a device that is revoked while ${when} says so and forgets its token`, async (t) => {
    const link = await flakyLink(t);
    const { page, name } = await signedIn(t, { url: link.url });
    if (when === "away") link.cut();
    await host.run(["token", "revoke", name]);
    link.up = true;
    await shown(page, "This device was signed out");
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /anc_/);
  });
}

test("with the host gone, the console still opens, previews and explains the syntax", async (t) => {
  const link = await flakyLink(t);
  const { page } = await signedIn(t, { url: link.url, device: PHONE });
  await eventually("the files are kept", () =>
    page.evaluate(async () => {
      const kept = await (await caches.open("ancient-console")).keys();
      return kept.some(({ url }) => url.endsWith("core.wasm"));
    }),
  );
  link.cut();
  await page.reload();
  await shown(page, "Offline, retrying");

  await page.getByLabel("Message").fill("switch the desk lamp");
  await shown(page.locator(".preview"), "lamp_set");
  await page.keyboard.press("Enter");
  await shown(page, "Not sent");
  assert.equal(await page.getByLabel("Message").inputValue(), "switch the desk lamp");
  await shown(await say(page, "lich_0123456789ab approve"), "Approve Lich review lich_0123456789ab");
});

test("signing out signs out the browser's other tabs", async (t) => {
  const { page } = await signedIn(t);
  const other = await page.context().newPage();
  await other.goto(host.url);
  await online(other);
  await openTab(page, "System");
  await button(page, "Sign out").click();
  await shown(other, "Pair this device");
});
