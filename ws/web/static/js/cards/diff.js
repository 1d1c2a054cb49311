import { h } from "../dom.js";
import { callout } from "../parts.js";

/** @type {Record<string, string | undefined>} */
const KINDS = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/**
 * Colours a unified diff without dropping a line of it. Neighbouring lines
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
    const kind = index < firstHunk ? "hunk" : (KINDS[line[0]] ?? "context");
    if (runs.at(-1)?.kind !== kind) runs.push({ kind, lines: [] });
    runs.at(-1)?.lines.push(line);
  });

  /** @param {string} kind */
  const count = (kind) =>
    runs.reduce((sum, run) => sum + (run.kind === kind ? run.lines.length : 0), 0).toLocaleString();
  const tally = h(
    "span",
    "tally",
    h("span", "good", `${count("added")} added`),
    h("span", "bad", `${count("removed")} removed`),
  );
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
