// Keeps a copy of the console's files so that it opens offline. The network comes first for the page,
// so an upgraded host is never hidden behind an old copy. No card or token passes through here.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const CACHE = "ancient-console";
// The host puts the page's styles and code under a path that changes whenever one of them does.
const RELEASED = /\/v\/[0-9a-f]{16}\//;
const PATIENCE_MS = 3000;
const RETRY_AFTER_MS = 10_000;

// Once the host has failed to answer, the page's other files need not each wait for it.
let unreachableUntil = 0;

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

// The first page loaded its files before this worker existed, and names them.
worker.addEventListener("message", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(event.data)));
});

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (
    request.method === "GET" &&
    /(\/|\.(html|js|css|svg|png|wasm|webmanifest))$/.test(new URL(request.url).pathname)
  ) {
    event.respondWith(freshOrKept(event));
  }
});

/** @param {FetchEvent} event */
async function freshOrKept(event) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(event.request, { ignoreSearch: true, ignoreVary: true });
  if (kept && RELEASED.test(event.request.url)) return kept;
  if (kept && event.request.mode !== "navigate" && Date.now() < unreachableUntil) return kept;

  const fresh = fetch(event.request).then(async (response) => {
    const changed = !kept?.headers.has("ETag") || kept.headers.get("ETag") !== response.headers.get("ETag");
    if (!response.ok || !changed) return response;
    if (kept && event.request.mode === "navigate") await dropReleases(cache);
    event.waitUntil(cache.put(event.request, response.clone()));
    return response;
  });
  if (!kept) return fresh;

  /** @type {Promise<undefined>} */
  const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), timeout]);
  const answered = response && response.status < 500;
  unreachableUntil = answered ? 0 : Date.now() + RETRY_AFTER_MS;
  return answered ? response : kept;
}

/** An upgraded page has no use for the files of earlier ones. @param {Cache} cache */
async function dropReleases(cache) {
  const old = (await cache.keys()).filter(({ url }) => url.startsWith(worker.registration.scope + "v/"));
  await Promise.all(old.map((request) => cache.delete(request)));
}
