import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { test } from "node:test";
import { Host, eventually, listen, requestWrite } from "./host.mjs";
import {
  CONFIG,
  MARKUP,
  PHONE,
  assertAccessible,
  button,
  host,
  lamps,
  online,
  openTab,
  say,
  shown,
  signedIn,
  visit,
} from "./world.mjs";

test("a capability's form is built from its schema", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  await openTab(page, "Capabilities");
  await assertAccessible(page);
  await page.getByRole("link", { name: /lamp_set/ }).click();
  await page.getByRole("textbox", { name: /^name/ }).fill("hall");
  await page.getByRole("spinbutton", { name: /^level/ }).fill("40");
  await page.getByRole("combobox", { name: /^colour/ }).selectOption("cold");
  await assertAccessible(page);
  await button(page, "Review the plan").click();
  await button(page, "Approve and run").click();
  await shown(page, "Done, says the tool");
  const [path, body] = lamps.requests.at(-1)?.split(" ") ?? [];
  assert.deepEqual([path, JSON.parse(body)], ["/lamps/hall", { colour: "cold", level: 40 }]);
});

test("the preview follows the host's vocabulary as it is edited", async (t) => {
  const { page } = await signedIn(t);
  const preview = page.locator(".preview");
  await page.getByLabel("Message").fill("switch the desk lamp");
  await shown(preview, "Needs approval");
  await shown(preview, "lamp_set");

  await page.getByLabel("Message").fill("illuminate the desk");
  t.after(() => host.configure(CONFIG));
  host.configure(CONFIG.replace("phrases = [", 'phrases = ["illuminate the {name}", '));
  await shown(preview, "lamp_set");
});

test("the topology is drawn, and the evidence's checkpoint can be saved", async (t) => {
  const { page } = await signedIn(t, { device: { colorScheme: "dark" } });
  await openTab(page, "System");
  await page.getByRole("button", { name: /^Lich/ }).click();
  await shown(page, /Calls .*Zeus/);
  assert.ok((await page.locator(".links path.lit").count()) >= 3);
  await assertAccessible(page);

  await openTab(page, "Evidence");
  await page.locator(".timeline li").first().waitFor();
  await assertAccessible(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save checkpoint").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /^ancient-evidence\n\d+\n/);
  await host.run(["evidence", "verify", "--checkpoint", await download.path()]);
});

test("a log that is shorter than this device saw is reported", async (t) => {
  const { page } = await signedIn(t);
  await page.addInitScript(() =>
    localStorage.setItem("ancient/checkpoint", JSON.stringify("ancient-evidence\n99999999\nroot\n")),
  );
  await page.reload();
  await page.getByRole("link", { name: /Evidence.*needs attention/ }).click();
  await shown(page, "The log no longer matches what this device saw");
});

test("10,000 open reviews are paged", async (t) => {
  const crowded = new Host();
  t.after(() => crowded.remove());
  crowded.configure(CONFIG);
  await crowded.start();
  const page = await visit(t, `${crowded.url}/#pair=${await crowded.pairingCode()}`, PHONE);
  await online(page);
  await page.goto("about:blank");

  const client = crowded.client(crowded.operatorToken);
  let made = 0;
  const workers = Array.from({ length: 48 }, async () => {
    while (made < 10_000) await requestWrite(client, `file-${made++}.txt`, "x");
  });
  await Promise.all(workers);

  await page.goto(`${crowded.url}/#/inbox`);
  await shown(page, /10,000 open actions/);
  const listed = () => page.locator("a.row[data-action]").evaluateAll((rows) => rows.map((row) => row.dataset.action));
  const first = await listed();
  assert.equal(first.length, 50);
  await button(page, "Next").click();
  await shown(page, "Page 2");
  assert.equal(new Set([...first, ...(await listed())]).size, 100);
  await button(page, "Previous").click();
  await eventually("the first page is back", async () => String(await listed()) === String(first));
});

test("a channel that the host refuses can be corrected without pairing again", async (t) => {
  const { page } = await signedIn(t);
  await openTab(page, "System");
  await page.getByLabel("Channel").fill("not a <channel>");
  await button(page, "Join").click();
  await shown(page, "Choose a channel");
  await page.getByLabel("Channel").fill("garage");
  await button(page, "Join").click();
  await shown(page.locator(".link-status"), "in garage");
});

test("a model's answer streams in as text", async (t) => {
  let finish = () => {};
  const model = createServer((request, response) => {
    if (request.method === "GET") return void response.end('{"data": [{"id": "stand-in"}]}');
    /** @param {string} content @param {string} [finish_reason] */
    const chunk = (content, finish_reason) =>
      `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`;
    response.writeHead(200, { "Content-Type": "text/event-stream" }).write(chunk(`First ${MARKUP} thought.\n`));
    finish = () => response.end(chunk("Second thought.", "stop") + "data: [DONE]\n\n");
  });
  t.after(() => {
    host.configure(CONFIG);
    model.close().closeAllConnections();
  });
  const { page, client } = await signedIn(t);
  host.configure(`${CONFIG}\n[llm]\nbase_url = "http://127.0.0.1:${await listen(model)}/v1"\nmodel = "stand-in"`);
  await eventually("the model is configured", async () =>
    JSON.stringify(await client.ask("Show operational topology")).includes("stand-in"),
  );

  const turn = await say(page, "Am I in a rabbit hole?");
  await shown(turn.locator(".pending"), `First ${MARKUP} thought.`);
  finish();
  await shown(turn, /Routed as advisory synthesis/);
  assert.equal((await turn.innerText()).match(/Second thought/g)?.length, 1);
});

test("the console works under a path of a reverse proxy", async (t) => {
  const proxy = createTcpServer((near) => {
    const far = connect(host.port, "127.0.0.1").on("error", () => near.destroy());
    near.on("data", (bytes) =>
      far.write(
        bytes
          .toString("latin1")
          .replace(/^(GET|POST) \/(ancient\/)?/, (_, method, under) => `${method} /${under ? "" : "outside/"}`),
        "latin1",
      ),
    );
    far
      .pipe(near)
      .on("error", () => far.destroy())
      .on("close", () => far.destroy());
  });
  t.after(() => proxy.close());
  const page = await visit(t, `http://127.0.0.1:${await listen(proxy)}/ancient/#pair=${await host.pairingCode()}`);
  await online(page);
  await page.getByLabel("Message").fill("What workflows are blocked?");
  await shown(page.locator(".preview"), "Read-only");
});
