"""Finds the places that work in one state and fail, or mean something else, in the next, and the change at fault."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import structs

from headwater.base.lines import Span
from headwater.base.work import Work
from headwater.binder.trace import Trace
from headwater.diagnostics.collect import diagnostics
from headwater.impact.diff.changes import Change, Difference
from headwater.impact.diff.losses import Loss, lost_field_names
from headwater.impact.diff.pairing import Pairing
from headwater.impact.diff.retyping import edges_near, type_change
from headwater.impact.downstream import downstream, place_in, routed
from headwater.impact.rebinding import BoundStatement, Breakage, breakages, is_sure_after_change
from headwater.impact.results import Consequence, ImpactedItem, Route
from headwater.impact.statements import harmless_because
from headwater.impact.unknowns import UnknownSearch, public_names
from headwater.index.scripts import Step
from headwater.index.state import Bound
from headwater.lineage.graph import Hop, LineageGraph, Node
from headwater.lineage.walk import Direction, paced_walk
from headwater.model.edges import Edge
from headwater.model.files import Location
from headwater.model.problems import Code, Severity

Cause = tuple[Change, Route]


class BrokenNames:
    def __init__(self, pairing: Pairing, rebound: list[tuple[Step, Step]]) -> None:
        """`rebound` has the statements that are unchanged, and read something whose columns are not."""
        self.unexplained: list[ImpactedItem] = []
        self._pairing = pairing
        self._rebound = rebound
        self._by_column: dict[tuple[str, str], Cause] = {}
        self._by_relation: dict[str, Cause] = {}
        self._by_type: dict[tuple[str, str], Cause] = {}
        self._reported: dict[str, list[Location]] = {}

    def find(self, changes: list[Change], losses: list[Loss]) -> Work[None]:
        """Adds to the effects of the changes."""
        pairing = self._pairing
        for change in changes:
            if change.is_column and change.difference is not Difference.CHANGED:
                yield from self._follow_stars(change)
            elif change.types and change.new:
                yield from self._follow_type(change, change.new)
        # The binder goes first: it has the best messages, and tells a lost name from one that now means another column.
        postponed = []
        for loss in losses:
            for found in (yield from loss.places()):
                is_excused = loss.removal is not None and loss.outcome(found).consequence is not Consequence.BREAKS
                if is_excused or (loss.old.column and found.use is None and loss.removal):
                    self._judge(loss, found)
                else:
                    postponed.append((loss, found))
                yield
        for old, new in self._rebound:
            if pairing.after.is_current(new):
                was = BoundStatement.of(old, _bound(pairing.before, old).environment)
                now = BoundStatement.of(new, _bound(pairing.after, new).environment)
                for breakage in breakages(was, now):
                    cause = self._retyping_behind(now.trace, breakage.span) if breakage.is_mismatch else None
                    self._report(breakage, cause or self._cause_of(breakage.edges) or self._cause_near(new))
            yield
        for step in filter(pairing.after.is_current, pairing.inserted):
            for breakage in self._unknown_columns(step):
                trace = pairing.after.index.trace(step) if breakage.is_mismatch and self._by_type else None
                if cause := (trace and self._retyping_behind(trace, breakage.span)) or self._cause_of(breakage.edges):
                    self._report(breakage, cause)
            yield
        for loss, found in postponed:
            self._judge(loss, found)
            yield
        for change in changes:
            if change.difference is Difference.CHANGED and change.old and change.new:
                for breakage in lost_field_names(pairing, change.old, change.new):
                    self._report(breakage, (change, Route((change.name,))))
                    yield
        yield from self._new_errors()
        for loss in losses:
            yield from self._add_downstream(loss)

    def _judge(self, loss: Loss, found: Breakage) -> None:
        outcome = loss.outcome(found)
        if outcome.consequence is None:
            self._claim(self._pairing.after.index.locate(found.step, found.span))
        else:
            found = structs.replace(found, reason=outcome.reason or found.reason)
            self._report(found, (loss.change, found.route), outcome.consequence)

    def _add_downstream(self, loss: Loss) -> Work[None]:
        """Adds what else `dependents` would list: what lies downstream of the breaks, and the unanalysed mentions."""
        pairing, change = self._pairing, loss.change
        before, after = pairing.before, pairing.after
        broken = {each.relation for each in change.effects if each.consequence is Consequence.BREAKS}
        starts = {node: route for node, route in loss.gone.items() if len(route.names) == 1}
        for node in () if loss.old.column else list(starts):
            starts.update((column, Route((before.name(column),))) for column in before.columns(node.relation))

        def takes(hop: Hop) -> bool:
            is_lost = hop.source in starts or hop.source in loss.gone
            return not is_lost or hop.target in loss.gone or pairing.later(hop.target.relation) in broken

        listed = {each.name for each in change.effects if each.consequence is Consequence.STAR}
        for item in (yield from downstream(before, starts, loss.gone, takes)) if broken else ():
            relation = pairing.later(item.relation)
            is_there = relation in after.index.registry.definitions or after.index.users(relation)
            if is_there and item.name not in listed:
                location = pairing.later_place(item.location) or after.relations.location(relation)
                change.beyond.append(structs.replace(item, location=location, relation=relation))
        node, owners = Node(pairing.later(loss.old.relation), loss.old.column), {each.relation for each in loss.gone}
        tables = [before.relations.get(each).name for each in owners]
        search = UnknownSearch(after, node, before, loss.old)
        change.searches += search.terms(public_names(before, owners))
        for item in (yield from search.run(map(pairing.later, owners), change.effects, tables)):
            if not (item.location and loss.is_beside_removal(item.location.path, item.location.start)):
                change.effects.append(item)

    def _follow_stars(self, change: Change) -> Work[None]:
        """Notes the columns that come, go or move with a column, because `*` passes it on."""
        pairing = self._pairing
        graph, start = (pairing.before, change.old) if change.old else (pairing.after, change.new)
        assert start is not None, "a change has a column on at least one side"
        other, there = (pairing.after, pairing.later) if change.old else (pairing.before, pairing.earlier)

        def is_star_copy(node: Node) -> bool:
            own, theirs = graph.relations.get(node.relation).shape, other.relations.get(there(node.relation)).shape
            if own == theirs or any(entry.span for _, _, entry in graph.entries(node)):
                return False
            twin = other.relations.declared(there(node.relation)).get(node.column)
            column = graph.relations.declared(node.relation).get(node.column)
            return column is not None and (change.difference is Difference.MOVED or not twin or twin.key != column.key)

        def takes(hop: Hop) -> bool:
            return bool(hop.target.column) and graph.is_current(hop.step) and is_star_copy(hop.target)

        route = Route((graph.name(start),))
        for node in filter(None, (change.old, change.new)):
            self._note_cause(node, (change, route))
        visits = paced_walk(graph, [start], Direction.DOWN, takes, surest_first=True)
        for node, (_, way) in (yield from routed(graph, {start: route}, visits)).items():
            self._note_cause(node, (change, way))
            relation = pairing.later(node.relation) if change.old else node.relation
            if maker := pairing.after.relations.get(relation).maker:
                place = place_in(pairing.after, Node(relation), maker)
                change.effects.append(way.dependent(Consequence.STAR, "", place, relation))
            yield

    def _follow_type(self, change: Change, start: Node) -> Work[None]:
        """Notes the columns that take another type from one whose type has changed."""
        pairing, route = self._pairing, Route((change.name,))

        def takes(hop: Hop) -> bool:
            return hop.role.is_direct and type_change(pairing, hop.target) is not None

        self._by_type[start.relation, start.column] = change, route
        visits = paced_walk(pairing.after, [start], Direction.DOWN, takes, surest_first=True)
        for node, (_, way) in (yield from routed(pairing.after, {start: route}, visits)).items():
            self._by_type.setdefault((node.relation, node.column), (change, way))

    def _retyping_behind(self, trace: Trace, span: Span) -> Cause | None:
        return next(filter(None, (self._by_type.get((e.relation, e.column)) for e in edges_near(trace, span))), None)

    def _note_cause(self, node: Node, cause: Cause) -> None:
        for relation in (node.relation, self._pairing.later(node.relation)):
            self._by_column.setdefault((relation, node.column), cause)
            self._by_relation.setdefault(relation, cause)

    def _cause_of(self, edges: Iterable[Edge]) -> Cause | None:
        return next(filter(None, (self._by_column.get((edge.relation, edge.column)) for edge in edges)), None)

    def _cause_near(self, step: Step) -> Cause | None:
        relations = _bound(self._pairing.after, step).binding.relations
        return next(filter(None, map(self._by_relation.get, relations)), None)

    def _unknown_columns(self, step: Step) -> Iterator[Breakage]:
        """The errors of an edited statement, each with the columns that it may be missing."""
        after = self._pairing.after
        for problem in _bound(after, step).binding.problems:
            span = problem.start, problem.end
            key = after.index.sql(step, span).strip('"`[]').lower()
            if is_sure_after_change(problem):
                edges = tuple(Edge(relation, key) for relation in problem.related)
                yield Breakage(step, span, problem.message, edges=edges, is_mismatch=problem.code is Code.TYPE_MISMATCH)

    def _report(self, found: Breakage, cause: Cause | None, consequence: Consequence = Consequence.BREAKS) -> None:
        after = self._pairing.after
        if not self._claim(after.index.written(found.step, found.span)[0]):
            return
        self._claim(after.index.locate(found.step, found.span))  # A hook's error is marked in its model.
        item = (structs.replace(found, route=cause[1]) if cause else found).item(after, found.reason)
        if reason := harmless_because(after.index, found.step, found.span):
            item = structs.replace(item, consequence=Consequence.WARNING, detail=f"{reason}, but {found.reason}")
        elif not found.is_silent:
            item = structs.replace(item, consequence=consequence)
        (cause[0].effects if cause else self.unexplained).append(item)

    def _claim(self, location: Location) -> bool:
        """Each place is judged once. Gives whether this is the first time."""
        if self._is_reported(location):
            return False
        self._reported.setdefault(location.path, []).append(location)
        return True

    def _is_reported(self, location: Location) -> bool:
        others = self._reported.get(location.path, ())
        return any(other.start <= location.end and location.start <= other.end for other in others)

    def _new_errors(self) -> Work[None]:
        """Whatever else is wrong now and was not: syntax, cycles, and mistakes in the edited statements."""
        pairing = self._pairing
        before, after = pairing.before.index, pairing.after.index
        in_cycles = [new for _, new in pairing.kept if _bound(pairing.after, new).cycle_member.problem]
        # An edit inside a view leaves the binding of the statement that it blocks as it was.
        changed = [*pairing.inserted, *(new for _, new in pairing.kept)]
        slots = {table.last.key for step in changed for table in step.statement.tables}
        near = (*changed, *(step for slot in slots for step in after.lookers(slot)))
        may_be_blocked = [step for step in near if after.context(step).removals]
        paths = {step.path for step in (*pairing.inserted, *in_cycles, *may_be_blocked)} | set(pairing.edited_paths)
        paths.update(script.file.path for script in after.scripts if script.file.problems)
        known: Counter[tuple[str, str]] = Counter()
        for path in {*map(pairing.earlier, paths), *(step.path for step in pairing.deleted)}:
            known.update((each.code, each.message) for each in diagnostics(before, path))
            yield
        for path in sorted(paths):
            file = after.file(path)
            for error in diagnostics(after, path):
                known[error.code, error.message] -= 1
                # The place of a drop is claimed as harmless, before it is known that the database refuses it.
                is_told = error.code is not Code.HAS_DEPENDENTS and self._is_reported(error.location)
                is_new = known[error.code, error.message] < 0 and not is_told
                if file and is_new and error.severity is Severity.ERROR:
                    route = Route((file.relative_path,))
                    self.unexplained.append(route.dependent(Consequence.BREAKS, error.message, error.location))
            yield


def _bound(graph: LineageGraph, step: Step) -> Bound:
    bound = graph.index.bound(step)
    assert bound is not None, "both states are settled"
    return bound
