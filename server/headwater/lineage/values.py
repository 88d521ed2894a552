"""How the values within one statement are made of each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from headwater.binder.columns import NOTHING, Value
from headwater.binder.trace import StarUse, Trace, Use
from headwater.index.components import components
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
    """What a value is made of, as far back as the nearest CTE, subquery or stored relation."""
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


def named_behind(column: Value) -> Value:
    """The column that gives a value its name, looking through `*`."""
    while column.is_copy and column.span is None:
        column = column.inputs[0][0]
    return column


def stored_behind(column: Value) -> Value:
    """The stored column that a value is, looking through `*`. `NOTHING` if the statement names it anew."""
    named = named_behind(column)
    return named if named.stored else NOTHING


def derived_within(trace: Trace, values: Sequence[Value]) -> set[int]:
    """The ids of the values of a statement that are some of its values, or are made of them."""
    places = {(value.span, value.key) for value in values if value.span}
    roots = {id(value) for value in values}
    derived: set[int] = set()
    for column in values_in(trace):
        # A recursive CTE is bound several times over, so a column is also known by its place.
        is_root = id(column) in roots or (column.span, column.key) in places
        if is_root or any(id(inner) in derived for inner, _ in column.inputs):
            derived.add(id(column))
    return derived


def values_in(trace: Trace) -> list[Value]:
    """All the values of a statement that are used or delivered, each after those that it is made of."""
    roots = [*(column for _, column in used_columns(trace)), *(each.value for each in trace.deliveries)]
    return [group[0] for group in components(roots, lambda column: [inner for inner, _ in column.inputs])]


def used_columns(trace: Trace) -> Iterator[tuple[Use | StarUse, Value]]:
    yield from ((use, use.column) for use in trace.uses)
    yield from ((star, column) for star in trace.stars for column in star.columns)
