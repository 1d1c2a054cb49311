import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually } from "./host.mjs";
import { CONFIG, PHONE, assertAccessible, button, holdLamps, host, lamps, openTab, shown, signedIn } from "./world.mjs";

/** @import { Page } from "../../../build/node/tools.js" */

/** @param {Page} page @param {string} name */
async function openForm(page, name) {
  await openTab(page, "Capabilities");
  await page.getByRole("link", { name }).click();
}

/** @param {Page} page @param {string} name */
const field = (page, name) => page.locator(`.form [name="${name}"]`);

const lastBody = () => JSON.parse(lamps.requests.at(-1)?.replace(/^\S+ /, "") ?? "");

test("a capability's form is built from its schema", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  await openTab(page, "Capabilities");
  await assertAccessible(page);
  await openForm(page, "lamp_set");
  await field(page, "name").fill("hall");
  await field(page, "level").fill("40");
  await field(page, "colour").selectOption("cold");
  await assertAccessible(page);
  await button(page, "Review the plan").click();
  await button(page, "Approve and run").click();
  await shown(page, "Completed, as reported");
  assert.deepEqual([lamps.requests.at(-1)?.split(" ")[0], lastBody()], ["/lamps/hall", { colour: "cold", level: 40 }]);
});

test("a form keeps the declared order, takes numbers as typed, and marks the field at fault", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  await openForm(page, "note_post");
  await shown(page, "copies");
  assert.deepEqual(await page.locator(".form [name]").evaluateAll((all) => all.map((e) => e.getAttribute("name"))), [
    "weight",
    "message",
    "copies",
  ]);
  await button(page, "Run now").click();
  await page.locator('[name="message"][aria-invalid]').waitFor();

  await field(page, "message").fill("hello");
  await field(page, "weight").fill(".5");
  await field(page, "copies").fill("9");
  await button(page, "Run now").click();
  await page.locator('[name="copies"][aria-invalid]').waitFor();
  await shown(page, "from 1 to 5, not 9");
  await assertAccessible(page);

  await field(page, "copies").fill("2.0");
  await button(page, "Run now").click();
  await shown(page.locator("article.job"), "Completed");
  assert.deepEqual(lastBody(), { weight: 0.5, message: "hello", copies: 2 });
});

test("a command's form takes a blank optional field and a plain list, and marks a refused value", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  t.after(() => host.configure(CONFIG));
  host.configure(`${CONFIG}
[capability.label_print]
description = "Print a label"
adapter = "command"
argv = ["echo", "{text}", "{font}"]
authority_mode = "auto_execute"
params.text = { type = "string" }
params.font = { type = "string", optional = true }
params.trays = { type = "array", items = { type = "integer" } }
`);
  await openForm(page, "label_print");
  await field(page, "text").fill("-jam");
  await field(page, "trays").fill("1, 2");
  await button(page, "Run now").tap();
  await page.locator('[name="text"][aria-invalid]').waitFor();
  await shown(page.locator(".field"), /Give a /);
  await field(page, "text").fill("jam");
  await button(page, "Run now").tap();
  await shown(page.locator("article.job"), "Completed");
});

test("a slow action shows that it is working, and does not take over another page", async (t) => {
  const { page } = await signedIn(t);
  const release = holdLamps();
  t.after(release);
  await openForm(page, "note_post");
  await field(page, "message").fill("slowly");
  await page.evaluate(() => {
    document.querySelector("form.form")?.addEventListener("submit", () => (location.hash = "#/ask"));
  });
  await button(page, "Run now").click();
  await eventually("the reply has come", async () => /Running/.test((await page.locator(".form").textContent()) ?? ""));
  assert.match(page.url(), /#\/ask$/);
});

test("an observer is offered nothing that it cannot use", async (t) => {
  const { page } = await signedIn(t, { role: "observer" });
  await page.getByLabel("Message").fill("switch the desk lamp");
  await shown(page.locator(".preview"), "An observer only asks");
  await openForm(page, "lamp_set");
  await shown(page, "Adapter");
  assert.doesNotMatch(await page.locator("main").innerText(), /Plugins|None are installed|Review the plan|Say/i);
  await openTab(page, "History");
  await shown(page, /\d actions?/);
  assert.equal(await page.getByRole("searchbox").count(), 0);
});
