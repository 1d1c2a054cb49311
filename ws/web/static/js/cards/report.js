import { h } from "../dom.js";
import { fold, rowValue } from "../parts.js";
import { withLinks } from "../prose.js";
import { topology } from "./topology.js";

/** @import { Report, Row, Section } from "../../cards.js" */

/** Shows a report, or the title and text of a kind that this console does not know. @param {Report} report */
export function reportCard(report) {
  const structured = report.summary || report.sections?.length || report.nodes?.length;
  const sections = report.sections?.map(section);
  return h(
    "article",
    { class: "card report", "data-kind": report.kind },
    h("h2", "", report.title),
    h("p", "prose", structured ? report.summary : report.text),
    report.nodes?.length ? [topology(report.nodes), fold("As a list", () => sections)] : sections,
  );
}

/** @param {Section} section */
export function section({ title, rows }) {
  return h("div", "report-section", title && h("h3", "eyebrow", title), h("ul", "", rows.map(row)));
}

/** @param {Row} row */
function row(row) {
  const { label, tone } = row;
  return h(
    "li",
    "",
    label && h("span", "label", withLinks(label)),
    h("span", tone ? `prose toned ${tone}` : "prose", rowValue(row)),
  );
}
