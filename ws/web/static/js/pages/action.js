// The pane that shows one action beside the list that it was chosen from.

import { plainCards } from "../cards/card.js";
import { jobCard } from "../cards/job.js";
import { fill, h } from "../dom.js";
import { connection, isOnline, request } from "../host.js";
import { icon } from "../icons.js";
import { job } from "../jobs.js";
import { emptyState, failure, scroller } from "../parts.js";

/** @param {string} listName @param {HTMLElement} [onward] What stands opposite the way back. */
export function actionPane(listName, onward) {
  const [body, notices] = [h("div", "stack"), h("div", "stack")];
  const heading = h("h1", { class: "sr-only", tabindex: -1 }, "Action");
  const back = h("a", "back", icon("back"), listName);
  const element = scroller("Chosen action", h("div", "pane-bar", back, onward), heading, body, notices);
  /** @type {string | undefined} */
  let shown;

  async function load() {
    const id = shown;
    if (!id || !isOnline()) return;
    const problems = await request((client) => client.status(id, { full: true })).then(
      ({ cards }) => plainCards(cards),
      (error) => [failure(error)],
    );
    if (id !== shown) return;
    fill(notices, problems);
    if (!body.hasChildNodes() && job(id).value.action) fill(body, jobCard(id, { unfolded: true }));
  }

  connection.watch(load);
  return {
    element,
    /** @param {string | undefined} id @param {string} listAddress */
    show(id, listAddress) {
      shown = id;
      back.href = listAddress;
      heading.hidden = !id;
      fill(body, !id && emptyState("gate", "Nothing chosen", "Choose an action to read its whole plan."));
      fill(notices, id && h("p", "muted", "Waiting for the host…"));
      element.scrollTop = 0;
      load();
    },
  };
}

/** Marks the row of the action that is being read. @param {HTMLElement} list @param {string | undefined} id */
export function markChosen(list, id) {
  for (const row of list.querySelectorAll("a.row"))
    row.ariaCurrent = row.getAttribute("data-action") === id ? "true" : null;
}
