"""Lists whose values and rows change with a node's, each by its most certain and then its shortest route."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from msgspec.structs import replace

from headwater.base.lines import Span
from headwater.base.work import Work
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import has_run_once, start_of
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, Hop, LineageGraph, Node
from headwater.lineage.walk import Direction, Visit, paced_walk
from headwater.model.bindings import Action
from headwater.model.edges import STAR, Role
from headwater.model.files import Location

_ROW_VERBS = {
    Role.FILTER: "filters on",
    Role.JOIN: "joins on",
    Role.GROUP_BY: "groups by",
    Role.SORT: "sorts by",
    Role.DISTINCT: "keeps distinct",
    Role.SET_OPERATION: "compares",
}


def routed(
    graph: LineageGraph, starts: Mapping[Node, Route], visits: Iterable[Visit[Hop] | None]
) -> Work[dict[Node, tuple[Hop, Route]]]:
    """Each node that a walk reaches, with the hop and the route by which it first does."""
    routes, reached = dict(starts), {}
    for visit in visits:
        if visit and visit.is_first:
            route = routes[visit.node] = routes[visit.origin].to(graph.name(visit.node), visit.hop.certainty)
            reached[visit.node] = visit.hop, route
        yield
    return reached


def downstream(
    graph: LineageGraph,
    starts: Mapping[Node, Route],
    by_star: Container[Node] = (),
    takes: Callable[[Hop], bool] | None = None,
    types_of: Callable[[Node], tuple[str, str] | None] | None = None,
) -> Work[list[ImpactedItem]]:
    """Whose values and rows change with those of the starts, along the hops that `takes` accepts."""

    def counts(hop: Hop) -> bool:
        return not _picked_rows_once(graph, hop) and (takes is None or takes(hop))

    visits = paced_walk(graph, starts, Direction.DOWN, counts, surest_first=True)
    items = []
    for node, (hop, route) in (yield from routed(graph, starts, visits)).items():
        if _is_gone(graph, node) or not graph.is_current(hop.step):
            continue
        if node.column == ROWS:
            consequence, detail = Consequence.ROWS, _row_detail(graph, hop)
        else:
            consequence = Consequence.STAR if node in by_star or node.column == STAR else Consequence.VALUES
            detail = role_detail(hop.role)
        item = route.dependent(consequence, detail, place_in(graph, node, hop.step), node.relation, hop.role)
        items.append(replace(item, types=types_of(node)) if types_of else item)
        yield
    return items


def place_in(graph: LineageGraph, node: Node, step: Step) -> Location:
    """Where a statement writes a column, or the rows of a relation."""
    if span := next(spans_in(graph, node, step), None):
        return graph.index.locate(step, span)
    is_maker = graph.relations.get(node.relation).maker is step
    return (graph.relations.location(node.relation) if is_maker else None) or start_of(graph.index, step)


def spans_in(graph: LineageGraph, node: Node, step: Step) -> Iterator[Span | None]:
    """For each time that a statement writes a column, its name there, or else its formula."""
    return (entry.span or entry.formula for own, _, entry in graph.entries(node) if own is step)


def role_detail(role: Role) -> str:
    return "" if role is Role.IDENTITY else role.subtype.replace("_", " ")


def _picked_rows_once(graph: LineageGraph, hop: Hop) -> bool:
    """Whether it is the test of a past migration's `DELETE` or `UPDATE`, which today's values no longer go through."""
    is_test = hop.target.column == ROWS and hop.action in (Action.DELETE, Action.UPDATE)
    return is_test and has_run_once(graph.index, hop.step, hop.source.relation)


def _is_gone(graph: LineageGraph, node: Node) -> bool:
    """Whether it is a dropped column, or in a table that a migration dropped. A script's tables return on each run."""
    info = graph.relations.get(node.relation)
    place = info.definition.place if info.definition else None
    return node.column in info.shape.retired or bool(place and info.is_dropped and place.timeline != place.path)


def _row_detail(graph: LineageGraph, hop: Hop) -> str:
    source = hop.source
    if source.column == ROWS:
        return ""
    return f"{_ROW_VERBS.get(hop.role, 'depends on')} {graph.relations.column_name(source.relation, source.column)}"
