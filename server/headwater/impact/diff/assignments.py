"""Follows variables between the statements that set them and those that store their values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from headwater.binder.columns import Value
from headwater.index.components import reachable
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.model.variables import is_variable


def assigned_values(graph: LineageGraph, node: Node) -> Iterator[tuple[Step, Value]]:
    """What is given to the variables that a column takes, the nearest first. An argument has no formula."""

    def behind(variable: str) -> list[str]:
        entries = (entry for _, write in graph.relations.writes(variable) for entry in write.columns)
        return [edge.relation for entry in entries for edge in entry.edges if is_variable(edge.relation)]

    first = [edge.relation for _, _, entry in graph.entries(node) for edge in entry.edges if is_variable(edge.relation)]
    for variable in reachable(first, behind):
        for step in dict.fromkeys(step for step, _ in graph.relations.writes(variable)):
            deliveries = graph.index.trace(step).deliveries
            values = [each.value for each in deliveries if each.relation == variable and each.column]
            yield from ((step, _written(value)) for value in values or [Value("", "")])


def with_takers(graph: LineageGraph, steps: Iterable[Step]) -> Iterator[Step]:
    """The statements, and all that take a value from them through variables."""

    def takers(step: Step) -> Iterator[Step]:
        for write in graph.relations.writes_of(step):
            yield from graph.readers(write.relation) if is_variable(write.relation) else ()

    return reachable(steps, takers)


def _written(value: Value) -> Value:
    """An assignment wraps the value that has the formula."""
    while value.formula is None and value.inputs:
        value = value.inputs[0][0]
    return value
