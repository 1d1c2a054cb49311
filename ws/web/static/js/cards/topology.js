// Draws the components in layers. The boxes are a plain list that wraps to any width;
// the lines between them are drawn behind, from wherever the boxes ended up.

import { fill, h, live, svg } from "../dom.js";
import { icon } from "../icons.js";
import { words } from "../parts.js";

/** @import { TopologyNode } from "../../cards.js" */

const LAYERS = ["transport", "kernel", "authority", "storage", "adapter", "provider"];
const NEIGHBOUR_GAP = 40;

/** @param {TopologyNode[]} nodes */
export function topology(nodes) {
  const lines = svg("svg", { class: "links", "aria-hidden": "true" });
  const caption = h("p", { class: "topology-caption muted", "aria-live": "polite" });
  /** @type {TopologyNode | undefined} */
  let chosen;

  const boxes = new Map(nodes.map((node) => [node, box(node, () => choose(node === chosen ? undefined : node))]));
  const layers = [...new Set([...LAYERS, ...nodes.map(({ layer }) => layer)])].map((layer) => {
    const members = nodes.filter((node) => node.layer === layer).map((node) => h("li", "", boxes.get(node)));
    return (
      members.length > 0 &&
      h("div", { class: "layer", "data-layer": layer }, h("span", "eyebrow", words(layer)), h("ul", "", members))
    );
  });
  const drawing = h("div", "topology", lines, layers);

  function draw() {
    const frame = drawing.getBoundingClientRect();
    const placed = [...boxes].map(([node, element]) => ({ node, place: element.getBoundingClientRect() }));
    const links = placed.flatMap((from) =>
      placed
        .filter((to) => from.node.uses?.includes(to.node.name) && from !== to)
        .map((to) => {
          const lit = chosen === from.node || chosen === to.node;
          return svg("path", {
            d: curve(from.place, to.place, frame),
            class: lit ? "lit" : to.node.problem && "broken",
          });
        }),
    );
    fill(lines, links);
  }

  /** @param {TopologyNode | undefined} node */
  function choose(node) {
    chosen = node;
    for (const [other, element] of boxes) element.ariaPressed = String(other === node);
    fill(caption, node ? describe(node) : "Choose a component to see what it is and what it calls.");
    draw();
  }
  choose(undefined);

  const redrawOnResize = () => {
    const observer = new ResizeObserver(draw);
    observer.observe(drawing);
    return () => observer.disconnect();
  };
  return live(redrawOnResize, drawing, caption);
}

/** @param {TopologyNode} node @param {() => void} onclick */
function box({ name, problem }, onclick) {
  const state = h("span", "sr-only", problem ? ", not ready" : ", ready");
  return h(
    "button",
    { class: `node ${problem ? "warning" : "good"}`, onclick },
    icon(problem ? "alert" : "check"),
    name,
    state,
  );
}

/** @param {TopologyNode} node */
function describe({ name, detail, problem, uses }) {
  const parts = [detail, problem && `Not ready: ${problem}`, uses?.length && `Calls ${uses.join(", ")}`];
  return [h("strong", "", name), " ", parts.filter(Boolean).join(" · ")];
}

/** @param {DOMRect} from @param {DOMRect} to @param {DOMRect} frame */
function curve(from, to, frame) {
  const [upper, lower] = from.top <= to.top ? [from, to] : [to, from];
  const [x1, x2] = [upper, lower].map((place) => place.left + place.width / 2 - frame.left);
  const y1 = upper.bottom - frame.top;
  if (Math.abs(upper.top - lower.top) < 1) {
    const neighbours = Math.abs(x1 - x2) - (upper.width + lower.width) / 2 < NEIGHBOUR_GAP;
    return neighbours
      ? `M${x1} ${y1 - upper.height / 2}H${x2}`
      : `M${x1} ${y1}C${x1} ${y1 + 16} ${x2} ${y1 + 16} ${x2} ${y1}`;
  }
  const y2 = lower.top - frame.top;
  const middle = (y1 + y2) / 2;
  return `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`;
}
