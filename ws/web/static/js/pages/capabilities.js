// Everything that can be requested, each with a form, and the plugins with their grants.

import { lacking, plainCards } from "../cards/card.js";
import { fill, h } from "../dom.js";
import { catalog, connection, request } from "../host.js";
import { icon } from "../icons.js";
import { jobIds } from "../jobs.js";
import { chip, emptyState, facts, failure, literal, pageHead, scroller } from "../parts.js";
import { labelled, schemaFields } from "./form.js";
import { pluginCard } from "./plugins.js";
import { authorityOf } from "./preview.js";

/** @import { Capability } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

/** @returns {Page} */
export function capabilitiesPage() {
  const search = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter capabilities",
    oninput: showList,
  });
  const [rows, plugins, detail] = [h("div", "rows"), h("div", "stack"), h("div", "stack")];
  const list = scroller(
    "Capabilities",
    pageHead("Capabilities", "All that can be requested here"),
    search,
    rows,
    plugins,
  );
  const back = h("a", { class: "back", href: "#/capabilities" }, icon("back"), "Capabilities");
  const element = h("div", "page split", list, scroller("Chosen capability", back, detail));
  /** @type {string | undefined} */
  let chosen;
  /** @type {string | undefined} */
  let shown = "";

  const all = () => (catalog.value?.capabilities ?? []).toSorted((a, b) => +Boolean(a.missing) - +Boolean(b.missing));

  function showList() {
    const wanted = search.value.trim().toLowerCase();
    const found = all().filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted));
    fill(
      rows,
      found.length > 0 ? found.map((capability) => row(capability, chosen)) : h("p", "row muted", "None found."),
    );
  }

  function showDetail() {
    const capability = all().find(({ name }) => encodeURIComponent(name) === chosen);
    // A reload of the configuration must not empty a form that it left unchanged.
    if (shown === JSON.stringify(capability)) return;
    shown = JSON.stringify(capability);
    fill(
      detail,
      capability
        ? capabilityCard(capability)
        : emptyState("capabilities", "Nothing chosen", "Choose a capability to request it."),
    );
  }

  catalog.watch((latest) => {
    showList();
    showDetail();
    const none = h("p", "muted", "None are installed. A plugin is one file in the home's plugins folder.");
    fill(plugins, h("h2", "eyebrow", "Plugins"), latest?.plugins?.map(pluginCard) ?? none);
  });

  return {
    element,
    show(name) {
      chosen = name;
      element.classList.toggle("reading", Boolean(name));
      showList();
      showDetail();
    },
  };
}

/** @param {Capability} capability @param {string | undefined} chosen */
function row(capability, chosen) {
  const slug = encodeURIComponent(capability.name);
  return h(
    "a",
    { class: "row", href: `#/capabilities/${slug}`, "aria-current": slug === chosen && "true" },
    h("span", "status-line", h("code", "row-title", capability.name), chip(authorityOf(capability))),
    h("span", "row-text", h("span", "row-note", capability.description)),
    icon("next"),
  );
}

/** @param {Capability} capability */
function capabilityCard(capability) {
  const { name, description, adapter, provider, phrases, missing } = capability;
  return h(
    "article",
    "card",
    h("span", "status-line", chip(authorityOf(capability))),
    h("header", "", h("h1", { tabindex: -1 }, name), h("p", "prose muted", description)),
    missing
      ? lacking("This cannot run yet", capability)
      : connection.value.viewer?.role !== "observer" && requestForm(capability),
    facts([
      ["Say", phrases?.map((phrase) => h("div", "", literal(phrase)))],
      ["Adapter", adapter],
      ["Provider", provider],
    ]),
  );
}

/** @param {Capability} capability */
function requestForm({ name, schema, authority_mode }) {
  const fields = schemaFields(JSON.parse(schema || "{}"));
  const reason = h("input", { autocomplete: "off" });
  const answer = h("div", { class: "stack", role: "alert" });
  const submit = h("button", "button primary", authority_mode === "auto_execute" ? "Run now" : "Review the plan");
  // Sending the same form again after a lost reply finds the same action instead of making another.
  let key = newKey();

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      const invocation = { capability: name, params: fields.read(), objective: reason.value, key };
      const { cards } = await request((client) => client.invoke(invocation));
      key = newKey();
      const problems = plainCards(cards);
      const [id] = jobIds(cards);
      fill(answer, problems);
      if (id && problems.length === 0) location.hash = `#/action/${id}`;
    } catch (error) {
      fill(answer, failure(error));
    }
    submit.disabled = false;
  }

  const why = labelled(["Reason", h("span", "muted", " optional")], reason);
  return h(
    "form",
    { class: "stack form", onsubmit, oninput: () => (key = newKey()) },
    fields.elements,
    why,
    submit,
    answer,
  );
}

// randomUUID is missing where the page is not a secure context.
function newKey() {
  return `web-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
