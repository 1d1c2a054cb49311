import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { startEdge } from "./host.mjs";
import { PHONE, button, flakyLink, host, online, say, shown, visit } from "./world.mjs";

/** @param {string} url @param {Record<string, string>} headers @returns {Promise<import("node:http").IncomingMessage>} */
async function handshake(url, headers) {
  const upgrade = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
  };
  const attempt = request(`${url}/ws`, {
    headers: { ...upgrade, "Sec-WebSocket-Protocol": "ancient.v1.msgpack", ...headers },
  }).end();
  const [response] = await Promise.race([once(attempt, "response"), once(attempt, "upgrade")]);
  response.socket.destroy();
  return response;
}

test("the edge worker, under workerd in front of the host", async (t) => {
  const link = await flakyLink(t);
  const edge = await startEdge(link.url, ["--origins", "https://luna.example"]);
  t.after(edge.stop);
  /** @param {string} path @param {string} body @param {Record<string, string>} [headers] */
  const post = (path, body, headers) => fetch(edge.url + path, { method: "POST", body, headers });

  await t.test("serves the host's files with the host's headers", async () => {
    const [edgePage, hostPage] = await Promise.all([edge, host].map(async ({ url }) => (await fetch(url)).text()));
    assert.equal(edgePage, hostPage.replaceAll(/\.\/v\/\w+\//g, ""));
    for (const path of ["/css/base.css", "/js/main.js", "/ancient.js", "/core.wasm"]) {
      const [near, far] = await Promise.all([fetch(edge.url + path), fetch(host.url + path)]);
      assert.ok(Buffer.from(await near.arrayBuffer()).equals(Buffer.from(await far.arrayBuffer())), path);
      for (const name of ["Content-Type", "Content-Security-Policy", "Content-Encoding"])
        assert.equal(near.headers.get(name), far.headers.get(name));
      const again = await fetch(edge.url + path, { headers: { "If-None-Match": near.headers.get("ETag") ?? "" } });
      assert.equal(again.status, 304);
    }
    for (const path of ["/js", "/metrics", "/mcp", "/missing.js"])
      assert.equal((await fetch(edge.url + path)).status, 404);
  });

  await t.test("relays only for its own name, and its own or a listed origin", async () => {
    const own = await handshake(edge.url, { Origin: edge.url });
    assert.deepEqual([own.statusCode, own.headers["sec-websocket-protocol"]], [101, "ancient.v1.msgpack"]);
    assert.equal((await handshake(edge.url, { Origin: "https://luna.example" })).statusCode, 101);
    assert.equal((await handshake(edge.url, { Origin: "https://other.example" })).statusCode, 403);
    assert.equal(
      (await handshake(edge.url, { Origin: "http://other.example", Host: "other.example" })).statusCode,
      403,
    );
    assert.equal((await post("/pair", "{}", { Origin: "https://other.example" })).status, 403);
    await assert.rejects(host.client("anc_wrong", { url: edge.url }).ask("status"), { code: "unauthorized" });
  });

  await t.test("refuses bad questions clearly", async () => {
    assert.equal((await post("/route", "not json")).status, 400);
    assert.equal((await post("/route", '{"text": 1}')).status, 400);
    assert.equal((await post("/route", JSON.stringify({ text: "x".repeat(70_000) }))).status, 413);
    assert.equal((await post("/help", '{"text": "Show replay continuity"}')).status, 422);
  });

  await t.test("carries pairing and an approval, and says when the host is gone", async (t) => {
    const page = await visit(t, `${edge.url}/#pair=${await host.pairingCode()}`, PHONE);
    await online(page);
    const turn = await say(page, "write relayed to edge.txt");
    await button(turn, "Approve").waitFor();

    link.cut();
    await shown(page, "Host unreachable");
    const health = await fetch(`${edge.url}/healthz`);
    assert.deepEqual([health.status, (await health.json()).code], [502, "host_unreachable"]);
    const route = await (await fetch(`${edge.url}/route?text=delete+everything&explain`)).json();
    assert.ok(route.mutation_authority === "governed" && route.trace.length > 0);
    assert.match(
      await (await post("/help", '{"text": "lich_0123456789ab approve"}')).text(),
      /Approve Lich review lich_0123456789ab/,
    );

    link.up = true;
    await online(page);
    await button(turn, "Approve and run").click();
    await shown(turn, "Completed and observed");
    assert.equal(host.read("edge.txt"), "relayed");
  });
});
