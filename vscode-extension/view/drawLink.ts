import { classes, svg } from "./dom";
import type { LinkKind } from "./graph";
import type { Route } from "./layout";
import type { Certainty } from "./protocol";

const ARROW = "M0,0L-8,-3.5V3.5Z";
const DIAMOND = "M0,0L-4.5,-3.5L-9,0L-4.5,3.5Z";
const BADGES: Partial<Record<Certainty, string>> = { inferred: "?", ambiguous: "?", assumed: "≈" };

/** Kinds differ in stroke and in head, and doubts have a badge, so that none of it rests on colour. */
export function drawLink({ d, end }: Route, kind: LinkKind, certainty: Certainty): SVGGElement {
  const badge = BADGES[certainty];
  const transform = `translate(${end.x},${end.y}) scale(${end.heading},1)`;
  const [cx, cy] = [end.x - end.heading * 19, end.y];
  return svg(
    "g",
    { class: classes("link", kind, badge && "doubtful") },
    svg("path", { class: "stroke", d }),
    kind === "both" && svg("path", { class: "beads", d }),
    svg("path", { class: "head", d: kind === "condition" ? DIAMOND : ARROW, transform }),
    badge && svg("circle", { class: "badge", cx, cy, r: 6.5 }),
    badge && svg("text", { x: cx, y: cy + 3.5 }, badge),
  );
}

const LEGEND: [LinkKind, Certainty, string, string][] = [
  ["value", "proven", "value", "Gives the value"],
  ["condition", "proven", "condition", "Only picks values or rows: a CASE test, filter, join, grouping or sort"],
  ["both", "proven", "both", "Gives the value and is a condition too"],
  ["value", "inferred", "guessed", "The table has no definition, so the column's owner is inferred or ambiguous"],
  ["value", "assumed", "assumed", "Crosses a script that cannot be read"],
];

export function drawLegend(): SVGSVGElement {
  let x = 0;
  const entries = LEGEND.map(([kind, certainty, label, meaning]) => {
    const route = { d: `M${x},10h31`, end: { x: x + 36, y: 10, heading: 1 } };
    const text = svg("text", { class: "note", x: x + 41, y: 14 }, label);
    x += 56 + label.length * 6;
    return svg("g", {}, svg("title", {}, meaning), drawLink(route, kind, certainty), text);
  });
  const size = { width: x, height: 20, viewBox: `0 0 ${x} 20` };
  return svg("svg", { class: "legend", role: "group", "aria-label": "Legend", ...size }, ...entries);
}
