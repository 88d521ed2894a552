"""What gives a name: a stored column, a relation, or a word of a statement such as an alias."""

from __future__ import annotations

from headwater.base.lines import Span
from headwater.binder.columns import NOTHING, Value
from headwater.binder.trace import TableUse, Use
from headwater.lineage.graph import Node, node_of

Symbol = Node | Span
"""A node without a column is a relation."""


def namer_of(column: Value) -> Value:
    """The value that gives a column its name, looking through `*` and the first branch of a set operation."""
    while not column.stored and not column.span and (inner := _namesake(column)):
        column = inner
    return column


def symbols_of(column: Value) -> list[Symbol]:
    """Empty where the database makes the name up."""
    namer = namer_of(column)
    if namer.stored:
        return [node_of(edge) for edge in namer.edges]
    return [namer.span] if namer.span else []


def used_symbols(use: Use) -> list[Symbol]:
    column, owner = use.column, use.qualifier
    if owner and owner.relations and column is not NOTHING and not (column.stored or column.span):
        return [Node(relation, column.key) for relation in owner.relations]  # The row that an upsert tries to insert.
    return symbols_of(column)


def table_symbols(use: TableUse) -> list[Symbol]:
    source = use.range
    own = source.span if use.is_qualifier and source.has_alias else source.definition
    return [own] if own else [Node(relation) for relation in source.relations]


def _namesake(column: Value) -> Value | None:
    todo, name = [inner for inner, _ in reversed(column.inputs)], column.name.lower()
    seen: set[int] = set()
    while todo:
        inner = todo.pop()
        if inner.name.lower() == name:
            return inner
        if not inner.name and id(inner) not in seen:
            seen.add(id(inner))
            todo += [each for each, role in reversed(inner.inputs) if role.is_direct]
    return None
