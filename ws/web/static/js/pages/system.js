// The host's components and their readiness, and this device's own settings.

import { plainCards } from "../cards/card.js";
import { fill, h } from "../dom.js";
import { connection, events, isOnline, request, throttled } from "../host.js";
import { callout, pageHead, scroller } from "../parts.js";
import { deviceCard } from "./device.js";

/** @import { Page } from "../shell.js" */

/** @returns {Page} */
export function systemPage() {
  const [notice, reports] = [h("div", "stack"), h("div", "stack")];
  const head = pageHead("System", "What is connected, and whether it is ready");
  const element = h("div", "page wide", scroller("System", head, notice, reports, deviceCard()));

  const load = throttled(500, async () => {
    if (!element.offsetParent || !isOnline()) return;
    const { cards } = await request((client) => client.ask("Show operational topology"));
    fill(reports, plainCards(cards.filter(({ kind }) => kind !== "authority")));
  });

  connection.watch(({ state }) => {
    fill(notice, state === "offline" && callout("warning", "Offline: readiness cannot be checked."));
    if (state === "online") load();
  });
  events.watch((card) => card?.kind === "notice" && load());
  return { element, show: load };
}
