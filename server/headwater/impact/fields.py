"""What breaks if a field of a struct goes. The binder assumes that any field exists, so it cannot tell."""

from collections.abc import Iterator, Sequence

from headwater.base.work import finish
from headwater.impact.downstream import routed
from headwater.impact.rebinding import Breakage
from headwater.impact.results import Route
from headwater.lineage.graph import Hop, LineageGraph, Node
from headwater.lineage.uses import mentions
from headwater.lineage.values import stored_behind
from headwater.lineage.walk import Direction, walk
from headwater.model.edges import STAR, Role
from headwater.model.shapes import ShapeColumn


def field_breaks(graph: LineageGraph, field: Node) -> Iterator[Breakage]:
    """A field keeps its name wherever its struct is copied."""
    key, routes = field.field.rpartition(".")[2], {field: Route((graph.name(field),))}

    def is_copy(hop: Hop) -> bool:
        return hop.role is Role.IDENTITY and hop.target.field.rpartition(".")[2] == key

    copies = finish(routed(graph, routes, walk(graph, routes, Direction.DOWN, is_copy, surest_first=True)))
    routes |= {node: route for node, (_, route) in copies.items()}
    for node, route in routes.items():
        for mention in mentions(graph, [node]):
            use = mention.use
            if mention.edge.field == node.field and stored_behind(mention.column).key == key:
                yield Breakage(mention.step, (use.start, use.end), certainty=mention.edge.certainty, route=route)


def lost_fields(old: Sequence[ShapeColumn], new: Sequence[ShapeColumn]) -> Iterator[str]:
    """Their paths. If some fields of a struct are now unknown, none counts as lost."""
    kept = {field.id: field for field in new}
    for field in old if kept and STAR not in kept else ():
        if field.id in kept:
            yield from (f"{field.id}.{path}" for path in lost_fields(field.fields, kept[field.id].fields))
        elif field.id != STAR:
            yield field.id
