// Verifies a consistency proof of RFC 6962: that one tree begins with all the records of another.

import { sha256 } from "./sha256.js";

/** @typedef {{ size: number, root: string }} Tree Hashes are in base64. */

const HASH = /^[A-Za-z0-9+/]{43}=$/;

/** @param {string} left @param {string} right */
function parent(left, right) {
  const bytes = Uint8Array.from(`\x01${atob(left)}${atob(right)}`, (character) => character.charCodeAt(0));
  return btoa(String.fromCharCode(...sha256(bytes)));
}

/** @param {Tree} earlier @param {Tree} later @param {string[]} proof */
export function isConsistent(earlier, later, proof) {
  const wellFormed = [earlier.root, later.root, ...proof].every((hash) => HASH.test(hash));
  if (!wellFormed || !Number.isSafeInteger(later.size) || !(earlier.size <= later.size)) return false;
  if (earlier.size === 0) return true;
  const unused = [...proof];
  const take = () => unused.pop() ?? "";

  /**
   * The hashes of a subtree as it was, with `had` records, and as it is, with `has`.
   * @param {number} had @param {number} has @param {boolean} leftmost
   * @returns {[string, string]}
   */
  function subtree(had, has, leftmost) {
    if (had === has) {
      const hash = leftmost ? earlier.root : take();
      return [hash, hash];
    }
    let split = 1;
    while (split * 2 < has) split *= 2;
    const sibling = take();
    if (had <= split) {
      const [was, is] = subtree(had, split, leftmost);
      return [was, parent(is, sibling)];
    }
    const [was, is] = subtree(had - split, has - split, false);
    return [parent(sibling, was), parent(sibling, is)];
  }
  const [was, is] = subtree(earlier.size, later.size, true);
  return unused.length === 0 && was === earlier.root && is === later.root;
}
