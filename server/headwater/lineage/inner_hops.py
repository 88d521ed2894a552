"""The hops within one statement, between its CTEs and subqueries."""

from collections.abc import Callable, Iterator

from headwater.binder.columns import Value
from headwater.index.scripts import Step
from headwater.lineage.graph import LOCAL, Hop, LineageGraph, Node, node_of
from headwater.model.bindings import Action
from headwater.model.edges import Certainty, Role, compose


def inner_hops(
    graph: LineageGraph,
    step: Step,
    action: Action,
    value: Value,
    inner_node: Callable[[Value], Node | None],
    functions_of: Callable[[Value], tuple[str, ...]] = lambda _: (),
) -> Iterator[tuple[Hop, tuple[str, ...]]]:
    """Into a value, from the nearest stored columns and `inner_node`s, each with the functions on its way."""
    todo: list[tuple[Value, Role, tuple[str, ...]]] = [(value, Role.IDENTITY, ())]
    seen: set[tuple[int, Role]] = set()
    while todo:
        column, role, functions = todo.pop()
        if (id(column), role) in seen:
            continue
        seen.add((id(column), role))
        if node := inner_node(column):
            yield Hop(node, LOCAL, role, _added_doubt(column, value), step, action), functions
        elif column.inputs:
            functions += functions_of(column)
            todo += [(inner, compose(role, inner_role), functions) for inner, inner_role in column.inputs]
        else:
            doubt = _added_doubt(column, value)
            for edge in graph.finish(column.edges):
                certainty = max(edge.certainty, doubt)
                yield Hop(node_of(edge), LOCAL, compose(role, edge.role), certainty, step, action), functions


def identity(column: Value) -> object:
    """The same for a column of a recursive CTE in each round of its binding."""
    return (column.owner, column.key, column.span, column.formula) if column.span or column.formula else id(column)


def _added_doubt(column: Value, value: Value) -> Certainty:
    """How much less certain a column is in a value than on its own."""
    own = {(edge.relation, edge.column): edge.certainty for edge in column.edges}
    worse = [e.certainty for e in value.edges if e.certainty > own.get((e.relation, e.column), Certainty.ASSUMED)]
    return max(worse, default=Certainty.PROVEN)
