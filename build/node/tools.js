// Lends the packages installed here to tests elsewhere in the repository.

export { default as axe } from "axe-core";
export { chromium } from "playwright-core";

/** @typedef {import("axe-core").AxeResults} AxeResults */
/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {import("playwright-core").Page} Page */
