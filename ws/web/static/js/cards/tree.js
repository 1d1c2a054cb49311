// The net effect of a plan on files: its folders, their files, and the diffs of what is written.

import { h } from "../dom.js";
import { fold } from "../parts.js";
import { diffView } from "./diff.js";

/** @import { FileEffect, Folder, PlannedStep } from "../../cards.js" */

// A larger tree starts with its folders closed, but for the small ones that lose or rewrite something.
const OPEN_TREE_FILES = 30;
const OPEN_FOLDER_FILES = 10;

/** @param {Folder[]} folders @param {PlannedStep[]} steps */
export function treeView(folders, steps) {
  const total = folders.reduce((sum, { files }) => sum + files.length, 0);
  let room = OPEN_TREE_FILES;

  /** @param {FileEffect} file */
  const diffsOf = (file) => file.steps.flatMap((index) => (steps[index].diff_in_tree && steps[index].diff) || []);

  /** @param {FileEffect} file */
  function fileView(file) {
    const effect = h("span", file.tone ? `tinted ${file.tone}` : "muted", file.effect);
    return h("li", "", h("p", "", h("code", "literal", file.name), effect), diffsOf(file).map(diffView));
  }

  /** @param {Folder} folder */
  function folderView({ label, files }) {
    const loses = files.some(({ tone }) => tone === "bad" || tone === "warning");
    const notable = files.length <= OPEN_FOLDER_FILES && (loses || files.some((file) => diffsOf(file).length > 0));
    const open = total <= OPEN_TREE_FILES || (notable && files.length <= room);
    if (open) room -= files.length;
    return fold(h("span", loses ? "tinted bad" : "", label), () => h("ul", "", files.map(fileView)), open);
  }
  return h("div", "tree", folders.map(folderView));
}
