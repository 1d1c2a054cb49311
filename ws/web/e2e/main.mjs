// Runs every suite in one process, so that they share one browser and one host.
// Start it with go test, or with ANCIENT_BINARY and CHROMIUM set and node --experimental-websocket.

import "./journey.test.mjs";
import "./review.test.mjs";
import "./pages.test.mjs";
import "./reconnect.test.mjs";
import "./client.test.mjs";
import "./edge.test.mjs";
import "./parity.test.mjs";
