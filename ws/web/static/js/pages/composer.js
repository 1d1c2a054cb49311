// Where a message is typed, with its route shown before it is sent.

import { localRoute, router } from "../core.js";
import { fill, h } from "../dom.js";
import { isOnline, refreshSession, session } from "../host.js";
import { icon } from "../icons.js";
import { routePreview } from "./preview.js";

/** @param {(text: string) => boolean} send Returns false if the text should stay. */
export function composer(send) {
  const preview = h("p", { class: "preview", id: "preview" });
  const input = h("textarea", {
    rows: 1,
    placeholder: "Ask, or request an action",
    enterkeyhint: "send",
    autocapitalize: "none",
    "aria-label": "Message",
    "aria-describedby": "preview",
    oninput: update,
    // Another device may have changed what "it" refers to.
    onfocus: () => isOnline() && refreshSession(),
    /** @param {KeyboardEvent} event */
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    },
  });
  const button = h("button", { class: "button primary send", "aria-label": "Send" }, icon("send"));
  const form = h("form", { class: "composer", onsubmit }, h("div", "composer-box", input, button), preview);

  function update() {
    input.rows = Math.min(input.value.split("\n").length, 6);
    try {
      const route = input.value.trim() && localRoute(input.value);
      fill(
        preview,
        route ? routePreview(route) : h("span", "note", "A question cannot act. Only an exact approval counts."),
      );
    } catch (error) {
      fill(preview, h("span", "note", /** @type {Error} */ (error).message));
    }
  }

  /** @param {string} text */
  function draft(text) {
    input.value = text;
    update();
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    if (input.value.trim() && send(input.value)) draft("");
  }

  router.watch(update);
  session.watch(update);
  return { form, input, draft };
}
