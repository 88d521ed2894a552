"""What a statement reads for each of its writes, by itself and through the variables that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.index.relations import Relations
from headwater.index.scripts import Step
from headwater.lineage.closure import Closure
from headwater.lineage.variables import VariableFlow
from headwater.model.bindings import DEFINING, Action, Write
from headwater.model.edges import Certainty, Edge
from headwater.model.statements import Invoke, Kind
from headwater.model.variables import is_variable, routine_giving, routine_taking

_Read = tuple[str, bool]
"""A variable, and whether it was reached through a routine's result. The arguments of other calls then do not count."""
_PLAIN = Edge("", "")


class Reads:
    def __init__(
        self,
        index: Index,
        relations: Relations,
        variables: VariableFlow,
        finish: Callable[[Iterable[Edge], str], list[Edge]],
    ) -> None:
        self._index = index
        self._relations = relations
        self._variables = variables
        self._finish = finish
        self._rows = Closure(partial(self._rows_behind, ""))
        self._inputs = Closure(self._inputs_behind)
        self._reads: dict[tuple[Step, int], dict[str, Certainty]] = {}

    def relations(self, step: Step, write: Write) -> Iterator[tuple[str, Certainty]]:
        """Those other than the write's own."""
        own = self._read_for(step, write)
        variables = self._variables_read(step, own, bool(self.boundary(write.relation)))
        behind = ((edge.relation, edge.certainty) for each in variables for edge in self._inputs.ends(each))
        found = dict.fromkeys(chain(own.items(), behind))
        return ((read, certainty) for read, certainty in found if read != write.relation and not is_variable(read))

    def row_edges(self, relation: str) -> Iterator[tuple[Step, Write, Sequence[Edge]]]:
        """For each write to a relation. What picks the rows of a cursor picks those that are written from it."""
        boundary = self.boundary(relation)
        behind = Closure(partial(self._rows_behind, boundary)) if boundary else self._rows
        for step, write in self._relations.writes(relation):
            variables = self._variables_read(step, [edge.relation for edge in _edges_in(write)], bool(boundary))
            yield step, write, [*write.rows, *dict.fromkeys(edge for each in variables for edge in behind.ends(each))]

    def assignments(self, step: Step, write: Write) -> list[tuple[Step, Write]]:
        """The writes of the variables that one reads, and of the variables that those read in turn."""

        def following(variable: _Read) -> Iterator[_Read]:
            yield from self._joined(variable)
            for each in self._relations.writes(variable[0]):
                yield from self._variables_read(each[0], self._read_for(*each), variable[1])

        first = self._variables_read(step, self._read_for(step, write), bool(self.boundary(write.relation)))
        variables = dict.fromkeys(variable for variable, _ in reachable(first, following))
        return [each for variable in variables for each in self._relations.writes(variable)]

    def name_certainty(self, step: Step, relation: str) -> Certainty:
        """How sure it is that a name in a statement means this relation."""
        bound = self._index.bound(step)
        resolutions = bound.environment.tables.values() if bound else ()
        naming = (each for each in resolutions if any(one.id == relation for one in each.relations))
        widths = [1 if each.is_union else len(each.relations) for each in naming]
        return Certainty.AMBIGUOUS if min(widths, default=1) > 1 else Certainty.PROVEN

    def boundary(self, relation: str) -> str:
        """The result of a function is not made of what its callers give it. Each of them has its own arguments."""
        definition = self._index.registry.definitions.get(relation)
        return relation if definition is not None and definition.kind is Kind.FUNCTION else ""

    def _rows_behind(self, boundary: str, variable: _Read) -> list[tuple[Edge, _Read | None]]:
        steps: list[tuple[Edge, _Read | None]] = [(_PLAIN, each) for each in self._joined(variable)]
        for step, write in self._relations.writes(variable[0]):
            steps += [(edge, None) for edge in self._finish(write.rows, boundary)]
            read = self._variables_read(step, [edge.relation for edge in _edges_in(write)], variable[1])
            steps += [(_PLAIN, each) for each in read]
        return steps

    def _inputs_behind(self, variable: _Read) -> list[tuple[Edge, _Read | None]]:
        steps: list[tuple[Edge, _Read | None]] = [(_PLAIN, each) for each in self._joined(variable)]
        for step, write in self._relations.writes(variable[0]):
            read = self._read_for(step, write)
            steps += [(Edge(each, "", certainty=read[each]), None) for each in read if not is_variable(each)]
            steps += [(_PLAIN, each) for each in self._variables_read(step, read, variable[1])]
        return steps

    def _joined(self, variable: _Read) -> list[_Read]:
        return [(member, variable[1]) for member in self._relations.joins.members(variable[0])]

    def _variables_read(self, step: Step, relations: Iterable[str], is_called: bool) -> list[_Read]:
        """The variables among what a statement reads. With a routine's result, it reads the arguments that it gives."""
        found: dict[_Read, None] = {}
        for relation in relations:
            routine = routine_giving(relation)
            given = self._variables.arguments(step).get(routine or relation, ())
            for each in (relation, *(edge.relation for write in given for edge in _edges_in(write))):
                if is_variable(each) and not (is_called and routine_taking(each)):
                    found[each, is_called or (each is relation and bool(routine))] = None
        return list(found)

    def _read_for(self, step: Step, write: Write) -> dict[str, Certainty]:
        """The relations and variables that a statement reads for one of its writes."""
        if (key := (step, id(write))) not in self._reads:
            bound, edges = self._index.bound(step), {(edge.relation, edge.certainty) for edge in _edges_in(write)}
            surest = dict(sorted(edges, reverse=True))
            # A statement also names its other targets, and a definition names the tables that its keys refer to.
            # Only the rows that it deletes or updates may feed its insert, as with `RETURNING`.
            returned = (Action.DELETE, Action.UPDATE) if write.action is Action.INSERT else ()
            written = {each.relation for each in self._relations.writes_of(step) if each.action not in returned}
            is_by_call = isinstance(step.statement.effect, Invoke) or routine_taking(write.relation)
            self._reads[key] = {
                read: Certainty.ASSUMED if surest.get(read) is Certainty.ASSUMED else self.name_certainty(step, read)
                for read in (bound.binding.relations if bound else ())
                if read in surest or not (read in written or write.action in DEFINING or is_by_call)
            }
        return self._reads[key]


def _edges_in(write: Write) -> list[Edge]:
    return [*write.rows, *(edge for entry in write.columns for edge in entry.edges)]
