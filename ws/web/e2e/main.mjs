// Runs every suite in one process, so that they share one browser and one host.
// go test starts it, having built the programs that it needs.

import "./journey.test.mjs";
import "./review.test.mjs";
import "./busy.test.mjs";
import "./pages.test.mjs";
import "./forms.test.mjs";
import "./system.test.mjs";
import "./acquire.test.mjs";
import "./reconnect.test.mjs";
import "./client.test.mjs";
import "./edge.test.mjs";
import "./parity.test.mjs";
