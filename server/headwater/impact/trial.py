"""Finds what breaks if a column goes, by binding its readers again without it.

A reader that passes the column on through `*` changes shape too, so its own readers follow. One that breaks keeps its
shape, so a failure is reported only where it is.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct, structs

from headwater.base.work import Work
from headwater.binder.trace import Use, UseKind
from headwater.impact.rebinding import BoundStatement, Breakage, breakages
from headwater.impact.results import RENAME, Route
from headwater.impact.statements import has_run_once, table_spans
from headwater.index.scripts import Step
from headwater.index.state import Bound
from headwater.lineage.graph import LineageGraph, Node
from headwater.lineage.values import stored_behind
from headwater.model.bindings import Action, Environment, Resolution
from headwater.model.edges import STAR, Certainty, Edge
from headwater.model.queries import Insert
from headwater.model.shapes import Shape, ShapeColumn
from headwater.model.statements import Alter, Create, Rename, Structure

_NEW_NAME = "\0renamed"
"""A name that collides with no other."""


class _Reshape(Struct, frozen=True, gc=False):
    old: Shape
    new: Shape
    gone: Mapping[str, Route]
    """The columns that it loses, by id."""
    route: Route

    def applied_to(self, seen: Shape) -> Shape:
        """A script or a migration may see the relation in another state than its last."""
        if seen == self.old:
            return self.new
        is_renamed = any(column.key == _NEW_NAME for column in self.new.columns)
        for column in self.gone:
            seen = _without(seen, column, is_renamed=is_renamed)
        return seen


class _LostNames(Struct, frozen=True, gc=False):
    """All that a drop does to a query, where that is only to take away names. A rename takes away the same."""

    gone: list[tuple[str, Mapping[str, Route], Route]]
    """What its inputs had lost."""
    found: list[Breakage]


class Trial:
    """One drop or rename, tried out."""

    def __init__(self, graph: LineageGraph, subject: Node, change: str, earlier: Trial | None = None) -> None:
        """An `earlier` trial of the same subject spares this one some binding."""
        self._graph = graph
        self._subject = subject
        self._lost_names: dict[Step, _LostNames] = earlier._lost_names if earlier else {}
        self._is_rename = change == RENAME
        self._breaks: dict[Step, list[Breakage]] = {}
        shape, route = graph.relations.get(subject.relation).shape, Route((graph.name(subject),))
        new = _without(shape, subject.column, is_renamed=self._is_rename)
        self._reshapes = {subject.relation: _Reshape(shape, new, {subject.column: route}, route)}

    @property
    def routes(self) -> dict[Node, Route]:
        """The route to the subject, and to each column that `*` makes of it. A column comes after its source."""
        return {Node(relation, c): route for relation, each in self._reshapes.items() for c, route in each.gone.items()}

    def run(self) -> Work[list[Breakage]]:
        index = self._graph.index
        todo = deque([*self._graph.readers(self._subject.relation), *self._records()])
        waiting = set(todo)
        while todo:
            waiting.remove(step := todo.popleft())
            if (bound := index.bound(step)) and (reshaped := self._try(step, bound)):
                fresh = [each for each in self._graph.readers(reshaped) if each is not step and each not in waiting]
                todo += fresh
                waiting.update(fresh)
            yield
        return [each for found in self._breaks.values() for each in found]

    def _records(self) -> list[Step]:
        """The assignments to variables that have the subject's row type. They do not count as its readers."""
        index, relation = self._graph.index, self._subject.relation
        definition = index.registry.definitions.get(relation)
        steps = index.lookers(definition.slot) if definition else ()
        found = (s for s in steps if (bound := index.bound(s)) and relation in bound.binding.relied_on)
        return sorted(filter(self._graph.is_current, set(found).difference(index.users(relation))), key=index.position)

    def _try(self, step: Step, bound: Bound) -> str:
        """Gives the id of the statement's relation, if its readers have to be tried again."""
        created = bound.environment.created
        if (not self._may_notice(step, bound) and step not in self._breaks) or self._is_own_storage(step, bound):
            return ""
        inputs = {each: self._reshapes[each] for each in bound.binding.relations if each in self._reshapes}
        gone = [(relation, each.gone, each.route) for relation, each in inputs.items()]
        if (known := self._lost_names.get(step)) and known.gone == gone:
            found, reshape = known.found, None
        else:
            route = next(iter(inputs.values()), self._reshapes[self._subject.relation]).route
            found, reshape = self._bind_again(step, bound, route)
            if not self._is_rename and reshape is None and _only_loses_names(bound, found):
                self._lost_names[step] = _LostNames(gone, found)
        self._breaks[step] = found
        if created == self._subject.relation or bound.cycle_member.members:
            return ""
        earlier = self._reshapes.pop(created, None)
        if reshape:
            self._reshapes[created] = reshape
        return created if (earlier and earlier.new) != (reshape and reshape.new) else ""

    def _bind_again(self, step: Step, bound: Bound, route: Route) -> tuple[list[Breakage], _Reshape | None]:
        """What breaks in a statement, and what becomes of its relation."""
        index, environment = self._graph.index, _mapped(bound.environment, self._narrowed)
        is_tied = environment != bound.environment
        old = (
            BoundStatement.of(step, environment) if is_tied else BoundStatement(step, bound.binding, index.trace(step))
        )
        new = BoundStatement.of(step, _mapped(environment, self._changed))
        found = self._breaks_in(step, old, new, route)
        if is_tied:
            found = [structs.replace(each, certainty=max(each.certainty, Certainty.AMBIGUOUS)) for each in found]
        before, after = old.binding.shape, new.binding.shape
        is_rebuilt = not has_run_once(index, step, self._subject.relation)
        if before and after and is_rebuilt and all(each.is_silent for each in found):
            return found, self._reshape(environment.created, before, after, route)
        return found, None

    def _may_notice(self, step: Step, bound: Bound) -> bool:
        """Whether it has to be bound again. Most readers of a wide table do not use the column."""
        binding, reshapes = bound.binding, self._reshapes
        if any(write.relation in reshapes for write in binding.writes):
            return True
        if not reshapes.keys().isdisjoint(binding.relied_on):
            return True
        for edge in binding.reads:
            reshape = reshapes.get(edge.relation)
            if reshape and (edge.column in reshape.gone or edge.column == STAR or not reshape.gone):
                return True
        is_query = len(binding.writes) == 1 and binding.writes[0].action is Action.SELECT
        return not is_query and self._may_use_unread(step, bound.environment)

    def _may_use_unread(self, step: Step, environment: Environment) -> bool:
        """Whether it may need a column that it does not read: as DDL does, a target and a call."""
        statement = step.statement
        targets = (environment.tables[each.key] for each in statement.targets)
        others = (*targets, *environment.functions.values(), *environment.trigger_rows.values(), environment.subject)
        return (
            isinstance(statement.effect, Create | Alter | Rename)
            or any(each.id in self._reshapes for other in others if other for each in other.relations)
            or isinstance(statement.body(), Structure)
        )

    def _is_own_storage(self, step: Step, bound: Bound) -> bool:
        """Whether it loads the subject's table from its own `LOCATION`. Such files are mostly read by column name."""
        index, maker = self._graph.index, self._graph.relations.get(self._subject.relation).maker
        script = index.script(step.path)
        is_copy = any(write.action is Action.COPY for write in bound.binding.writes)
        return bool(is_copy and maker and script and script.offsets.get(maker) == script.offsets[step])

    def _narrowed(self, resolution: Resolution) -> Resolution:
        """Where definitions tie, what would happen if the name meant the one that changes."""
        if len(resolution.relations) == 1:
            return resolution
        relations = tuple(each for each in resolution.relations if each.id in self._reshapes)
        return structs.replace(resolution, relations=relations[:1]) if relations else resolution

    def _changed(self, resolution: Resolution) -> Resolution:
        relations = [
            structs.replace(each, shape=self._reshapes[each.id].applied_to(each.shape))
            for each in resolution.relations
            if each.id in self._reshapes
        ]
        return structs.replace(resolution, relations=tuple(relations)) if relations else resolution

    def _breaks_in(self, step: Step, old: BoundStatement, new: BoundStatement, route: Route) -> list[Breakage]:
        found = {
            breakage.span: structs.replace(breakage, route=route)
            for breakage in (*breakages(old, new), *self._positional_loads(step, old))
        }
        # The binder reports only what is sure. A name may also be lost in a table that is open, or that ties.
        for use in old.trace.uses:
            span = use.start, use.end
            for edge, way in self._routes_of(stored_behind(use.column).edges):
                if use.kind is UseKind.CHANGE and not self._is_current_name(edge, use):
                    found.pop(span, None)
                    continue
                breakage = found.get(span) or Breakage(step, span)
                certainty = max(breakage.certainty, edge.certainty)
                found[span] = structs.replace(breakage, certainty=certainty, route=way, use=use)
        # A statement that fails on a name cannot also change meaning by position.
        has_lost_name = any(each.use and not each.is_silent for each in found.values())
        return [each for _, each in sorted(found.items()) if each.use or not (has_lost_name and each.is_silent)]

    def _is_current_name(self, edge: Edge, use: Use) -> bool:
        column = self._graph.relations.declared(edge.relation).get(edge.column)
        return column is None or column.key == use.column.key

    def _routes_of(self, edges: tuple[Edge, ...]) -> Iterator[tuple[Edge, Route]]:
        for edge in edges:
            reshape = self._reshapes.get(edge.relation)
            if reshape and edge.column in reshape.gone and not edge.field:
                yield from ((settled, reshape.gone[edge.column]) for settled in self._graph.finish([edge]))

    def _positional_loads(self, step: Step, bound: BoundStatement) -> Iterator[Breakage]:
        """Rows of data, as in a dump, fill columns by position. The parser skips them, so their width is unknown."""
        index = self._graph.index
        for write in () if self._is_rename else bound.binding.writes:
            if write.relation in self._reshapes and write.action in (Action.INSERT, Action.COPY) and not write.columns:
                for span in table_spans(index, step, write.relation)[:1]:
                    if not (isinstance(body := step.statement.body(), Insert) and body.takes_defaults):
                        yield Breakage(step, span, "it fills the columns by position", False, Certainty.INFERRED)

    def _reshape(self, relation: str, old: Shape, new: Shape, route: Route) -> _Reshape | None:
        graph, kept = self._graph, {column.id for column in new.columns}
        lost = [column.id for column in old.columns if column.id not in kept]
        key = self._subject.column
        if old.has_wildcard and key not in graph.relations.declared(relation) and self._route_to(Node(relation, key)):
            lost.append(key)
            new = _without(new, key, is_renamed=False)
        gone = {}
        for node in (Node(relation, column) for column in lost):
            way, certainty = self._route_to(node) or (route, Certainty.PROVEN)
            gone[node.column] = way.to(graph.name(node), certainty)
        if new == old:
            return None
        return _Reshape(old, new, gone, next(iter(gone.values()), route.to(graph.name(Node(relation)))))

    def _route_to(self, node: Node) -> tuple[Route, Certainty] | None:
        for hop in self._graph.sources(node):
            reshape = self._reshapes.get(hop.source.relation)
            if reshape and hop.source.column in reshape.gone and hop.source.relation != node.relation:
                return reshape.gone[hop.source.column], hop.certainty
        return None


