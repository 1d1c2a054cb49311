// Shows a reply's cards.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { jobIds, jobsNamedIn } from "../jobs.js";
import { callout, facts, fold } from "../parts.js";
import { withCode } from "../prose.js";
import { candidatesCard } from "./candidates.js";
import { jobCard } from "./job.js";
import { reportCard, section } from "./report.js";
import { historyRow, jobRow } from "./rows.js";

/** @import { Card, Report } from "../../cards.js" */

// A longer queue is shown as rows that lead to each review.
const WHOLE_JOBS_LIMIT = 3;

/** @param {Card[]} cards @param {(message: string) => unknown} say Sends the message that completes a candidate. */
export function cardViews(cards, say) {
  const ids = jobIds(cards);
  const jobs = ids.length > WHOLE_JOBS_LIMIT ? [h("div", "rows", ids.map(jobRow))] : ids.map((id) => jobCard(id));
  return [...plainCards(cards, say), ...jobs];
}

/** The answer to a mere "yes". A live row that leads to each review serves better than commands to type. @param {Card[]} cards */
export function assentViews(cards) {
  return cards.flatMap((card) => {
    const ids = card.kind === "help" ? jobsNamedIn(card.text) : [];
    if (ids.length === 0) return plainCards([card]);
    return [h("div", "rows", ids.map(jobRow)), fold("Commands to type", () => plainCard(card))];
  });
}

/**
 * Every card but the actions and reviews, which have live views.
 * @param {Card[]} cards @param {(message: string) => unknown} [say]
 */
export function plainCards(cards, say) {
  const others = cards.filter((card) => card.kind !== "action" && card.kind !== "review");
  const warning = others.find((card) => card.warning)?.warning;
  return [...(warning ? [callout("bad", warning)] : []), ...others.flatMap((card) => plainCard(card, say))];
}

/** @param {Card} card @param {(message: string) => unknown} [say] @returns {HTMLElement | HTMLElement[]} */
function plainCard(card, say) {
  switch (card.kind) {
    case "refusal":
      return callout("bad", card.title, h("p", "prose", card.text));
    case "unavailable":
      return lacking(card.title, card);
    case "queue":
      return card.available ? [] : callout("bad", card.title, h("p", "prose", card.text));
    case "authority":
      return h("p", "assurance", icon("eye"), card.text);
    case "history":
      return h(
        "div",
        "rows",
        card.rows.map((row) => historyRow(row, `#/action/${row.id}`)),
      );
    case "answer":
      return fold(card.title, () => [h("p", "prose muted", card.summary), ...(card.sections ?? []).map(section)]);
    case "preview":
      if (card.candidates?.length && say) return candidatesCard(card, say);
      return card.text ? reportCard(card) : [];
    default:
      return reportCard(/** @type {Report} */ (card));
  }
}

/** @param {string} title @param {{ requirement?: string, missing?: string, remediation?: string }} lack */
export function lacking(title, { requirement, missing = "", remediation }) {
  const what = requirement ? missing.replace(`${requirement}: `, "") : missing;
  return callout(
    "warning",
    title,
    facts([
      ["Missing", what],
      ["To fix it", remediation && withCode(remediation)],
    ]),
  );
}
