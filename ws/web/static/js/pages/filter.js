// The inbox's search box and filters.

import { fill, h } from "../dom.js";
import { catalog, role } from "../host.js";
import { choice, searchBox, slot } from "../parts.js";

/** @import { InboxFilter } from "../../ancient.js" */
/** @import { Queue } from "../../cards.js" */

const STATES = { "": "Any state", awaiting_lich: "To decide", approved: "To run", executing: "Running" };

/** The fields of a form that are filled in. @param {HTMLFormElement} form @returns {Record<string, string>} */
export function filledFields(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value));
}

/** A form that acts as it is edited. Enter only puts a phone's keyboard away. @param {() => void} onChange */
export function filterForm(onChange) {
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    if (matchMedia("(pointer: coarse)").matches) /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  }
  return h("form", { class: "filters", role: "search", oninput: onChange, onsubmit });
}

/** A choice among the catalog's capabilities. */
export function capabilityChoice() {
  const select = choice("Capability", {}, "capability");
  catalog.watch((latest) => {
    const names = new Set([select.value, ...(latest?.capabilities ?? []).map(({ name }) => name)].filter(Boolean));
    const options = [...names].map((name) => h("option", { selected: name === select.value }, name));
    fill(select, h("option", { value: "" }, "Any capability"), options);
  });
  return select;
}

/** @param {() => void} onChange */
export function inboxFilter(onChange) {
  const search = searchBox("Search requests");
  const requester = h("input", { type: "hidden", name: "requester" });
  const chips = slot(h("div", { class: "suggestions", role: "group", "aria-label": "Requester" }));
  const choices = h("div", "pair", choice("State", STATES, "state"), capabilityChoice());
  const element = fill(filterForm(onChange), search, choices, requester, chips.element);
  element.hidden = true;
  const read = () => /** @type {InboxFilter} */ (filledFields(element));

  /** @param {{ name: string, count: number }} group */
  function chip({ name, count }) {
    const pressed = requester.value === name;
    function onclick() {
      requester.value = pressed ? "" : name;
      onChange();
    }
    const attributes = { type: "button", class: "suggestion", "aria-pressed": String(pressed), onclick };
    return h("button", attributes, name, " ", h("strong", "", count.toLocaleString()));
  }

  return {
    element,
    read,
    clear() {
      element.reset();
      for (const field of [requester, ...element.querySelectorAll("select")]) field.value = "";
      onChange();
    },
    /** Offers what is worth filtering by. @param {Queue} all The whole inbox. */
    offer({ total, requesters = [] }) {
      element.hidden = total < 2 && Object.keys(read()).length === 0;
      search.hidden = role() === "observer";
      chips.show([requesters.map(({ name, count }) => [name, count]), requester.value], () =>
        requesters.length > 1 ? requesters.map(chip) : undefined,
      );
    },
  };
}
