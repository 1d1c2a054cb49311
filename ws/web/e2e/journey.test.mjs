import assert from "node:assert/strict";
import { test } from "node:test";
import {
  DESK,
  LAN_NAME,
  PHONE,
  assertAccessible,
  button,
  flakyLink,
  host,
  online,
  openTab,
  say,
  shown,
  visit,
} from "./world.mjs";

const SETTINGS = [
  { name: "desk", device: { ...DESK, colorScheme: "light" }, secure: true },
  { name: "phone", device: { ...PHONE, colorScheme: "dark" }, secure: true },
  { name: "desk-lan", device: { ...DESK, colorScheme: "dark" }, secure: false },
  { name: "phone-lan", device: { ...PHONE, colorScheme: "light" }, secure: false },
];

for (const { name, device, secure } of SETTINGS) {
  test(`pairing, a question, an approval, drift and a reconnect: ${name}`, async (t) => {
    const link = await flakyLink(t);
    const url = secure ? link.url : link.url.replace("127.0.0.1", LAN_NAME);
    const page = await visit(t, `${url}/#pair=${await host.pairingCode()}`, device);
    await online(page);
    assert.equal(await page.evaluate(() => isSecureContext), secure);
    assert.doesNotMatch(page.url(), /pair=/);
    await assertAccessible(page);

    await page.getByLabel("Message").fill("Show operational topology");
    await page.locator('.preview [data-intent="topology_inspection"]').waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: /^Meepo ?, ready/ }).waitFor();

    const file = `${name}.txt`;
    host.write(file, "first\n");
    const turn = await say(page, `write second to ${file}`);
    await button(turn, "Approve").click();
    await shown(turn, "Approved, not yet run");
    assert.equal(host.read(file), "first\n");

    host.write(file, "edited meanwhile\n");
    await button(turn, "Run").click();
    await shown(turn, "Changed: ");
    assert.equal(await turn.locator(".diff .removed").textContent(), "-edited meanwhile");
    assert.equal(host.read(file), "edited meanwhile\n");
    await assertAccessible(page);

    link.cut();
    await shown(page, "Offline, retrying");
    link.up = true;
    await online(page);

    await openTab(page, "Inbox");
    await page.getByRole("link", { name: /Changed, review again/ }).click();
    await button(page, "Approve and run").click();
    await shown(page.locator("article.job:visible"), "Completed and observed");
    assert.equal(host.read(file), "second");
    await assertAccessible(page);
  });
}

test("a pairing code works once, also typed by hand", async (t) => {
  const code = await host.pairingCode();
  const first = await visit(t, host.url, PHONE);
  await first.getByLabel("Pairing code or token").fill(` ${code.toLowerCase()} `);
  await assertAccessible(first);
  await button(first, "Sign in").click();
  await online(first);
  await first.reload();
  await online(first);

  const second = await visit(t, `${host.url}/#pair=${code}`);
  await shown(second, /wrong, used or expired/);
  assert.equal(await second.getByRole("navigation").count(), 0);
});
