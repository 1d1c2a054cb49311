// Small pieces that cards and pages share.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { withCode, withLinks } from "./prose.js";
import { timeOf } from "./time.js";

/** @import { Row } from "../cards.js" */
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/** @typedef {"good" | "warning" | "bad" | "busy" | "neutral"} Tone */
/** @typedef {{ tone: Tone, icon: IconName, label: string }} Badge */

/** @param {Badge} badge */
export function chip(badge) {
  return h("span", `chip ${badge.tone}`, icon(badge.icon), capitalized(badge.label));
}

/** @param {Tone} tone @param {string} title @param {...Child} body */
export function callout(tone, title, ...body) {
  const mark = icon(tone === "warning" || tone === "bad" ? "alert" : "info");
  return h("div", `callout ${tone}`, mark, h("div", "", h("strong", "", withCode(title)), ...body));
}

/** @param {unknown} error */
export function failure(error) {
  return callout("bad", capitalized(error instanceof Error ? error.message : String(error)));
}

/**
 * Builds its body when first opened, so that a review of thousands of steps costs only what is read.
 * @param {Child} summary @param {() => Child} build @param {boolean} [open]
 */
export function fold(summary, build, open = false) {
  const body = h("div", "stack", open && build());
  const ontoggle = () => body.hasChildNodes() || fill(body, build());
  return h("details", { class: "fold", open, ontoggle }, h("summary", "", icon("next"), summary), body);
}

/** @param {Child} label @param {HTMLElement} control @param {Child} [hint] */
export function labelled(label, control, hint) {
  return h("label", "field", h("span", "field-name", label), control, hint && h("span", "hint", hint));
}

/** @param {string} label @param {Record<string, string>} options Their labels, by value. @param {string} [name] */
export function choice(label, options, name) {
  const items = Object.entries(options).map(([value, text]) => h("option", { value }, text));
  return h("select", { name, "aria-label": label }, items);
}

/** @param {string} label */
export function searchBox(label) {
  const typing = { autocapitalize: "none", autocomplete: "off", enterkeyhint: "search" };
  return h("input", { type: "search", name: "search", placeholder: label, "aria-label": label, ...typing });
}

/** The host's rows, in its order and words. @param {Row[]} [rows] */
export function rowFacts(rows = []) {
  return facts(rows.map((row) => [row.label ?? "", h("span", row.tone ? `tinted ${row.tone}` : "", rowValue(row))]));
}

/** @param {Row} row */
export function rowValue({ value, at }) {
  return [...withLinks(value), value && at && ", ", at && timeOf(at)];
}

/** A list of named values; those without a value are left out. @param {[string, Child][]} entries */
export function facts(entries) {
  const rows = entries.filter(([, value]) => value);
  return (
    rows.length > 0 &&
    h(
      "dl",
      "facts",
      rows.map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value))),
    )
  );
}

/** An exact value, whole and wrapped. @param {string} text */
export function literal(text) {
  return text === "" ? h("em", "muted", "empty") : h("code", "literal", text);
}

/** @param {IconName} name @param {string} title @param {...Child} body */
export function emptyState(name, title, ...body) {
  return h("div", "empty", icon(name), h("h2", "", title), h("p", "", ...body));
}

/** @param {string} title @param {Child} [subtitle] */
export function pageHead(title, subtitle) {
  return h("header", "page-head", h("h1", { tabindex: -1 }, title), subtitle && h("p", "muted", subtitle));
}

/** A region that scrolls by itself, and so must be reachable by keyboard. @param {string} label @param {...Child} body */
export function scroller(label, ...body) {
  return h("section", { class: "scroller", tabindex: 0, "aria-label": label }, h("div", "column", ...body));
}

/** Changes an element's children only if the key has changed, so that polling disturbs neither focus nor reading. @param {HTMLElement} [element] */
export function slot(element = h("div", "stack")) {
  let shown = "";
  return {
    element,
    /** @param {unknown} key @param {() => Child} build */
    show(key, build) {
      const wanted = JSON.stringify([key]);
      if (wanted !== shown) fill(element, build());
      shown = wanted;
    },
  };
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export const capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** Turns `topology_inspection` into "Topology inspection". @param {string} name */
export const words = (name) => capitalized(name.replace(/[_.]/g, " "));
