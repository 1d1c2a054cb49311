// The console's one connection. Every card that arrives, in a reply or an event, passes through here.

import { Client } from "../ancient.js";
import { checkpoint, keepCheckpoint } from "./checkpoint.js";
import { absorb, forgetUnwatched, jobIds, watchedOpenJobs } from "./jobs.js";
import { saved } from "./saved.js";
import { Signal } from "./signal.js";

/** @import { AncientError, ConnectionState, Welcome } from "../ancient.js" */
/** @import { Card, Reply } from "../cards.js" */

// After a long absence, older events are skipped and the open work is fetched instead.
const BACKLOG = 1000;

export const hostAddress = new URL(".", location.href);

/** @type {Signal<{ state: ConnectionState, error?: AncientError, viewer?: Welcome }>} */
export const connection = new Signal({ state: /** @type {ConnectionState} */ ("connecting") });

/** The latest stored event. */
export const events = new Signal(/** @type {Card | undefined} */ (undefined));

export const catalog = new Signal(saved.get("catalog"));

/** @type {Client} */
let client;

/** @param {string} token */
export function connect(token) {
  client = new Client({
    url: hostAddress,
    token,
    name: "web",
    channel: saved.get("channel"),
    since: saved.get("seq"),
    backlog: BACKLOG,
    onEvent: receive,
    onState(state, error) {
      if (state === "online") catchUp().catch(ignoreLostLink);
      connection.set({ state, error, viewer: client.welcome });
    },
  });
  addEventListener("online", () => client.check());
  addEventListener("offline", () => client.check());
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) client.check();
    else if (saved.get("token") === token) saved.set("seq", client.seq);
  });
}

/** @param {(client: Client) => Promise<Reply>} send */
export async function request(send) {
  const before = checkpoint.value;
  const reply = await send(client);
  keepCheckpoint(reply.evidence.checkpoint, before);
  reply.cards.forEach(absorb);
  return reply;
}

export const isOnline = () => connection.value.state === "online";

/** For background refreshes, which the next connection repeats anyway. @param {AncientError} error */
export function ignoreLostLink(error) {
  if (isOnline()) console.warn(error);
}

/** @param {Card} card @param {number} seq */
function receive(card, seq) {
  absorb(card);
  if (card.kind === "notice") refreshCatalog();
  if (seq > 0) events.set(card);
}

/**
 * Runs work at once, then at most once in each interval however often it is asked for.
 * @param {number} interval In milliseconds.
 * @param {() => Promise<unknown>} work
 */
export function throttled(interval, work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(ignoreLostLink);
      await new Promise((resolve) => setTimeout(resolve, interval));
    }
    running = false;
  };
}

const refreshCatalog = throttled(250, async () => {
  const latest = (await request((client) => client.catalog())).cards.find((card) => card.kind === "catalog");
  if (!latest || JSON.stringify(latest) === JSON.stringify(catalog.value)) return;
  saved.set("catalog", latest);
  catalog.set(latest);
});

async function catchUp() {
  forgetUnwatched();
  refreshCatalog();
  if (watchedOpenJobs().length === 0) return;
  const listed = jobIds((await request((client) => client.inbox())).cards);
  for (const id of watchedOpenJobs()) {
    if (!listed.includes(id)) await request((client) => client.status(id));
  }
}
