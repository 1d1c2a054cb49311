// Shows a review's whole plan. No parameter or diff is cut short, and the controls come only after all of it.

import { h } from "../dom.js";
import { callout, counted, facts, fold, literal } from "../parts.js";
import { withShortDigests } from "../prose.js";
import { diffView } from "./diff.js";

/** @import { Change, Param, PlannedStep, Review } from "../../cards.js" */

/** @param {Review} review @param {string} title The heading that the plan stands under. */
export function planView(review, title) {
  const done = review.steps_done ?? 0;
  const numbered = done > 0 || review.steps.length > 1;
  const steps = review.steps.map((step, index) =>
    h(
      "li",
      "",
      numbered && h("span", { class: "marker", "aria-hidden": "true" }, String(done + index + 1)),
      h("div", "stack", (numbered || step.summary !== title) && h("h3", "prose", step.summary), stepBody(step)),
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

/** @param {PlannedStep} step */
function stepBody(step) {
  const targets = step.targets?.length && step.targets.map((target) => h("div", "", literal(target)));
  // The host's own diff of a write holds every line that changes, so the whole new file can be a tap away.
  const compared = step.capability === "files_write" && step.diff?.includes("\n@@");
  const content = compared ? step.params?.find(({ name }) => name === "content") : undefined;
  return [
    step.diff && diffView(step.diff),
    facts([...exact(step.params?.filter((param) => param !== content)), ["Affects", targets], ["Undo", step.undo]]),
    content && fold("The whole new content", h("p", "", literal(content.value))),
    fold(
      "How it runs and what is rechecked",
      facts([["Capability", literal(step.capability)], ...exact(step.via)]),
      step.facts?.length && [h("p", "eyebrow", "Rechecked before it runs"), facts(exact(step.facts))],
    ),
  ];
}

/** @param {Param[]} [params] @returns {[string, HTMLElement][]} */
function exact(params = []) {
  return params.map(({ name, value }) => [name, literal(value)]);
}
