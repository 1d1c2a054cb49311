// An owner on a phone, with an agent that asks for a great deal.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, jobOf, requestWrite } from "./host.mjs";
import { PHONE, assertAccessible, button, host, openAction, openTab, shown, signedIn } from "./world.mjs";

/** @import { TestContext } from "node:test" */

/** @param {TestContext} t */
async function ownerAndAgent(t) {
  const owner = await signedIn(t, { device: PHONE });
  return { ...owner, agent: host.client(await host.newAgent(`bot-of-${owner.name}`, owner.name)) };
}

test("one request in 120 is found and the rest are declined, in under ten taps", async (t) => {
  const { page, name, client, agent } = await ownerAndAgent(t);
  const other = host.client(await host.newAgent(`cron-of-${name}`, name));
  const files = Array.from({ length: 120 }, (_, i) => (i === 97 ? "many/insurance.txt" : `many/note-${i}.txt`));
  const made = [];
  for (const [i, file] of files.entries()) made.push(await requestWrite(i % 3 ? agent : other, file, "x"));
  await page.evaluate(() =>
    addEventListener("pointerdown", () => (sessionStorage.taps = +(sessionStorage.taps ?? 0) + 1)),
  );

  await openTab(page, "Inbox");
  await button(page, `cron-of-${name} 40`).waitFor();
  await assertAccessible(page);
  await page.getByRole("searchbox").tap();
  await page.keyboard.type("insur");
  await shown(page, "1 found");
  await page.getByRole("link", { name: /insurance/ }).tap();
  await button(page, "Approve and run").tap();
  await shown(page.locator("article.job"), "Completed and observed");
  await openTab(page, "Inbox");
  await button(page, "Show all").tap();
  await button(page, "Decline all 119…").tap();
  await page.getByRole("dialog").getByLabel("Reason").tap();
  await page.keyboard.type("Use one draft");
  await assertAccessible(page);
  const late = await requestWrite(agent, "many/late.txt", "x");
  await button(page, "Decline 119").tap();
  await shown(page, "Declined 119 requests.");

  assert.ok(Number(await page.evaluate(() => sessionStorage.taps)) < 10);
  assert.equal(host.read("many/insurance.txt"), "x");
  assert.equal(jobOf(await agent.status(made[1].action.id)).action.reason, "Use one draft");
  assert.equal(jobOf(await client.inbox()).action.id, late.action.id, "what came after the count is not declined");
});

test("a filter narrows what is declined, and Next leads from one decision to another", async (t) => {
  const { page, name, client, agent } = await ownerAndAgent(t);
  for (const file of ["a", "b", "c"]) await requestWrite(agent, `next/${file}.txt`, "x");
  const [first, second] = [
    await requestWrite(client, "next/d.txt", "x"),
    await requestWrite(client, "next/e.txt", "x"),
  ];
  await openTab(page, "Inbox");
  await button(page, `bot-of-${name} 3`).tap();
  await button(page, "Decline all 3…").evaluate((/** @type {HTMLElement} */ opener) => {
    opener.click();
    /** @type {HTMLElement} */ (document.querySelector("dialog .danger")).click(); // the second tap of two
  });
  assert.ok(await page.getByRole("dialog").isVisible());
  await button(page, "Decline 3").tap();
  await shown(page, "2 open actions");
  await button(page, "Show all").tap();

  await page.locator(`a[data-action="${first.action.id}"]`).tap();
  await page.getByText("Give a reason for declining").tap();
  await page.getByLabel("Reason for declining").fill("Not today");
  await button(page, "Decline").tap();
  await shown(page.locator("article.job"), "Not today");
  await page.getByRole("link", { name: "Next", exact: true }).tap();
  await page.locator(`article[data-action="${second.action.id}"]`).waitFor();
});

test("one search finds an old action, and its page says what was approved and by whom", async (t) => {
  const { page, name, client } = await signedIn(t, { device: PHONE });
  const { review } = await requestWrite(client, "old/passport.txt", "renew in May\n");
  await client.decide(review.approve_binding ?? "", { run: true });
  await Promise.all(
    Array.from({ length: 60 }, (_, i) => client.invoke({ capability: "files_list", objective: `look ${i}` })),
  );

  await openTab(page, "History");
  await shown(page, /61 actions, the latest first/);
  await page.getByRole("link", { name: "Older" }).tap();
  await shown(page, "this is an older page");
  await page.getByRole("searchbox").fill("passport");
  await shown(page, "1 action found");
  await assertAccessible(page);
  await page.reload();
  await page.getByRole("link", { name: /passport/ }).tap();
  await page.reload();
  const card = page.locator("article.job");
  await shown(card.locator(".diff"), "+renew in May");
  assert.match(await card.innerText(), new RegExp(`Approved by\\s+${name}, `));
  await assertAccessible(page);
  await page.locator(".back:visible").tap();
  assert.equal(await page.getByRole("searchbox").inputValue(), "passport");

  await openTab(page, "Inbox");
  await shown(page, "Finished lately");
});

test("a draft of 300 files is one review, and one undo takes it back", async (t) => {
  const { page, agent } = await ownerAndAgent(t);
  await agent.openDraft("Sort the photos");
  for (let i = 0; i < 300; i++) {
    host.write(`camera/${i}.jpg`, `photo ${i}`);
    await agent.invoke({
      capability: "files_move",
      params: { from: `camera/${i}.jpg`, to: `album/${i % 14}/${i}.jpg` },
    });
  }
  await agent.invoke({ capability: "files_write", params: { path: "album/index.md", content: "Sorted.\n" } });
  await agent.invoke({ capability: "service_restart", params: { unit: "jellyfin" } });
  const { action } = jobOf(await agent.submitDraft());

  const card = await openAction(page, action.id);
  await shown(card, /Move 300 files/);
  await shown(card.locator(".tree"), "+Sorted.");
  await shown(card.locator(".steps"), "Restart a service: jellyfin");
  assert.ok((await card.locator("*").count()) < 400, "what is folded is not built");
  await card.getByText("album/13/").tap();
  await shown(card, "moved from camera/293.jpg");
  await card.getByText("All 302 steps in full").tap();
  await card.getByText("Steps 201 to 300").tap();
  await shown(card.locator(".steps"), "camera/299.jpg");
  await assertAccessible(page);
  await button(card, "Approve and run").tap();
  await shown(card, "302 of 302 steps done");
  assert.equal(host.read("album/5/299.jpg"), "photo 299");

  await button(card, "Undo…").tap();
  await button(page, "Approve and run").tap();
  await shown(page.locator("article.job .job-bar"), "Completed");
  assert.deepEqual([host.read("camera/299.jpg"), host.read("album/index.md")], ["photo 299", undefined]);
  await shown(await openAction(page, action.id), "Undone by");
  await eventually("it offers no second undo", async () => (await button(card, "Undo…").count()) === 0);
});
