// What a request in words may have meant. A tap sends the message that the host gave for it.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { labelled, words } from "../parts.js";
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
  const [first, ...rest] = missing;
  if (!first)
    return h("div", "candidate", h("button", { class: "button", onclick: () => say(message) }, label, icon("next")));
  const asked = first.choices?.length ? prompt(first) : valueForm(message, first, say);
  return h("div", "candidate", h("strong", "", label), asked, rest.map(prompt));
}

/** Adds a typed value to the call, quoted so that it stays one value. @param {string} call @param {Missing} value @param {(message: string) => unknown} say */
function valueForm(call, { name, hint }, say) {
  const input = h("input", { required: true, autocapitalize: "none", autocomplete: "off", enterkeyhint: "send" });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    say(`${call.replace(/^(\S+)\(\)$/, "$1")} ${name}=${JSON.stringify(input.value.trim())}`);
  }
  const next = h("button", { class: "button", "aria-label": "Continue" }, icon("next"));
  return h("form", { onsubmit }, labelled(`${words(name)}: ${hint}`, input), next);
}
