"""Between a card's column and its SQL, in both directions, where `*` or a load stands between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.trace import Trace
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.lineage.targets import ColumnTarget
from headwater.lineage.unread import unread_part
from headwater.model.edges import STAR, Role
from headwater.model.files import Location
from headwater.model.variables import is_variable

_STRATEGY = re.compile(r"""\bstrategy(?=["']?\s*[=:])""")


def column_place(graph: LineageGraph, node: Node) -> Location | None:
    """The load that computes a column, or else its name, or else the place that `*` takes it from."""
    index, maker = graph.index, graph.relations.get(node.relation).maker
    computed = next(((step, entry.formula) for step, _, entry in graph.entries(node) if entry.formula), None)
    if computed and computed[0] is not maker:
        return index.locate(*computed)
    if named := graph.location(node):
        return named
    for step, write in graph.relations.writes(node.relation):
        if any(entry.id in (node.column, STAR) for entry in write.columns):
            trace = index.trace(step)
            values = {each.column: each.value for each in trace.deliveries if each.relation == node.relation}
            value = values.get(node.column) or values.get(STAR)
            if span := value and value_place(trace, value):
                return index.locate(step, span)
    return _implied_place(graph, node, maker) if maker else None


def _implied_place(graph: LineageGraph, node: Node, maker: Step) -> Location | None:
    """For a column that no SQL gives: the setting for which dbt adds it, or else the part that is not known."""
    file, name = graph.index.file(maker.path), graph.relations.column_name(node.relation, node.column)
    if file and file.dbt_node and any(each.name == name for each in file.dbt_node.added_columns):
        setting = _STRATEGY.search(file.text)
        return setting and Location(file.path, *setting.span())
    is_open = node.column == STAR or node.column not in graph.relations.declared(node.relation)
    return unread_part(graph.index, maker) if is_open else None


def value_place(trace: Trace, value: Value) -> Span | None:
    """Where the statement last names a value. For one that it never names, the `*` that brings it in."""
    originals = list(takewhile(lambda each: not each.stored, _originals(value)))
    made = (each.span or (None if each.is_copy else each.formula) for each in originals)
    copied = (each.formula for each in reversed(originals))
    stars = ((star.start, star.end) for star in trace.stars if value.is_wildcard)
    return next(filter(None, chain(made, copied, stars)), None)


def delivered_as(graph: LineageGraph, target: ColumnTarget) -> list[Node]:
    """The stored columns that are copies of a column of a CTE or a subquery."""
    # A recursive CTE is bound several times over, so a column is known by its place.
    spans = {next(filter(None, (each.span for each in _originals(value))), None) for value in target.values} - {None}
    return [
        Node(delivery.relation, delivery.column)
        for delivery in graph.index.trace(target.step).deliveries
        if delivery.column and not is_variable(delivery.relation)
        if any(each.span in spans for each in _originals(delivery.value))
    ]


def _originals(value: Value) -> Iterator[Value]:
    """A value and all that it is a copy of, the first branch of a `UNION` first."""
    todo, seen = [value], set[Value]()
    while todo:
        if (each := todo.pop()) not in seen:
            seen.add(each)
            yield each
            todo += (inner for inner, role in reversed(each.inputs) if role is Role.IDENTITY)
