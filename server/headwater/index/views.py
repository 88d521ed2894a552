"""A write to a view or a synonym is one to the table behind it."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import structs

from headwater.binder.columns import weakened_edges
from headwater.index.scripts import Step
from headwater.index.state import IndexState
from headwater.model.bindings import Action, Write, Written
from headwater.model.edges import STAR, Edge, Role
from headwater.model.statements import AttachTrigger, Kind
from headwater.model.variables import is_variable

_CHANGE_ROWS = frozenset({Action.INSERT, Action.UPDATE, Action.DELETE, Action.MERGE, Action.COPY})


def through_views(index: IndexState, write: Write, passed: frozenset[str] = frozenset()) -> Iterator[Write]:
    """The write to a view keeps only the names that it uses. The values go to the columns that the view copies."""
    copies = _copies(index, write.relation) if write.action in _CHANGE_ROWS and write.relation not in passed else {}
    tables = dict.fromkeys(edge.relation for edges in copies.values() for edge in edges)
    behind: dict[str, list[Written]] = {table: [] for table in tables} if len(tables) == 1 else {}
    own = []
    for entry in write.columns:
        columns = copies.get(entry.id) or [structs.replace(edge, column=entry.id) for edge in copies.get(STAR, ())]
        own.append(structs.replace(entry, edges=(), fields=()) if columns else entry)
        for column in columns:
            moved = Written(
                column.column, column.column, weakened_edges(entry.edges, column.certainty), None, entry.formula
            )
            behind.setdefault(column.relation, []).append(moved)
    yield structs.replace(write, columns=tuple(own), rows=()) if behind else write
    for table, entries in behind.items():
        yield from through_views(
            index, Write(table, write.action, tuple(entries), write.rows), passed | {write.relation}
        )


def _copies(index: IndexState, view: str) -> dict[str, list[Edge]]:
    """By id, the stored columns that each column of a view passes on. A view with a trigger does as that says."""
    definition, maker = index.registry.definitions.get(view), index.registry.makers.get(view)
    bound = index.bound(maker) if maker and definition and definition.kind is Kind.VIEW else None
    if not (bound and definition) or any(
        _is_trigger_on(index, step, definition.slot) for step in index.lookers(definition.slot)
    ):
        return {}
    entries = (entry for write in bound.binding.writes if write.relation == view for entry in write.columns)
    return {entry.id: [edge for edge in entry.edges if _is_copy(edge)] for entry in entries}


def _is_copy(edge: Edge) -> bool:
    return edge.role is Role.IDENTITY and not edge.field and not is_variable(edge.relation)


def _is_trigger_on(index: IndexState, step: Step, slot: str) -> bool:
    effect, body = step.statement.effect, index.context(step).body
    if isinstance(effect, AttachTrigger):
        return effect.table.last.key == slot
    return bool(body and body.trigger_table and body.trigger_table[0][-1] == slot)
