// Every action, searchable, one row each. The search and the page are kept in the address.

import { plainCards } from "../cards/card.js";
import { historyRow } from "../cards/rows.js";
import { fill, h } from "../dom.js";
import { connection, events, isOnline, poll, request, role, throttled } from "../host.js";
import { choice, counted, emptyState, failure, fold, labelled, pageHead, scroller, searchBox, slot } from "../parts.js";
import { actionPane, markChosen } from "./action.js";
import { capabilityChoice, filledFields, filterForm } from "./filter.js";

/** @import { HistoryPage } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

const OUTCOMES = {
  "": "Any outcome",
  succeeded: "Succeeded",
  failed: "Failed",
  declined: "Declined",
  cancelled: "Cancelled",
  expired: "Expired",
  undone: "Undone",
  approved: "Approved by someone",
  automatic: "Ran without a review",
};

/** @param {Record<string, string>} query @param {string} [id] */
function addressOf(query, id) {
  const search = String(new URLSearchParams(query));
  return `#/history${id ? `/${id}` : ""}${search && `?${search}`}`;
}

/** @returns {Page} */
export function historyPage() {
  const [summary, results] = [slot(h("span")), slot()];
  const form = searchForm(() => {
    query = filledFields(form);
    history.replaceState(null, "", addressOf(query, chosen));
    load();
  });
  const list = scroller("History", pageHead("History", summary.element), form, results.element);
  const detail = actionPane("History");
  const element = h("div", "page split", list, detail.element);
  /** @type {Record<string, string>} */
  let query = {};
  /** @type {string | undefined} */
  let chosen;

  const load = throttled(250, async () => {
    if (!list.offsetParent || !isOnline()) return;
    const asked = query;
    try {
      const { cards } = await request((client) => client.history({ ...asked, changes: Boolean(asked.changes) }));
      const page = cards.find((card) => card.kind === "history");
      if (asked !== query) return;
      summarize(page ? countOf(page, asked) : "It cannot be read");
      results.show([asked, page?.rows ?? cards], () => (page ? pageView(page, asked) : plainCards(cards)));
      markChosen(list, chosen);
    } catch (error) {
      summarize("Nothing was searched");
      results.show(String(error), () => failure(error));
    }
  });

  /** @param {string} text */
  const summarize = (text) => summary.show(text, () => text);

  // New rows would push the list down under a reader, so they are fetched only at the top.
  const keepCurrent = () => list.scrollTop === 0 && load();
  poll.watch(keepCurrent);
  events.watch((card) => card?.kind === "action" && card.state !== "executing" && keepCurrent());
  connection.watch(({ state }) => state === "offline" && summarize("Offline: this list may be out of date"));

  return {
    element,
    show(id, wanted) {
      if (wanted.cursor !== query.cursor) queueMicrotask(() => (list.scrollTop = 0));
      [chosen, query] = [id, wanted];
      showQuery(form, query);
      element.classList.toggle("reading", Boolean(id));
      detail.show(id, addressOf(query));
      markChosen(list, id);
      load();
    },
  };
}

/** @param {() => void} onChange */
function searchForm(onChange) {
  const [search, requester] = [searchBox("Search history"), h("input", { name: "requester", autocapitalize: "none" })];
  const requestedBy = labelled("Requested by", requester);
  const filters = [
    h("div", "pair", choice("Outcome", OUTCOMES, "outcome"), capabilityChoice()),
    h(
      "div",
      "pair",
      labelled("From", h("input", { type: "date", name: "from" })),
      labelled("Until", h("input", { type: "date", name: "until" })),
    ),
    requestedBy,
    h("label", "check", h("input", { type: "checkbox", name: "changes" }), "Leave out reads"),
  ];
  connection.watch(() => (search.hidden = requestedBy.hidden = role() === "observer"));
  // Built open and then closed, since its fields must be in the form from the start.
  const folded = fold("Filters", () => filters, true);
  folded.open = false;
  return fill(filterForm(onChange), search, folded);
}

/** @param {HTMLFormElement} form @param {Record<string, string>} query */
function showQuery(form, query) {
  for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
    if (field.type === "checkbox") field.checked = field.name in query;
    else field.value = query[field.name] ?? "";
    if (field.name in query) field.closest("details")?.toggleAttribute("open", true);
  }
}

/** @param {HistoryPage} page @param {Record<string, string>} query */
function countOf({ total }, { cursor, ...filter }) {
  const count = counted(total, "action") + (Object.keys(filter).length > 0 ? " found" : "");
  if (cursor) return `${count}; this is an older page`;
  return total > 1 ? `${count}, the latest first` : count;
}

/** @param {HistoryPage} page @param {Record<string, string>} query */
function pageView({ rows, cursor: older }, query) {
  const { cursor, ...filter } = query;
  const links = rows.map((row) => historyRow(row, addressOf(query, row.id)));
  return [
    rows.length > 0
      ? h("div", "rows", links)
      : emptyState("history", "Nothing found", "Search finds titles, file names, objectives, errors and reasons."),
    h(
      "div",
      "pager",
      cursor && h("a", { class: "button", href: addressOf(filter) }, "Latest"),
      older && h("a", { class: "button older", href: addressOf({ ...filter, cursor: older }) }, "Older"),
    ),
  ];
}
