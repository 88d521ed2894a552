"""Follows variables between the statements that set them and those that store their values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from headwater.binder.columns import Value
from headwater.index.components import reachable
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.model.bindings import Written
from headwater.model.variables import is_variable


def assigned_values(graph: LineageGraph, node: Node) -> Iterator[tuple[Step, Value]]:
    """What is given to the variables that a column takes, the nearest first. An argument has no formula."""

    expanded: set[str] = set()

    def variables_in(entries: Iterable[Written]) -> list[str]:
        named = [edge.relation for entry in entries for edge in entry.edges if is_variable(edge.relation)]
        return list(graph.relations.joins.expanded(named, expanded))

    def behind(variable: str) -> list[str]:
        return variables_in(entry for _, write in graph.relations.writes(variable) for entry in write.columns)

    first = variables_in(entry for _, _, entry in graph.entries(node))
    for variable in reachable(first, behind):
        for step in dict.fromkeys(step for step, _ in graph.relations.writes(variable)):
            deliveries = graph.index.trace(step).deliveries
            values = [each.value for each in deliveries if each.relation == variable and each.column]
            yield from ((step, _written(value)) for value in values or [Value("", "")])


def with_takers(graph: LineageGraph, steps: Iterable[Step]) -> Iterator[Step]:
    """The statements, and all that take a value from them through variables."""

    seen: set[str] = set()

    def takers(step: Step) -> Iterator[Step]:
        variables = [write.relation for write in graph.relations.writes_of(step) if is_variable(write.relation)]
        for variable in graph.relations.joins.with_holders(variables, seen):
            yield from graph.readers(variable)

    return reachable(steps, takers)


def _written(value: Value) -> Value:
    """An assignment wraps the value that has the formula."""
    while value.formula is None and value.inputs:
        value = value.inputs[0][0]
    return value
