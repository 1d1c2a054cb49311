// What is wrong and its remedy, who has access, the components, and this device's own settings.

import { plainCards } from "../cards/card.js";
import { h } from "../dom.js";
import { connection, events, isOnline, poll, request, throttled } from "../host.js";
import { callout, failure, pageHead, scroller, slot } from "../parts.js";
import { checkpointCard, disputeNotice } from "./checkpoint.js";
import { deviceCard } from "./device.js";
import { tokenList } from "./tokens.js";

/** @import { Card } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

/** @returns {Page} */
export function systemPage() {
  const [health, topology, tokens] = [slot(), slot(), tokenList()];
  const parts = [disputeNotice(), health.element, tokens.element, deviceCard(), checkpointCard(), topology.element];
  const element = h("div", "page wide", scroller("System", pageHead("System"), parts));

  /** The last report is taken down, since it could only reassure falsely. @param {HTMLElement} notice */
  function showUnknown(notice) {
    health.show(notice.textContent, () => notice);
    topology.show(undefined, () => undefined);
  }

  const load = throttled(500, async () => {
    if (!element.offsetParent || !isOnline()) return;
    try {
      const { cards } = await request((client) => client.health());
      const drawn = cards.filter(({ kind }) => kind === "topology");
      const others = cards.filter(({ kind }) => kind !== "topology" && kind !== "authority").map(withoutRepeats);
      health.show(others, () => plainCards(others));
      topology.show(drawn, () => plainCards(drawn));
    } catch (error) {
      if (isOnline()) showUnknown(failure(error));
    }
    await tokens.load();
  });

  poll.watch(load);
  events.watch((card) => card?.kind === "notice" && load());
  connection.watch(({ state }) => {
    if (state === "offline") showUnknown(callout("warning", "The host cannot be reached, so its health is not known."));
  });
  return { element, show: load };
}

/** A summary of faults says again what their rows say. @param {Card} card @returns {Card} */
function withoutRepeats(card) {
  return card.kind === "readiness" && card.sections?.[0].rows[0].tone ? { ...card, summary: undefined } : card;
}
