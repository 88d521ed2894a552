"""The type, comment and formula of a column."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.dialects.table import get_dialect
from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node, node_of
from headwater.model.bindings import DEFINING, Action
from headwater.model.edges import Role
from headwater.syntax.display import on_one_line

SqlOf = Callable[[Step, Span], str]

_LONGEST_COPY_CHAIN = 100
"""It bounds the time that a hover takes."""


def declared_facts(graph: LineageGraph, node: Node) -> tuple[str, str]:
    """The type and the comment that the column's own relation gives it. Later statements win."""
    type_name = comment = ""
    for _, write, entry in graph.entries(node):
        if write.action in DEFINING or write.action is Action.SELECT:
            type_name, comment = entry.type or type_name, entry.comment or comment
    return type_name, comment


def inherited_facts(graph: LineageGraph, node: Node) -> tuple[str, str]:
    """The type and the comment, also where they are those of a column that this one only copies."""
    type_name = comment = ""
    for each in islice(reachable([node], lambda own: filter(None, [copied_from(graph, own)])), _LONGEST_COPY_CHAIN):
        own_type, own_comment = declared_facts(graph, each)
        type_name, comment = type_name or own_type, comment or own_comment
        if type_name and comment:
            break
    return type_name, comment


def value_facts(graph: LineageGraph, value: Value) -> tuple[str, str]:
    """The type and the comment of a value of a statement."""
    origin = value
    while origin.is_copy and not origin.type:
        origin = origin.inputs[0][0]
    edges = graph.finish(value.edges)
    if origin.type or len(edges) != 1 or edges[0].role is not Role.IDENTITY:
        return origin.type, ""
    return inherited_facts(graph, node_of(edges[0]))


def copied_from(graph: LineageGraph, node: Node) -> Node | None:
    """The one column that a column's definition copies, by a query or by `LIKE`."""
    maker = graph.relations.get(node.relation).maker
    for _, _, entry in graph.entries(Node(node.relation, node.column)):
        if entry.like:
            return Node(entry.like.relation, entry.like.column, node.field)
    hops = [hop for hop in graph.sources(node) if hop.step is maker]
    return hops[0].source if len(hops) == 1 and hops[0].role is Role.IDENTITY else None


def formulas(graph: LineageGraph, node: Node, sql_of: SqlOf | None = None) -> list[str]:
    """The expressions that give a column its value, one for each statement that does more than copy."""
    spans = [(step, entry.formula) for step, _, entry in graph.entries(node) if entry.formula]
    return list(dict.fromkeys(one_line(graph.index, step, span, sql_of) for step, span in spans))


def one_line(index: Index, step: Step, span: Span, sql_of: SqlOf | None = None) -> str:
    """An expression of a statement, without its comments and line breaks."""
    return on_one_line((sql_of or index.sql)(step, span), get_dialect(index.context(step).place.dialect))
