// The evidence log, newest first, and the checkpoint that this browser holds.

import { plainCards } from "../cards/card.js";
import { checkpoint, disputed, parseCheckpoint, setDisputed } from "../checkpoint.js";
import { fill, h } from "../dom.js";
import { connection, events, request, throttled } from "../host.js";
import { icon } from "../icons.js";
import { callout, counted, failure, pageHead, scroller, words } from "../parts.js";

/** @import { EvidenceRecord } from "../../cards.js" */
/** @import { Page } from "../shell.js" */

/** @returns {Page} */
export function evidencePage() {
  const [summary, log, pager] = [h("span", "", "All that was decided and done"), h("div", "stack"), h("div", "pager")];
  const pane = scroller("Evidence", pageHead("Evidence", summary), disputeNotice(), checkpointCard(), log, pager);
  const element = h("div", "page", pane);
  /** @type {(string | undefined)[]} */
  const cursors = [undefined];

  const load = throttled(500, async () => {
    if (!element.offsetParent) return;
    try {
      const { cards } = await request((client) => client.timeline(cursors.at(-1)));
      const timeline = cards.find((card) => card.kind === "timeline");
      if (!timeline) return fill(log, plainCards(cards));
      fill(summary, `${counted(timeline.size, "record")}, newest first`);
      fill(log, timeline.warning && callout("bad", timeline.warning), days(timeline.records));
      fill(
        pager,
        (timeline.cursor || cursors.length > 1) && [
          pageButton("Newer", cursors.length > 1, () => cursors.pop()),
          pageButton("Older", Boolean(timeline.cursor), () => cursors.push(timeline.cursor)),
        ],
      );
    } catch (error) {
      fill(log, failure(error));
    }
  });

  /** @param {string} label @param {boolean} enabled @param {() => unknown} move */
  function pageButton(label, enabled, move) {
    function onclick() {
      move();
      fill(pager);
      pane.focus();
      pane.scrollTop = 0;
      load();
    }
    return h("button", { class: "button", disabled: !enabled, onclick }, label);
  }

  connection.watch(({ state }) => state === "online" && load());
  // New records would push the list down under a reader, so they are fetched only at the top.
  events.watch((card) => card && cursors.length === 1 && pane.scrollTop === 0 && load());
  return { element, show: () => queueMicrotask(load) };
}

/** @param {EvidenceRecord[]} records */
function days(records) {
  /** @param {EvidenceRecord} record */
  const dayOf = ({ at }) => new Date(at).toLocaleDateString(undefined, { dateStyle: "full" });
  return [...new Set(records.map(dayOf))].flatMap((day) => [
    h("h2", "eyebrow", day),
    h("ol", "card timeline", records.filter((record) => dayOf(record) === day).map(entry)),
  ]);
}

/** @param {EvidenceRecord} record */
function entry({ index, at, kind, subject, summary, hash }) {
  const about = subject?.startsWith("act_") ? h("a", { href: `#/action/${subject}` }, subject) : h("span", "", subject);
  return h(
    "li",
    "",
    h("time", { datetime: at }, new Date(at).toLocaleTimeString(undefined, { timeStyle: "short" })),
    h(
      "div",
      "",
      h("strong", "", words(kind)),
      h("p", "prose", summary),
      h(
        "p",
        "trail",
        h("span", "", `#${index}`),
        subject && about,
        hash && h("span", { title: hash }, hash.slice(0, 12)),
      ),
    ),
  );
}

function checkpointCard() {
  const held = h("p", "muted");
  const button = saveButton("Save checkpoint", () => checkpoint.value);
  checkpoint.watch((text) => {
    button.disabled = !text;
    const advice = "Keep a copy away from the host: it can later prove that the log was cut short or rewritten.";
    fill(
      held,
      text
        ? `This device holds one that covers ${counted(parseCheckpoint(text).size, "record")}. ${advice}`
        : "None has been received yet.",
    );
  });
  return h("article", "card", h("div", "aside", h("header", "", h("h2", "", "Signed checkpoint"), held), button));
}

function disputeNotice() {
  const notice = h("div", "stack");
  disputed.watch((text) => {
    if (!text) return fill(notice);
    const account = `It earlier saw ${counted(parseCheckpoint(text).size, "record")}. Unless you restored a backup or began a new home, save that checkpoint and verify the log against it.`;
    const dismiss = h("button", { class: "button", onclick: () => setDisputed(undefined) }, "Dismiss");
    const buttons = h(
      "div",
      "suggestions",
      saveButton("Save the earlier checkpoint", () => text),
      dismiss,
    );
    return fill(notice, callout("bad", "The log no longer matches what this device saw", h("p", "", account), buttons));
  });
  return notice;
}

/** @param {string} label @param {() => string | undefined} current */
function saveButton(label, current) {
  function onclick() {
    const text = current() ?? "";
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    h("a", { href, download: `ancient-checkpoint-${parseCheckpoint(text).size}.txt` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return h("button", { class: "button", onclick }, icon("save"), label);
}
