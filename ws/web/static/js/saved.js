// What this browser keeps between visits. It keeps no conversation and no card but the catalog.

/** @import { Catalog } from "../cards.js" */

/**
 * @typedef {object} Saved
 * @property {string} token
 * @property {string} channel
 * @property {number} seq The last event that was shown.
 * @property {Catalog} catalog For previews and forms while offline.
 * @property {string} refusal Why the host ended the last sign-in.
 * @property {string} theme
 * @property {string} checkpoint The latest one that was proved to extend those before it.
 * @property {string} disputed A checkpoint that the host's log does not extend.
 */

// Two hosts may share one origin, under different paths of a reverse proxy.
const prefix = `ancient${new URL(".", location.href).pathname}`;

export const saved = {
  /** @template {keyof Saved} K @param {K} key @returns {Saved[K] | undefined} */
  get(key) {
    try {
      return JSON.parse(localStorage.getItem(prefix + key) ?? "null") ?? undefined;
    } catch {
      return undefined;
    }
  },

  /** @template {keyof Saved} K @param {K} key @param {Saved[K] | undefined} value */
  set(key, value) {
    try {
      if (value === undefined) localStorage.removeItem(prefix + key);
      else localStorage.setItem(prefix + key, JSON.stringify(value));
    } catch {
      // With storage blocked or full, the console still works until the tab is closed.
    }
  },

  /** Calls listener when another tab changes a value. @param {keyof Saved} key @param {() => void} listener */
  onChange(key, listener) {
    addEventListener("storage", (event) => [prefix + key, null].includes(event.key) && listener());
  },

  /** Checkpoints stay: they hold no secret, and prove most when the host has changed. */
  signOut() {
    for (const key of /** @type {const} */ (["token", "channel", "seq", "catalog"])) saved.set(key, undefined);
  },
};
