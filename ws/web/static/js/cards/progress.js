// Shows how far an action has got, keeping what a tool said apart from what was seen afterwards.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { counted, rowFacts } from "../parts.js";

/** @import { Action, StepState, StepStatus } from "../../cards.js" */
/** @import { IconName } from "../icons.js" */

/** @type {Partial<Record<StepState, IconName>>} */
const MARKS = { running: "spinner", done: "check", failed: "cross", skipped: "dash", unknown: "alert" };

// A longer plan shows a count, and only the steps that are running or went wrong.
const LISTED_STEPS = 12;
const ROUTINE = ["pending", "done", "skipped"];

/** @param {Action} action */
export function progressView({ title, steps = [], step_count = 0, steps_done = 0, first_step = 0, result }) {
  if (step_count === 1 && steps[0].summary === title) return [...details(steps[0]), resultView(result)];
  const long = step_count > LISTED_STEPS;
  const items = steps.flatMap((step, index) =>
    long && ROUTINE.includes(step.state) ? [] : stepView(step, first_step + index + 1),
  );
  return [
    long && meter(steps_done, step_count, `${steps_done.toLocaleString()} of ${counted(step_count, "step")} done`),
    items.length > 0 && h("ol", "steps numbered", items),
    !long && resultView(result),
  ];
}

/** @param {StepStatus} step @param {number} number */
function stepView(step, number) {
  const mark = MARKS[step.state];
  const evident = step.state === "done" || step.state === "running";
  const status = h("span", evident ? "sr-only" : "step-status", ` ${step.status}`);
  return h(
    "li",
    { class: step.state, value: number },
    h("span", { class: "marker", "aria-hidden": "true" }, mark ? icon(mark) : String(number)),
    h("div", "stack", h("h3", "prose", step.summary, status), details(step)),
  );
}

/** @param {StepStatus} step */
function details({ state, percent, rows }) {
  return [state === "running" && percent && meter(percent, 100, `${percent}%`), rowFacts(rows)];
}

/** @param {number} value @param {number} max @param {string} label */
function meter(value, max, label) {
  return h("div", "meter", h("progress", { max, value, "aria-label": "Progress" }), h("span", "muted", label));
}

/** @param {string} result */
function resultView(result) {
  const text = h("pre", { class: "result", tabindex: 0 }, result);
  return result && h("figure", "output", h("figcaption", "eyebrow", "Result"), text);
}
