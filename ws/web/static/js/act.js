// Requests that act leave the page only over a link that has just answered. What is written to a
// stalled socket cannot be taken back, and would arrive whenever the link recovers.

import { AncientError } from "../ancient.js";
import { connection, isOnline, request } from "./host.js";

/** @import { Client } from "../ancient.js" */
/** @import { Reply } from "../cards.js" */

// A ping that takes this much longer than usual means a stall.
const STALL_MS = 1000;
const HEARTBEAT_MS = 500;

/** The latest round trips, so that a link that is always slow is not taken for a stalled one. @type {number[]} */
let roundTrips = [];

/** The verdict on the ping that is under way. @type {Promise<boolean> | undefined} */
let probe;

function answersInTime() {
  if (!isOnline()) return false;
  return (probe ??= new Promise((resolve) => {
    const sent = performance.now();
    const allowed = STALL_MS + (roundTrips.length > 0 ? 2 * Math.min(...roundTrips) : 0);
    const timer = setTimeout(resolve, allowed, false);
    request((client) => client.ping())
      .then(() => {
        const took = performance.now() - sent;
        roundTrips = [...roundTrips.slice(-2), took];
        resolve(took <= allowed); // no timer runs while a phone sleeps
      })
      .catch(() => resolve(false))
      .finally(() => {
        clearTimeout(timer);
        probe = undefined;
      });
  }));
}

/** @param {(client: Client) => Promise<Reply>} send */
export async function act(send) {
  if (!(await answersInTime())) {
    throw new AncientError(
      "offline",
      "The host is not answering, so nothing was sent. Nothing is sent later by itself.",
    );
  }
  return request(send).catch((error) => {
    if (error.code !== "disconnected") throw error;
    const limit = "It cannot take effect more than a few seconds after it was sent.";
    throw new AncientError(error.code, `${error.message} ${limit}`);
  });
}

connection.watch(answersInTime);

// While a decision is on show, a stall is found before the tap, however soon after the tap it ends.
setInterval(() => {
  const deciding = [...document.querySelectorAll(".controls")].some((controls) => controls.checkVisibility());
  if (deciding && !document.hidden) answersInTime();
}, HEARTBEAT_MS);
