// What a request in words may have meant. A tap sends the message that the host gave for it.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { words } from "../parts.js";
import { section } from "./report.js";

/** @import { Candidate, Missing, Report } from "../../cards.js" */

/** @param {Report} preview @param {(message: string) => unknown} say */
export function candidatesCard({ title, sections = [], candidates = [] }, say) {
  // The last section is the candidates again, as words to type.
  return h(
    "article",
    "card report",
    h("h2", "", title),
    sections.slice(0, -1).map(section),
    h("h3", "eyebrow", sections.at(-1)?.title),
    candidates.map((candidate) => candidateView(candidate, say)),
  );
}

/** @param {Candidate} candidate @param {(message: string) => unknown} say */
function candidateView({ label, message, missing = [] }, say) {
  /** @param {Missing} value */
  function prompt({ name, hint, choices }) {
    if (!choices?.length) return h("p", "hint", `${words(name)}: ${hint}`);
    const buttons = choices.map(({ value, message }) =>
      h("button", { class: "suggestion", onclick: () => say(message) }, value),
    );
    return h("div", { class: "suggestions", role: "group", "aria-label": name }, buttons);
  }
  const heading = missing[0]?.choices?.length
    ? h("strong", "", label)
    : h("button", { class: "button", onclick: () => say(message) }, label, icon("next"));
  return h("div", "candidate", heading, missing.map(prompt));
}
