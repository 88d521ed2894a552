"""Looks through variables, and through the parameters of calls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from msgspec import structs

from headwater.binder.columns import weakened_edges
from headwater.index.relations import Relations
from headwater.index.scripts import Step
from headwater.lineage.closure import Closure, all_chained, chained
from headwater.lineage.fields import through_stars
from headwater.model.bindings import Action, Write, Written
from headwater.model.edges import STAR, Certainty, Edge, Role, compose
from headwater.model.variables import (
    RUNS,
    WHOLE_VALUE,
    is_from_elsewhere,
    is_variable,
    position_in,
    routine_giving,
    routine_taking,
)

ALL_ROUTINES = "\0all"
"""As a boundary, it keeps a search to the variables of the routine in which it starts."""

_Field = tuple[str, str]
"""A variable, and a column of it."""
_LONGEST_FIELD_PATH = 1000
_DEEPEST_CALL = 30
_ACROSS_CALL = "\0across:"
"""Marks the name of a field on the other side of a call, where the record may have other names."""


class VariableFlow:
    """A parameter has what any call gives it. What a routine gives back, though, has only that call's arguments."""

    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._closures: dict[str, Closure[_Field]] = {}
        self._assigned: dict[_Field, list[Edge]] = {}
        self._arguments: dict[Step, dict[str, list[Write]]] = {}
        self._open: list[str] = []
        """The routines whose results are being worked out."""

    def origins(self, first: Edge, boundary: str = "") -> Iterable[Edge]:
        """The edges to stored columns that an edge comes to. It stops at the parameters of the routine `boundary`."""
        if _is_end(first, boundary):
            return [first]
        return all_chained(first, self._closure(boundary).ends((first.relation, first.column)))

    def arguments(self, step: Step) -> Mapping[str, list[Write]]:
        """What a statement gives to parameters, by routine."""
        if step not in self._arguments:
            found = self._arguments[step] = {}
            for write in self._relations.writes_of(step) if step.statement.functions else ():
                if routine := routine_taking(write.relation):
                    found.setdefault(routine, []).append(write)
        return self._arguments[step]

    def passed(self, edge: Edge, step: Step) -> list[Edge]:
        """For an edge to a column of a table function, those to the arguments that the statement gives that column."""
        if edge.column == "return" or edge.relation not in self.arguments(step):
            return []
        return self._at_call(edge, edge.relation, step, keeps_own=False)

    def _closure(self, boundary: str) -> Closure[_Field]:
        def steps(field: _Field) -> list[tuple[Edge, _Field | None]]:
            edges = self._one_step(field, boundary)
            return [(edge, None if _is_end(edge, boundary) else (edge.relation, edge.column)) for edge in edges]

        return self._closures.get(boundary) or self._closures.setdefault(boundary, Closure(steps))

    def _one_step(self, field: _Field, boundary: str) -> list[Edge]:
        if members := self._relations.joins.members(field[0]):
            return [Edge(member, field[1]) for member in members]
        writes = self._relations.writes(field[0])
        given = [(step, edge) for step, write in writes for edge in _edges_of(write, field[1])]
        if boundary == ALL_ROUTINES:
            return [edge for _, edge in given]
        if field not in self._assigned:
            found: list[Edge] = []
            for step, edge in given:
                routine = routine_giving(edge.relation)
                found += (
                    self._at_call(edge, routine, step, keeps_own=True) if routine else [edge, *self.passed(edge, step)]
                )
            self._assigned[field] = [edge for edge in dict.fromkeys(found) if len(edge.field) < _LONGEST_FIELD_PATH]
        return self._assigned[field]

    def _at_call(self, result: Edge, routine: str, call: Step, *, keeps_own: bool) -> list[Edge]:
        """The result's own sources, and the arguments for the parameters that it comes from."""
        arguments = self.arguments(call).get(routine, ())
        if routine in self._open or len(self._open) > _DEEPEST_CALL:  # Any argument may then count.
            mixed = structs.replace(result, role=compose(result.role, Role.TRANSFORMATION))
            given = [chained(mixed, edge) for write in arguments for edge in _edges_of(write, WHOLE_VALUE)]
            return [result, *given] if keeps_own else given
        self._open.append(routine)
        ends = self._closure(routine).ends((result.relation, result.column))
        self._open.pop()
        found = [edge for edge in ends if not is_variable(edge.relation)] if keeps_own else []
        for write in arguments:
            for edge in (each for each in ends if each.relation == write.relation):
                found += all_chained(edge, _edges_of(write, edge.column))
        return list(all_chained(result, found))


def _is_end(edge: Edge, boundary: str) -> bool:
    if not is_variable(edge.relation):
        return True
    return (
        is_from_elsewhere(edge.relation)
        if boundary == ALL_ROUTINES
        else routine_taking(edge.relation) == boundary != ""
    )


def _edges_of(write: Write, column: str) -> Sequence[Edge]:
    """What one assignment gives to a field of its variable, or to all of it."""
    entries: Sequence[Written] = write.columns
    if column == RUNS:
        return ()
    if column in (WHOLE_VALUE, STAR):
        return [edge for entry in entries for edge in entry.edges]
    is_lone = len(entries) == 1 and write.action is Action.ASSIGN
    if is_lone and any(map(_copies_variable, entries[0].edges)):
        is_call = routine_taking(write.relation) or routine_giving(write.relation)
        if is_call and not (column.startswith(_ACROSS_CALL) or position_in(column)):
            column = _ACROSS_CALL + column
        return [structs.replace(edge, column=column) if _copies_variable(edge) else edge for edge in entries[0].edges]
    if column.startswith(_ACROSS_CALL):
        key = column.removeprefix(_ACROSS_CALL)
        if write.action is not Action.ASSIGN or is_lone or any(entry.id in (key, STAR) for entry in entries):
            return _edges_of(write, key)
        return weakened_edges(tuple(_edges_of(write, WHOLE_VALUE)), Certainty.AMBIGUOUS)
    if place := position_in(column):
        before = entries[: place[0] + 1]
        if write.action is Action.ASSIGN and not any(entry.id == STAR for entry in before):
            return before[-1].edges if len(before) > place[0] or is_lone else ()
        return weakened_edges(tuple(_edges_of(write, place[1])), Certainty.INFERRED)
    named = [entry for entry in entries if entry.id == column]
    if not named and (edges := through_stars(entries, column, "")):
        return edges
    # A lone value may be a struct that has such a field. A record has only the fields that it was given.
    return [edge for entry in named or (entries if is_lone else ()) for edge in entry.edges]


def _copies_variable(edge: Edge) -> bool:
    return edge.column in (WHOLE_VALUE, STAR) and edge.role is Role.IDENTITY and is_variable(edge.relation)