def _only_loses_names(bound: Bound, found: list[Breakage]) -> bool:
    """Whether it is a query that names each of its own columns, and fails only where it names one that is gone."""
    match bound.binding.writes:
        case [write] if write.action is Action.SELECT and write.relation == bound.environment.created:
            return all(entry.span for entry in write.columns) and all(each.use and not each.is_silent for each in found)
    return False


def _mapped(environment: Environment, change: Callable[[Resolution], Resolution]) -> Environment:
    return structs.replace(
        environment,
        tables={key: change(each) for key, each in environment.tables.items()},
        functions={key: change(each) for key, each in environment.functions.items()},
        trigger_rows={key: change(each) for key, each in environment.trigger_rows.items()},
        subject=environment.subject and change(environment.subject),
        moves=tuple((change(source), target) for source, target in environment.moves),
    )


def _without(shape: Shape, column_id: str, *, is_renamed: bool) -> Shape:
    """A column that is known only from use is taken out of the `*` that stands for it."""
    is_declared = any(column.id == column_id for column in shape.columns)
    columns: list[ShapeColumn] = []
    for column in shape.columns:
        if column.id == STAR:
            columns.append(
                structs.replace(column, excluded=column.excluded | {column_id}) if not is_declared else column
            )
            columns += [ShapeColumn(_NEW_NAME, _NEW_NAME, _NEW_NAME)] if is_renamed and not is_declared else []
        elif column.id != column_id:
            columns.append(column)
        elif is_renamed:
            columns.append(structs.replace(column, name=_NEW_NAME, key=_NEW_NAME))
    return structs.replace(shape, columns=tuple(columns))
