// Says what a message would do, from its route.

import { h } from "../dom.js";
import { catalog, role } from "../host.js";
import { chip, facts, fold, literal, words } from "../parts.js";

/** @import { Capability, Intent, Route } from "../../cards.js" */
/** @import { Badge } from "../parts.js" */

/** @type {Partial<Record<Intent, Badge & { note: string }>>} */
const READINGS = {
  lich_decision: { tone: "warning", icon: "gate", label: "Decision", note: "Decides the review that it names" },
  lich_syntax_help: { tone: "neutral", icon: "info", label: "Not a decision", note: "You will get the exact command" },
  conversational_assent: {
    tone: "neutral",
    icon: "info",
    label: "Not an approval",
    note: "Agreeing in words runs nothing",
  },
  unknown: { tone: "neutral", icon: "eye", label: "Not recognised", note: "It cannot act" },
};

/** @type {Badge} */
const GATED = { tone: "warning", icon: "gate", label: "Needs approval" };

/** What stands between a request for a capability and its effect. @param {Capability} capability @returns {Badge} */
export function authorityOf({ missing, authority_mode, read_only }) {
  if (missing) return { tone: "neutral", icon: "alert", label: "Unavailable" };
  if (authority_mode !== "auto_execute") return GATED;
  return read_only
    ? { tone: "good", icon: "eye", label: "Reads at once" }
    : { tone: "busy", icon: "play", label: "Runs at once" };
}

/** @param {Route} route @returns {Badge & { note: string }} */
function reading(route) {
  const known = READINGS[route.intent];
  if (known) return known;
  if (route.execution_authority === "none")
    return { tone: "good", icon: "eye", label: "Read-only", note: words(route.intent) };

  if (role() === "observer")
    return { tone: "neutral", icon: "eye", label: "Not allowed", note: "An observer only asks" };
  if (route.decided_by === "lich_grammar") return { ...GATED, label: "Governed", note: "Runs an approved action" };

  const { calls = [], undo, repeat, candidates, note, reading } = route.request ?? {};
  const names = route.capability ? [route.capability] : calls.map(({ capability }) => capability);
  const what = route.capability ?? (reading || names.join(", "));
  if (undo) return { ...GATED, note: reading || "Opens the review of an undo" };
  if (repeat) return { ...GATED, label: "Governed", note: reading || "Requests the last action again" };
  if (names.length === 0) {
    const label = candidates?.length ? "Will ask" : "Starts nothing";
    return { tone: "neutral", icon: "info", label, note: note || "No capability matches these words" };
  }
  if (route.intent === "dangerous_mutation_request")
    return { tone: "bad", icon: "alert", label: "Dangerous", note: what };

  // Of what was inferred and not matched by a phrase, only a read runs without a review.
  const capability = catalog.value?.capabilities.find(({ name }) => name === names[0]);
  const byItsMode =
    capability && names.length === 1 && (route.capability || capability.read_only || capability.missing);
  return { ...(byItsMode ? authorityOf(capability) : GATED), note: what };
}

/** @param {Route} route */
export function routePreview(route) {
  const { note, ...badge } = reading(route);
  return [chip(badge), h("span", { class: "note", "data-intent": route.intent }, note)];
}

/** The host's own account of how it routed a message. @param {Route} route */
export function routeExplanation(route) {
  return fold(`Routed as ${words(route.intent).toLowerCase()}`, () =>
    facts([
      ["Reason", route.reason],
      ["Matched terms", route.matched_terms.length > 0 && literal(route.matched_terms.join(", "))],
      ["Decided by", `${words(route.decided_by)}, ${route.confidence}%`],
      ["Execution authority", route.execution_authority],
      ["Mutation authority", route.mutation_authority],
    ]),
  );
}
