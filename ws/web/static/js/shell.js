// The frame around the pages: navigation, the state of the connection, and the address.

import { disputed } from "./checkpoint.js";
import { announce, fill, h } from "./dom.js";
import { connection, events } from "./host.js";
import { icon } from "./icons.js";
import { askPage } from "./pages/ask.js";
import { capabilitiesPage } from "./pages/capabilities.js";
import { evidencePage } from "./pages/evidence.js";
import { inboxPage, waiting } from "./pages/inbox.js";
import { systemPage } from "./pages/system.js";

/** @typedef {{ element: HTMLElement, show?: (item?: string) => void }} Page */

const TABS = /** @type {const} */ ([
  { name: "ask", label: "Ask", build: askPage },
  { name: "inbox", label: "Inbox", build: inboxPage },
  { name: "capabilities", label: "Capabilities", build: capabilitiesPage },
  { name: "system", label: "System", build: systemPage },
  { name: "evidence", label: "Evidence", build: evidencePage },
]);

export function showShell() {
  const tabs = TABS.map(({ name, label, build }) => {
    const badge = h("span", "badge");
    const link = h("a", { href: `#/${name}` }, icon(name), h("span", "", label), badge);
    return { name, link, badge, page: build() };
  });
  const [ask, inbox, , , evidence] = tabs;

  fill(
    document.body,
    h(
      "div",
      "shell",
      h("header", "brand", h("img", { src: "icon.svg", alt: "" }), h("span", "wordmark", "Ancient"), linkStatus()),
      h(
        "nav",
        { "aria-label": "Console" },
        tabs.map(({ link }) => link),
      ),
      h(
        "main",
        "",
        tabs.map(({ page }) => page.element),
      ),
    ),
  );
  announce("");

  function navigate() {
    const [, section, item] = location.hash.split("/");
    const current = tabs.find(({ name }) => name === (section === "action" ? "inbox" : section)) ?? ask;
    for (const tab of tabs) {
      tab.page.element.hidden = tab !== current;
      tab.link.ariaCurrent = tab === current ? "page" : null;
    }
    current.page.show?.(item);
    return current.page.element;
  }
  navigate();
  addEventListener("hashchange", () => {
    const headings = [...navigate().querySelectorAll("h1")];
    headings.findLast((heading) => heading.offsetParent)?.focus({ preventScroll: true });
  });

  waiting.watch((count) => {
    fill(inbox.badge, count > 0 && [count > 99 ? "99+" : String(count), h("span", "sr-only", " open")]);
    document.title = count > 0 ? `(${count}) Ancient` : "Ancient";
    navigator.setAppBadge?.(count).catch(() => {}); // refused unless the console is installed
  });
  disputed.watch((text) => fill(evidence.badge, text && ["!", h("span", "sr-only", " needs attention")]));
  events.watch((card) => {
    if (card?.kind === "review" && card.state === "pending") announce(`A review is waiting: ${card.capability}`);
    else if (card?.kind === "action" || card?.kind === "notice") announce(card.title);
  });
}

/** It has a place of its own, so that going offline moves nothing on the page. */
function linkStatus() {
  const status = h("p", { role: "status" });
  connection.watch(({ state, error, viewer }) => {
    let text = state === "connecting" ? "Connecting…" : "Offline, retrying";
    if (error?.code === "host_unreachable") text = "Host unreachable, retrying";
    if (state === "online") text = `${viewer?.principal} in ${viewer?.channel}`;
    status.className = `link-status ${state}`;
    status.title = error?.message ?? "";
    if (status.textContent !== text) fill(status, h("span", "", text));
    document.body.dataset.link = state;
  });
  return status;
}
