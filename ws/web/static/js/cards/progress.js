// Shows how far an action has got, keeping what a tool said apart from what was seen afterwards.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { facts } from "../parts.js";
import { withShortDigests } from "../prose.js";

/** @import { Action, StepStatus } from "../../cards.js" */

const MARKS = /** @type {const} */ ({ pending: undefined, running: "spinner", done: "check", failed: "cross" });

/** @param {Action} action @param {string} title The heading that the steps stand under. */
export function progressView({ steps = [], result }, title) {
  if (steps.length === 1 && steps[0].summary === title) return [...details(steps[0], result), resultView(result)];
  const items = steps.map((step, index) => {
    const mark = MARKS[step.state];
    return h(
      "li",
      step.state,
      h("span", { class: "marker", "aria-hidden": "true" }, mark ? icon(mark) : String(index + 1)),
      h("div", "stack", h("h3", "prose", step.summary, h("span", "sr-only", `: ${step.state}`)), details(step, result)),
    );
  });
  return [items.length > 0 && h("ol", "steps numbered", items), resultView(result)];
}

/** @param {StepStatus} step @param {string} result */
function details({ state, progress, percent, observed, reported }, result) {
  if (state === "running") {
    const bar = percent && h("progress", { max: 100, value: percent, "aria-label": "Progress" });
    return [
      h(
        "div",
        "meter",
        bar,
        h("span", "prose muted", progress || "Working…"),
        percent && h("span", "muted", `${percent}%`),
      ),
    ];
  }
  return [
    facts([
      ["Observed", observed && withShortDigests(observed)],
      ["Reported", reported !== result && reported],
    ]),
  ];
}

/** @param {string} result */
function resultView(result) {
  const text = h("pre", { class: "result", tabindex: 0 }, result);
  return result && h("figure", "output", h("figcaption", "eyebrow", "Result"), text);
}
