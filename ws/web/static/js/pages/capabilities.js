// Everything that can be requested, each with a form, and the plugins with their grants.

import { act } from "../act.js";
import { lacking, plainCards } from "../cards/card.js";
import { jobRow } from "../cards/rows.js";
import { fill, h } from "../dom.js";
import { catalog, connection, role } from "../host.js";
import { icon } from "../icons.js";
import { jobIds } from "../jobs.js";
import { chip, emptyState, facts, failure, labelled, literal, pageHead, scroller, slot } from "../parts.js";
import { schemaFields } from "./form.js";
import { pluginCard } from "./plugins.js";
import { authorityOf } from "./preview.js";

/** @import { Capability, Card } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

/** @returns {Page} */
export function capabilitiesPage() {
  const search = h("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter capabilities",
    oninput: showList,
  });
  const [rows, plugins, detail] = [h("div", "rows"), slot(), slot()];
  const list = scroller(
    "Capabilities",
    pageHead("Capabilities", "What this host can be asked to do"),
    search,
    rows,
    plugins.element,
  );
  const back = h("a", { class: "back", href: "#/capabilities" }, icon("back"), "Capabilities");
  const element = h("div", "page split", list, scroller("Chosen capability", back, detail.element));
  /** @type {string | undefined} */
  let chosen;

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
    detail.show([capability, role()], () =>
      capability
        ? capabilityCard(capability)
        : emptyState("capabilities", "Nothing chosen", "Choose a capability to request it."),
    );
  }

  /** Only operators are told of plugins. */
  function showPlugins() {
    const installed = catalog.value?.plugins;
    const none = h("p", "muted", "None are installed. A plugin is one file in the home's plugins folder.");
    plugins.show(
      [installed, role()],
      () => role() === "operator" && [h("h2", "eyebrow", "Plugins"), ...(installed?.map(pluginCard) ?? [none])],
    );
  }

  function showAll() {
    showList();
    showDetail();
    showPlugins();
  }
  catalog.watch(showAll);
  connection.watch(showAll);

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
  const mayRequest = role() === "operator" || role() === "agent";
  return h(
    "article",
    "card",
    h("span", "status-line", chip(authorityOf(capability))),
    h("header", "", h("h1", { tabindex: -1 }, name), h("p", "prose muted", description)),
    missing ? lacking("This cannot run yet", capability) : mayRequest && requestForm(capability),
    facts([
      ["Say", mayRequest && phrases?.map((phrase) => h("div", "", literal(phrase)))],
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
    if (!fields.check()) return;
    submit.disabled = true;
    fill(answer, chip({ tone: "busy", icon: "spinner", label: "Working…" }));
    try {
      const invocation = { capability: name, params: fields.read(), objective: reason.value, key };
      const { cards } = await act((client) => client.invoke(invocation));
      key = newKey();
      showOutcome(cards);
    } catch (error) {
      fill(answer, failure(error));
    }
    submit.disabled = false;
  }

  /** Goes to the action, unless the user has gone elsewhere meanwhile. @param {Card[]} cards */
  function showOutcome(cards) {
    const lack = cards.find((card) => card.kind === "unavailable");
    const [[id], problems] = [jobIds(cards), plainCards(cards)];
    const marked =
      lack?.requirement === "parameter" && fields.blame(lack.missing.replace(/^parameter: /, ""), lack.remediation);
    fill(answer, !marked && problems, id && problems.length === 0 && h("div", "rows", jobRow(id)));
    if (id && problems.length === 0 && form.checkVisibility()) location.hash = `#/action/${id}`;
  }

  const why = labelled(["Reason", h("span", "muted", " optional")], reason);
  const attributes = { class: "stack form", novalidate: true, onsubmit, oninput: () => (key = newKey()) };
  const form = h("form", attributes, fields.elements, why, submit, answer);
  return form;
}

// randomUUID is missing where the page is not a secure context.
function newKey() {
  return `web-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
