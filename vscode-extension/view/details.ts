/** The strip under the graph, which describes what is chosen. */

import { headingOf } from "./boxes";
import { button, type Child, counted, html } from "./dom";
import { type Graph, type Link, ROWS } from "./graph";
import type { Path } from "./path";
import type { Location, Subject } from "./protocol";

const MOST_LISTED = 8;

export interface DetailActions {
  choose(subject: Subject): void;
  reveal(location: Location): void;
  isolate(subject: Subject): void;
  centreOn(subject: Subject): void;
}

export function locationOf(graph: Graph, { relation, column }: Subject): Location | null {
  const card = graph.cards.get(relation);
  return card?.columns.find(({ id }) => id === column)?.location ?? card?.location ?? null;
}

export function drawDetails(graph: Graph, path: Path, actions: DetailActions): HTMLElement {
  const { chosen } = path;
  const card = graph.cards.get(chosen.relation);
  const column = card?.columns.find(({ id }) => id === chosen.column);
  const location = locationOf(graph, chosen);
  const summary = chosen.column === null && card ? counted(card.columns.length, "column") : column?.type;
  const beyond = counted(path.beyond.size, "relation");
  const isolate = {
    title: "Show this path alone, from end to end",
    class: path.beyond.size ? "primary" : undefined,
  };
  const heading = html(
    "header",
    {},
    html("h2", {}, labelOf(graph, chosen, card?.name)),
    html("span", { class: "muted" }, summary),
    button("Whole path", () => actions.isolate(chosen), isolate),
    button("Surroundings", () => actions.centreOn(chosen), { title: "Centre the graph on this relation" }),
    location && button("Open SQL", () => actions.reveal(location)),
  );
  const list = (title: string, links: readonly Link[], end: "from" | "to") =>
    drawList(title, links, (link) => drawEnd(graph, link, link[end], actions));
  const isLine = chosen.column !== null;
  const rows = column ? graph.into({ relation: chosen.relation, column: ROWS }) : [];
  return html(
    "div",
    {},
    heading,
    column?.comment && html("p", {}, column.comment),
    column?.formula && html("pre", { class: "formula" }, column.formula),
    isLine && list("Comes from", graph.into(chosen), "from"),
    list(
      "Rows depend on",
      rows.filter(({ isImplied }) => !isImplied),
      "from",
    ),
    isLine && list("Feeds", graph.outOf(chosen), "to"),
    path.beyond.size > 0 && html("p", { class: "muted" }, `The path goes on to ${beyond} not shown.`),
  );
}

/** By default the relation is called what its card calls it. */
function labelOf(graph: Graph, { relation, column }: Subject, fullName?: string): string {
  const card = graph.cards.get(relation);
  const name = fullName ?? (card ? headingOf(card, card)[0] : relation);
  if (column === null) return name;
  if (column === ROWS) return `rows of ${name}`;
  return `${name}.${card?.columns.find(({ id }) => id === column)?.name ?? column}`;
}

function drawList(title: string, links: readonly Link[], draw: (link: Link) => Child): Child {
  const rest = links.length - MOST_LISTED;
  return (
    links.length > 0 &&
    html(
      "p",
      { class: "ends" },
      html("span", { class: "muted" }, title),
      ...links.slice(0, MOST_LISTED).map(draw),
      rest > 0 && html("span", { class: "muted" }, `and ${rest} more`),
    )
  );
}

function drawEnd(graph: Graph, link: Link, end: Subject, actions: DetailActions): HTMLElement {
  const roles = link.kind === "value" || link.isImplied ? [] : link.subtypes.map((name) => name.replace("_", " "));
  const notes = link.certainty === "proven" ? roles : [...roles, link.certainty];
  return html(
    "span",
    {},
    button(labelOf(graph, end), () => actions.choose(end), { class: "jump" }),
    notes.length > 0 && html("span", { class: "muted" }, ` (${notes.join(", ")})`),
  );
}
