// An action as one row of a list, which leads to its page.

import { h, live } from "../dom.js";
import { isElsewhere } from "../host.js";
import { icon } from "../icons.js";
import { job } from "../jobs.js";
import { chip, slot } from "../parts.js";
import { timeAgo, timeLeft, timeOf } from "../time.js";

/** @import { Action, HistoryRow, State, Tone } from "../../cards.js" */
/** @import { Child } from "../dom.js" */
/** @import { IconName } from "../icons.js" */

/** @type {Record<State, IconName>} */
const ICONS = {
  awaiting_lich: "gate",
  approved: "play",
  executing: "spinner",
  completed: "check",
  declined: "cross",
  expired: "clock",
  unavailable: "alert",
  failed: "alert",
};

/** The host's words for where an action stands. @param {{ state: State, status?: string, tone?: Tone }} action */
export function statusChip({ state, status = state, tone }) {
  const underWay = state === "approved" || state === "executing";
  const mark = state === "failed" && !tone ? "cross" : ICONS[state];
  return chip({ tone: tone ?? (underWay ? "busy" : "neutral"), icon: mark, label: status });
}

/** @param {Action} action */
export const timing = ({ expires_at, updated_at }) => (expires_at ? timeLeft(expires_at) : timeAgo(updated_at));

/** It follows the action. @param {string} id */
export function jobRow(id) {
  const link = slot(h("a", { class: "row", href: `#/action/${id}`, "data-action": id }));
  /** @param {Action} action */
  function content(action) {
    const where = isElsewhere(action) && ` in ${action.channel}`;
    const why = action.stated_objective && ` · ${action.stated_objective}`;
    return rowContent(action, timing(action), [h("strong", "", action.requester), where, why]);
  }
  return live(
    () => job(id).watch(({ action }) => link.show([action?.status, action?.review], () => action && content(action))),
    link.element,
  );
}

/** @param {HistoryRow} row @param {string} href */
export function historyRow(row, href) {
  const said = row.error || row.reason || (row.objective !== row.title && row.objective);
  const note = [h("strong", "", row.requester), said && ` · ${said}`];
  return h("a", { class: "row", href, "data-action": row.id }, rowContent(row, timeOf(row.updated_at), note));
}

/** @param {Action | HistoryRow} action @param {HTMLElement} time @param {Child} note */
function rowContent(action, time, note) {
  return [
    h("span", "status-line", statusChip(action), time),
    h("span", "row-text", h("span", "row-title", action.title), h("span", "row-note", note)),
    icon("next"),
  ];
}
