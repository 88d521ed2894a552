"""Every downstream use of a column or a relation, nearest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from headwater.binder.columns import Value
from headwater.ide.definition import definition
from headwater.ide.highlights import same_table_places
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import ROWS, LineageGraph, Node, graph_of
from headwater.lineage.statement_names import drops_and_triggers
from headwater.lineage.targets import ColumnTarget, StarTarget, TableTarget, target_at
from headwater.lineage.uses import mentions_by_step
from headwater.lineage.values import derived_within, used_columns, values_in
from headwater.lineage.walk import Direction, paced_walk
from headwater.model.edges import STAR
from headwater.model.files import Location

_Places = Iterator[Location | None]
"""None is a pause."""


def references(index: Index, path: str, offset: int, include_declaration: bool = False) -> Iterator[Location]:
    """It is lazy, and holds only while the index does not change."""
    return filter(None, paced_references(index, path, offset, include_declaration))


def paced_references(index: Index, path: str, offset: int, include_declaration: bool) -> _Places:
    seen: set[Location] = set()
    for location in _references(index, path, offset, include_declaration):
        if location and location not in seen and location.start < location.end:
            seen.add(location)
            yield location
        else:
            yield None


def _references(index: Index, path: str, offset: int, include_declaration: bool) -> _Places:
    target, graph = target_at(index, path, offset), graph_of(index)
    if include_declaration:
        is_definition = isinstance(target, ColumnTarget) and target.defined is not None
        yield from [target.location] if target and is_definition else definition(index, path, offset)
    if isinstance(target, TableTarget):
        readers = [step for relation in target.relations for step in graph.readers(relation)]
        yield from same_table_places(index, target, dict.fromkeys([*readers, target.step]))
        yield from (index.locate(*place) for place in drops_and_triggers(index, target.relations))
        yield from (index.locate(*call) for relation in target.relations for call in graph.calls(relation))
    elif isinstance(target, StarTarget):
        values = values_in(index.trace(target.step))
        yield from _from_values(graph, target.step, [value for value in values if value.formula == target.span])
    elif isinstance(target, ColumnTarget):
        if target.nodes and not target.defined:
            yield from _downstream(graph, target.nodes)
        else:
            yield from _from_values(graph, target.step, target.values, target.nodes)


def _from_values(graph: LineageGraph, step: Step, values: Sequence[Value], own: Sequence[Node] = ()) -> _Places:
    """The uses of values of one statement: there, and then downstream of what the statement makes of them.

    `own` are the stored columns or fields that the values are.
    """
    trace = graph.index.trace(step)
    derived = derived_within(trace, values)
    spans = {(use.start, use.end) for use, column in used_columns(trace) if id(column) in derived}
    yield from (graph.index.locate(step, span) for span in sorted(spans))
    nodes = (Node(each.relation, each.column) for each in trace.deliveries if id(each.value) in derived)
    holders = {Node(node.relation, node.column) for node in own}
    yield from _downstream(graph, [*own, *(node for node in nodes if node.column != ROWS and node not in holders)])


def _downstream(graph: LineageGraph, nodes: Sequence[Node]) -> _Places:
    yield from _uses_of(graph, nodes)
    level, depth = list[Node](), 1
    for visit in paced_walk(graph, nodes, Direction.DOWN, lambda hop: hop.target.column not in (ROWS, STAR)):
        if visit and visit.is_first:
            if visit.depth > depth:
                yield from _uses_of(graph, level)
                level, depth = [], visit.depth
            level.append(visit.node)
        yield None
    yield from _uses_of(graph, level)


def _uses_of(graph: LineageGraph, nodes: Sequence[Node]) -> _Places:
    for relation in {node.relation for node in nodes}:
        yield from graph.find_users(relation)
    for step, found in mentions_by_step(graph, nodes):
        spans = sorted({(mention.use.start, mention.use.end) for mention in found})
        yield from (graph.index.written(step, span)[0] for span in spans)
        yield None
