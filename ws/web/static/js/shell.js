// The frame around the pages: navigation, the state of the connection, and the address.

import { steadily } from "./cards/steady.js";
import { disputed } from "./checkpoint.js";
import { announce, fill, h } from "./dom.js";
import { connection, events, session } from "./host.js";
import { icon } from "./icons.js";
import { askPage } from "./pages/ask.js";
import { capabilitiesPage } from "./pages/capabilities.js";
import { historyPage } from "./pages/history.js";
import { inboxPage, waiting } from "./pages/inbox.js";
import { systemPage } from "./pages/system.js";
import { fold, slot } from "./parts.js";

/** @typedef {{ element: HTMLElement, show?: (item: string | undefined, query: Record<string, string>) => void }} Page */

const TABS = /** @type {const} */ ([
  { name: "ask", label: "Ask", build: askPage },
  { name: "inbox", label: "Inbox", build: inboxPage },
  { name: "history", label: "History", build: historyPage },
  { name: "capabilities", label: "Capabilities", build: capabilitiesPage },
  { name: "system", label: "System", build: systemPage },
]);

export function showShell() {
  const tabs = TABS.map(({ name, label, build }) => {
    const badge = h("span", "badge");
    const link = h("a", { href: `#/${name}` }, icon(name), h("span", "", label), badge);
    return { name, link, badge, page: build() };
  });
  const [ask, inbox, , , system] = tabs;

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
        configNotice(),
        tabs.map(({ page }) => page.element),
      ),
    ),
  );
  announce("");

  function navigate() {
    const [path, query] = location.hash.split("?");
    const [, section, item] = path.split("/");
    const current = tabs.find(({ name }) => name === (section === "action" ? "inbox" : section)) ?? ask;
    for (const tab of tabs) {
      tab.page.element.hidden = tab !== current;
      tab.link.ariaCurrent = tab === current ? "page" : null;
    }
    current.page.show?.(item, Object.fromEntries(new URLSearchParams(query)));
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
  disputed.watch((text) => fill(system.badge, text && ["!", h("span", "sr-only", " needs attention")]));
  events.watch((card) => {
    if (card?.kind === "action" && card.state !== "executing") announce(`${card.title}: ${card.status}`);
    else if (card?.kind === "notice") announce(card.text);
  });
}

/** It is on every page, since the owner may be waiting on any of them for an edit to take effect. */
function configNotice() {
  const notice = slot(h("div", { class: "banner warning", role: "alert" }));
  session.watch((latest) => {
    const problem = latest?.config_problem;
    const title = "Your last edit of ancient.toml is not in force";
    steadily(() => notice.show(problem, () => problem && fold(title, () => h("p", "prose", problem), true)));
  });
  return notice.element;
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
