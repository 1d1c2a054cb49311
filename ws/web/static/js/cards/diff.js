import { h } from "../dom.js";
import { callout } from "../parts.js";

/** @type {Record<string, string | undefined>} */
const KINDS = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/**
 * Colours a unified diff without dropping a character of it. Neighbouring lines
 * of one kind share an element, so a diff of a whole large file stays cheap.
 * @param {string} text
 */
export function diffView(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  if (firstHunk < 0) return callout("neutral", text.trimEnd());

  /** @type {{ kind: string, lines: string[] }[]} */
  const runs = [];
  lines.forEach((line, index) => {
    const kind = index < firstHunk ? "hunk" : (KINDS[line[0]] ?? "context");
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
    runs.at(-1)?.lines.push(line);
  });

  /** @param {string} kind */
  const count = (kind) => runs.reduce((sum, run) => sum + (run.kind === kind ? run.lines.length : 0), 0).toLocaleString();
  const tally = h("span", "tally", h("span", "good", `${count("added")} added`), h("span", "bad", `${count("removed")} removed`));
  return h(
    "figure",
    "diff",
    h("figcaption", "", h("span", "eyebrow", "Changed lines"), tally),
    h("pre", "", runs.map((run) => h("span", run.kind, run.lines.join("\n")))),
  );
}
