// The buttons under an action. None is ever focused for the user or is a form's default,
// and each is tied to the very review that it was drawn under.

import { h } from "../dom.js";
import { connection, request } from "../host.js";
import { currentReview, stateOf } from "../jobs.js";
import { isSettled, settle } from "./steady.js";

/** @import { Reply, Review } from "../../cards.js" */
/** @import { Job } from "../jobs.js" */

/** @typedef {{ label: string, style: string, send: () => Promise<Reply> }} Choice */

/** @param {Job} job @returns {Choice[]} */
export function choicesFor(job) {
  if (connection.value.viewer?.role === "observer") return [];
  const cancel = { label: "Cancel", style: "refuse", send: () => request((client) => client.cancel(job.id)) };
  const review = currentReview(job);
  switch (stateOf(job)) {
    case "awaiting_lich":
      if (review?.state !== "pending") return [];
      return review.approve_binding && review.steps.length > 0 ? decisions(review) : [cancel];
    case "approved":
      return [cancel, { label: "Run", style: "primary", send: () => request((client) => client.execute(job.id)) }];
    case "executing":
      return [cancel];
    default:
      return [];
  }
}

/** @param {Review} review @returns {Choice[]} */
function decisions({ action, review_kind, on_approve, approve_binding = "", decline_binding = "" }) {
  const decline = {
    label: "Decline",
    style: "refuse",
    send: () => request((client) => client.decide(decline_binding)),
  };
  const approve = () => request((client) => client.decide(approve_binding));
  if (review_kind === "plan_review") return [decline, { label: "Approve plan", style: "primary", send: approve }];
  if (on_approve === "release") return [decline, { label: "Approve and run", style: "primary", send: approve }];

  async function approveAndRun() {
    const reply = await approve();
    const refused = reply.cards.some((card) => card.kind === "refusal");
    const approved = reply.cards.some((card) => card.kind === "action" && card.state === "approved");
    return approved && !refused ? request((client) => client.execute(action)) : reply;
  }
  return [
    decline,
    { label: "Approve", style: "", send: approve },
    { label: "Approve and run", style: "primary", send: approveAndRun },
  ];
}

/** What the buttons under a review do. @param {Review} review */
export function effectOf({ review_kind, on_approve, approve_binding, effect }) {
  const twoWays = approve_binding && review_kind !== "plan_review" && on_approve === "record";
  return twoWays ? "“Approve” alone does not run it." : effect;
}

/** @param {Choice[]} choices @param {(outcome: Promise<Reply>) => Promise<void>} report */
export function controlsView(choices, report) {
  const controls = h("div", { class: "controls", role: "group", "aria-label": "Decision" });
  for (const { label, style, send } of choices) {
    // A press that began before the controls had settled does not count when it ends.
    let pressedEarly = false;
    const onpointerdown = () => (pressedEarly = !isSettled(controls));
    const onkeydown = onpointerdown;
    async function onclick() {
      if (pressedEarly || !isSettled(controls) || controls.ariaBusy) return;
      controls.ariaBusy = "true";
      await report(send());
      controls.ariaBusy = null;
    }
    controls.append(
      h("button", { type: "button", class: `button ${style}`, onclick, onpointerdown, onkeydown }, label),
    );
  }
  settle(controls);
  return controls;
}
