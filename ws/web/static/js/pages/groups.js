import { jobRow } from "../cards/rows.js";
import { h } from "../dom.js";
import { isOpen, job } from "../jobs.js";

/** @import { Action } from "../../cards.js" */

/** Live rows under a heading for each requester. */
export function groupedRows() {
  const element = h("div", "stack groups");
  /** @type {Map<string, { section: HTMLElement, list: HTMLElement, rows: Map<string, HTMLElement> }>} */
  const groups = new Map();
  const ids = () => [...groups.values()].flatMap(({ rows }) => [...rows.keys()]);
  const ended = () => ids().filter((id) => !isOpen(job(id).value.action ?? { state: "expired" }));

  /** @param {string} requester */
  function groupOf(requester) {
    const known = groups.get(requester);
    if (known) return known;
    const list = h("div", "rows");
    const section = element.appendChild(h("div", "stack", h("h2", "eyebrow", `From ${requester}`), list));
    const group = { section, list, rows: new Map() };
    groups.set(requester, group);
    return group;
  }

  /** @param {string[]} gone */
  function drop(gone) {
    for (const [requester, { section, rows }] of groups) {
      for (const id of gone) {
        rows.get(id)?.remove();
        rows.delete(id);
      }
      if (rows.size === 0 && groups.delete(requester)) section.remove();
    }
  }

  return {
    element,
    ids,
    ended,
    /** @param {Action[]} actions */
    add(actions) {
      for (const { id, requester } of actions) {
        const { list, rows } = groupOf(requester);
        if (!rows.has(id)) rows.set(id, list.appendChild(jobRow(id)));
      }
    },
    dropEnded: () => drop(ended()),
    clear: () => drop(ids()),
  };
}
