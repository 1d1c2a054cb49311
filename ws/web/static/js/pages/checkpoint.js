// The checkpoint that this browser holds, and the warning when the host's log does not extend it.

import { acceptLog, checkpoint, disputed, parseCheckpoint } from "../checkpoint.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { callout, counted } from "../parts.js";

export function checkpointCard() {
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

export function disputeNotice() {
  const notice = h("div", "stack");
  disputed.watch((text) => {
    if (!text) return fill(notice);
    const account = `This device saw ${counted(parseCheckpoint(text).size, "record")}, and the host cannot prove that its log begins with them. Unless you restored a backup or began a new home, save that checkpoint and verify the log against it.`;
    const accept = h("button", { class: "button", onclick: acceptLog }, "Accept the log as it is");
    const buttons = h(
      "div",
      "suggestions",
      saveButton("Save the earlier checkpoint", () => text),
      accept,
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
