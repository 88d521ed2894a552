"""What a value of a statement is made of, as far back as the nearest CTE, subquery or stored relation."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec import Struct

from headwater.binder.columns import Value
from headwater.model.edges import Certainty, Role, compose


class ValueInput(Struct, frozen=True, gc=False):
    column: Value
    role: Role
    doubt: Certainty
    """How much less sure it is in the value than on its own."""
    is_step: bool
    """Otherwise it is made of nothing else in the statement."""
    functions: tuple[str, ...]


def inputs_of(
    value: Value, is_step: Callable[[Value], bool], functions_of: Callable[[Value], tuple[str, ...]] = lambda _: ()
) -> Iterator[ValueInput]:
    todo: list[tuple[Value, Role, tuple[str, ...]]] = [(value, Role.IDENTITY, ())]
    seen: set[tuple[int, Role]] = set()
    while todo:
        column, role, functions = todo.pop()
        if (id(column), role) in seen:
            continue
        seen.add((id(column), role))
        if (stops := is_step(column)) or not column.inputs:
            yield ValueInput(column, role, _added_doubt(column, value), stops, functions)
        else:
            functions += functions_of(column)
            todo += [(inner, compose(role, inner_role), functions) for inner, inner_role in column.inputs]


def identity(column: Value) -> object:
    """The same for a column of a recursive CTE in each round of its binding."""
    return (column.owner, column.key, column.span, column.formula) if column.span or column.formula else id(column)


def _added_doubt(column: Value, value: Value) -> Certainty:
    own = {(edge.relation, edge.column): edge.certainty for edge in column.edges}
    worse = [e.certainty for e in value.edges if e.certainty > own.get((e.relation, e.column), Certainty.ASSUMED)]
    return max(worse, default=Certainty.PROVEN)
