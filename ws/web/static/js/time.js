// Times that keep themselves current. They are only shown: the host's clock decides what has expired.

import { h } from "./dom.js";

const SOON_MS = 5 * 60_000;

/** @param {number} milliseconds */
function span(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  if (hours >= 3) return `${hours} h`;
  if (hours >= 1) return `${hours} h ${minutes % 60} min`;
  return minutes >= 1 ? `${minutes} min` : `${seconds} s`;
}

/** @param {HTMLTimeElement} element */
function update(element) {
  const left = Date.parse(element.dateTime) - Date.now();
  let text = left > -60_000 ? "just now" : `${span(-left)} ago`;
  if (element.classList.contains("deadline")) {
    text = left > 0 ? `${span(left)} left` : "Time is up";
    element.classList.toggle("soon", left < SOON_MS);
  }
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} className @param {string} when */
function ticking(className, when) {
  const element = h("time", { class: className, datetime: when, title: new Date(when).toLocaleString() });
  update(element);
  return element;
}

/** @param {string} when */
export const timeLeft = (when) => ticking("ticking deadline", when);

/** @param {string} when */
export const timeAgo = (when) => ticking("ticking", when);

const DAY_AND_TIME = /** @type {const} */ ({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const THIS_YEAR = new Intl.DateTimeFormat(undefined, DAY_AND_TIME);
const OTHER_YEARS = new Intl.DateTimeFormat(undefined, { ...DAY_AND_TIME, year: "numeric" });

/** @param {string} when */
export function timeOf(when) {
  const date = new Date(when);
  const style = date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEARS;
  return h("time", { datetime: when }, style.format(date));
}

const onScreen = /** @type {HTMLCollectionOf<HTMLTimeElement>} */ (document.getElementsByClassName("ticking"));
setInterval(() => document.hidden || Array.from(onScreen).forEach(update), 1000);
