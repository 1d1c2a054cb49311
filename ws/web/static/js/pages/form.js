// Builds the fields of a request from its capability's JSON Schema. Values go as they were typed:
// the host converts and validates them, so no digit is rounded and no rule is written twice.

import { fill, h } from "../dom.js";
import { capitalized, labelled } from "../parts.js";

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {unknown[]} [enum]
 * @property {unknown} [default]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {string[]} [required]
 * @property {Record<string, Schema>} [properties]
 */

/** @typedef {{ control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, hint?: string, read: () => unknown }} Input */

const LONG_TEXT = /content|body|text|message|prompt|note/i;
const AS_TYPED = { autocapitalize: "none", autocomplete: "off", autocorrect: "off", spellcheck: "false" };

/** @param {Schema} schema */
export function schemaFields({ properties = {}, required = [] }) {
  const names = [...new Set([...Object.keys(properties), ...required])];
  const fields = names.map((name) => field(name, properties[name] ?? {}, required.includes(name)));
  return {
    elements: fields.map(({ element }) => element),
    /** Marks the required fields that are blank. @returns {boolean} Whether there are none. */
    check() {
      const blank = fields.filter(({ control }) => control.required && control.value === "");
      for (const field of fields) field.mark(blank.includes(field) ? "This is required." : "");
      blank[0]?.control.focus();
      return blank.length === 0;
    },
    /** A blank field is left out, so that the host applies its default. */
    read() {
      const given = fields.filter(({ control }) => control.value !== "");
      return Object.fromEntries(given.map(({ name, read }) => [name, read()]));
    },
    /**
     * Puts the host's complaint at the field that it names.
     * @param {string} problem @param {string} [remedy] Shown for an adapter's refusal, which does not say what would do.
     * @returns {boolean} Whether it names one.
     */
    blame(problem, remedy = "") {
      const refused = fields.find(({ name }) => problem.startsWith(`the value of "${name}"`));
      const named =
        refused ?? fields.find(({ name }) => problem.startsWith(`${name} `) || problem.endsWith(`parameter "${name}"`));
      named?.mark(`${capitalized(problem)}. ${refused ? remedy : ""}`);
      named?.control.focus();
      return Boolean(named);
    },
  };
}

/** @param {string} name @param {Schema} schema @param {boolean} required */
function field(name, schema, required) {
  const { control, hint, read } = input(name, schema);
  const problem = h("p", { class: "tinted bad", role: "alert" });
  /** @param {string} text */
  function mark(text) {
    control.ariaInvalid = text ? "true" : null;
    fill(problem, text);
  }
  Object.assign(control, { name, required, oninput: () => mark("") });
  const notes = [schema.description, hint].filter(Boolean).join(" · ");
  const label = labelled([name, !required && h("span", "muted", " optional")], control, notes);
  return { name, control, read, mark, element: h("div", "field", label, problem) };
}

/** @param {string} name @param {Schema} schema @returns {Input} */
function input(name, schema) {
  const type = [schema.type].flat().find((type) => type !== "null");
  const placeholder = schema.default === undefined ? undefined : asText(schema.default);
  const options = schema.enum ?? (type === "boolean" ? [true, false] : undefined);
  if (options) {
    const blank = h("option", { value: "" }, placeholder ? `Default (${placeholder})` : "Choose…");
    const items = options.map((option, index) => h("option", { value: index }, asText(option)));
    const control = h("select", {}, blank, items);
    return { control, read: () => options[Number(control.value)] };
  }

  /** @param {Input["control"]} control @param {string} [hint] @returns {Input} */
  const typed = (control, hint) => ({ control, hint, read: () => control.value });
  const text = { placeholder, ...AS_TYPED };
  if (type === "integer" || type === "number") {
    // A phone's number pad has no minus sign.
    const inputmode = (schema.minimum ?? -1) >= 0 && "decimal";
    return typed(h("input", { ...text, inputmode }), rangeOf(schema));
  }
  if (type === "array") return typed(h("textarea", { ...text, rows: 3 }), "One on each line, with commas, or as JSON");
  if (type === "object") return typed(h("textarea", { ...text, rows: 3 }), 'As JSON, such as {"a": 1}');
  return typed(LONG_TEXT.test(name) ? h("textarea", { ...text, rows: 6 }) : h("input", text));
}

/** @param {Schema} schema */
function rangeOf({ minimum, maximum }) {
  if (maximum === undefined) return minimum === undefined ? undefined : `At least ${minimum}`;
  return minimum === undefined ? `At most ${maximum}` : `From ${minimum} to ${maximum}`;
}

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
