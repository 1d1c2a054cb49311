// The devices and agents that have access, each of which can be revoked here.

import { act } from "../act.js";
import { plainCards } from "../cards/card.js";
import { confirmed } from "../confirm.js";
import { fill, h } from "../dom.js";
import { request, role } from "../host.js";
import { chip, failure, slot } from "../parts.js";
import { timeAgo, timeOf } from "../time.js";

/** @import { Device, Reply } from "../../cards.js" */

export function tokenList() {
  const [list, answer] = [slot(), h("div", { class: "stack", role: "alert" })];

  /** @param {Reply} reply */
  function show({ cards }) {
    const card = cards.find((card) => card.kind === "devices");
    if (!card) return fill(answer, plainCards(cards));
    // The last use of a connected token changes all the time, and is not shown.
    const key = card.devices.map((device) => ({ ...device, last_used: device.connected || device.last_used }));
    const rows = () => h("ul", "tokens", card.devices.map(row));
    return list.show(key, () => h("article", "card", h("h2", "", card.title), rows(), answer));
  }

  /** @param {Device} device */
  async function revoke({ name, revoking }) {
    if (!(await confirmed(`Revoke ${name}?`, "Revoke", h("p", "", revoking)))) return;
    fill(answer);
    await act((client) => client.revoke(name)).then(show, (error) => fill(answer, failure(error)));
  }

  /** @param {Device} device */
  function row(device) {
    const { name, role, current, limits, created_at } = device;
    const mark = current && chip({ tone: "good", icon: "check", label: "This device" });
    const onclick = () => revoke(device);
    return h(
      "li",
      "",
      h(
        "div",
        "",
        h("p", "token-name", h("strong", "", name), mark),
        h("p", "hint", role, limits && `, limited to ${limits}`, " · ", lastUse(device)),
        h("p", "hint", "Added ", timeOf(created_at)),
      ),
      h("button", { class: "button refuse", "aria-label": `Revoke ${name}`, onclick }, "Revoke"),
    );
  }

  return {
    element: list.element,
    load: async () => role() === "operator" && show(await request((client) => client.devices())),
  };
}

/** @param {Device} device */
function lastUse({ connected, last_used }) {
  if (connected) return "connected";
  return last_used ? ["last used ", timeAgo(last_used)] : "not used yet";
}
