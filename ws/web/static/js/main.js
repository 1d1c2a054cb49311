// Starts the console: signs in if need be, then connects and shows the pages.

import { loadRouter } from "./core.js";
import { connect, connection } from "./host.js";
import { keepForOffline } from "./offline.js";
import { showChannelRefusal, signIn, takePairingCode } from "./pages/signin.js";
import { saved } from "./saved.js";
import { showShell } from "./shell.js";
import { applyTheme } from "./theme.js";

applyTheme();

// A pairing link that is opened in this very tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#pair=") && location.reload());

const code = takePairingCode();
const token = (!code && saved.get("token")) || (await signIn(code));

connection.watch(({ state, error }) => {
  if (state !== "refused" || !error) return;
  if (error.code !== "unauthorized" && error.code !== "revoked") return showChannelRefusal(error);
  // Starting afresh leaves nothing of the old credential's cards on screen or in memory.
  if (saved.get("token") === token) {
    saved.signOut();
    saved.set("refusal", error.message);
  }
  location.reload();
});

// Signing out, or in as someone else, holds for every tab.
saved.onChange("token", () => location.reload());

showShell();
connect(token);
await loadRouter();
// Browsers refuse a service worker under a self-signed certificate.
keepForOffline().catch((error) => console.warn("The console will not open offline.", error));
