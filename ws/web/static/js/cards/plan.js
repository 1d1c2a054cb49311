// Shows a review's whole plan, in the host's order and words. No parameter or diff is cut short.

import { h } from "../dom.js";
import { callout, counted, facts, fold, literal, rowFacts } from "../parts.js";
import { diffView } from "./diff.js";
import { treeView } from "./tree.js";

/** @import { Param, Part, PlannedStep, Review, Section } from "../../cards.js" */

// The steps that the tree stands for are unfolded this many at a time.
const STEPS_PER_FOLD = 100;

/** @param {Review} review */
export function planView(review) {
  const { heading, summary, lead = [], tree, steps } = review;
  const all = [...steps.keys()];
  const beyondTree = all.filter((index) => !steps[index].in_tree && !steps[index].diff_in_tree);
  return h(
    "div",
    "stack",
    summary && summary !== heading && h("p", "prose", summary),
    lead.map(leadSection),
    tree && treeView(tree, steps),
    tree && beyondTree.length > 0 && h("h3", "eyebrow", beyondTree.length < all.length ? "Further steps" : "Steps"),
    beyondTree.length > 0 && stepList(review, beyondTree),
    beyondTree.length < all.length && fold(`All ${counted(all.length, "step")} in full`, () => inFolds(review, all)),
  );
}

/** @param {Section} section */
function leadSection({ title, rows }) {
  return title ? callout("warning", title, rowFacts(rows)) : rowFacts(rows);
}

/** @param {Review} review @param {number[]} indexes */
function inFolds(review, indexes) {
  if (indexes.length <= STEPS_PER_FOLD) return stepList(review, indexes);
  return indexes
    .filter((index) => index % STEPS_PER_FOLD === 0)
    .map((start) => {
      const some = indexes.slice(start, start + STEPS_PER_FOLD);
      const first = (review.steps_done ?? 0) + start + 1;
      return fold(`Steps ${first} to ${first + some.length - 1}`, () => stepList(review, some));
    });
}

/** @param {Review} review @param {number[]} indexes */
function stepList({ heading, steps, steps_done = 0, step_layout = [] }, indexes) {
  const numbered = steps_done > 0 || steps.length > 1;
  const items = indexes.map((index) => {
    const [step, number] = [steps[index], steps_done + index + 1];
    const title = step.title ?? step.summary;
    return h(
      "li",
      { value: number },
      numbered && h("span", { class: "marker", "aria-hidden": "true" }, String(number)),
      h("div", "stack", (numbered || title !== heading) && h("h3", "prose", title), stepBody(step, step_layout)),
    );
  });
  return h("ol", numbered ? "steps numbered" : "steps", items);
}

/** @param {PlannedStep} step @param {Part[]} layout */
function stepBody(step, layout) {
  // Beside such a diff, the content and the file's name would only be said twice.
  const repeats = (/** @type {Param} */ { name, value }) =>
    name === step.in_diff || step.diff?.includes(`\n+++ ${value}\n@@`);
  const inDiff = (step.in_diff && step.params?.filter(repeats)) || [];
  const shown = { ...step, params: step.params?.filter((param) => !inDiff.includes(param)) };
  /** @param {boolean} folded */
  const parts = (folded) =>
    layout.filter((part) => Boolean(part.folded) === folded).map((part) => partView(shown, part));
  return [...parts(false), fold("Details", () => [namedValues(inDiff), ...parts(true)])];
}

/** @param {PlannedStep} step @param {Part} part */
function partView(step, { field, label, style }) {
  const value = /** @type {string | (string | Param)[] | undefined} */ (step[/** @type {keyof PlannedStep} */ (field)]);
  if (!value?.length) return undefined;
  const values = [value].flat();
  const named = values.filter((item) => typeof item !== "string");
  if (named.length > 0) return h("div", "checked", h("p", "eyebrow", label), namedValues(named));
  if (style === "diff") return diffView(String(value));
  const lines = values.map((text) => h("div", "", style === "exact" ? literal(String(text)) : String(text)));
  return facts([[label, lines]]);
}

/** @param {Param[]} params */
const namedValues = (params) => facts(params.map(({ name, value }) => [name, literal(value)]));
