"""Finds the places that use stored columns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from headwater.binder.columns import Value
from headwater.binder.trace import StarUse, Use
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.lineage.values import used_columns
from headwater.model.bindings import Action
from headwater.model.edges import STAR, Edge, Role, fields_overlap

_Wanted = dict[str, dict[str, list[Node]]]
"""By relation and column."""


class Mention(Struct, frozen=True, eq=False, gc=False):
    """A place that uses a stored column, or a value that its statement derives from it."""

    step: Step
    use: Use | StarUse
    column: Value
    edge: Edge
    """From the stored column to the value that is used there."""


def mentions(graph: LineageGraph, nodes: Iterable[Node]) -> Iterator[Mention]:
    """The places that use some stored columns, within the statements that read or write those columns themselves."""
    return chain.from_iterable(found for _, found in mentions_by_step(graph, nodes))


def mentions_by_step(graph: LineageGraph, nodes: Iterable[Node]) -> Iterator[tuple[Step, list[Mention]]]:
    """Each statement that is bound to look for them comes, so that a caller can pause even where it has none."""
    wanted: _Wanted = {}
    for node in nodes:
        wanted.setdefault(node.relation, {}).setdefault(node.column, []).append(node)
    for relation, columns in wanted.items():
        if not columns.keys() <= graph.relations.declared(relation).keys():
            columns.setdefault(STAR, [Node(relation, STAR)])  # A `*` passes on the columns that are not declared.
    for step in _steps_that_may_use(graph, wanted):
        yield step, list(_mentions_in(graph, step, wanted))


def _mentions_in(graph: LineageGraph, step: Step, wanted: _Wanted) -> Iterator[Mention]:
    trace, bound = graph.index.trace(step), graph.index.bound(step)
    has_variables = bound is not None and bool(bound.environment.variables)
    for use, column in used_columns(trace):
        for edge in graph.finish(column.edges) if has_variables else column.edges:
            same = wanted[edge.relation].get(edge.column) if edge.relation in wanted else None
            if same and any(_is_used(node, use, edge) for node in same) and graph.finish([edge]):
                yield Mention(step, use, column, edge)
                break


def _is_used(node: Node, use: Use | StarUse, edge: Edge) -> bool:
    """A struct that is named only on the way to one field does not use its other fields."""
    if isinstance(use, Use) and use.is_prefix and (edge.role is not Role.IDENTITY or len(node.field) > len(edge.field)):
        return False
    return fields_overlap(edge.field, node.field)


def _steps_that_may_use(graph: LineageGraph, wanted: _Wanted) -> Iterator[Step]:
    seen: set[Step] = set()
    for relation, step in (user for each in wanted for user in graph.users(each)):
        if step not in seen and (bound := graph.index.bound(step)) and graph.is_current(step):
            writes, columns = bound.binding.writes, wanted.get(relation)
            only_reads = len(writes) == 1 and writes[0].action is Action.SELECT and writes[0].relation != relation
            read = {edge.column for edge in bound.binding.reads if edge.relation == relation}
            only_reads = only_reads and relation not in bound.binding.relied_on
            if not only_reads or (read if columns is None else not read.isdisjoint(columns)):
                seen.add(step)
                yield step
