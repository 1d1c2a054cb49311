// Builds elements. Every string becomes a text node with its hidden characters shown,
// so nothing that a card holds can become markup or reorder what is read.

import { visible } from "../ancient.js";

/** @typedef {Node | string | false | 0 | null | undefined} Part */
/** @typedef {Part | Part[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Attributes} [attributes] A class list, or attributes and `on…` listeners.
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(assign(document.createElement(tag), attributes), ...children);
}

/** @param {string} tag @param {Attributes} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  return fill(assign(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/** @template {Element} E @param {E} element @param {string | Attributes} attributes */
function assign(element, attributes) {
  const named = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, visible(String(value)));
  }
  return element;
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const part of children.flat()) {
    if (part) fragment.append(typeof part === "string" ? visible(part) : part);
  }
  element.replaceChildren(fragment);
  return element;
}

class LiveView extends HTMLElement {
  /** @type {(() => () => void) | undefined} */
  start;
  /** @type {(() => void) | undefined} */
  #stop;

  connectedCallback() {
    this.#stop = this.start?.();
  }

  disconnectedCallback() {
    this.#stop?.();
  }
}
customElements.define("live-view", LiveView);

/**
 * An element that follows something only while it is in the page.
 * @param {(view: HTMLElement) => () => void} start Returns what stops it.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function live(start, ...children) {
  const view = new LiveView();
  view.start = () => start(view);
  return fill(view, ...children);
}

const announcer = h("div", { class: "sr-only", role: "status" });

/** Tells a screen reader, without moving focus. @param {string} text */
export function announce(text) {
  if (!announcer.isConnected) document.body.append(announcer);
  fill(announcer, text);
}
