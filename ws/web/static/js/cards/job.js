// One action from request to result, as a whole card or as a row that leads to it.

import { fill, h, live } from "../dom.js";
import { icon } from "../icons.js";
import { currentReview, job, stateOf } from "../jobs.js";
import { callout, chip, facts, failure, fold, literal } from "../parts.js";
import { timeAgo, timeLeft } from "../time.js";
import { plainCards } from "./card.js";
import { choicesFor, controlsView, effectOf } from "./controls.js";
import { planView } from "./plan.js";
import { progressView } from "./progress.js";
import { deadlineOf, standing, titleOf } from "./standing.js";
import { isOnScreen, isScrolledPast, reveal, steadily } from "./steady.js";

/** @import { Reply } from "../../cards.js" */
/** @import { Child } from "../dom.js" */
/** @import { Job } from "../jobs.js" */

/** @param {string} id */
export function jobRow(id) {
  const link = h("a", { class: "row", href: `#/action/${id}`, "data-action": id });
  /** @param {Job} latest */
  function render(latest) {
    const text = h("span", "row-text", h("span", "row-title", titleOf(latest)), h("span", "row-note", byline(latest)));
    fill(link, statusLine(latest), text, icon("next"));
  }
  return live(() => job(id).watch(render), link);
}

/** @param {string} id */
export function jobCard(id) {
  const [head, progress, plan, decision, record] = [slot(), slot(), slot(), slot(), slot()];
  const answer = h("div", { class: "stack", role: "alert" });
  const parts = [head, progress, plan, decision].map(({ element }) => element);
  const card = h("article", { class: "card job", tabindex: -1, "data-action": id }, parts, answer, record.element);

  /** @param {Promise<Reply>} outcome */
  async function report(outcome) {
    const views = await outcome.then(
      ({ cards }) => plainCards(cards),
      (error) => [failure(error)],
    );
    steadily(() => fill(answer, views));
  }

  /** @param {Job} latest */
  function render(latest) {
    const { action } = latest;
    const [state, review, title, choices] = [
      stateOf(latest),
      currentReview(latest),
      titleOf(latest),
      choicesFor(latest),
    ];
    const ahead = state === "awaiting_lich" || state === "approved";
    const hadFocus = card.contains(document.activeElement);
    if (card.dataset.state !== state) fill(answer);
    card.dataset.state = state;

    head.show([state, review?.id, action?.revision], () => heading(latest));
    progress.show([ahead, action?.steps, action?.result], () => !ahead && action && progressView(action, title));
    plan.show([ahead, review?.id], () => ahead && review && planView(review, title));
    decision.show([state, review?.id, choices.map(({ label }) => label)], () => [
      state === "awaiting_lich" && review && h("p", "effect", icon("info"), effectOf(review)),
      choices.length > 0 && controlsView(choices, report),
    ]);
    record.show([ahead, review?.id], () => [
      !ahead && review?.steps.length && fold("The plan as reviewed", planView(review, title)),
      identifiers(latest),
    ]);
    // Focus goes to the card and never to a new button, where a repeated key would press it.
    if (hadFocus && !card.contains(document.activeElement)) card.focus({ preventScroll: true });
  }

  /** Someone who was at the buttons of a plan that has been replaced reads its successor from the top. @param {Job} latest */
  function update(latest) {
    const [wasAtControls, planBefore] = [isOnScreen(decision.element), plan.element.firstChild];
    steadily(() => render(latest));
    const replaced = plan.element.firstChild !== planBefore;
    if (wasAtControls && replaced && isScrolledPast(card)) reveal(card);
  }
  return live(() => job(id).watch(update), card);
}

/** A part of the card that is rebuilt only when its key changes, so reading and focus are undisturbed. */
function slot() {
  const element = h("div", "stack");
  let shown = "";
  return {
    element,
    /** @param {unknown[]} key @param {() => Child} build */
    show(key, build) {
      const wanted = JSON.stringify(key);
      if (wanted !== shown) fill(element, build());
      shown = wanted;
    },
  };
}

/** @param {Job} job */
function statusLine(job) {
  const deadline = deadlineOf(job);
  const when = deadline ? timeLeft(deadline) : job.action && timeAgo(job.action.updated_at);
  return h("span", "status-line", chip(standing(job)), when);
}

/** @param {Job} job */
function byline(job) {
  const request = job.action ?? currentReview(job);
  if (!request) return undefined;
  const who = h("strong", "", request.requester);
  const explained = request.objective && request.objective !== titleOf(job);
  return explained ? [who, " asked: ", h("q", "", request.objective)] : ["Requested by ", who];
}

/** @param {Job} job */
function heading(job) {
  const review = currentReview(job);
  const warning = job.action?.warning ?? review?.warning;
  const detail = stateOf(job) !== "awaiting_lich" && job.action?.detail;
  return [
    statusLine(job),
    h("header", "", h("h2", "prose", titleOf(job)), h("p", "prose muted", byline(job))),
    warning && callout("bad", warning),
    detail && h("p", "prose", detail),
  ];
}

/** @param {Job} job */
function identifiers(job) {
  const review = currentReview(job);
  const open = stateOf(job) === "awaiting_lich" ? review : undefined;
  /** @param {string | undefined} text */
  const optional = (text) => text && literal(text);
  return fold(
    "Identifiers and commands",
    facts([
      ["Action", h("a", { href: `#/action/${job.id}` }, literal(job.id))],
      ["Channel", (job.action ?? review)?.channel],
      ["Review", optional(review?.id)],
      ["Plan hash", optional(review?.plan_hash)],
      ["Expires", review && new Date(review.expires_at).toLocaleString()],
      ["To approve", optional(open?.approve_command)],
      ["To decline", optional(open?.decline_command)],
    ]),
  );
}
