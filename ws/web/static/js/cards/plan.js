// Shows a review's whole plan. No parameter or diff is cut short, and the controls come only after all of it.

import { h } from "../dom.js";
import { callout, counted, facts, fold, literal } from "../parts.js";
import { withShortDigests } from "../prose.js";
import { diffView } from "./diff.js";

/** @import { Change, Param, PlannedStep, Review } from "../../cards.js" */
/** @import { Child } from "../dom.js" */

/** @param {Review} review @param {string} title The heading that the plan stands under. */
export function planView(review, title) {
  const done = review.steps_done ?? 0;
  const numbered = done > 0 || review.steps.length > 1;
  const steps = review.steps.map((step, index) =>
    h(
      "li",
      "",
      numbered && h("span", { class: "marker", "aria-hidden": "true" }, String(done + index + 1)),
      h(
        "div",
        "stack",
        (numbered || step.summary !== title) && h("h3", "prose", step.summary),
        stepBody(step, review.steps[index - 1]),
      ),
    ),
  );
  return h(
    "div",
    "stack",
    reason(review),
    done > 0 &&
      h("p", "muted", `${counted(done, "step")} already ran and will not run again. This review covers the rest.`),
    h("ol", { class: `steps ${numbered ? "numbered" : ""}`, start: done + 1 }, steps),
  );
}

/** @param {Review} review */
function reason({ note, changes }) {
  if (!changes?.length) return note && callout("neutral", note);
  return callout("warning", "Changed since you approved it", h("p", "prose", note), changes.map(change));
}

/** @param {Change} change */
function change({ subject, was, now }) {
  /** @param {string} text */
  const value = (text) => h("code", "literal", withShortDigests(text));
  return h(
    "div",
    "change",
    h("p", "prose", subject),
    facts([
      ["Was", value(was)],
      ["Now", value(now)],
    ]),
  );
}

/** @param {PlannedStep} step @param {PlannedStep} [previous] */
function stepBody(step, previous) {
  const { capability, params = [], diff } = step;
  const targets = step.targets?.length && step.targets.map((target) => h("div", "", literal(target)));
  const checked =
    step.facts?.length && h("div", "checked", h("p", "eyebrow", "Rechecked before it runs"), facts(exact(step.facts)));
  // The host's own diff of a write holds every line that changes, so the whole file and its digest can be a tap away.
  const compared = capability === "files_write" && Boolean(diff?.includes("\n@@"));
  const content = compared ? params.find(({ name }) => name === "content") : undefined;
  const repeated = params.length > 1 && !compared && JSON.stringify(params) === JSON.stringify(previous?.params);

  /** @type {[string, Child][]} */
  const given = repeated
    ? [["Parameters", "As in the step before"]]
    : exact(params.filter((param) => param !== content && !(compared && isTarget(param, step))));
  return [
    diff && diffView(diff),
    facts([...given, ["Affects", targets], ["Undo", step.undo]]),
    !compared && checked,
    content && fold("The whole new content", h("p", "", literal(content.value))),
    fold("How it runs", facts([["Capability", literal(capability)], ...exact(step.via)]), compared && checked),
  ];
}

/** Whether a parameter is the very path that "Affects" shows. @param {Param} param @param {PlannedStep} step */
function isTarget({ name, value }, { targets }) {
  return name === "path" && targets?.includes(`file ${value}`);
}

/** @param {Param[]} [params] @returns {[string, HTMLElement][]} */
function exact(params = []) {
  return params.map(({ name, value }) => [name, literal(value)]);
}
