// Builds the fields of a request from its capability's JSON Schema. The host validates;
// the browser's own checks only save a round trip.

import { h } from "../dom.js";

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

/** @typedef {{ control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement, hint?: string, read: () => unknown }} Field */

const LONG_TEXT = /content|body|text|message|prompt|note/i;
const AS_TYPED = { autocapitalize: "none", autocomplete: "off", autocorrect: "off", spellcheck: "false" };

/** @param {Schema} schema */
export function schemaFields({ properties = {}, required = [] }) {
  const names = [...new Set([...required, ...Object.keys(properties)])];
  const fields = names.map((name) => ({ name, ...field(name, properties[name] ?? {}, required.includes(name)) }));
  return {
    elements: fields.map(({ name, control, hint }) => {
      const notes = [properties[name]?.description, hint].filter(Boolean).join(" ");
      return labelled([name, !required.includes(name) && h("span", "muted", " optional")], control, notes);
    }),
    /** A field that is optional and blank is left out, so that the host applies its default. */
    read() {
      const given = fields.filter(({ name, control }) => control.value !== "" || required.includes(name));
      return Object.fromEntries(given.map(({ name, read }) => [name, read()]));
    },
  };
}

/** @param {import("../dom.js").Child} label @param {HTMLElement} control @param {string} [hint] */
export function labelled(label, control, hint) {
  return h("label", "field", h("span", "field-name", label), control, hint && h("span", "hint", hint));
}

/** @param {string} name @param {Schema} schema @param {boolean} required @returns {Field} */
function field(name, schema, required) {
  const type = [schema.type].flat().find((type) => type !== "null");
  const placeholder = schema.default === undefined ? undefined : asText(schema.default);
  const options = schema.enum ?? (type === "boolean" ? [true, false] : undefined);
  if (options) {
    const blank = h("option", { value: "" }, placeholder ? `Default (${placeholder})` : "Choose…");
    const control = h(
      "select",
      { name, required },
      blank,
      options.map((option, index) => h("option", { value: index }, asText(option))),
    );
    return { control, read: () => options[Number(control.value)] };
  }

  // Numbers, lists and objects go as text for the host to convert, so that no digit is rounded here.
  /** @type {Field["control"]} */
  let control;
  let hint;
  if (type === "integer" || type === "number") {
    const step = type === "integer" ? 1 : "any";
    control = h("input", {
      name,
      required,
      placeholder,
      type: "number",
      step,
      min: schema.minimum,
      max: schema.maximum,
    });
  } else if (type === "array" || type === "object") {
    control = h("textarea", { name, required, placeholder, rows: 3, ...AS_TYPED });
    hint = type === "array" ? 'As JSON, such as ["a", "b"].' : 'As JSON, such as {"a": 1}.';
  } else if (LONG_TEXT.test(name)) {
    control = h("textarea", { name, placeholder, rows: 6, ...AS_TYPED });
  } else {
    control = h("input", { name, required, placeholder, ...AS_TYPED });
  }
  return { control, hint, read: () => control.value };
}

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
