"""One hop from a column or a relation, for a call hierarchy; and all its sources, by what they do."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec import Struct

from headwater.base.work import Work
from headwater.ide.definition import column_places
from headwater.impact.dependents import direct_readers
from headwater.impact.downstream import place_in, role_detail, routed
from headwater.impact.results import Consequence, Dependents, Group, Route
from headwater.impact.statements import owner_of, start_of, table_spans
from headwater.impact.subjects import Subject
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LOCAL, Hop, LineageGraph, Node, graph_of
from headwater.lineage.uses import mentions_by_step
from headwater.lineage.walk import Direction, walk
from headwater.model.files import Location


class Neighbour(Struct, frozen=True):
    node: Node | None
    """None for a statement that makes nothing of what it names, such as an index."""
    name: str
    detail: str
    location: Location
    uses: list[Location] = []
    """For a dependent, where its statement uses the subject."""


def place_of(graph: LineageGraph, node: Node) -> Location | None:
    """Where a node is defined. For one that no file defines, where it is first met."""
    if node.column:
        return next(iter(column_places(graph, node)), None)
    readers = (place for step in graph.readers(node.relation) for place in _table_uses(graph, step, node.relation))
    return graph.relations.location(node.relation) or next(readers, None)


def roots(graph: LineageGraph, subject: Subject) -> list[Neighbour]:
    places = ((node, place_of(graph, node) or subject.location) for node in subject.nodes)
    return [Neighbour(node, graph.name(node), "", place) for node, place in places if place]


def incoming(graph: LineageGraph, node: Node) -> Work[list[Neighbour]]:
    """What is made of a node, and the other statements that name it."""
    uses = yield from _uses_of(graph, node)
    found, seen = [], set[tuple[Node, Step]]()
    for hop in graph.hops_out(node):
        if graph.is_current(hop.step) and (hop.target, hop.step) not in seen:
            seen.add((hop.target, hop.step))
            place = place_in(graph, hop.target, hop.step)
            found.append(
                Neighbour(hop.target, graph.name(hop.target), _detail(hop), place, uses.get(hop.step) or [place])
            )
        yield
    for step in sorted(uses.keys() - {step for _, step in seen}, key=graph.index.position):
        places = uses[step] or [start_of(graph.index, step)]
        found.append(Neighbour(None, owner_of(graph, step)[1], "names it", places[0], places))
        yield
    return found


def _uses_of(graph: LineageGraph, node: Node) -> Work[dict[Step, list[Location]]]:
    uses: dict[Step, list[Location]] = {}
    if node.column:
        for step, found in mentions_by_step(graph, [node]):
            if spans := [(each.use.start, each.use.end) for each in found if each.use.start < each.use.end]:
                uses[step] = [graph.index.locate(step, span) for span in spans]
            yield
    else:
        for step in direct_readers(graph, node.relation):
            uses[step] = _table_uses(graph, step, node.relation)
            yield
    return uses


def outgoing(graph: LineageGraph, node: Node) -> Iterator[Neighbour]:
    """The columns that a column is made of, or the relations that a relation reads."""
    hops = graph.sources(node) if node.column else graph.inputs(node.relation)
    for source, hop in {hop.source: hop for hop in hops}.items():
        location = place_of(graph, source) or start_of(graph.index, hop.step)
        yield Neighbour(source, graph.name(source), _detail(hop), location)


def sources(index: Index, subject: Subject) -> Work[Dependents]:
    """Everything upstream of a subject, nearest first. A source counts under the first title that fits it."""
    graph = graph_of(index)
    routes = {node: Route((graph.name(node),)) for node in subject.nodes}
    routes[LOCAL] = Route((subject.name,))
    local = graph.value_sources(subject.step, subject.values) if subject.step and not subject.nodes else []
    groups, seen = [], set()
    searches: list[tuple[Consequence, str, Direction, Callable[[Hop], object] | None]] = [
        (Consequence.VALUES, "Comes from", Direction.UP, lambda hop: hop.role.is_direct and _keeps_kind(hop)),
        (Consequence.VALUES, "Its value is picked by", Direction.UP, _keeps_kind),
        (Consequence.ROWS, "Rows depend on", Direction.UP_WITH_ROWS, None),
    ]
    for consequence, title, direction, takes in searches:
        groups.append(group := Group(consequence, title, []))
        visits = walk(graph, subject.nodes, direction, takes, first_hops=local, surest_first=True)
        for node, (hop, route) in (yield from routed(graph, routes, visits)).items():
            if node not in seen and (node.column or consequence is Consequence.VALUES):
                seen.add(node)
                place = place_of(graph, node)
                group.items.append(route.dependent(consequence, role_detail(hop.role), place, node.relation, hop.role))
            yield
    return Dependents(subject.name, [group for group in groups if group.items])


def _keeps_kind(hop: Hop) -> bool:
    """Whether it joins two columns or two relations, and not a column to the rows that it decides."""
    return bool(hop.source.column) == bool(hop.target.column)


def _table_uses(graph: LineageGraph, step: Step, relation: str) -> list[Location]:
    return [graph.index.locate(step, span) for span in table_spans(graph.index, step, relation)]


def _detail(hop: Hop) -> str:
    return " ".join(filter(None, (role_detail(hop.role), f"({hop.certainty.label})" if hop.certainty else "")))
