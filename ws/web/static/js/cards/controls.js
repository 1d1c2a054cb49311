// The buttons of an action. None is ever focused for the user or is a form's default,
// and each decision is tied to the very review that it was drawn under.

import { act } from "../act.js";
import { h } from "../dom.js";
import { isElsewhere, joinChannel, request, role } from "../host.js";
import { icon } from "../icons.js";
import { isOpen } from "../jobs.js";
import { callout, fold } from "../parts.js";
import { isSettled, settle } from "./steady.js";

/** @import { Client } from "../../ancient.js" */
/** @import { Action, Reply, Review } from "../../cards.js" */

/** @typedef {{ label: string, style: string, send: (client: Client) => Promise<Reply> }} Choice */
/** @typedef {(outcome: Promise<Reply>) => Promise<void>} Report */

/** Whoever can decline a review needs no Cancel. @param {Action} action @param {Review} [review] */
export function mayCancel(action, review) {
  if (role() === "observer" || isElsewhere(action) || !isOpen(action)) return false;
  return action.state !== "awaiting_lich" || (review?.state === "pending" && !review.decline_binding);
}

/** Stopping is always safe, so no guard delays it. @param {string} id @param {Report} report */
export function cancelButton(id, report) {
  const onclick = () => report(request((client) => client.cancel(id)));
  return h("button", { type: "button", class: "button refuse", onclick }, "Cancel");
}

/** What can be done next, after the plan. @param {Action} action @param {Review | undefined} review @param {Report} report */
export function decisionView(action, review, report) {
  const { id, state } = action;
  if (role() === "observer") return undefined;
  if (action.undoable) return controlsView([{ label: "Undo…", style: "", send: (client) => client.undo(id) }], report);
  if (isOpen(action) && isElsewhere(action)) return elsewhere(action);
  if (!review) return undefined;
  if (state === "approved") {
    return controlsView([{ label: "Run", style: "primary", send: (client) => client.execute(id) }], report);
  }
  if (state !== "awaiting_lich" || review.state !== "pending") return undefined;
  if (!review.approve_binding) return h("p", "effect", icon("info"), review.effect);

  const reason = h("input", { "aria-label": "Reason for declining", placeholder: "The requester is told this" });
  const choices = decisions(review, () => reason.value);
  return [
    h("p", "effect", icon("info"), choices.length > 2 ? "“Approve” alone does not run it." : review.effect),
    controlsView(choices, report),
    fold("Give a reason for declining", () => reason),
  ];
}

/** @param {Action} action */
function elsewhere({ channel }) {
  const go = h("button", { class: "button", onclick: () => joinChannel(channel) }, `Switch to ${channel}`);
  return callout("neutral", `It was raised in the channel ${channel}, and is decided there.`, go);
}

/** @param {Review} review @param {() => string} reason @returns {Choice[]} */
function decisions({ review_kind, on_approve, approve_binding = "", decline_binding = "" }, reason) {
  /** @param {string} label @param {string} style @param {boolean} [run] @returns {Choice} */
  const approve = (label, style, run) => ({ label, style, send: (client) => client.decide(approve_binding, { run }) });
  /** @type {Choice} */
  const decline = {
    label: "Decline",
    style: "refuse",
    send: (client) => client.decide(decline_binding, { reason: reason() }),
  };
  if (review_kind === "plan_review") return [decline, approve("Approve plan", "primary")];
  const approveOnly = on_approve === "release" ? [] : [approve("Approve", "")];
  return [decline, ...approveOnly, approve("Approve and run", "primary", true)];
}

/** @param {Choice[]} choices @param {Report} report */
function controlsView(choices, report) {
  const controls = h("div", { class: "controls", role: "group", "aria-label": "Decision" });
  for (const { label, style, send } of choices) {
    // A press that began before the controls had settled does not count when it ends.
    let pressedEarly = false;
    const onpointerdown = () => (pressedEarly = !isSettled(controls));
    const onkeydown = onpointerdown;
    async function onclick() {
      if (pressedEarly || !isSettled(controls) || controls.ariaBusy) return;
      controls.ariaBusy = "true";
      await report(act(send));
      controls.ariaBusy = null;
    }
    controls.append(
      h("button", { type: "button", class: `button ${style}`, onclick, onpointerdown, onkeydown }, label),
    );
  }
  settle(controls);
  return controls;
}
