// Puts an action's state into words.

import { catalog } from "../host.js";
import { currentReview, stateOf } from "../jobs.js";
import { counted } from "../parts.js";

/** @import { Outcome, State } from "../../cards.js" */
/** @import { Job } from "../jobs.js" */
/** @import { Badge } from "../parts.js" */

/** @type {Record<State, Badge>} */
const STATES = {
  awaiting_lich: { tone: "warning", icon: "gate", label: "Needs approval" },
  approved: { tone: "busy", icon: "play", label: "Approved, not yet run" },
  executing: { tone: "busy", icon: "spinner", label: "Running" },
  completed: { tone: "good", icon: "check", label: "Done" },
  declined: { tone: "neutral", icon: "cross", label: "Declined" },
  expired: { tone: "neutral", icon: "clock", label: "Expired" },
  unavailable: { tone: "warning", icon: "alert", label: "Unavailable" },
  failed: { tone: "bad", icon: "alert", label: "Failed" },
};

/** @type {Partial<Record<Outcome, Partial<Badge>>>} */
const OUTCOMES = {
  observed: { label: "Done, observed" },
  reported: { label: "Done, says the tool" },
  unknown: { label: "Outcome unknown" },
  cancelled: { tone: "neutral", icon: "cross", label: "Cancelled" },
  revoked: { label: "Revoked" },
  deadline: { label: "Ran out of time" },
};

/** @param {Job} job @returns {Badge} */
export function standing(job) {
  const state = stateOf(job);
  if (!state) return { tone: "neutral", icon: "spinner", label: "Loading" };
  const review = state === "awaiting_lich" ? currentReview(job) : undefined;
  if (review?.changes?.length) return { tone: "warning", icon: "alert", label: "Changed, review again" };
  if (review?.review_kind === "plan_review") return { tone: "warning", icon: "eye", label: "Plan review" };
  if (state === "completed" && onlyReads(job)) return STATES.completed;
  return { ...STATES[state], ...OUTCOMES[job.action?.outcome ?? ""] };
}

/** A read has no effect to observe, so "says the tool" would cast doubt on nothing. @param {Job} job */
function onlyReads({ action }) {
  const capability = catalog.value?.capabilities.find(({ name }) => name === action?.capability);
  return action?.steps?.length === 1 && capability?.read_only;
}

/**
 * The heading comes from the plan, never from the requester's own account of it.
 * @param {Job} job
 */
export function titleOf(job) {
  const review = currentReview(job);
  const steps = job.action?.steps ?? review?.steps ?? [];
  if (steps.length === 0) return job.action?.capability ?? review?.capability ?? job.id;
  return steps.length === 1 ? steps[0].summary : `${steps[0].summary}, then ${counted(steps.length - 1, "more step")}`;
}

/** When the chance to approve or run ends, while there is one. @param {Job} job */
export function deadlineOf(job) {
  const state = stateOf(job);
  if (state !== "awaiting_lich" && state !== "approved") return undefined;
  return currentReview(job)?.expires_at ?? job.action?.expires_at;
}
