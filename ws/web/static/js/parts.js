// Small pieces that cards and pages share.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { withCode } from "./prose.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/** @typedef {"good" | "warning" | "bad" | "busy" | "neutral"} Tone */
/** @typedef {{ tone: Tone, icon: IconName, label: string }} Badge */

/** @param {Badge} badge */
export function chip(badge) {
  return h("span", `chip ${badge.tone}`, icon(badge.icon), badge.label);
}

/** @param {Tone} tone @param {string} title @param {...Child} body */
export function callout(tone, title, ...body) {
  const mark = icon(tone === "warning" || tone === "bad" ? "alert" : "info");
  return h("div", `callout ${tone}`, mark, h("div", "", h("strong", "", withCode(title)), ...body));
}

/** @param {unknown} error */
export function failure(error) {
  return callout("bad", error instanceof Error ? error.message : String(error));
}

/** @param {string} summary @param {...Child} body */
export function fold(summary, ...body) {
  return h("details", "fold", h("summary", "", icon("next"), summary), ...body);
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

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** Turns `topology_inspection` into "Topology inspection". @param {string} name */
export function words(name) {
  return name.replace(/[_.]/g, " ").replace(/^./, (first) => first.toUpperCase());
}
