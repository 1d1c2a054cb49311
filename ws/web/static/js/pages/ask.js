// The conversation. It lives only in this tab: neither the host nor the browser keeps a transcript.

import { act } from "../act.js";
import { assentViews, cardViews } from "../cards/card.js";
import { jobRow } from "../cards/rows.js";
import { reveal, steadily } from "../cards/steady.js";
import { localRoute, router } from "../core.js";
import { announce, fill, h } from "../dom.js";
import { connection, refreshSession, request } from "../host.js";
import { jobIds } from "../jobs.js";
import { callout, failure, scroller } from "../parts.js";
import { withCode, withLinks } from "../prose.js";
import { composer } from "./composer.js";
import { routeExplanation } from "./preview.js";
import { suggestions, welcome } from "./welcome.js";

/** @import { Reply } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

const TURN_LIMIT = 100;

/** @param {string} text */
function isQuestion(text) {
  const route = localRoute(text);
  return route?.execution_authority === "none" && route.intent !== "lich_decision";
}

/** @returns {Page} */
export function askPage() {
  const { form, input, draft } = composer(send);
  const intro = welcome(send, startRequest);
  const turns = h("div", "turns");
  // A slow answer does not pull the page away from someone who has gone back to read.
  let scrolledAway = false;

  /** Puts a phrase in the composer with its first blank selected. @param {string} phrase */
  function startRequest(phrase) {
    draft(phrase);
    input.focus();
    const blank = /\{\w+\}/.exec(phrase);
    if (blank) input.setSelectionRange(blank.index, blank.index + blank[0].length);
  }

  /** A suggestion is sent at a tap only if it is a question. @param {string} text */
  function follow(text) {
    if (isQuestion(text) && !text.includes("{")) send(text);
    else startRequest(text);
  }

  /** @param {string} text @param {string} [cursor] */
  function send(text, cursor) {
    const answer = h("div", "answer stack");
    const turn = h("div", "turn", h("p", "said prose", text), answer);
    intro.remove();
    turns.append(turn);
    if (turns.childElementCount > TURN_LIMIT) turns.firstElementChild?.remove();

    const offline = connection.value.state === "offline";
    const local = offline ? router.value?.help(text) : undefined;
    if (local) fill(answer, replyView(local, text));
    else if (offline)
      fill(
        answer,
        callout("warning", "Not sent", h("p", "", "The host cannot be reached. Nothing is sent later by itself.")),
      );
    else converse(text, cursor, answer).then(() => !scrolledAway && turn === turns.lastElementChild && reveal(turn));
    scrolledAway = false;
    reveal(turn);
    return !offline || Boolean(local);
  }

  /** @param {string} text @param {string | undefined} cursor @param {HTMLElement} answer */
  async function converse(text, cursor, answer) {
    const stream = h("p", "prose pending");
    fill(answer, stream);
    /** @param {string} delta */
    const onDelta = (delta) => {
      steadily(() => stream.append(h("span", "", delta)));
      if (!scrolledAway) reveal(answer.parentElement ?? answer);
    };
    try {
      const reply = await (isQuestion(text) ? request : act)((client) => client.ask(text, { cursor, onDelta }));
      steadily(() => {
        shrinkEarlier(jobIds(reply.cards));
        fill(answer, replyView(reply, text));
      });
      announce(reply.narration);
      refreshSession();
    } catch (error) {
      steadily(() => fill(answer, failure(error)));
      announce(answer.textContent);
      if (!input.value) draft(text);
    }
  }

  /** An action has one whole card, in the latest turn that concerns it. @param {string[]} ids */
  function shrinkEarlier(ids) {
    for (const card of turns.querySelectorAll("article")) {
      const id = card.dataset.action ?? "";
      if (ids.includes(id)) card.parentElement?.replaceWith(h("div", "rows", jobRow(id)));
    }
  }

  /** @param {Reply} reply @param {string} text */
  function replyView({ narration, cards, route }, text) {
    const cursor = cards.find((card) => card.kind === "queue")?.cursor;
    const offered = cards.flatMap((card) => ("suggestions" in card && card.suggestions) || []);
    const next = [...new Set([...offered, ...(route.suggestions ?? [])])].slice(0, 4);
    // The card of an action keeps up with it, while words about its state would soon be untrue.
    const selfEvident = cards.length > 0 && cards.every((card) => card.kind === "action" || card.kind === "review");
    return [
      narration && !selfEvident && h("p", "narration prose", withCode(narration, withLinks)),
      ...(route.intent === "conversational_assent" ? assentViews(cards) : cardViews(cards, send)),
      cursor && h("button", { class: "button", onclick: () => send(text, cursor) }, "Show the next page"),
      routeExplanation(route),
      next.length > 0 && suggestions(next, follow),
    ];
  }

  const conversation = scroller("Conversation", h("h1", { class: "sr-only", tabindex: -1 }, "Ask"), intro, turns);
  for (const gesture of ["wheel", "touchmove", "keydown"]) {
    conversation.addEventListener(gesture, () => (scrolledAway = true), { passive: true });
  }
  return { element: h("div", "page ask", conversation, form) };
}
