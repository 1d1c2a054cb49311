// What an empty conversation shows: things to ask, and things that this host can be asked to do.

import { fill, h } from "../dom.js";
import { catalog, connection, role } from "../host.js";
import { icon } from "../icons.js";
import { counted } from "../parts.js";
import { waiting } from "./inbox.js";

/** @import { Capability } from "../../cards.js" */

const QUESTIONS = [
  "Is anything wrong?",
  "What changed today?",
  "What failed this week?",
  "What runs without approval?",
];

/** @param {(text: string) => unknown} ask @param {(phrase: string) => void} startRequest */
export function welcome(ask, startRequest) {
  const inbox = h("a", { class: "row summons", href: "#/inbox" });
  waiting.watch((count) => {
    inbox.classList.toggle("warning", count > 0);
    fill(
      inbox,
      icon(count > 0 ? "gate" : "inbox"),
      h("span", "row-title", count > 0 ? `${counted(count, "action")} open in your inbox` : "Inbox"),
      icon("next"),
    );
  });

  const requests = h("div", "stack");
  function listRequests() {
    const capabilities = role() === "observer" ? [] : (catalog.value?.capabilities ?? []);
    const usable = capabilities.filter(({ missing }) => !missing).sort((a, b) => rank(a) - rank(b));
    const phrases = usable.flatMap(({ phrases }) => phrases?.[0] ?? []).slice(0, 5);
    fill(
      requests,
      phrases.length > 0 && [h("h2", "eyebrow", "Or start a request"), suggestions(phrases, startRequest)],
    );
  }
  catalog.watch(listRequests);
  connection.watch(listRequests);

  return h(
    "div",
    "welcome",
    h(
      "header",
      "",
      h("p", "display", "Where do things stand?"),
      h(
        "p",
        "muted",
        "Ask about your machines, or request something. You see the whole plan before anything that needs your approval runs.",
      ),
    ),
    h("div", "rows", inbox),
    h("div", "stack", h("h2", "eyebrow", "Try asking"), suggestions(QUESTIONS, ask)),
    requests,
  );
}

/** The operator's own capabilities say most about this host, and no one should begin by deleting. @param {Capability} capability */
function rank({ adapter, name }) {
  return Number(adapter === "files") + Number(name === "files_delete");
}

/** @param {string[]} texts @param {(text: string) => unknown} choose */
export function suggestions(texts, choose) {
  return h(
    "div",
    "suggestions",
    texts.map((text) => h("button", { class: "suggestion", onclick: () => choose(text) }, text)),
  );
}
