// A tap must land on what the eye saw. So controls keep their place when the page changes around
// them, and a set that has just appeared, or could not be kept still, ignores taps for a moment.

const SETTLE_MS = 600;

/** @type {WeakMap<Element, ReturnType<typeof setTimeout>>} */
const timers = new WeakMap();

/** @param {Element} controls */
export function settle(controls) {
  clearTimeout(timers.get(controls));
  controls.ariaDisabled = "true";
  timers.set(
    controls,
    setTimeout(() => (controls.ariaDisabled = null), SETTLE_MS),
  );
}

/** @param {Element} controls */
export const isSettled = (controls) => controls.ariaDisabled !== "true";

/** Makes a change to the page that nobody asked for just now. @param {() => void} change */
export function steadily(change) {
  const before = [...document.querySelectorAll(".controls")]
    .map((controls) => ({ controls, place: controls.getBoundingClientRect() }))
    .filter(({ place }) => place.height > 0);
  change();

  /** @param {(typeof before)[number]} entry */
  const shift = ({ controls, place }) => controls.getBoundingClientRect().top - place.top;
  const remaining = before.filter(({ controls }) => controls.isConnected);
  const anchor = remaining.find(({ place }) => place.bottom > 0 && place.top < innerHeight);
  anchor?.controls.closest(".scroller")?.scrollBy(0, shift(anchor));
  for (const entry of remaining) if (Math.abs(shift(entry)) > 2) settle(entry.controls);
}

/** @param {Element} element */
export function isOnScreen(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

/** Whether its start has left the top of the region that it scrolls in. @param {Element} element */
export function isScrolledPast(element) {
  return element.getBoundingClientRect().top < (element.closest(".scroller")?.getBoundingClientRect().top ?? 0);
}

/** Scrolls to something, which moves every control. @param {Element} element @param {ScrollLogicalPosition} [block] */
export function reveal(element, block = "start") {
  element.scrollIntoView({ block });
  settleAll();
}

function settleAll() {
  document.querySelectorAll(".controls").forEach(settle);
}

// A phone's keyboard that closes, or a screen that turns, puts other things under the finger.
addEventListener("resize", settleAll);
