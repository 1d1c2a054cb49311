import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { loadCore, pair, visible } from "../../js/ancient.js";
import { PATIENCE_MS, eventually, requestWrite, root } from "./host.mjs";
import { flakyLink, host } from "./world.mjs";

test("the core loads from bytes, a module, a path or an address", async () => {
  const path = join(root, "host/sandbox/core.wasm");
  const bytes = readFileSync(path);
  for (const source of [bytes, new WebAssembly.Module(bytes), path, `${host.url}/core.wasm`]) {
    const core = await loadCore(source);
    assert.equal(core.route("What workflows are blocked?").intent, "workflow_state_analysis");
  }
  await assert.rejects(loadCore(`${host.url}/missing.wasm`), /answered 404/);
});

test("the core explains, helps, takes a vocabulary and refuses too much", async () => {
  const core = await loadCore(`${host.url}/core.wasm`);
  assert.ok(core.explain("restart the server").trace?.length);
  assert.equal(core.help("do it")?.route.intent, "conversational_assent");
  assert.equal(core.help("Show replay continuity"), null);

  core.configure({
    phrases: [{ capability: "tea", pattern: "brew {cups} cups", slots: [{ name: "cups", digits: true }] }],
  });
  assert.deepEqual(core.route("brew 2 cups").params, [{ name: "cups", value: "2" }]);
  assert.equal(core.route("brew some cups").capability, undefined);

  assert.throws(() => core.route("é".repeat(33_000)), { code: "over_limit" });
  for (let i = 0; i < 50; i++) core.explain("status ".repeat(9000)); // enough to grow its memory and collect garbage
  assert.equal(core.route("").intent, "unknown");
});

test("visible marks the same characters as the host", async () => {
  const points = [
    ...Array(0x3200).keys(),
    0xfe00,
    0xfe0f,
    0xfeff,
    0xffa0,
    0xfff0,
    0xfffb,
    0xfffc,
    0x1bca0,
    0x1d173,
    0x1f600,
    0xe0041,
  ];
  const content = String.fromCodePoint(...points.slice(1)) + ".";
  const { review } = await requestWrite(host.client(await host.newToken("visible")), "visible.txt", content);
  assert.equal(review.steps[0].params?.find(({ name }) => name === "content")?.value, visible(content));
});

test("the client resumes with each event once, in order", async (t) => {
  const token = await host.newToken("resumer");
  const [link, other] = [await flakyLink(t), host.client(token)];
  /** @type {string[]} */
  const seen = [];
  const client = host.client(token, { url: link.url, onEvent: (card) => card.kind === "review" && seen.push(card.id) });
  await client.catalog();

  const made = [];
  for (let i = 0; i < 9; i++) {
    if (i === 3) link.cut();
    if (i === 6) link.up = true;
    made.push((await requestWrite(other, `resume-${i}.txt`, "x")).review.id);
  }
  await eventually("all have arrived", () => seen.length >= made.length);
  assert.deepEqual(seen, made);

  /** @type {number[]} */
  const recent = [];
  const late = host.client(token, { since: 0, backlog: 6, onEvent: (_, seq) => recent.push(seq) });
  await eventually("it has caught up", () => late.seq === client.seq && recent.length > 0);
  assert.ok(recent[0] > (client.seq ?? 0) - 6, "what is older than the backlog is skipped");
});

test("the client stops for good on a wrong token, and a wrong code pairs nothing", async () => {
  const client = host.client("anc_wrong");
  await assert.rejects(client.ask("status"), { code: "unauthorized" });
  client.check();
  assert.equal(client.state, "refused");
  await assert.rejects(pair(host.url, "AAAA-AAAA-AAAA-AAAA", "test"), { code: "unauthorized" });
});

test("the npm package installs, type-checks and routes", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "ancient-package-"));
  t.after(() => rmSync(cwd, { recursive: true, force: true }));
  execFileSync(process.execPath, [join(root, "build/node/pack.js"), cwd]);
  const [tarball] = readdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  execSync(`npm install --offline --no-audit --silent ./${tarball}`, { cwd });
  writeFileSync(
    join(cwd, "use.mjs"),
    `import { loadCore } from "ancient-client";
     /** @type {import("ancient-client/cards").Route} */
     const route = (await loadCore()).route("Show replay continuity");
     // @ts-expect-error
     route.nonsense;
     console.log(route.intent);`,
  );
  const tsc = join(root, "build/node/node_modules/typescript/bin/tsc");
  execFileSync(
    process.execPath,
    [tsc, "--checkJs", "--noEmit", "--strict", "--skipDefaultLibCheck", "--module", "nodenext", "use.mjs"],
    { cwd },
  );
  assert.equal(execFileSync(process.execPath, ["use.mjs"], { cwd, encoding: "utf8" }), "replay_inspection\n");
});

test("a stray id in an invocation does not lose its reply", { timeout: PATIENCE_MS }, async () => {
  const job = { id: "my-own", capability: "files_list" };
  const { cards } = await host.client(await host.newToken("stray-id")).invoke(job);
  assert.equal(cards[0].kind, "action");
});
