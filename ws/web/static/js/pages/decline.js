// Declines many requests at once. There is no such button for approving.

import { act } from "../act.js";
import { plainCards } from "../cards/card.js";
import { confirmed } from "../confirm.js";
import { h } from "../dom.js";
import { callout, counted, facts, failure, labelled } from "../parts.js";

/** @import { Queue } from "../../cards.js" */

/**
 * It declines the very reviews that it counted, and none that arrive while the dialog is open.
 * @param {Queue} queue
 * @param {(outcome: HTMLElement[]) => void} done
 */
export function declineAllButton({ total, requesters = [] }, done) {
  const ids = requesters.flatMap(({ reviews = [] }) => reviews);
  if (ids.length < 2) return undefined;
  const count = ids.length.toLocaleString();

  async function onclick() {
    const reason = h("input", { autocomplete: "off" });
    const shares = facts(
      requesters.map(({ name, reviews = [] }) => [name, reviews.length && counted(reviews.length, "request")]),
    );
    const why = labelled(["Reason", h("span", "muted", " optional")], reason, "Each requester is told this.");
    if (!(await confirmed(`Decline ${count} requests?`, `Decline ${count}`, shares, why))) return;
    try {
      const { narration, cards } = await act((client) => client.decline(ids, reason.value));
      done([callout(cards.length > 0 ? "warning" : "good", narration), ...plainCards(cards.slice(0, 3))]);
    } catch (error) {
      done([failure(error)]);
    }
  }
  return h("button", { class: "button refuse", onclick }, `Decline ${ids.length === total ? "all " : ""}${count}…`);
}
