// The host's router, running in this page with the host's vocabulary.

import { loadCore } from "../ancient.js";
import { catalog, session } from "./host.js";
import { Signal } from "./signal.js";

/** @import { Core } from "../ancient.js" */

/** Undefined until it has loaded; it only previews, so nothing waits for it. */
export const router = new Signal(/** @type {Core | undefined} */ (undefined));

/** How the host will read a message, as far as is known here. @param {string} text */
export const localRoute = (text) => router.value?.route(text, session.value?.context);

export async function loadRouter() {
  try {
    const core = await loadCore();
    catalog.watch((latest) => {
      core.configure(latest?.vocabulary ?? {});
      router.set(core);
    });
  } catch (error) {
    console.warn("Routes will not be previewed.", error);
  }
}
