// Ancient at the edge: serves the console, answers what needs no state, and relays the rest.
// It keeps no secret and decides nothing: the host checks every token and routes every message again.

import { serveFile } from "./files.mjs";
import { problem } from "./problem.mjs";
import { relayHealth, relayPairing, relaySocket } from "./relay.mjs";
import { answerHelp, answerRoute } from "./stateless.mjs";

/**
 * @typedef {object} Env
 * @property {{ fetch(request: Request): Promise<Response> }} ASSETS
 * @property {string} [ANCIENT_URL] The host's address.
 * @property {string} [ANCIENT_EDGE_HOSTS] The names that this worker answers to; any, if empty.
 * @property {string} [ANCIENT_EDGE_ORIGINS] Other sites whose pages may open a WebSocket.
 */

/** @type {Map<string, (request: Request, env: Env) => Promise<Response>>} */
const ENDPOINTS = new Map([
  ["/ws", relaySocket],
  ["/pair", relayPairing],
  ["/healthz", relayHealth],
  ["/route", answerRoute],
  ["/help", answerHelp],
]);

export default {
  /** @param {Request} request @param {Env} env */
  async fetch(request, env) {
    const url = new URL(request.url);
    const hosts = list(env.ANCIENT_EDGE_HOSTS);
    if (hosts.length > 0 && !hosts.includes(url.hostname)) {
      return problem(403, "forbidden", "This name is not in ANCIENT_EDGE_HOSTS.");
    }
    const endpoint = ENDPOINTS.get(url.pathname);
    if (!endpoint) return serveFile(request, env);
    if (!mayCall(request.headers.get("Origin"), url, env)) {
      return problem(403, "forbidden", "This page's origin is not in ANCIENT_EDGE_ORIGINS.");
    }
    return endpoint(request, env);
  },
};

/**
 * The host sees the relay and not the page, so the origin is checked here. Only browsers send one.
 * @param {string | null} origin @param {URL} url @param {Env} env
 */
function mayCall(origin, url, env) {
  if (origin === null) return true;
  return [url.origin, `https://${url.host}`, ...list(env.ANCIENT_EDGE_ORIGINS)].includes(origin.toLowerCase());
}

/** @param {string | undefined} setting */
function list(setting) {
  const entries = (setting ?? "").toLowerCase().split(/[\s,]+/);
  return entries.filter(Boolean).map((entry) => entry.replace(/\/$/, ""));
}
