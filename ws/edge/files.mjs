// Serves the console's files with the headers that the host gives them.

import serving from "../web/serving.json";

/** @import { Env } from "./worker.mjs" */

/** @type {Record<string, string | undefined>} */
const TYPES = serving.types;

/** @param {Request} request @param {Env} env */
export async function serveFile(request, env) {
  const headers = new Headers(serving.headers);
  if (request.method !== "GET" && request.method !== "HEAD") {
    headers.set("Allow", "GET, HEAD");
    return new Response("Only GET and HEAD are served here.\n", { status: 405, headers });
  }
  const url = new URL(request.url);
  if (url.pathname === "/") url.pathname = "/index.html";
  const type = TYPES[url.pathname.slice(url.pathname.lastIndexOf("."))];
  const file = type && (await env.ASSETS.fetch(new Request(url, { method: request.method })));
  if (!type || !file || !file.ok) return new Response("Not found.\n", { status: 404, headers });

  // Cloudflare's store gives each file an ETag; a folder served by workerd gives only its time.
  const version =
    file.headers.get("ETag")?.replace("W/", "") ?? `"${Date.parse(file.headers.get("Last-Modified") ?? "")}"`;
  headers.set("ETag", `W/${version}`);
  headers.set("Content-Type", type);
  headers.set("Vary", "Accept-Encoding");
  if (request.headers.get("If-None-Match")?.includes(version)) return new Response(null, { status: 304, headers });

  // The runtime compresses a response that carries this header.
  if (/\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(request.headers.get("Accept-Encoding") ?? ""))
    headers.set("Content-Encoding", "gzip");
  return new Response(file.body, { headers });
}
