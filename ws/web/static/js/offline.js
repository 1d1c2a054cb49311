// Registers the service worker, which browsers offer only over HTTPS and on localhost.

/** @typedef {{ createPolicy(name: string, rules: object): { createScriptURL(url: string): string } }} TrustedTypes */

export async function keepForOffline() {
  if (!("serviceWorker" in navigator)) return;
  const { trustedTypes } = /** @type {{ trustedTypes?: TrustedTypes }} */ (/** @type {unknown} */ (globalThis));
  const policy = trustedTypes?.createPolicy("service-worker", { createScriptURL: () => "sw.js" });
  const controlled = navigator.serviceWorker.controller;
  await navigator.serviceWorker.register(policy?.createScriptURL("") ?? "sw.js");
  if (controlled) return;

  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  const files = new Set([
    new URL(".", location.href).href,
    ...loaded.filter((name) => /\.(js|css|svg|wasm)$/.test(name)),
  ]);
  (await navigator.serviceWorker.ready).active?.postMessage([...files]);
}
