import { h } from "../dom.js";
import { callout } from "../parts.js";

/** @type {Record<string, string | undefined>} */
const KINDS = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

// The position of a hunk that starts at the first line goes without saying.
const FROM_THE_TOP = /^@@ -[01](,\d+)? \+[01](,\d+)? @@$/;

/**
 * Colours a unified diff without dropping any of its text. Neighbouring lines
 * of one kind share an element, so a diff of a whole large file stays cheap.
 * @param {string} text
 */
export function diffView(text) {
  const lines = text.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  if (firstHunk < 0) return callout("neutral", text.trimEnd());

  const file = firstHunk === 2 ? soleFile(lines[0], lines[1]) : undefined;
  /** @type {{ kind: string, lines: string[] }[]} */
  const runs = [];
  lines.forEach((line, index) => {
    if (file && index < firstHunk) return;
    if (index === firstHunk && FROM_THE_TOP.test(line)) return;
    const kind = index < firstHunk ? "hunk" : (KINDS[line[0]] ?? "context");
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
    runs.at(-1)?.lines.push(line);
  });

  /** @param {string} kind @param {string} tone */
  function count(kind, tone) {
    const total = runs.reduce((sum, run) => sum + (run.kind === kind ? run.lines.length : 0), 0);
    return total > 0 && h("span", tone, `${total.toLocaleString()} ${kind}`);
  }
  const tally = h("span", "tally", count("added", "good"), count("removed", "bad"));
  return h(
    "figure",
    "diff",
    h("figcaption", "", h("code", "", file ?? "Changes"), tally),
    h(
      "pre",
      "",
      runs.map((run) => h("span", run.kind, run.lines.join("\n"))),
    ),
  );
}

/** The file's name, when that is all that a diff's two header lines say. @param {string} from @param {string} to */
function soleFile(from, to) {
  const name = to.slice("+++ ".length);
  return to.startsWith("+++ ") && [`--- ${name}`, "--- /dev/null"].includes(from) ? name : undefined;
}
