"""Finds the places that work in one state and fail, or mean something else, in another. Each is laid to a change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from headwater.features.diagnostics import diagnostics
from headwater.features.impact.answers import Consequence, Dependent, Route, Sliced
from headwater.features.impact.changes import Change, Difference
from headwater.features.impact.losses import left_behind
from headwater.features.impact.pairing import Pairing
from headwater.features.impact.rebinding import Reading, Upset, upsets
from headwater.features.impact.spread import hops_from, place_in, walk
from headwater.features.impact.statements import owner_of
from headwater.index.graph import Graph, Hop, Node
from headwater.index.scripts import Step
from headwater.index.state import Bound
from headwater.model.edges import Edge
from headwater.model.files import Location
from headwater.model.problems import Severity

Cause = tuple[Change, Route]


class Casualties:
    def __init__(self, pairing: Pairing, rebound: list[tuple[Step, Step]]) -> None:
        """`rebound` has the statements that are unchanged, and read something whose columns are not."""
        self.unexplained: list[Dependent] = []
        self._pairing = pairing
        self._rebound = rebound
        self._by_column: dict[tuple[str, str], Cause] = {}
        self._by_relation: dict[str, Cause] = {}
        self._reported: dict[str, list[Location]] = {}

    def find(self, changes: list[Change]) -> Sliced[None]:
        """Adds to the effects of the changes."""
        pairing = self._pairing
        for change in changes:
            if change.is_column and change.difference is not Difference.CHANGED:
                yield from self._follow_stars(change)
        for old, new in self._rebound:
            if pairing.after.is_current(new):
                for upset in upsets(_reading(pairing.before, old), _reading(pairing.after, new)):
                    self._report(new, upset, self._cause_of(upset.edges) or self._cause_near(new))
            yield
        for step in filter(pairing.after.is_current, pairing.inserted):
            for upset in self._unknown_columns(step):
                if cause := self._cause_of(upset.edges):
                    self._report(step, upset, cause)
            yield
        for change in changes:
            for step, upset in left_behind(pairing, change):
                self._report(step, upset, (change, Route((change.old_name or change.name,))))
                yield
        yield from self._new_errors()

    def _follow_stars(self, change: Change) -> Sliced[None]:
        """Notes the columns that come, go or move with a column, because `*` passes it on."""
        pairing = self._pairing
        graph, start = (pairing.before, change.old) if change.old else (pairing.after, change.new)
        assert start is not None, "a change has a column on at least one side"
        other, there = (pairing.after, pairing.later) if change.old else (pairing.before, pairing.earlier)

        def is_carried(node: Node) -> bool:
            own, theirs = graph.relations.get(node.relation).shape, other.relations.get(there(node.relation)).shape
            if own == theirs or any(entry.span for _, _, entry in graph.entries(node)):
                return False
            twin = other.relations.declared(there(node.relation)).get(node.column)
            column = graph.relations.declared(node.relation).get(node.column)
            return column is not None and (change.difference is Difference.MOVED or not twin or twin.key != column.key)

        def moves(node: Node) -> Iterable[tuple[Node, Hop]]:
            return ((hop.target, hop) for hop in hops_from(graph, node) if hop.target.column and is_carried(hop.target))

        route = Route((graph.name(start),))
        for node in filter(None, (change.old, change.new)):
            self._note_cause(node, (change, route))
        for arrival in (yield from walk(graph, {start: route}, moves)):
            node, way = arrival.node, arrival.route
            self._note_cause(node, (change, way))
            relation = pairing.later(node.relation) if change.old else node.relation
            if maker := pairing.after.relations.get(relation).maker:
                place = place_in(pairing.after, Node(relation), maker)
                change.effects.append(way.dependent(Consequence.STAR, "", place, relation))
            yield

    def _note_cause(self, node: Node, cause: Cause) -> None:
        for relation in (node.relation, self._pairing.later(node.relation)):
            self._by_column.setdefault((relation, node.column), cause)
            self._by_relation.setdefault(relation, cause)

    def _cause_of(self, edges: Iterable[Edge]) -> Cause | None:
        return next(filter(None, (self._by_column.get((edge.relation, edge.column)) for edge in edges)), None)

    def _cause_near(self, step: Step) -> Cause | None:
        relations = _bound(self._pairing.after, step).binding.relations
        return next(filter(None, map(self._by_relation.get, relations)), None)

    def _unknown_columns(self, step: Step) -> Iterator[Upset]:
        """The errors of an edited statement, each with the columns that it may be missing."""
        after = self._pairing.after
        for problem in _bound(after, step).binding.problems:
            span = problem.start, problem.end
            key = after.index.sql(step, span).strip('"`[]').lower()
            if problem.severity is Severity.ERROR:
                yield Upset(span, problem.message, edges=tuple(Edge(relation, key) for relation in problem.related))

    def _report(self, step: Step, upset: Upset, cause: Cause | None) -> None:
        after = self._pairing.after
        location = after.index.locate(step, upset.span)
        if self._is_reported(location):
            return
        self._reported.setdefault(location.path, []).append(location)
        relation, name = owner_of(after, step)
        route = cause[1].to(name, upset.certainty) if cause else Route((name,), upset.certainty)
        consequence = Consequence.REBINDS if upset.is_silent else Consequence.BREAKS
        item = route.dependent(consequence, upset.reason, location, relation)
        (cause[0].effects if cause else self.unexplained).append(item)

    def _is_reported(self, location: Location) -> bool:
        others = self._reported.get(location.path, ())
        return any(other.start <= location.end and location.start <= other.end for other in others)

    def _new_errors(self) -> Sliced[None]:
        """Whatever else is wrong now and was not: syntax, cycles, and mistakes in the edited statements."""
        pairing = self._pairing
        before, after = pairing.before.index, pairing.after.index
        knotted = [new for _, new in pairing.kept if _bound(pairing.after, new).knot.problem]
        paths = {step.path for step in (*pairing.inserted, *knotted)}
        paths.update(path for path in after.paths if (file := after.file(path)) and file.problems)
        known: Counter[tuple[str, str]] = Counter()
        for path in {*map(pairing.earlier, paths), *(step.path for step in pairing.deleted)}:
            known.update((each.code, each.message) for each in diagnostics(before, path))
            yield
        for path in sorted(paths):
            file = after.file(path)
            for error in diagnostics(after, path):
                known[error.code, error.message] -= 1
                is_new = known[error.code, error.message] < 0 and not self._is_reported(error.location)
                if file and is_new and error.severity is Severity.ERROR:
                    route = Route((file.relative_path,))
                    self.unexplained.append(route.dependent(Consequence.BREAKS, error.message, error.location))
            yield


def _bound(graph: Graph, step: Step) -> Bound:
    bound = graph.index.bound(step)
    assert bound is not None, "both states are settled"
    return bound


def _reading(graph: Graph, step: Step) -> Reading:
    return Reading.of(step.statement, _bound(graph, step).environment)
