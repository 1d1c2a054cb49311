import { h } from "../dom.js";
import { callout, chip, facts, literal } from "../parts.js";

/** @import { Plugin } from "../../cards.js" */

/** Grants are shown here and given only on the host. @param {Plugin} plugin */
export function pluginCard({ name, description, hash, capabilities, grants = [], grant_command, problem }) {
  const access = grants.map(({ access, granted }) => {
    const badge = granted
      ? chip({ tone: "good", icon: "check", label: "Granted" })
      : chip({ tone: "warning", icon: "cross", label: "Not granted" });
    return h("li", "status-line", literal(access), badge);
  });
  return h(
    "article",
    "card plugin",
    h("header", "", h("h3", "", name), h("p", "prose muted", description)),
    problem && callout("warning", problem),
    access.length > 0 ? h("ul", "stack", access) : !problem && h("p", "muted", "It asks for no access."),
    grant_command && h("p", "hint", "To grant it, run this on the host: ", literal(grant_command)),
    facts([
      ["Provides", capabilities?.join(", ")],
      ["SHA-256", hash && literal(hash)],
    ]),
  );
}
