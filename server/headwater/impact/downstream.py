"""Follows values and rows through the graph. Each node is met once, by its most certain and then its shortest way."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct

from headwater.base.work import Work
from headwater.impact.calls import hops_to_callers
from headwater.impact.generators import Generators
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import start_of
from headwater.index.relations import is_variable
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, Hop, LineageGraph, Node
from headwater.model.bindings import Action
from headwater.model.edges import STAR, Certainty, Role
from headwater.model.files import Location

DEFINING = frozenset({Action.CREATE, Action.ALTER, Action.COMMENT})
_ROW_VERBS = {
    Role.TRANSFORMATION: "makes rows of",
    Role.FILTER: "filters on",
    Role.JOIN: "joins on",
    Role.GROUP_BY: "groups by",
    Role.SORT: "sorts by",
    Role.DISTINCT: "keeps distinct",
    Role.SET_OPERATION: "compares",
}


class Reached(Struct, frozen=True, gc=False):
    node: Node
    hop: Hop
    route: Route


def walk(
    graph: LineageGraph, starts: Mapping[Node, Route], moves: Callable[[Node], Iterable[tuple[Node, Hop]]]
) -> Work[list[Reached]]:
    queues: list[deque[tuple[Node, Hop, Route]]] = [deque() for _ in Certainty]
    arrivals, seen = [], set(starts)

    def leave(node: Node, route: Route) -> Work[None]:
        for other, hop in moves(node):
            if other not in seen:
                queues[max(route.certainty, hop.certainty)].append((other, hop, route))
            yield
        yield

    for start, route in starts.items():
        yield from leave(start, route)
    for queue in queues:
        while queue:
            node, hop, route = queue.popleft()
            if node not in seen:
                seen.add(node)
                arrivals.append(arrival := Reached(node, hop, route.to(graph.name(node), hop.certainty)))
                yield from leave(node, arrival.route)
    return arrivals


def downstream(
    graph: LineageGraph,
    starts: Mapping[Node, Route],
    by_star: Container[Node] = (),
    takes: Callable[[Hop], bool] | None = None,
) -> Work[list[ImpactedItem]]:
    """Whose values and rows change with those of the starts, along the hops that it `takes`."""

    def moves(node: Node) -> Iterator[tuple[Node, Hop]]:
        return ((hop.target, hop) for hop in filter(takes, hops_from(graph, node)))

    items = []
    for arrival in (yield from walk(graph, starts, moves)):
        node, hop, route = arrival.node, arrival.hop, arrival.route
        if _is_history(graph, node.relation):
            continue
        if node.column == ROWS:
            consequence, detail = Consequence.ROWS, _row_detail(graph, hop)
        else:
            consequence = Consequence.STAR if node in by_star or node.column == STAR else Consequence.VALUES
            detail = role_detail(hop.role)
        items.append(route.dependent(consequence, detail, place_in(graph, node, hop.step), node.relation))
        yield
    return items


def hops_from(graph: LineageGraph, node: Node) -> Iterator[Hop]:
    """The hops out of a column, or out of the rows of a relation, that today's statements make."""
    if node.column == ROWS:
        return _hops_from_rows(graph, node)
    hops = chain(graph.hops_out(node), graph.index.derived(Generators).hops_from(node), hops_to_callers(graph, node))
    return (hop for hop in hops if graph.is_current(hop.step))


def place_in(graph: LineageGraph, node: Node, step: Step) -> Location:
    """Where a statement writes a column, or the rows of a relation."""
    spans = (entry.span or entry.formula for own, _, entry in graph.entries(node) if own is step)
    if span := next(spans, None):
        return graph.index.locate(step, span)
    is_maker = graph.relations.get(node.relation).maker is step
    return (graph.relations.location(node.relation) if is_maker else None) or start_of(graph.index, step)


def role_detail(role: Role) -> str:
    return "" if role is Role.IDENTITY else role.subtype.replace("_", " ")


def _is_history(graph: LineageGraph, relation: str) -> bool:
    """Whether a migration has dropped a table. A script's own tables come back whenever it runs."""
    definition = graph.relations.get(relation).definition
    return definition is not None and definition.is_dropped and definition.place.timeline != definition.place.path


def _row_detail(graph: LineageGraph, hop: Hop) -> str:
    source = hop.source
    if source.column == ROWS:
        return ""
    return f"{_ROW_VERBS.get(hop.role, 'depends on')} {graph.relations.column_name(source.relation, source.column)}"


def _hops_from_rows(graph: LineageGraph, node: Node) -> Iterator[Hop]:
    """Whatever reads some rows may have other rows, or other values, when they change."""
    todo, seen = [(node.relation, Certainty.PROVEN)], {node.relation}
    for relation, so_far in todo:
        for step in graph.readers(relation):
            certainty = max(so_far, name_certainty(graph, step, relation))
            for write in graph.relations.writes_of(step):
                if write.action in DEFINING or write.relation in seen:
                    continue
                if is_variable(write.relation):
                    seen.add(write.relation)
                    todo.append((write.relation, certainty))
                else:
                    yield Hop(node, Node(write.relation), Role.IDENTITY, certainty, step, write.action)


def name_certainty(graph: LineageGraph, step: Step, relation: str) -> Certainty:
    """How sure it is that a name in a statement means this relation."""
    bound = graph.index.bound(step)
    resolutions = bound.environment.tables.values() if bound else ()
    widths = [len(each.relations) for each in resolutions if any(one.id == relation for one in each.relations)]
    return Certainty.AMBIGUOUS if min(widths, default=1) > 1 else Certainty.PROVEN
