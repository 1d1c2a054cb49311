// Keeps the evidence log's signed checkpoint. One that is held away from the host
// is the only thing that can show a rollback of the host's whole home.

import { saved } from "./saved.js";
import { Signal } from "./signal.js";

export const checkpoint = new Signal(saved.get("checkpoint"));

/** A checkpoint that this browser saw before the host's log got shorter or different. */
export const disputed = new Signal(saved.get("disputed"));

/** @param {string} text */
export function parseCheckpoint(text) {
  const [, size, root] = text.split("\n");
  return { size: Number(size), root };
}

/**
 * @param {string} latest What a reply carried.
 * @param {string | undefined} before What was kept when its request was sent, since replies can overtake each other.
 */
export function keepCheckpoint(latest, before) {
  if (!latest || latest === checkpoint.value) return;
  if (before && !disputed.value && contradicts(latest, before)) setDisputed(before);
  const overtaken = checkpoint.value && checkpoint.value !== before && contradicts(latest, checkpoint.value);
  if (overtaken) return;
  saved.set("checkpoint", latest);
  checkpoint.set(latest);
}

/** @param {string | undefined} text */
export function setDisputed(text) {
  saved.set("disputed", text);
  disputed.set(text);
}

/** @param {string} later @param {string} earlier */
function contradicts(later, earlier) {
  const [now, was] = [parseCheckpoint(later), parseCheckpoint(earlier)];
  return now.size < was.size || (now.size === was.size && now.root !== was.root);
}
