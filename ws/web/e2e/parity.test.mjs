import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadCore } from "../../js/ancient.js";
import { root, startEdge } from "./host.mjs";
import { host, visit } from "./world.mjs";

/** @import { Route } from "../../js/cards.js" */

function evaluationSet() {
  const folder = join(root, "build/train/data/test");
  const lines = readdirSync(folder)
    .filter((name) => name.endsWith(".tsv"))
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"));
  return lines.flatMap((line) => line.split("\t")[1] ?? []);
}

test("every line of the evaluation set routes identically in wazero, Node, Chromium and workerd", async (t) => {
  const texts = evaluationSet();
  assert.ok(texts.length > 1000);

  const catalog = await host.client(host.operatorToken).catalog();
  const vocabulary = catalog.cards.find((card) => card.kind === "catalog")?.vocabulary ?? {};
  const printed = await host.run(["route"], texts.map((text) => JSON.stringify({ text }) + "\n").join(""));
  /** @type {Route[]} */
  const inWazero = printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const core = await loadCore(`${host.url}/core.wasm`);
  const unconfigured = texts.map((text) => core.route(text));
  core.configure(vocabulary);
  assert.deepEqual(
    texts.map((text) => core.route(text)),
    inWazero,
  );

  const page = await visit(t, host.url);
  const inChromium = await page.evaluate(
    async ({ module, texts, vocabulary }) => {
      const core = await (await import(module)).loadCore("core.wasm");
      core.configure(vocabulary);
      return JSON.stringify(texts.map((text) => core.route(text)));
    },
    { module: `${host.url}/ancient.js`, texts, vocabulary },
  );
  assert.deepEqual(JSON.parse(inChromium), inWazero);

  // The edge has no token, and so no vocabulary.
  const edge = await startEdge(host.url);
  t.after(edge.stop);
  for (const [index, text] of texts.entries()) {
    const response = await fetch(`${edge.url}/route`, { method: "POST", body: JSON.stringify({ text }) });
    assert.deepEqual(await response.json(), unconfigured[index], text);
  }
});
