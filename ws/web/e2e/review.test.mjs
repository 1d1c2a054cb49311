import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, jobOf, requestWrite, stateNow } from "./host.mjs";
import {
  MARKUP,
  PHONE,
  assertAccessible,
  button,
  holdLamps,
  host,
  lamps,
  openAction,
  openTab,
  say,
  shown,
  signedIn,
} from "./world.mjs";

test("a stray key approves nothing", async (t) => {
  const { page, client } = await signedIn(t);
  const turn = await say(page, "write hello to stray.txt");
  await button(turn, "Approve").click({ trial: true });
  const { action } = await requestWrite(client, "stray-too.txt", "x");
  await shown(page.getByRole("navigation"), /2 open/);
  assert.equal(await page.evaluate(() => document.activeElement?.ariaLabel), "Message");
  for (const key of ["Enter", "Space", "Enter"]) await page.keyboard.press(key);
  await shown(await say(page, "yes"), /Nothing was approved/);

  const card = await openAction(page, action.id);
  await button(card, "Approve").click({ trial: true });
  for (const key of ["Enter", "Space"]) await page.keyboard.press(key);
  const states = (await client.inbox()).cards.flatMap((card) => (card.kind === "action" ? card.state : []));
  assert.deepEqual(states, ["awaiting_lich", "awaiting_lich"]);

  // The keyboard can decide on purpose, and its next key does not then reach Run.
  await button(card, "Approve").press("Enter");
  await button(card, "Run").click({ trial: true });
  await page.keyboard.press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement?.tagName), "ARTICLE");
  assert.equal(await stateNow(client, action), "approved");
  await button(card, "Cancel").click();
  await eventually("it is cancelled", async () => (await stateNow(client, action)) === "declined");
});

test("a tap on controls that have only just appeared is ignored", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  const { action } = await requestWrite(client, "early.txt", "x");
  await page.evaluate(() => {
    const tapAtOnce = new MutationObserver(() => {
      const approve = document.querySelector(".controls .primary");
      if (!(approve instanceof HTMLElement)) return;
      tapAtOnce.disconnect();
      approve.click();
    });
    tapAtOnce.observe(document.body, { childList: true, subtree: true });
  });
  const card = await openAction(page, action.id);
  await button(card, "Decline").tap();
  await shown(card, "Declined");
  assert.equal(host.read("early.txt"), undefined);
});

test("a tap just after the screen changes size is ignored", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  const card = await openAction(page, (await requestWrite(client, "resized.txt", "x")).action.id);
  await button(card, "Approve and run").click({ trial: true });
  await button(card, "Approve and run").evaluate((/** @type {HTMLElement} */ approve) => {
    dispatchEvent(new Event("resize"));
    approve.click();
  });
  await button(card, "Decline").tap();
  await shown(card, "Declined");
  assert.equal(host.read("resized.txt"), undefined);
});

test("controls stay put while a card above them changes", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  for (const name of ["filler", "upper"])
    await button(await say(page, `write ${"long ".repeat(200)}to ${name}.txt`), "Approve").waitFor();
  const upper = (await page.locator("article.job").last().getAttribute("data-action")) ?? "";
  const approve = button(await say(page, "write x to lower.txt"), "Approve");
  await approve.click({ trial: true });
  const before = await approve.boundingBox();

  await client.cancel(upper);
  await page.locator(`[data-action="${upper}"][data-state="declined"]`).waitFor();
  assert.ok(Math.abs(((await approve.boundingBox())?.y ?? 0) - (before?.y ?? Infinity)) <= 2);
});

