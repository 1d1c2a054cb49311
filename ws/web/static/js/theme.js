import { saved } from "./saved.js";

/** Follows the device's light or dark setting unless one was chosen here. */
export function applyTheme() {
  document.documentElement.dataset.theme = saved.get("theme") ?? "auto";
}
