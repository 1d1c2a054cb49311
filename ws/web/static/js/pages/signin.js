// Gets this browser a token: from a pairing link, or from a code or token that is typed in.

import { Client, pair } from "../../ancient.js";
import { fill, h } from "../dom.js";
import { hostAddress } from "../host.js";
import { callout, failure, labelled } from "../parts.js";
import { saved } from "../saved.js";
import { channelForm, signOut } from "./device.js";

/** @import { AncientError } from "../../ancient.js" */

const PAIRING_LINK = /#pair=([^&\s]+)/;
const TOKEN_PREFIX = "anc_";
const PLATFORMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];
// A user agent also names the browsers that its own descends from, so the order matters.
const BROWSERS = Object.entries({
  Edg: "edge",
  Firefox: "firefox",
  FxiOS: "firefox",
  CriOS: "chrome",
  Chrome: "chrome",
  Safari: "safari",
});

/** Reads a pairing code from the address, and removes it from there and from the history. */
export function takePairingCode() {
  const code = PAIRING_LINK.exec(location.hash)?.[1];
  if (code) history.replaceState(null, "", location.pathname);
  return code;
}

/** @param {string} [code] @returns {Promise<string>} The token, which is also saved. */
export async function signIn(code) {
  const refusal = saved.get("refusal");
  saved.set("refusal", undefined);
  let notice = refusal ? callout("warning", "This device was signed out", h("p", "sentence", refusal)) : undefined;
  if (code) {
    try {
      return await redeem(code);
    } catch (error) {
      notice = failure(error);
    }
  }
  return new Promise((resolve) => showForm(notice, resolve));
}

/** The sign-in that this browser has is given up only for one that works. @param {string} secret A token, a pairing code or a whole pairing link. */
async function redeem(secret) {
  const code = PAIRING_LINK.exec(secret)?.[1] ?? secret;
  const token = secret.startsWith(TOKEN_PREFIX) ? await tested(secret) : await pair(hostAddress, code, deviceName());
  saved.signOut();
  saved.set("token", token);
  return token;
}

/** @param {string} token */
async function tested(token) {
  const client = new Client({ url: hostAddress, token, name: "web" });
  try {
    await client.ping();
  } catch (error) {
    // A token that is limited to other channels is good, and is asked for its channel next.
    if (/** @type {AncientError} */ (error).code !== "forbidden") throw error;
  } finally {
    client.close();
  }
  return token;
}

function deviceName() {
  const platform = PLATFORMS.find((name) => navigator.userAgent.includes(name)) ?? "web";
  const browser = BROWSERS.find(([mark]) => navigator.userAgent.includes(mark))?.[1] ?? "browser";
  return `${platform.toLowerCase()}-${browser}`;
}

/** @param {HTMLElement | undefined} notice @param {(token: string) => void} done */
function showForm(notice, done) {
  const input = h("input", { required: true, autocomplete: "off", autocapitalize: "none", spellcheck: "false" });
  const submit = h("button", "button primary", "Sign in");
  const answer = h("div", { class: "stack", role: "alert" }, notice);
  const existing = saved.get("token");

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    await redeem(input.value.trim()).then(done, (error) => fill(answer, failure(error)));
    submit.disabled = false;
  }

  const steps = ["Run ", h("code", "", "ancient pair"), " on the host, then scan its QR code or enter its code here."];
  const form = h(
    "form",
    { class: "card", onsubmit },
    h("header", "", h("h1", "", "Pair this device"), h("p", "muted", steps)),
    answer,
    labelled("Pairing code or token", input),
    submit,
    existing &&
      h("button", { type: "button", class: "button", onclick: () => done(existing) }, "Stay signed in as before"),
  );
  showAlone(form);
}

/** The token is good, but not in this channel. @param {Error} error */
export function showChannelRefusal(error) {
  const leave = h("button", { class: "button refuse", onclick: signOut }, "Sign out");
  showAlone(h("div", "card", h("h1", "", "Choose a channel"), failure(error), channelForm(), leave));
}

/** @param {HTMLElement} card */
function showAlone(card) {
  fill(document.body, h("main", "splash", h("img", { src: "icon.svg", alt: "" }), h("p", "wordmark", "Ancient"), card));
}
