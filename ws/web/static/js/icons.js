import { svg } from "./dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

const PATHS = {
  ask: "M6 4h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-4 4v-4H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  capabilities: "M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  system: "M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3m-6 3v-3h12v3",
  history: "M4.5 13a7.8 7.8 0 1 0 1.2-5.5M5 3.5V8h4.5M12 8.5V12.5l3 1.5",
  dash: "M7.5 12h9",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  clock: `${RING}M12 7.5V12l3 2`,
  info: `${RING}M12 11v5M12 8v.1`,
  alert: "M12 4l9 15.5H3zM12 10v4M12 17v.1",
  gate: "M5 20v-9a7 7 0 0 1 14 0v9h-4v-9a3 3 0 0 0-6 0v9z",
  eye: "M2.5 12C5 7.5 8.5 5.5 12 5.5s7 2 9.5 6.5c-2.5 4.5-6 6.5-9.5 6.5s-7-2-9.5-6.5zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  play: "M8 5.5v13l10.5-6.5z",
  spinner: "M12 4a8 8 0 1 1-8 8",
  send: "M12 19V5M6 11l6-6 6 6",
  back: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  save: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg(
    "svg",
    { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
