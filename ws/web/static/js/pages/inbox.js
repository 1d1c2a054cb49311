// Open actions, a page at a time, beside the one that is being read. Rows never move while the
// list is in view: one that ends stays and says so, and new ones join at the bottom.

import { plainCards } from "../cards/card.js";
import { jobCard, jobRow } from "../cards/job.js";
import { fill, h } from "../dom.js";
import { connection, events, isOnline, request, throttled } from "../host.js";
import { icon } from "../icons.js";
import { isOpen, job, jobIds, stateOf } from "../jobs.js";
import { counted, emptyState, failure, pageHead, scroller } from "../parts.js";
import { Signal } from "../signal.js";

/** @import { Page } from "../shell.js" */

const ROW_LIMIT = 100;
const FINISHED_LIMIT = 10;

/** How many actions are open. */
export const waiting = new Signal(0);

/** @returns {Page} */
export function inboxPage() {
  const list = openList();
  const detail = detailPane();
  const element = h("div", "page split", list.element, detail.element);
  return {
    element,
    show(id) {
      if (!id) list.tidy();
      element.classList.toggle("reading", Boolean(id));
      list.select(id);
      detail.show(id);
    },
  };
}

function openList() {
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  /** The cursor of each page up to the one shown. @type {(string | undefined)[]} */
  const cursors = [undefined];
  /** @type {string | undefined} */
  let selected;
  /** Newest first. @type {string[]} */
  let finished = [];

  const summary = h("span", "", "Loading…");
  const [notices, open, pager, recent] = [h("div", "stack"), h("div", "rows"), h("div", "pager"), h("div", "stack")];
  const element = scroller("Open actions", pageHead("Inbox", summary), notices, open, pager, recent);

  const refresh = throttled(300, async () => {
    const cursor = cursors.at(-1);
    const { cards } = await request((client) => client.inbox(cursor));
    const queue = cards.find((card) => card.kind === "queue");
    if (cursor !== cursors.at(-1)) return;
    if (!queue?.available) {
      fill(summary, "The queue cannot be read, so it may not be empty.");
      fill(notices, plainCards(cards));
      return;
    }
    const ids = jobIds(cards);
    if (rows.size >= ROW_LIMIT) dropEnded();
    for (const id of ids.filter((id) => !rows.has(id))) rows.set(id, open.appendChild(jobRow(id)));
    waiting.set(queue.total);
    fill(summary, queue.total > 0 ? `${counted(queue.total, "open action")}, oldest first` : "Nothing is open");
    showPager(queue.cursor);
    showRest();
  });

  /** @param {string | undefined} next */
  function showPager(next) {
    /** @param {string} label @param {boolean} enabled @param {() => unknown} move */
    const button = (label, enabled, move) =>
      h("button", { class: "button", disabled: !enabled, onclick: () => turnPage(move) }, label);
    const state = `${cursors.length} ${next}`;
    if (pager.dataset.state === state) return;
    pager.dataset.state = state;
    fill(
      pager,
      (next || cursors.length > 1) && [
        button("Previous", cursors.length > 1, () => cursors.pop()),
        h("span", "muted", `Page ${cursors.length}`),
        button("Next", Boolean(next), () => cursors.push(next)),
      ],
    );
  }

  /** @param {() => unknown} move */
  function turnPage(move) {
    move();
    rows.clear();
    fill(open);
    fill(pager).dataset.state = "";
    element.focus();
    refresh();
  }

  function showRest() {
    const clear = rows.size === 0 && waiting.value === 0;
    fill(
      notices,
      clear && emptyState("check", "All clear", "Requests from you and your agents wait here for a decision."),
    );
    const ids = finished.filter((id) => !rows.has(id) && stateOf(job(id).value));
    if (recent.dataset.ids !== ids.join()) {
      recent.dataset.ids = ids.join();
      fill(recent, ids.length > 0 && [h("h2", "eyebrow", "Finished lately"), h("div", "rows", ids.map(jobRow))]);
    }
    select(selected);
  }

  function dropEnded() {
    for (const [id, row] of rows) {
      if (isOpen(job(id).value)) continue;
      row.remove();
      rows.delete(id);
    }
  }

  /** @param {string | undefined} id */
  function select(id) {
    selected = id;
    for (const link of element.querySelectorAll("a")) link.ariaCurrent = link.dataset.action === id ? "true" : null;
  }

  connection.watch(({ state }) => {
    if (state === "online") refresh();
    else if (state === "offline") fill(summary, "Offline: this list may be out of date");
  });
  events.watch((card) => {
    if (card?.kind !== "action") return;
    if (!isOpen(job(card.id).value)) finished = [...new Set([card.id, ...finished])].slice(0, FINISHED_LIMIT);
    refresh();
  });

  return {
    element,
    select,
    tidy() {
      dropEnded();
      if (isOnline()) refresh();
    },
  };
}

function detailPane() {
  const [body, notices] = [h("div", "stack"), h("div", "stack")];
  const heading = h("h1", { class: "sr-only", tabindex: -1 }, "Action");
  const back = h("a", { class: "back", href: "#/inbox" }, icon("back"), "Inbox");
  const element = scroller("Chosen action", back, heading, body, notices);
  /** @type {string | undefined} */
  let shown;

  async function load() {
    const id = shown;
    if (!id || !isOnline()) return;
    const problems = await request((client) => client.status(id)).then(
      ({ cards }) => plainCards(cards),
      (error) => [failure(error)],
    );
    if (id !== shown) return;
    fill(notices, problems);
    if (!body.hasChildNodes()) render();
  }

  function render() {
    if (!shown) fill(body, emptyState("gate", "Nothing chosen", "Choose an action to read its whole plan."));
    else fill(body, stateOf(job(shown).value) && jobCard(shown));
  }

  connection.watch(load);
  return {
    element,
    /** @param {string | undefined} id */
    show(id) {
      shown = id;
      heading.hidden = !id;
      render();
      fill(notices, !body.hasChildNodes() && h("p", "muted", "Waiting for the host…"));
      element.scrollTop = 0;
      load();
    },
  };
}
