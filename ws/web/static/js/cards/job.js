// One action from request to result, as a card that follows it.

import { fill, h, live } from "../dom.js";
import { connection, ignoreLostLink, isElsewhere, isOnline, request } from "../host.js";
import { currentReview, isAhead, job, jobIds } from "../jobs.js";
import { callout, facts, failure, fold, literal, rowFacts, slot } from "../parts.js";
import { plainCards } from "./card.js";
import { cancelButton, decisionView, mayCancel } from "./controls.js";
import { planView } from "./plan.js";
import { progressView } from "./progress.js";
import { statusChip, timing } from "./rows.js";
import { isOnScreen, isScrolledPast, reveal, steadily } from "./steady.js";

/** @import { AncientError } from "../../ancient.js" */
/** @import { Action, Reply, Review } from "../../cards.js" */
/** @import { Job } from "../jobs.js" */

/** @param {string} id @param {{ unfolded?: boolean }} [options] `unfolded` shows the plan of an ended action at once. */
export function jobCard(id, { unfolded = false } = {}) {
  const status = slot(h("span", "status-line"));
  const [head, progress, plan, rows, decision, record] = [slot(), slot(), slot(), slot(), slot(), slot()];
  const [answer, cancelAnswer] = [
    h("div", { class: "stack", role: "alert" }),
    h("div", { class: "stack", role: "alert" }),
  ];
  // It is made once and stays at the top, so that nothing a running plan does can move it or swallow a press.
  const cancel = cancelButton(id, (outcome) => report(outcome, cancelAnswer));
  const card = h(
    "article",
    { class: "card job", tabindex: -1, "data-action": id },
    h("div", "job-bar", status.element, cancel),
    cancelAnswer,
    [head, progress, plan, rows, decision].map(({ element }) => element),
    answer,
    record.element,
  );

  /** Shows why a request failed, or goes to the action that an undo opened. @param {Promise<Reply>} outcome */
  async function report(outcome, place = answer) {
    steadily(() => fill(place)); // an earlier "nothing was sent" is not true of this request
    const state = job(id).value.action?.state;
    try {
      const { cards } = await outcome;
      const opened = jobIds(cards).find((other) => other !== id);
      steadily(() => fill(place, plainCards(cards)));
      if (opened && card.checkVisibility()) location.hash = `#/action/${opened}`;
    } catch (error) {
      // Events have already shown what came of a request that lost only its reply.
      const moot = /** @type {AncientError} */ (error).code === "disconnected" && job(id).value.action?.state !== state;
      if (!moot) steadily(() => fill(place, failure(error)));
    }
    if (place.hasChildNodes()) reveal(place, "nearest");
  }

  /** @param {Action} action @param {Review} [review] Only a whole one. */
  function render(action, review) {
    const { state } = action;
    const ahead = isAhead(action);
    const hadFocus = card.contains(document.activeElement);
    if (card.dataset.state !== state) [answer, cancelAnswer].forEach((place) => fill(place));
    card.dataset.state = state;
    cancel.hidden = !mayCancel(action, review);

    status.show([action.status, action.review], () => [statusChip(action), cancel.hidden && timing(action)]);
    head.show([state, action.detail, action.warning], () => heading(action));
    progress.show([ahead, action.steps, action.result], () => !ahead && progressView(action));
    plan.show(ahead && [review?.id, review?.state], () => ahead && (review ? planView(review) : loading(action)));
    rows.show([state, action.rows], () => !ahead && decided(action.rows));
    decision.show([state, review?.id, review?.state, action.undoable], () => decisionView(action, review, report));
    record.show([ahead, state === "approved", state === "executing", review?.id], () => [
      // After the controls, which so keep their place. The plan above has the rows without a time.
      state === "approved" && decided(action.rows?.filter((row) => row.at)),
      !ahead && review && fold("The plan as reviewed", () => planView(review), unfolded && state !== "executing"),
      fold("Identifiers and commands", () => identifiers(action, review)),
    ]);
    // Focus goes to the card and never to a new button, where a repeated key would press it.
    if (hadFocus && !card.contains(document.activeElement)) card.focus({ preventScroll: true });
  }

  let fetchedFor = "";

  /** Lists and events leave out large plans and results, and no event comes from another channel. @param {Job} latest */
  function fetchRest(latest) {
    const { action } = latest;
    const review = currentReview(latest);
    const outdated = action && isElsewhere(action) && review?.state === "pending" && action.state !== "awaiting_lich";
    const lacking = !action || action.partial || outdated || (action.review && (!review || review.partial));
    const key = `${action?.review} ${action?.state}`;
    if (!lacking || !isOnline() || key === fetchedFor) return;
    fetchedFor = key;
    request((client) => client.status(id, { full: true })).catch((error) => {
      fetchedFor = "";
      ignoreLostLink(error);
    });
  }

  /** Someone who was at the buttons of a plan that has been replaced reads its successor from the top. */
  function update() {
    const latest = job(id).value;
    const { action } = latest;
    const review = currentReview(latest);
    fetchRest(latest);
    if (!action) return;
    const [wasAtControls, planBefore] = [isOnScreen(decision.element), plan.element.firstChild];
    steadily(() => render(action, review?.partial ? undefined : review));
    const replaced = plan.element.firstChild !== planBefore;
    if (wasAtControls && replaced && isScrolledPast(card)) reveal(card);
  }

  let frame = 0;

  /** A plan of thousands of steps reports far faster than a screen can show. @param {Job} latest */
  function onChange({ action }) {
    cancelAnimationFrame(frame);
    if (action?.state === "executing" && card.dataset.state === "executing") frame = requestAnimationFrame(update);
    else update();
  }

  return live(() => {
    const stops = [job(id).watch(onChange), connection.watch(() => fetchRest(job(id).value))];
    return () => stops.forEach((stop) => stop());
  }, card);
}

/** @param {Action} action */
function heading({ state, title, requester, warning, detail }) {
  const awaiting = state === "awaiting_lich";
  return [
    h("header", "", h("h2", "prose", title), awaiting && h("p", "muted", "From ", h("strong", "", requester))),
    warning && callout("bad", warning),
    !awaiting && detail && h("p", "prose", detail),
  ];
}

/** An observer's card names no review, and gets none. @param {Action} action */
const loading = ({ review }) => review && h("p", "muted", "Loading the plan…");

/** Who asked, who decided and what followed. @param {Action["rows"]} rows */
const decided = (rows) => rows?.length && h("div", "checked", rowFacts(rows));

/** @param {Action} action @param {Review} [review] */
function identifiers(action, review) {
  const open = review?.state === "pending" ? review : undefined;
  return [
    rowFacts(review?.rows ?? [{ label: "Action", value: action.id }]),
    facts([
      ["To approve", open && literal(open.approve_command)],
      ["To decline", open && literal(open.decline_command)],
      ["To run", action.run_command && literal(action.run_command)],
    ]),
  ];
}