test("a 5,000-character argument is shown whole, before the controls", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  const value = `${"x".repeat(2500)} ${"word ".repeat(500)}and then the last words`;
  const calls = [
    { capability: "lamp_set", params: { name: value } },
    { capability: "files_write", params: { path: "long.txt", content: value } },
  ];
  for (const call of calls) {
    const card = await openAction(page, jobOf(await client.invoke(call)).action.id);
    const whole = card.locator(".literal, .added").filter({ hasText: value, visible: true }).first();
    const [text, approve] = [await whole.boundingBox(), await button(card, "Approve").boundingBox()];
    assert.ok(text && approve && text.height > 1000, "it is laid out in full");
    assert.ok(text.x + text.width <= PHONE.viewport.width && text.y + text.height < approve.y);
    await assertAccessible(page);
  }
});

test("markup and control characters stay text in every field", async (t) => {
  const { page, client } = await signedIn(t);
  const nasty = `${MARKUP}\u202e\u001b[31m\u200b`;
  const asText = `${MARKUP}⟨U+202E⟩⟨U+001B⟩[31m⟨U+200B⟩`;
  await shown((await say(page, nasty)).locator(".said"), asText);

  const steps = [
    { capability: "files_write", params: { path: "markup.txt", content: nasty } },
    { capability: "lamp_set", params: { name: "desk" } },
  ];
  const card = await openAction(page, jobOf(await client.invoke({ steps, objective: nasty })).action.id);
  await shown(card.locator("dd"), asText);
  await shown(card.locator(".diff"), asText);
  await button(card, "Approve and run").click();
  await shown(card.locator(".result"), `${MARKUP} ⟨U+202E⟩done⟨U+001B⟩[2J`);
  assert.equal(host.read("markup.txt"), nasty);

  await openTab(page, "Capabilities");
  await shown(page, `Switch a lamp ${MARKUP}`);
  await openTab(page, "History");
  await shown(page.locator("a.row"), asText);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.doesNotMatch((await page.locator("body").textContent()) ?? "", /[\u202e\u001b\u200b]/);
});

test("a plan of several steps has one review, and shows each step as it runs", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  const release = holdLamps();
  t.after(release);
  const steps = [
    { capability: "files_write", params: { path: "plan.txt", content: "one" } },
    { capability: "lamp_set", params: { name: "porch" } },
    { capability: "files_move", params: { from: "plan.txt", to: "plan-moved.txt" } },
  ];
  const card = await openAction(page, jobOf(await client.invoke({ steps })).action.id);
  await button(card, "Approve and run").waitFor();
  assert.match(await card.innerText(), /plan-moved\.txt[^]*porch/);
  await button(card, "Approve and run").click();
  await card.locator("li.done + li.running + li.pending").waitFor();
  await assertAccessible(page);

  release();
  await card.locator("li.done + li.done + li.done").waitFor();
  assert.equal(host.read("plan-moved.txt"), "one");
  assert.equal(lamps.requests.filter((line) => line.includes("porch")).length, 1);
});

test("a review that another device decided loses its controls", async (t) => {
  const { page, client } = await signedIn(t);
  const { action, review } = await requestWrite(client, "elsewhere.txt", "x");
  const card = await openAction(page, action.id);
  await button(card, "Approve").waitFor();
  await client.decide(review.decline_binding ?? "");
  await shown(card, "Declined");
  assert.equal(await card.getByRole("button").count(), 0);
});

test("an agent's token is offered no decision", async (t) => {
  const { page } = await signedIn(t, { role: "agent" });
  const turn = await say(page, "write x to agent.txt");
  await button(turn, "Cancel").waitFor();
  assert.equal(await turn.getByRole("button", { name: /Approve|Decline/ }).count(), 0);
  await button(turn, "Cancel").click();
  await turn.locator('[data-state="declined"]').waitFor();
});

test("a plan review runs nothing, and leads to the authorization", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  const turn = await say(page, "start the boiler");
  await button(turn, "Approve plan").click();
  await button(turn, "Approve and run").waitFor();
  assert.equal(await button(turn, "Approve").count(), 0, "it starts on approval, so there is no plain Approve");
  assert.ok(!lamps.requests.some((line) => line.startsWith("/boiler")));
  await button(turn, "Approve and run").click();
  await shown(turn, "Completed, as reported");
  assert.equal(lamps.requests.filter((line) => line.startsWith("/boiler")).length, 1);
});

