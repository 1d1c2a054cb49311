// The settings that belong to this browser.

import { fill, h } from "../dom.js";
import { connection, joinChannel } from "../host.js";
import { labelled } from "../parts.js";
import { saved } from "../saved.js";
import { applyTheme } from "../theme.js";

const THEMES = { auto: "Same as the device", light: "Light", dark: "Dark" };

export function deviceCard() {
  const identity = h("p", "muted");
  connection.watch(({ viewer }) =>
    fill(identity, viewer && `Signed in as ${viewer.principal}, with the ${viewer.role} role.`),
  );
  return h(
    "article",
    "card",
    h("header", "", h("h2", "", "This device"), identity),
    h("div", "settings", themeField(), channelForm()),
    h(
      "div",
      "aside",
      h("p", "hint", "Signing out forgets the token here. It stays valid until it is revoked."),
      h("button", { class: "button refuse", onclick: signOut }, "Sign out"),
    ),
  );
}

function themeField() {
  const options = Object.entries(THEMES).map(([value, label]) =>
    h("option", { value, selected: value === saved.get("theme") }, label),
  );
  const select = h("select", {}, options);
  select.addEventListener("change", () => {
    saved.set("theme", select.value);
    applyTheme();
  });
  return labelled("Appearance", select);
}

export function channelForm() {
  const input = h("input", {
    value: saved.get("channel") ?? "main",
    required: true,
    autocapitalize: "none",
    enterkeyhint: "go",
  });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    joinChannel(input.value.trim());
  }
  return h("form", { class: "aside", onsubmit }, labelled("Channel", input), h("button", "button", "Join"));
}

export function signOut() {
  saved.signOut();
  location.replace(".");
}
