// The latest known state of each action, with its reviews. Replies and events merge here in any
// order, and every view of an action follows the same entry, so none can go stale or show twice.

import { Signal } from "./signal.js";

/** @import { Action, Card, Review, State } from "../cards.js" */

/** @typedef {{ id: string, action?: Action, reviews: Review[] }} Job */

const UNWATCHED_LIMIT = 300;
const REVIEW_RANK = { pending: 0, approved: 1, declined: 2, expired: 2, superseded: 2, void: 2 };

/** @type {Map<string, Signal<Job>>} */
const jobs = new Map();

/** @param {string} id */
export function job(id) {
  const entry = jobs.get(id) ?? new Signal(/** @type {Job} */ ({ id, reviews: [] }));
  const isNew = !jobs.delete(id); // setting it again keeps the map in order of last use
  jobs.set(id, entry);
  if (isNew && jobs.size % UNWATCHED_LIMIT === 0) forgetOldest();
  return entry;
}

function forgetOldest() {
  const unwatched = [...jobs].filter(([, entry]) => !entry.watched);
  for (const [id] of unwatched.slice(0, -UNWATCHED_LIMIT / 2)) jobs.delete(id);
}

/** The id of the action that a card is about, if any. @param {Card} card */
export function jobId(card) {
  if (card.kind === "action") return card.id;
  return card.kind === "review" ? card.action : undefined;
}

/** @param {Card[]} cards */
export function jobIds(cards) {
  return [...new Set(cards.flatMap((card) => jobId(card) ?? []))];
}

/** @param {Card} card */
export function absorb(card) {
  if (card.kind === "action") {
    const entry = job(card.id);
    if (isNews(card, entry.value.action)) entry.set({ ...entry.value, action: card });
  } else if (card.kind === "review") {
    const entry = job(card.action);
    const known = entry.value.reviews.find(({ id }) => id === card.id);
    const others = entry.value.reviews.filter((review) => review !== known);
    entry.set({ ...entry.value, reviews: [...others, known ? merged(known, card) : card] });
  }
}

/** @param {Action} card @param {Action} [known] */
function isNews(card, known) {
  if (!known || card.revision !== known.revision) return card.revision > (known?.revision ?? 0);
  return !card.partial && (!known.undone_by || Boolean(card.undone_by));
}

/** A review's plan never changes, so an event that leaves it out takes it from the whole card. @param {Review} known @param {Review} card */
function merged(known, card) {
  if (REVIEW_RANK[known.state] > REVIEW_RANK[card.state]) return known;
  if (!card.partial || known.partial) return card;
  const { summary, tree, steps, step_layout } = known;
  return known.state === card.state ? known : { ...card, summary, tree, steps, step_layout, partial: false };
}

/** The review that the action now stands on. @param {Job} job */
export function currentReview({ action, reviews }) {
  return reviews.find(({ id }) => id === action?.review);
}

/** Whether its plan is yet to run. @param {{ state: State }} action */
export const isAhead = ({ state }) => state === "awaiting_lich" || state === "approved";

/** @param {{ state: State }} action */
export const isOpen = (action) => isAhead(action) || action.state === "executing";

/** The known actions whose reviews a text names. @param {string} text */
export function jobsNamedIn(text) {
  const named = new Set(text.match(/\blich_[0-9a-f]+/g));
  return [...jobs].filter(([, { value }]) => named.has(value.action?.review ?? "")).map(([id]) => id);
}

/** The actions that are shown somewhere and may yet change. */
export function watchedOpenActions() {
  return [...jobs.values()].flatMap(({ watched, value: { action } }) =>
    watched && action && isOpen(action) ? action : [],
  );
}

/** Drops everything that no view holds: after a gap in the events it may be out of date. */
export function forgetUnwatched() {
  for (const [id, entry] of jobs) if (!entry.watched) jobs.delete(id);
}
