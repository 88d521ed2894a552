import { svg } from "./dom";
import type { Bounds } from "./layout";

const MARGIN = 40;
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-opacity", "opacity"];
const TYPE = ["font-family", "font-size", "font-weight", "font-style", "text-anchor"];

/** The scene and its legend as a file that needs no style sheet. */
export function picture(scene: SVGGElement, legend: SVGSVGElement, bounds: Bounds): string {
  const width = Math.max(bounds.width, legend.width.baseVal.value) + 2 * MARGIN;
  const height = bounds.height + 3 * MARGIN;
  const root = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("rect", { width, height, fill: getComputedStyle(document.body).backgroundColor }),
    svg("g", { transform: `translate(${MARGIN - bounds.x},${MARGIN - bounds.y})` }, ...paintedChildren(scene)),
    svg("g", { transform: `translate(${MARGIN},${height - MARGIN})` }, ...paintedChildren(legend)),
  );
  return new XMLSerializer().serializeToString(root);
}

function paintedChildren(parent: Element): Node[] {
  return [...parent.childNodes].map((child) => (child instanceof Element ? painted(child) : child.cloneNode()));
}

function painted(original: Element): Element {
  const copy = original.cloneNode() as Element;
  for (const name of ["class", "tabindex", "role", "data-control"]) copy.removeAttribute(name);
  const style = getComputedStyle(original);
  for (const name of original instanceof SVGTextElement ? [...PAINT, ...TYPE] : PAINT) {
    copy.setAttribute(name, style.getPropertyValue(name));
  }
  copy.append(...paintedChildren(original));
  return copy;
}
