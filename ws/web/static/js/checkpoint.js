// Keeps the evidence log's signed checkpoint. One that is held away from the host
// is the only thing that can show a rollback of the host's whole home.

import { isConsistent } from "./merkle.js";
import { saved } from "./saved.js";
import { Signal } from "./signal.js";

/** @import { Reply } from "../cards.js" */

export const checkpoint = new Signal(saved.get("checkpoint"));

/** The kept checkpoint, once the host has failed to prove that its log extends it. */
export const disputed = new Signal(saved.get("disputed"));

/** @param {string} text */
export function parseCheckpoint(text) {
  const [, size, root] = text.split("\n");
  return { size: Number(size), root };
}

/**
 * Keeps the first checkpoint as it comes, and a later one only with proof that it extends the one before.
 * @param {string} offered
 * @param {(kept: string) => Promise<Reply>} askForProof
 */
export async function followCheckpoint(offered, askForProof) {
  const kept = saved.get("checkpoint") ?? checkpoint.value; // another tab may have moved on
  if (disputed.value || !offered) return;
  if (!kept || kept === offered) return keep(offered);
  const answer = (await askForProof(kept)).cards.find((card) => card.kind === "consistency");
  if (!answer) return;
  const proved =
    !answer.problem && isConsistent(parseCheckpoint(kept), parseCheckpoint(answer.checkpoint), answer.proof);
  if (proved) keep(answer.checkpoint);
  else setDisputed(kept);
}

/** Gives up the disputed checkpoint. The next reply's takes its place. */
export function acceptLog() {
  keep(undefined);
  setDisputed(undefined);
}

/** @param {string | undefined} text */
function keep(text) {
  saved.set("checkpoint", text);
  checkpoint.set(text);
}

/** @param {string | undefined} text */
function setDisputed(text) {
  saved.set("disputed", text);
  disputed.set(text);
}
