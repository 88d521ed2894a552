"""Looks through variables, and through the parameters of calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from headwater.binder.columns import weakened_edges
from headwater.index.components import reachable
from headwater.index.relations import Relations
from headwater.index.scripts import Step
from headwater.lineage.fields import through_stars
from headwater.model.bindings import Action, Write, Written
from headwater.model.edges import STAR, Certainty, Edge, Role, compose
from headwater.model.variables import WHOLE_VALUE, is_variable, position_in, routine_giving, routine_taking

Stop = Callable[[str], bool]
"""Tells the variables that are not to be looked through."""

_LONGEST_FIELD_PATH = 1000
_DEEPEST_CALL = 40


def parameters_of(routine: str) -> Stop:
    return lambda variable: routine_taking(variable) == routine


class VariableFlow:
    """A parameter has what any call gives it. What a routine gives back, though, has only that call's arguments."""

    def __init__(self, relations: Relations) -> None:
        self._relations = relations
        self._summaries: dict[Edge, list[Edge]] = {}
        self._open: set[Edge] = set()

    def origins(self, first: Edge, stop: Stop | None = None) -> Iterator[Edge]:
        """The edges to stored columns, and to the variables that `stop` tells, that an edge comes to."""

        def is_end(edge: Edge) -> bool:
            return not is_variable(edge.relation) or (stop is not None and stop(edge.relation))

        def assigned(outer: Edge) -> Iterator[Edge]:
            return iter(()) if is_end(outer) else self._one_step(outer)

        return filter(is_end, reachable([first], assigned))

    def passed(self, edge: Edge, step: Step) -> list[Edge]:
        """For an edge to a column of a table function, those to the arguments that the statement gives that column."""
        writes = self._relations.writes_of(step) if step.statement.functions and edge.column != "return" else ()
        if not any(routine_taking(write.relation) == edge.relation for write in writes):
            return []
        return self._at_call(edge, edge.relation, step, keeps_own=False)

    def _one_step(self, outer: Edge) -> Iterator[Edge]:
        for step, write in self._relations.writes(outer.relation):
            for inner in _edges_of(write, outer.column):
                if routine := routine_giving(inner.relation):
                    found = self._at_call(inner, routine, step, keeps_own=True)
                else:
                    found = [inner, *self.passed(inner, step)]
                yield from (_chained(outer, each) for each in found if len(each.field) < _LONGEST_FIELD_PATH)

    def _at_call(self, result: Edge, routine: str, call: Step, *, keeps_own: bool) -> list[Edge]:
        arguments = [write for write in self._relations.writes_of(call) if routine_taking(write.relation) == routine]
        summary = self._summary(Edge(result.relation, result.column), routine)
        if summary is None:
            given = [edge for write in arguments for edge in _edges_of(write, WHOLE_VALUE)]
            mixed = structs.replace(result, role=compose(result.role, Role.TRANSFORMATION))
            return [*([result] if keeps_own else []), *(_chained(mixed, edge) for edge in given)]
        found = [edge for edge in summary if not is_variable(edge.relation)] if keeps_own else []
        for edge in summary:
            own = (write for write in arguments if write.relation == edge.relation)
            found += [_chained(edge, inner) for write in own for inner in _edges_of(write, edge.column)]
        return [_chained(result, edge) for edge in found]

    def _summary(self, result: Edge, routine: str) -> list[Edge] | None:
        """The stored columns and the parameters that a result comes from. None within a routine that calls itself."""
        if result not in self._summaries:
            if result in self._open or len(self._open) > _DEEPEST_CALL:
                return None
            self._open.add(result)
            found = [end for edge in self._one_step(result) for end in self.origins(edge, parameters_of(routine))]
            self._open.remove(result)
            self._summaries[result] = list(dict.fromkeys(found))
        return self._summaries[result]


def _chained(outer: Edge, inner: Edge) -> Edge:
    role, certainty = compose(outer.role, inner.role), max(outer.certainty, inner.certainty)
    return structs.replace(inner, role=role, certainty=certainty)


def _edges_of(write: Write, column: str) -> Sequence[Edge]:
    """What one assignment gives to a field of its variable, or to all of it."""
    entries: Sequence[Written] = write.columns
    if column in (WHOLE_VALUE, STAR):
        return [edge for entry in entries for edge in entry.edges]
    is_lone = len(entries) == 1 and write.action is Action.ASSIGN
    if is_lone and any(map(_copies_variable, entries[0].edges)):
        return [structs.replace(edge, column=column) if _copies_variable(edge) else edge for edge in entries[0].edges]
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
