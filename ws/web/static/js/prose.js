// Makes the host's sentences easier to read. A plan's parameters never pass through here.

import { h } from "./dom.js";

/**
 * @param {string} text
 * @param {RegExp} pattern With one group.
 * @param {(match: string) => Node} render
 * @param {(rest: string) => (Node | string)[]} [renderRest]
 */
function decorate(text, pattern, render, renderRest = (rest) => [rest]) {
  return text.split(pattern).flatMap((piece, index) => (index % 2 === 1 ? render(piece) : renderRest(piece)));
}

/** Links each action's id to its page, and shortens digests. @param {string} text */
export function withLinks(text) {
  return decorate(text, /\b(act_[0-9a-f]{6,16})\b/, (id) => h("a", { href: `#/action/${id}` }, id), withShortDigests);
}

/** Sets `commands` in code type. @param {string} text @param {(rest: string) => (Node | string)[]} [renderRest] */
export function withCode(text, renderRest) {
  return decorate(text, /`([^`\n]+)`/, (command) => h("code", "", command), renderRest);
}

/** Shortens each digest, which no one compares to its end. @param {string} text */
export function withShortDigests(text) {
  return decorate(text, /(?<=SHA-256 )([0-9a-f]{64})\b/, (digest) =>
    h("span", { title: digest }, `${digest.slice(0, 12)}…`),
  );
}
