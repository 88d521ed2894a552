"""Finds what still names a column or a relation that a change has taken away.

A diagnostic gives a name the benefit of every doubt: the table may be defined elsewhere, have more columns, or be in
another state. None of that holds for a name that worked before the change, and that the change is seen to remove.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct, structs

from headwater.base.work import Work
from headwater.binder.columns import NOTHING
from headwater.binder.trace import Use, UseKind
from headwater.dialects.table import get_dialect
from headwater.impact.diff.changes import Change, Difference
from headwater.impact.diff.pairing import Pairing
from headwater.impact.diff.removals import Removals, is_called
from headwater.impact.dropped_objects import is_left_behind
from headwater.impact.fields import field_breaks, lost_fields
from headwater.impact.rebinding import Breakage
from headwater.impact.results import DROP, RENAME, Consequence, Route
from headwater.impact.statements import (
    RAN_ONCE,
    chunk_of,
    excerpt,
    has_run_once,
    is_switched_off,
    runs_earlier,
    table_spans,
)
from headwater.impact.trial import Trial
from headwater.index.definitions import ROUTINE_KINDS, VIEW_KINDS, Context
from headwater.index.lookup import EXTERNAL_PREFIX, Lookup
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.lineage.statement_names import effect_names, is_trigger
from headwater.lineage.values import stored_behind
from headwater.model.bindings import DEFINING
from headwater.model.edges import Certainty
from headwater.model.names import TableName
from headwater.model.statements import Alter, ChangeColumn, DropColumn, Kind
from headwater.syntax import searches

_KEYS = frozenset({"check", "default", "foreign key", "index", "primary key", "sequence", "statistics"})


class Outcome(Struct, frozen=True):
    """What happens to a place. It has no consequence if it has already run when the name is removed."""

    consequence: Consequence | None
    reason: str = ""


_BREAKS, _HARMLESS = Outcome(Consequence.BREAKS), Outcome(None)


class Loss:
    """One column or relation that is removed or renamed. The places that it gives are of the second state."""

    def __init__(self, pairing: Pairing, removals: Removals, change: Change) -> None:
        assert change.old is not None, "what is lost was there"
        self.change, self.old = change, change.old
        self.removal = removals.by_node.get(self.old)
        self._pairing, self._removals = pairing, removals
        self._name = change.old_name or change.name
        self._is_rename = change.difference is Difference.RENAMED
        self._dumps = removals.dumps_of(self.old.relation) if self.removal else []
        definitions = pairing.before.index.registry.definitions
        self._dump_paths = {pairing.later(definitions[each].place.path) for each in self._dumps}
        column = pairing.before.relations.declared(self.old.relation).get(self.old.column)
        self._is_declared = column is not None
        self._key = (column.key if column else self.old.column).lower()
        self.gone = {self.old: Route((self._name,))}
        """The nodes of the first state that go: it, its dumps, and the columns that `*` makes of those."""

    def places(self) -> Work[list[Breakage]]:
        """All the places that use it, whatever their `outcome`."""
        route = self.gone[self.old]
        for dump in self._dumps:
            columns = self._pairing.before.relations.columns(dump)
            ids = [each.id for each in columns if each.key.lower() == self._key] if self._key else [""]
            self.gone.update((Node(dump, each), structs.replace(route, certainty=Certainty.INFERRED)) for each in ids)
        if not self.old.column:
            return list(self._relation_names())
        if self.removal is None and self._has_column(self._pairing.later(self.old.relation)):
            return []  # Another column has taken its name.
        found: list[Breakage] = []
        for node in list(self.gone):
            trial = Trial(self._pairing.before, node, RENAME)
            yield from trial.run()
            self._add_star_copies(trial.routes)
            if not self._is_rename:
                found += self._by_position((yield from Trial(self._pairing.before, node, DROP).run()))
        routes = {self._pairing.later(node.relation): route for node, route in self.gone.items()}
        for step in dict.fromkeys(step for relation in routes for step in self._pairing.after.readers(relation)):
            found += self._column_names(step, routes)
            yield
        return found

    def outcome(self, found: Breakage) -> Outcome:
        after, step = self._pairing.after, found.step
        context = after.index.context(step)
        if (self.removal and step is self.removal.step) or self._is_optional_change(found):
            return _HARMLESS
        if context.is_conditional and self._is_tested_for(step):
            return Outcome(Consequence.UNKNOWN, f'it seems to run only if "{self._name}" exists')
        if context.body and context.body.owner:
            is_remover = self.removal and after.index.context(self.removal.step).body == context.body
            return _HARMLESS if (is_remover or self._goes_with_table(step)) and self._runs_first(step) else _BREAKS
        if not self._runs_first(step):
            return _BREAKS
        rules = get_dialect(context.place.dialect)
        if context.created and context.created.kind in VIEW_KINDS:
            follows = self.removal and self._is_rename and (rules.drops_take_views or rules.views_follow_tables)
            return _HARMLESS if follows else _BREAKS
        if found.use and (is_left := is_left_behind(after, step, found.use)) is not None:
            if not is_left or (self.removal and self._is_rename):
                return _HARMLESS
            own = context.created or context.subject
            is_others = found.use.clause == "foreign key" and own and own.id != self._pairing.later(self.old.relation)
            is_key = found.use.clause in _KEYS or found.use.clause.startswith(("unique", "exclu"))
            if self.removal and rules.drops_take_keys and is_key and not is_others:
                line = excerpt(after.index, after.index.locate(step, found.span))
                return Outcome(Consequence.WARNING, f"dropped with the column: {line}")
            return _BREAKS
        is_defining = all(write.action in DEFINING for write in after.relations.writes_of(step))
        if is_defining or self._pairing.is_new(step) or not context.place.is_migration:
            return _HARMLESS
        return Outcome(Consequence.UNKNOWN, RAN_ONCE)

    # When a statement runs

    def _runs_first(self, step: Step) -> bool:
        """Whether a statement runs before the name is removed."""
        index, relation = self._pairing.after.index, self._pairing.later(self.old.relation)
        if self.removal is None:
            return has_run_once(index, step, relation)
        context = index.context(step)
        if context.place.timeline == index.context(self.removal.step).place.timeline:
            return runs_earlier(index, step, self.removal.step)
        if context.place.is_migration:
            is_view = context.created is not None and context.created.kind in VIEW_KINDS
            return is_view or self._goes_with_table(step) or has_run_once(index, step, relation)
        # A script that makes a table has it again on each run, even if another drops it.
        made = index.registry.definitions.get(relation)
        is_own_script = made is not None and made.place.path == step.path
        if context.created and context.created.kind is Kind.QUERY:
            return is_own_script and self.removal.is_replacement
        is_whole = self.removal.is_replacement or not self.old.column
        is_maker = index.registry.makers.get(relation) is step
        return is_maker or step.path in self._dump_paths or (is_own_script and is_whole)

    def _goes_with_table(self, step: Step) -> bool:
        body = self._pairing.after.index.context(step).body
        if self.removal is None or self.old.column or body is None or body.trigger_table is None:
            return False
        return body.trigger_table[0][-1] == self.removal.table[-1] and (is_trigger(step) or not self._is_rename)

    def _is_optional_change(self, found: Breakage) -> bool:
        """An `ALTER` that names a column only if it is there, or only to drop or rename it."""
        effect = found.step.statement.effect
        if not isinstance(effect, Alter) or found.use is None or found.use.kind is not UseKind.CHANGE:
            return False
        changes = (each for each in effect.changes if isinstance(each, DropColumn | ChangeColumn))
        return any(
            each.if_exists or isinstance(each, DropColumn) or each.name.key != each.column.name.key
            for each in changes
            if each.name.start == found.use.start
        )

    def _is_tested_for(self, step: Step) -> bool:
        """Whether an `IF` above a statement asks the catalog for the name, which it does in a string."""
        index = self._pairing.after.index
        dialect = get_dialect(index.context(step).place.dialect)
        above = index.sql(step, (0, step.statement.start))
        return self._name.rpartition(".")[2].lower() in searches.names_tested_for(above, dialect)

    def is_beside_removal(self, path: str, offset: int) -> bool:
        """Whether a place is in the very statement or block that takes the name away."""
        place = chunk_of(self._pairing.after.index, self.removal.step) if self.removal else None
        return place is not None and place.path == path and place.start <= offset < place.end

    # Columns

    def _has_column(self, relation: str) -> bool:
        shape = self._pairing.after.relations.get(relation).shape
        return any(each.key.lower() == self._key and not each.is_hidden for each in shape.columns)

    def _add_star_copies(self, routes: dict[Node, Route]) -> None:
        """Not those that the edit now names outright, nor those of a view that was made before a rename."""
        pairing, after = self._pairing, self._pairing.after
        for node, route in routes.items():
            relation = pairing.later(node.relation)
            maker = after.relations.get(relation).maker
            bound = after.index.bound(maker) if maker else None
            if node in self.gone or maker is None or bound is None or (self._is_rename and self._runs_first(maker)):
                continue
            is_named = any(entry.span for _, _, entry in after.entries(Node(relation, node.column)))
            if not is_named and any(pairing.later(each.relation) in bound.binding.relations for each in self.gone):
                self.gone[node] = route

    def _column_names(self, step: Step, routes: dict[str, Route]) -> Iterator[Breakage]:
        after = self._pairing.after
        bound = after.index.bound(step)
        assert bound is not None, "a reader is bound"
        own = {relation: routes[relation] for relation in bound.binding.relations if relation in routes}
        # Where definitions tie, the name breaks as soon as one of them loses it.
        for resolution in bound.environment.tables.values():
            if tied := next((routes[each.id] for each in resolution.relations if each.id in routes), None):
                own |= {each.id: tied for each in resolution.relations if each.id not in own}
        for use in after.index.trace(step).uses:
            if found := self._lost_by(step, use, own):
                route, certainty = found
                yield Breakage(step, (use.start, use.end), self._reason, certainty=certainty, route=route, use=use)

    def _lost_by(self, step: Step, use: Use, routes: dict[str, Route]) -> tuple[Route, Certainty] | None:
        after, column = self._pairing.after, stored_behind(use.column)
        if use.column is NOTHING:
            owners = use.qualifier.relations if use.qualifier else routes
            is_it = after.index.sql(step, (use.start, use.end)).strip('"`[]').lower() == self._key
            route = next((routes[each] for each in owners if each in routes), None)
            return (route, Certainty.PROVEN) if is_it and route else None
        edges = column.edges if self._is_declared else after.finish(column.edges)
        edge = next((each for each in edges if each.relation in routes and not each.field), None)
        return (routes[edge.relation], edge.certainty) if edge and column.key.lower() == self._key else None

    def _by_position(self, breaks: list[Breakage]) -> Iterator[Breakage]:
        """The matches by position that the column's loss breaks, and on which a doubt keeps the binder silent."""
        pairing = self._pairing
        relation = pairing.later(self.old.relation)
        width = len(pairing.after.relations.columns(relation)) - self._has_column(relation)
        for found in breaks if width < len(pairing.before.relations.columns(self.old.relation)) else ():
            step = pairing.successor(found.step)
            if step is None or found.use or found.is_silent or not pairing.after.is_current(step):
                continue
            bound = pairing.after.index.bound(step)
            was, now = _widths(pairing.before, found.step), _widths(pairing.after, step)
            is_balanced = was != now and [a - b for a, b in was] == [a - b for a, b in now]
            is_reader = bound and any(pairing.later(node.relation) in bound.binding.relations for node in self.gone)
            if bound and is_reader and not is_balanced and all(each.doubts for each in bound.binding.problems):
                yield structs.replace(found, step=step)

    # Relations

    def _relation_names(self) -> Iterator[Breakage]:
        before, after = self._pairing.before, self._pairing.after
        info = before.relations.get(self.old.relation)
        definition, last = info.definition, self.old.relation.partition(":")[2].rpartition(".")[2]
        if definition and self.removal is None and self._is_rename:
            place = after.index.registry.definitions[self._pairing.later(definition.id)].place
            if place.is_migration and self._removals.is_provided(definition.key, definition.slot, place):
                return  # Another table has taken its name.
        steps = filter(after.is_current, after.index.lookers(definition.slot if definition else last))
        called = {name.key for step, _ in before.calls(info.id) for name in step.statement.functions}
        for step in sorted(steps, key=after.index.position):
            if after.relations.get(self._pairing.later(info.id)).maker is step:
                continue
            is_routine = info.kind in ROUTINE_KINDS
            names = [name for name in step.statement.functions if name.key in called] if is_routine else []
            names += () if is_routine else step.statement.tables
            names += [name for name, _ in effect_names(after.index, step)[-2:]] if is_trigger(step) else ()
            for name in names:
                if name.last.key == (definition.key[-1] if definition else last):
                    yield from self._lost_name(step, name, is_routine)

    def _lost_name(self, step: Step, name: TableName, is_routine: bool) -> Iterator[Breakage]:
        after = self._pairing.after
        lookup = Lookup(after.index.registry, after.index.context(step))
        if is_routine:
            meant, doubt = [each.id for each in lookup.routines(name.key)], None
        else:
            match = lookup.table(name.key, name.text, is_written=name in step.statement.targets)
            meant, doubt = [each.id for each in match.definitions] or [match.external_id], match.doubt
        routes = {self._pairing.later(node.relation): route for node, route in self.gone.items()}
        route = next((routes[each] for each in meant if each in routes and self._is_gone(each, step, name)), None)
        is_unfound = all(each.startswith(EXTERNAL_PREFIX) for each in meant) or bool(doubt)
        if route is None and is_unfound and routes.keys().isdisjoint(meant) and self._meant_it(step, name, is_routine):
            route = self.gone[self.old]
        if route:
            spans = [span for each in meant for span in table_spans(after.index, step, each)]
            for span in dict.fromkeys(spans or [(name.parts[0].start, name.last.end)]):
                yield Breakage(step, span, self._reason, route=route)

    def _is_gone(self, relation: str, step: Step, name: TableName) -> bool:
        """For a name that the second state still takes to mean the lost relation."""
        index = self._pairing.after.index
        final, place = index.registry.definitions.get(relation), index.context(step).place
        if final is None or is_switched_off(index, final.place.path):
            return True
        if final.is_dropped:
            return final.place.timeline == place.timeline
        if self.removal is None or index.context(self.removal.step).place.timeline == final.place.timeline:
            return self.removal is not None and not is_called(final, name.key, place)
        # `staging.orders` need not be the `orders` that a file defines.
        key, own_place = self.removal.table, index.context(self.removal.step).place
        return is_called(final, key, own_place) or name.key[-2:] == key[-2:]

    def _meant_it(self, step: Step, name: TableName, is_routine: bool) -> bool:
        """Whether a name would have meant the lost relation in the first state."""
        before, context = self._pairing.before.index, self._pairing.after.index.context(step)
        path, definition = self._pairing.earlier(step.path), before.registry.definitions.get(self.old.relation)
        for home in (path,) if before.file(path) or not definition else (path, definition.place.path):
            lookup = Lookup(
                before.registry, Context(structs.replace(context.place, path=home, timeline=""), {}, {}, {})
            )
            found = lookup.routines(name.key) if is_routine else lookup.table(name.key, name.text).definitions
            if any(each.id == self.old.relation for each in found):
                return True
        return False

    @cached_property
    def _reason(self) -> str:
        index = self._pairing.after.index
        final = index.registry.definitions.get(self._pairing.later(self.old.relation))
        is_off = not self.old.column and final is not None and is_switched_off(index, final.place.path)
        return f'"{self._name}" {"is disabled" if is_off else "no longer exists"}'


def _widths(graph: LineageGraph, step: Step) -> list[tuple[int, int]]:
    return [(len(each.left), len(each.right)) for each in graph.index.trace(step).lineups]


def lost_field_names(pairing: Pairing, old: Node, new: Node) -> Iterator[Breakage]:
    """The uses of struct fields that a column has lost. The binder assumes that any field exists."""
    was = pairing.before.relations.declared(old.relation).get(old.column)
    now = pairing.after.relations.declared(new.relation).get(new.column)
    for path in lost_fields(was.fields, now.fields) if was and now else ():
        field = Node(new.relation, new.column, path)
        for found in field_breaks(pairing.after, field):
            yield Breakage(found.step, found.span, f'"{pairing.after.name(field)}" no longer exists')
