// Passes three fixed paths to the host. Frames and bodies go through unread.

import { problem } from "./problem.mjs";

/** @import { Env } from "./worker.mjs" */

const JSON_PROTOCOL = "ancient.v1.json";
const PATIENCE_MS = 8000;

/** @param {Request} request @param {Env} env */
export async function relaySocket(request, env) {
  if (request.headers.get("Upgrade")?.toLowerCase() !== "websocket") {
    return problem(426, "malformed", "This address speaks WebSocket.");
  }
  const protocols = request.headers.get("Sec-WebSocket-Protocol") ?? "";
  const response = await callHost(env, "ws", {
    headers: { Upgrade: "websocket", "Sec-WebSocket-Protocol": protocols },
  });
  if (response.webSocket || !protocols.includes(JSON_PROTOCOL)) return response;

  // A browser is never told why a handshake failed, so the reason is sent as a frame.
  const reason = response.status === 502 ? await response.json() : refusal(response.status);
  const { 0: client, 1: server } = new WebSocketPair();
  server.accept();
  server.addEventListener(
    "message",
    () => {
      server.send(JSON.stringify({ type: "error", ...reason }));
      server.close(1013, "host unreachable");
    },
    { once: true },
  );
  return new Response(null, { status: 101, webSocket: client, headers: { "Sec-WebSocket-Protocol": JSON_PROTOCOL } });
}

/** @param {Request} request @param {Env} env */
export async function relayPairing(request, env) {
  if (request.method !== "POST") return problem(405, "malformed", "Pairing is a POST.");
  const headers = { "Content-Type": request.headers.get("Content-Type") ?? "" };
  return callHost(env, "pair", { method: "POST", headers, body: request.body });
}

/** @param {Request} _request @param {Env} env */
export function relayHealth(_request, env) {
  return callHost(env, "healthz", {});
}

/** @param {number} status */
function refusal(status) {
  return {
    code: "host_unreachable",
    message: `The host refused the edge with status ${status}. Is its name in [server] hosts?`,
  };
}

/**
 * Only the headers that are named go to the host, and a redirect is never followed with a token.
 * @param {Env} env @param {string} path @param {RequestInit} init
 */
async function callHost({ ANCIENT_URL }, path, init) {
  if (!ANCIENT_URL) return problem(502, "host_unreachable", "The edge has no host: set ANCIENT_URL.");
  // The limit is on the handshake alone: an abort after it would cut the WebSocket.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE_MS);
  const response = await fetch(`${ANCIENT_URL.replace(/\/$/, "")}/${path}`, {
    ...init,
    redirect: "manual",
    signal: deadline.signal,
  })
    .catch(() => undefined)
    .finally(() => clearTimeout(timer));

  const answered = response && response.status < 502 && Math.floor(response.status / 100) !== 3;
  return answered ? response : problem(502, "host_unreachable", "The edge is up, but it cannot reach the host.");
}
