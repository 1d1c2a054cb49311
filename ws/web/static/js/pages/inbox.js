// Open actions by requester, beside the one that is being read. A row that ends stays and says so
// until the list is next opened, and new rows join the end of their group.

import { plainCards } from "../cards/card.js";
import { historyRow } from "../cards/rows.js";
import { fill, h } from "../dom.js";
import { connection, events, isElsewhere, isOnline, poll, refreshActions, request, role, throttled } from "../host.js";
import { icon } from "../icons.js";
import { isOpen, job } from "../jobs.js";
import { counted, emptyState, failure, pageHead, scroller, slot } from "../parts.js";
import { Signal } from "../signal.js";
import { actionPane, markChosen } from "./action.js";
import { declineAllButton } from "./decline.js";
import { inboxFilter } from "./filter.js";
import { groupedRows } from "./groups.js";

/** @import { InboxFilter } from "../../ancient.js" */
/** @import { Action, Card, Queue } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

const ENDED_ROW_LIMIT = 50;
const FINISHED_LIMIT = 5;

/** How many actions are open. */
export const waiting = new Signal(0);

/** @returns {Page} */
export function inboxPage() {
  const next = h("a", "onward", "Next", icon("next"));
  const [list, detail] = [openList(showNext), actionPane("Inbox", next)];
  const element = h("div", "page split", list.element, detail.element);
  /** @type {string | undefined} */
  let chosen;

  function showNext() {
    const id = chosen && list.after(chosen);
    next.hidden = !id;
    next.href = `#/action/${id}`;
    markChosen(list.element, chosen);
  }

  return {
    element,
    show(id) {
      chosen = id;
      element.classList.toggle("reading", Boolean(id));
      if (!id) list.tidy();
      detail.show(id, "#/inbox");
      showNext();
    },
  };
}

/** @param {InboxFilter} filter @param {number} pages */
async function fetchOpen(filter, pages) {
  /** @type {Card[]} */
  const cards = [];
  /** @type {Queue | undefined} */
  let queue;
  do {
    const options = { ...filter, brief: true, group: !queue };
    const reply = await request((client) => client.inbox(queue?.cursor, options));
    const page = reply.cards.find((card) => card.kind === "queue");
    queue = page && { ...page, requesters: queue?.requesters ?? page.requesters };
    cards.push(...reply.cards);
  } while (--pages > 0 && queue?.cursor);
  return { queue, cards, actions: cards.filter((card) => card.kind === "action") };
}

/** @param {Action} action */
const hasLapsed = ({ expires_at }) => Date.parse(expires_at ?? "") < Date.now();

/** @param {() => void} onChange */
function openList(onChange) {
  const [summary, notices, tools, finished] = [slot(h("span")), slot(), slot(h("div", "list-tools")), slot()];
  const [rows, outcome] = [groupedRows(), h("div", { class: "stack", role: "status" })];
  const filter = inboxFilter(restart);
  const more = h("button", { class: "button", hidden: true, onclick: showMore }, "Show more");
  const element = scroller("Open actions", pageHead("Inbox", summary.element), filter.element, [
    tools.element,
    outcome,
    notices.element,
    rows.element,
    more,
    finished.element,
  ]);
  /** What the list is to show. It is replaced on each change, so that a reply to an earlier one can be told apart. */
  let view = { filter: filter.read(), pages: 1, fresh: true };
  // After a gap in the events, any action on show may have changed.
  let missedEvents = false;
  /** @param {string} text */
  const summarize = (text) => summary.show(text, () => text);

  const refresh = throttled(300, async () => {
    if (!isOnline()) return;
    const asked = view;
    const filtered = Object.keys(asked.filter).length > 0;
    try {
      const found = await fetchOpen(asked.filter, asked.pages);
      const all = filtered ? (await fetchOpen({}, 1)).queue : found.queue;
      if (asked !== view) return;
      if (found.queue?.available && all) show(found.queue, all, found.actions);
      else showProblem(plainCards(found.cards));
      const [listed, afterGap] = [new Set(found.actions.map(({ id }) => id)), missedEvents];
      await refreshActions(
        (action) => !listed.has(action.id) && (afterGap || isElsewhere(action) || hasLapsed(action)),
      );
      missedEvents &&= !afterGap;
      onChange();
      await showFinished(filtered);
    } catch (error) {
      if (isOnline()) showProblem([failure(error)]);
    }
  });

  /** @param {Queue} found @param {Queue} all @param {Action[]} actions */
  function show(found, all, actions) {
    if (view.fresh) rows.clear();
    view.fresh = false;
    rows.add(actions);
    if (rows.ended().length > ENDED_ROW_LIMIT) rows.dropEnded();
    waiting.set(all.total);
    filter.offer(all);
    more.hidden = !found.cursor;
    summarize(all.total > 0 ? `${counted(all.total, "open action")}, oldest first` : "Nothing is open");

    const matches = found !== all && `${found.total.toLocaleString()} found`;
    tools.show([matches, found.requesters], () => [
      matches && h("span", "muted", matches),
      matches && h("button", { class: "link", onclick: filter.clear }, "Show all"),
      declineAllButton(found, (views) => {
        restart();
        fill(outcome, views);
      }),
    ]);
    const clear = all.total === 0 && rows.ids().length === 0;
    notices.show(
      clear,
      () => clear && emptyState("check", "All clear", "Requests from you and your agents wait here for a decision."),
    );
  }

  /** @param {HTMLElement[]} views */
  function showProblem(views) {
    summarize("The queue cannot be read, so it may not be empty.");
    notices.show(views[0]?.textContent, () => views);
  }

  /** @param {boolean} filtered */
  async function showFinished(filtered) {
    if (filtered || !element.offsetParent) return finished.show([], () => undefined);
    const { cards } = await request((client) => client.history({ changes: role() !== "observer" }));
    const lately = (cards.find((card) => card.kind === "history")?.rows ?? [])
      .filter((row) => !isOpen(row) && !rows.ids().includes(row.id))
      .slice(0, FINISHED_LIMIT);
    const links = () => lately.map((row) => historyRow(row, `#/action/${row.id}`));
    finished.show(
      lately,
      () => lately.length > 0 && [h("h2", "eyebrow", "Finished lately"), h("div", "rows", links())],
    );
  }

  function restart() {
    view = { filter: filter.read(), pages: 1, fresh: true };
    fill(outcome);
    refresh();
  }

  function showMore() {
    view = { ...view, pages: view.pages + 1 };
    refresh();
  }

  summarize("Loading…");
  poll.watch(refresh);
  connection.watch(({ state }) => {
    if (state !== "offline") return;
    missedEvents = true;
    summarize("Offline: this list may be out of date");
  });
  events.watch((card) => card?.kind === "action" && !(card.state === "executing" && card.steps_done) && refresh());

  return {
    element,
    tidy() {
      rows.dropEnded();
      fill(outcome);
      refresh();
    },
    /** The next action that waits for a decision here, going round to the first. @param {string} id */
    after(id) {
      const [ids, at] = [rows.ids(), rows.ids().indexOf(id)];
      return [...ids.slice(at + 1), ...ids.slice(0, Math.max(at, 0))].find((other) => {
        const { action } = job(other).value;
        return action?.state === "awaiting_lich" && !isElsewhere(action);
      });
    },
  };
}
