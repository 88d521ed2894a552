"""What a statement reads for each of its writes, by itself and through the variables that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from headwater.index.components import reachable
from headwater.index.index import Index
from headwater.index.relations import Relations
from headwater.index.scripts import Step
from headwater.index.state import Bound
from headwater.lineage.closure import Closure
from headwater.lineage.variables import VariableFlow
from headwater.model.bindings import DEFINING, Action, Write
from headwater.model.edges import Certainty, Edge
from headwater.model.statements import Invoke, Kind
from headwater.model.variables import is_variable, routine_giving, routine_taking

_Read = tuple[str, bool]
"""A variable, and whether it was reached through a routine's result. The arguments of other calls then do not count."""
_PLAIN = Edge("", "")
_PROVEN, _AMBIGUOUS, _ASSUMED = Certainty.PROVEN, Certainty.AMBIGUOUS, Certainty.ASSUMED
_CHANGING = (Action.DELETE, Action.UPDATE)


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
        self._all_reads: dict[tuple[Step, int], list[tuple[str, Certainty]]] = {}

    def relations(self, step: Step, write: Write) -> list[tuple[str, Certainty]]:
        """Those other than the write's own."""
        found = self._all_reads.get((step, id(write)))
        if found is None:
            own = self._read_for(step, write)
            reads = dict.fromkeys([each for each in own.items() if not is_variable(each[0])])
            for variable in self._variables_read(step, own, bool(self.boundary(write.relation))):
                reads.update({(edge.relation, edge.certainty): None for edge in self._inputs.ends(variable)})
            found = self._all_reads[step, id(write)] = [each for each in reads if each[0] != write.relation]
        return found

    def row_edges(self, relation: str) -> Iterator[tuple[Step, Write, Sequence[Edge]]]:
        """For each write to a relation. What picks the rows of a cursor picks those that are written from it."""
        boundary = self.boundary(relation)
        behind = Closure(partial(self._rows_behind, boundary)) if boundary else self._rows
        for step, write in self._relations.writes(relation):
            variables = self._variables_read(step, _sources_of(write), bool(boundary))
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
        return Certainty.AMBIGUOUS if relation in _tied(self._index.bound(step)) else Certainty.PROVEN

    def boundary(self, relation: str) -> str:
        """The result of a function is not made of what its callers give it. Each of them has its own arguments."""
        definition = self._index.registry.definitions.get(relation)
        return relation if definition is not None and definition.kind is Kind.FUNCTION else ""

    def _rows_behind(self, boundary: str, variable: _Read) -> list[tuple[Edge, _Read | None]]:
        steps: list[tuple[Edge, _Read | None]] = [(_PLAIN, each) for each in self._joined(variable)]
        for step, write in self._relations.writes(variable[0]):
            steps += [(edge, None) for edge in self._finish(write.rows, boundary)]
            read = self._variables_read(step, _sources_of(write), variable[1])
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
        arguments = self._variables.arguments(step)
        for relation in relations if arguments else filter(is_variable, relations):
            routine = routine_giving(relation)
            named = [relation]
            for write in arguments.get(routine or relation, ()):
                named += _sources_of(write)
            for each in named:
                if is_variable(each) and not (is_called and routine_taking(each)):
                    found[each, is_called or (each is relation and bool(routine))] = None
        return list(found)

    def _read_for(self, step: Step, write: Write) -> dict[str, Certainty]:
        """The relations and variables that a statement reads for one of its writes."""
        found = self._reads.get((step, id(write)))
        if found is None:
            bound = self._index.bound(step)
            edges, tied = _edges_in(write), _tied(bound)
            sources = {edge.relation for edge in edges}
            assumed = sources - {edge.relation for edge in edges if edge.certainty is not _ASSUMED}
            named = bound.binding.relations if bound else ()
            if not sources.issuperset(named):
                left_out = self._only_named(step, write, named) - sources
                named = tuple([each for each in named if each not in left_out])
            found = self._reads[step, id(write)] = {
                read: _ASSUMED if read in assumed else _AMBIGUOUS if read in tied else _PROVEN for read in named
            }
        return found

    def _only_named(self, step: Step, write: Write, named: Iterable[str]) -> set[str]:
        """Those of a statement's relations that feed a write only if an edge says so."""
        # A definition names the tables that its keys refer to, and any statement names its other targets.
        if write.action in DEFINING or isinstance(step.statement.effect, Invoke) or routine_taking(write.relation):
            return set(named)
        # Only the rows that it deletes or updates may feed its insert, as with `RETURNING`.
        returned = _CHANGING if write.action is Action.INSERT else ()
        return {each.relation for each in self._relations.writes_of(step) if each.action not in returned}


def _tied(bound: Bound | None) -> set[str]:
    """The relations that a statement names only by names that may mean others."""
    tied: set[str] = set()
    sure: set[str] = set()
    for resolution in bound.environment.tables.values() if bound else ():
        is_tied = len(resolution.relations) > 1 and not resolution.is_union
        (tied if is_tied else sure).update([each.id for each in resolution.relations])
    return tied - sure


def _edges_in(write: Write) -> list[Edge]:
    edges = list(write.rows)
    for entry in write.columns:
        edges += entry.edges
    return edges


def _sources_of(write: Write) -> Iterable[str]:
    return {edge.relation: None for edge in _edges_in(write)}