test("the pending approvals can be asked for and decided in the conversation", async (t) => {
  const { page, client } = await signedIn(t);
  const { action, review } = await requestWrite(client, "asked.txt", "x");
  await button(await say(page, "What are my pending approvals?"), "Approve").waitFor();
  await button(await say(page, review.approve_command), "Run").click();
  await eventually("it has run", () => host.read("asked.txt") === "x");
  assert.equal(await page.locator(`article[data-action="${action.id}"]`).count(), 1);
});

test("after drift, the page goes back to what changed", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  host.write("drifting.txt", "first\n");
  const { action } = await requestWrite(client, "drifting.txt", "line\n".repeat(80));
  const card = await openAction(page, action.id);
  const inView = async (/** @type {string} */ text) => {
    const box = await card.getByText(text).first().boundingBox();
    return Boolean(box && box.y > 0 && box.y < PHONE.viewport.height);
  };
  host.write("drifting.txt", "edited meanwhile\n");
  await button(card, "Approve and run").tap();
  assert.ok(await inView("Changed: "));
  await button(card, "Approve and run").tap();
  assert.ok(await inView("Completed and observed"));
  assert.doesNotMatch(await card.innerText(), /Changed/);
});

test("a mere yes leads to the review, and does not go on saying that it waits", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  await button(await say(page, "write x to assent.txt"), "Approve").waitFor();
  const turn = await say(page, "yes");
  await turn.getByRole("link", { name: /Awaiting review/ }).tap();
  await button(page.locator(".reading"), "Decline").tap();
  await openTab(page, "Ask");
  await shown(turn, "Declined");
  assert.doesNotMatch(await turn.innerText(), /Still waiting/);
});

test("one press of Cancel stops a plan of quick steps, and the rest are shown as not run", async (t) => {
  const { page, client } = await signedIn(t, { device: PHONE });
  const { action } = jobOf(await client.invoke({ steps: Array(10).fill({ capability: "pause" }) }));
  const card = await openAction(page, action.id);
  assert.doesNotMatch(await card.innerText(), /Objective/, "the requester stated none");
  await button(card, "Approve and run").tap();
  const place = await button(card, "Cancel").boundingBox();
  await card.locator("li.done + li.done").first().waitFor();
  assert.deepEqual(await button(card, "Cancel").boundingBox(), place);
  await page.touchscreen.tap((place?.x ?? 0) + 20, (place?.y ?? 0) + 20);
  await shown(card.locator(".job-bar"), /after \d of 10 steps had run/);
  await shown(card.locator("li.skipped"), "not run");
  assert.equal(await card.locator("li.pending").count(), 0);
});

test("a request from another channel arrives, says where it is decided, and stays current", async (t) => {
  const { page, token } = await signedIn(t, { device: PHONE });
  await page.clock.install();
  await page.goto(`${host.url}/?again#/inbox`);
  await shown(page, "All clear");
  const garage = host.client(token, { channel: "garage" });
  const [first, second] = [await requestWrite(garage, "door.txt", "x"), await requestWrite(garage, "gate.txt", "x")];
  await page.clock.fastForward(5000);
  await page.getByRole("link", { name: /door\.txt.*in garage/ }).tap();
  const card = page.locator("article.job");
  await button(card, "Switch to garage").waitFor();
  assert.equal(await card.getByRole("button").count(), 1);

  await garage.decide(first.review.approve_binding ?? "", { run: true });
  await page.clock.fastForward(5000);
  await shown(card, "Completed and observed");

  await button(await openAction(page, second.action.id), "Switch to garage").tap();
  await button(card, "Approve and run").tap();
  await eventually("it has run", () => host.read("gate.txt") === "x");
});
