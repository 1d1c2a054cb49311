import { isSettled, settle } from "./cards/steady.js";
import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Asks before something that cannot be taken back. Neither a double tap nor a repeated key answers it.
 * @param {string} title @param {string} verb The confirming button's label. @param {...Child} body
 * @returns {Promise<boolean>}
 */
export function confirmed(title, verb, ...body) {
  const dialog = h("dialog", { "aria-labelledby": "dialog-title" });
  const buttons = h(
    "div",
    { class: "dialog-buttons", role: "group" },
    h("button", { type: "button", class: "button", onclick: () => dialog.close() }, "Keep"),
    h("button", { class: "button danger", value: "yes" }, verb),
  );
  const heading = h("h2", { id: "dialog-title", tabindex: -1, autofocus: true }, title);
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => isSettled(buttons) || event.preventDefault();
  document.body.append(
    fill(dialog, h("form", { method: "dialog", class: "card", onsubmit }, heading, ...body, buttons)),
  );
  settle(buttons);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
