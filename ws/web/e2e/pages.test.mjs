import assert from "node:assert/strict";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { Host, eventually, listen, requestWrite, root } from "./host.mjs";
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

test("a tap completes a request in words, and the preview knows what it refers to", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  const asked = await say(page, "restart a service");
  await button(asked, "caddy").waitFor();
  await assertAccessible(page);
  await button(asked, "caddy").tap();
  const turn = page.locator(".turn").last();
  await shown(turn.locator("h2"), "Restart a service: caddy");
  await button(turn, "Approve and run").tap();
  await shown(turn, "Completed");

  await page.getByLabel("Message").fill("restart it");
  await shown(page.locator(".preview"), "Needs approval");
  await shown(page.locator(".preview"), /caddy/);
  await shown((await say(page, "what did I approve today?")).locator("a.row"), "Restart a service: caddy");
});

test("a candidate that lacks a text takes it as typed", async (t) => {
  const { page } = await signedIn(t, { device: PHONE });
  const asked = await say(page, "post a note");
  const text = `don't wait, "dinner" is copies=2 \\ ready`;
  await asked.getByLabel("Message: any text").fill(text);
  await assertAccessible(page);
  await button(asked, "Continue").first().tap();
  const turn = page.locator(".turn").last();
  await button(turn, "Approve and run").tap();
  await shown(turn, "Completed");
  assert.equal(JSON.parse(lamps.requests.at(-1)?.replace(/^\S+ /, "") ?? "").message, text);
});

test("the command on a plugin's card grants it", async (t) => {
  const own = new Host();
  t.after(() => own.remove());
  await own.start();
  await own.run(["plugin", "build", join(root, "plugins/notes"), "--install"]);
  const page = await visit(t, `${own.url}/#pair=${await own.pairingCode()}`, PHONE);
  await openTab(page, "Capabilities");
  const card = page.locator("article.plugin");
  const command = await card.getByText(/^ancient plugin grant/).innerText();
  await shown(card, "Not granted");

  own.write("notes/todo.md", "");
  const [, ...args] = command.split(" ").map((word) => word.replace("PATH", join(own.home, "workspace/notes")));
  await own.run([...args, "--yes"]);
  await shown(card, /^Granted$/);
  assert.doesNotMatch(await card.innerText(), /Not granted|plugin grant/);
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
  await button(page, "Show more").click();
  await eventually("the next page is added", async () => new Set(await listed()).size === 100);
  assert.deepEqual((await listed()).slice(0, 50), first);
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
      `data: ${JSON.stringify({ choices: [{ delta: { reasoning: "Hm.", content }, finish_reason }] })}\n\n`;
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
