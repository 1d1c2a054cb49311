// The console's one connection. Every card that arrives, in a reply or an event, passes through here.

import { Client } from "../ancient.js";
import { checkpoint, followCheckpoint } from "./checkpoint.js";
import { absorb, forgetUnwatched, watchedOpenActions } from "./jobs.js";
import { saved } from "./saved.js";
import { Signal } from "./signal.js";

/** @import { AncientError, ConnectionState, Welcome } from "../ancient.js" */
/** @import { Action, Card, Reply, Session } from "../cards.js" */

// After a long absence, older events are skipped and the open work is fetched instead.
const BACKLOG = 1000;
// A tap that takes longer than this to reach the host does nothing.
const DEADLINE_MS = 3000;
const POLL_MS = 5000;

export const hostAddress = new URL(".", location.href);

/** @type {Signal<{ state: ConnectionState, error?: AncientError, viewer?: Welcome }>} */
export const connection = new Signal({ state: /** @type {ConnectionState} */ ("connecting") });

/** The latest stored event. */
export const events = new Signal(/** @type {Card | undefined} */ (undefined));

export const catalog = new Signal(saved.get("catalog"));

export const session = new Signal(/** @type {Session | undefined} */ (undefined));

/** Fires when the link comes up, and every few seconds while the page is in view: for what no event reports. */
export const poll = new Signal(undefined);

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
    deadline: DEADLINE_MS,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    onEvent: receive,
    onState(state, error) {
      connection.set({ state, error, viewer: client.welcome });
      if (state === "online") catchUp();
    },
  });
  addEventListener("online", () => client.check());
  addEventListener("offline", () => client.reconnect());
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) client.check();
    else if (saved.get("token") === token) saved.set("seq", client.seq);
  });
  setInterval(() => isOnline() && !document.hidden && poll.set(undefined), POLL_MS);
}

/** For reads and Cancel; all else goes through `act`. @param {(client: Client) => Promise<Reply>} send */
export async function request(send) {
  const reply = await send(client);
  if (reply.evidence.checkpoint !== checkpoint.value) checkLog(reply.evidence.checkpoint);
  reply.cards.forEach(absorb);
  return reply;
}

/** Moves this browser to another conversation, and stays on its page. @param {string} channel */
export function joinChannel(channel) {
  saved.set("channel", channel);
  location.reload();
}

export const role = () => connection.value.viewer?.role;

/** Whether it belongs to another channel, where alone it can be decided and its events are sent. @param {Action} action */
export const isElsewhere = ({ channel }) => channel !== connection.value.viewer?.channel;

export const isOnline = () => connection.value.state === "online";

/** For background refreshes, which the next connection repeats anyway. @param {AncientError} error */
export function ignoreLostLink(error) {
  if (isOnline()) console.warn(error);
}

/** @param {Card} card @param {number} seq */
function receive(card, seq) {
  absorb(card);
  if (card.kind === "notice") {
    refreshCatalog();
    refreshSession();
  }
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

export const refreshSession = throttled(250, async () => {
  session.set((await request((client) => client.session())).cards.find((card) => card.kind === "session"));
});

let offeredCheckpoint = "";
const proveLog = throttled(2000, () => followCheckpoint(offeredCheckpoint, (kept) => client.consistency(kept)));

/** @param {string} offered The checkpoint that a reply carried. */
function checkLog(offered) {
  offeredCheckpoint = offered;
  proveLog();
}

/** Fetches the open actions that are on show and that `wanted` picks. @param {(action: Action) => boolean} wanted */
export async function refreshActions(wanted) {
  for (const { id } of watchedOpenActions().filter(wanted)) await request((client) => client.status(id));
}

function catchUp() {
  forgetUnwatched();
  refreshCatalog();
  refreshSession();
  poll.set(undefined);
}
