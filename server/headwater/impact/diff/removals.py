"""Reads what the new statements of an edit drop, rename or replace, whichever file defines it, and under any `IF`.

The index doubts such statements, as it cannot tell when they run. But one that a change adds is meant to run.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.dialects.table import are_unrelated, get_dialect
from headwater.impact.diff.pairing import Pairing, lasts
from headwater.impact.statements import runs_earlier
from headwater.index import layout, matching
from headwater.index.definitions import Context, Definition, Place, routine_slot
from headwater.index.lookup import Lookup
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node
from headwater.model.edges import STAR
from headwater.model.names import Key
from headwater.model.statements import (
    AddColumn,
    Alter,
    ChangeColumn,
    Create,
    Drop,
    DropColumn,
    Kind,
    MoveSchema,
    Rename,
    UnknownChange,
)
from headwater.syntax import searches

_TEARDOWN = re.compile(r"(?<![a-z])(?:tear_?down|uninstall|destroy|drop_?all)(?![a-z])|(?:^|/)reset\.\w+$", re.I)


class Removal(Struct, frozen=True):
    """A name that a statement takes away."""

    step: Step
    span: Span
    table: Key
    column: str = ""
    """Its key. Empty if the relation itself goes."""
    new_name: str = ""
    is_routine: bool = False
    is_replacement: bool = False
    """Whether the statement makes the relation again, without the column."""

    @property
    def slot(self) -> str:
        return routine_slot(self.table[-1]) if self.is_routine else self.table[-1]


class Removals:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self.by_node: dict[Node, Removal] = {}
        """By what they take from the first state."""
        self.teardowns: list[Step] = []
        """The first statement of each script that is taken to clear a database, and not to change it."""
        self._adders: dict[tuple[str, str], list[Step]] = {}
        """The new statements that add a column, or rename one to it, by the keys of its table and itself."""
        self._made: dict[tuple[str, str], list[Definition]] = {}
        """What each file makes and drops again, by its path and the slot."""
        for each in pairing.after.index.registry.definitions.values():
            if each.is_dropped and not each.is_private:
                self._made.setdefault((each.place.path, each.slot), []).append(each)
        for step in pairing.inserted:
            if isinstance(effect := step.statement.effect, Alter) and _is_run(pairing.after, step):
                for key in _added_names(effect):
                    self._adders.setdefault((effect.name.last.key, key), []).append(step)
        known = {(each.table, each.column) for each in _removals(pairing.before, pairing.deleted)}
        by_path: dict[str, dict[Node, Removal]] = {}
        for removal in (*_removals(pairing.after, pairing.inserted), *self._replacements(), *self._replaced_columns()):
            if (removal.table, removal.column) not in known and not self._is_undone(removal):
                by_path.setdefault(removal.step.path, {}).update(dict.fromkeys(self._nodes(removal), removal))
        self.torn_down: set[Node] = set()
        for path, found in by_path.items():
            if found and self._is_teardown(path, found):
                self.teardowns.append(next(iter(found.values())).step)
                self.torn_down.update(found)
            else:
                self.by_node |= found

    def dumps_of(self, relation: str) -> list[str]:
        """The definitions of the first state that only record what a series of migrations has made of a relation."""
        index = self._pairing.before.index
        made = index.registry.definitions.get(relation)
        if made is None or not made.place.is_migration:
            return []
        others = [each for each in index.registry.named(made.slot) if each.id != made.id and _has_same_name(each, made)]
        series = [each.place.path for each in others if each.place.is_migration]
        home = made.place.timeline.partition("\0")[0].rpartition("/")[0] + "/"

        def is_dump(other: Definition) -> bool:
            path = other.place.path
            if any(layout.shared_depth(path, each) > layout.shared_depth(path, made.place.path) for each in series):
                return False
            own, theirs = (_keys(self._pairing.before, each.id) for each in (made, other))
            return own == theirs or ((own < theirs or theirs < own) and (path.startswith(home) or other.is_fallback))

        return [each.id for each in others if not each.place.is_migration and not each.test_folder and is_dump(each)]

    def is_provided(self, key: Key, slot: str, place: Place) -> bool:
        """Whether the second state makes a name again: in the same script or series, or in a new statement."""
        registry = self._pairing.after.index.registry
        return any(
            each.place.timeline == place.timeline or self._is_new(each)
            for each in registry.named(slot)
            if lasts(each) and each.kind is not Kind.QUERY and is_called(each, key, place) and not each.test_folder
        )

    def _is_new(self, definition: Definition) -> bool:
        return self._pairing.earlier(definition.id) not in self._pairing.before.index.registry.definitions

    def _is_undone(self, removal: Removal) -> bool:
        index = self._pairing.after.index
        if not removal.column:
            context = index.context(removal.step)
            if _leaves_search_path(removal.step, context.place):
                return False
            if self.is_provided(removal.table, removal.slot, context.place):
                return True
            # A script that clears a name and then makes it only rebuilds its own table.
            made = () if removal.slot in context.local else self._made.get((removal.step.path, removal.slot), ())
            return any(is_called(each, removal.table, context.place) for each in made)
        adders = self._adders.get((removal.slot, removal.column), ())
        return any(not runs_earlier(index, step, removal.step) for step in adders)

    def _replacements(self) -> Iterator[Removal]:
        """The columns that a relation loses where another file makes it again."""
        before, after = self._pairing.before, self._pairing.after
        for step in self._pairing.inserted:
            effect, context = step.statement.effect, after.index.context(step)
            own = context.created or context.subject
            if own is None or not isinstance(effect, Create | Rename) or not _is_run(after, step):
                continue
            final, keys = after.index.registry.definitions.get(own.id, own), _keys(after, own.id)
            name = effect.name if isinstance(effect, Create) else effect.new_name
            is_replacing = isinstance(effect, Rename) or effect.replaces
            is_again = final.has_predecessor or is_replacing or self._is_remade(final)
            if not is_again or not lasts(final) or final.key[-1] != name.last.key or STAR in keys:
                continue
            whole = Removal(step, (name.last.start, name.last.end), name.key, is_replacement=True)
            for old in filter(None, map(before.index.registry.definitions.get, self._relations(whole))):
                # A file of the same name in another folder is a variant, for another tenant or database.
                is_variant = old.place.path.rpartition("/")[2] == step.path.rpartition("/")[2]
                is_series = old.place.is_migration and self._pairing.later(old.place.path) != step.path
                if _has_same_name(old, final) and (is_series or not is_variant):
                    lost = _keys(before, old.id) - keys - {STAR}
                    yield from (structs.replace(whole, column=key) for key in sorted(lost))

    def _replaced_columns(self) -> Iterator[Removal]:
        for step in self._pairing.inserted:
            effect = step.statement.effect
            is_replacing = isinstance(effect, Alter) and UnknownChange(replaces_all=True) in effect.changes
            if isinstance(effect, Alter) and is_replacing and _is_run(self._pairing.after, step):
                whole = Removal(step, (effect.name.last.start, effect.name.last.end), effect.name.key)
                held = {key for old in self._relations(whole) for key in _keys(self._pairing.before, old)}
                yield from (structs.replace(whole, column=key) for key in sorted(held - {STAR, *_added_names(effect)}))

    def _is_remade(self, definition: Definition) -> bool:
        """Whether a migration makes what an earlier one had made."""
        old = self._pairing.before.index.registry.definitions.get(self._pairing.earlier(definition.id))
        return old is not None and old.place.is_migration and definition.place.is_migration

    def _nodes(self, removal: Removal) -> Iterator[Node]:
        for relation in self._relations(removal):
            if not removal.column:
                yield Node(relation)
            for column in self._pairing.before.relations.columns(relation) if removal.column else ():
                if column.key == removal.column:
                    yield Node(relation, column.id)

    def _relations(self, removal: Removal) -> list[str]:
        """What its name meant in the first state."""
        pairing, key = self._pairing, removal.table
        before, context = pairing.before.index, pairing.after.index.context(removal.step)
        local = (each for each in context.local.get(removal.slot, ()) if each.kind is not Kind.QUERY)
        if own := [each for each in local if is_called(each, key, context.place)]:
            earlier = (before.registry.definitions.get(pairing.earlier(each.id)) for each in own)
            # A table may lose a column under a name that the same change gave it.
            return [each.id for each in earlier if each and lasts(each) and (removal.column or each.key[-1] == key[-1])]
        place = structs.replace(context.place, path=pairing.earlier(context.place.path), timeline="")
        lookup = Lookup(before.registry, Context(place, {}, {}, {}))
        if removal.is_routine:
            routines = lookup.routines(key)
            is_overloaded = len({each.signature for each in routines}) > 1
            return [] if is_overloaded else [each.id for each in routines]
        match = lookup.table(key, ".".join(key), is_written=True)
        if match.definitions:
            return [each.id for each in match.definitions if each.kind is not Kind.QUERY and not each.is_in_routine]
        return [match.external_id] if before.users(match.external_id) else []

    def _is_teardown(self, path: str, found: dict[Node, Removal]) -> bool:
        """By its name, by dropping every table, or by having held nothing but drops of tables that are in use."""
        before, index = self._pairing.before, self._pairing.after.index
        script = index.script(path)
        if script is None or layout.timeline_of(script.file) != path:
            return False
        tables = [each for each in before.index.registry.definitions.values() if each.kind is Kind.TABLE]
        nodes = {Node(each.id) for each in tables if lasts(each) and not each.test_folder and not each.is_in_routine}
        if _TEARDOWN.search(script.file.relative_path) or (len({*map(before.name, nodes)}) > 1 and nodes <= {*found}):
            return True
        if not all(isinstance(step.statement.effect, Drop) for step in script.offsets):
            return False
        kept = _removals(self._pairing.after, (step for step in script.offsets if not self._pairing.is_new(step)))
        return any(before.readers(relation) for each in kept for relation in self._relations(each))


def is_called(definition: Definition, key: Key, place: Place) -> bool:
    """Whether a name fits a definition, with no qualifier in doubt."""
    rank = matching.rank(key, place, definition) if key[-1] == definition.key[-1] else None
    return rank is not None and rank not in matching.LOOSE


def _leaves_search_path(step: Step, place: Place) -> bool:
    """Whether a table moves to a schema where its bare name, which the index would still match, does not find it."""
    effect = step.statement.effect
    if not isinstance(effect, Rename) or len(effect.name.parts) > 1 or effect.name.last.key != effect.new_name.last.key:
        return False
    schema = effect.new_name.key[-2:-1]
    return schema not in ((), (get_dialect(place.dialect).default_schema,), *(each[-1:] for each in place.search_path))


def _removals(graph: LineageGraph, steps: Iterable[Step]) -> Iterator[Removal]:
    for step in steps:
        effect = step.statement.effect
        if not isinstance(effect, Alter | Drop | Rename | MoveSchema) or not _is_run(graph, step):
            continue
        if isinstance(effect, Alter):
            for change in effect.changes:
                if isinstance(change, DropColumn) or (isinstance(change, ChangeColumn) and _is_rename(change)):
                    name, new_name = change.name, change.column.name.text if isinstance(change, ChangeColumn) else ""
                    yield Removal(step, (name.start, name.end), effect.name.key, name.key, new_name)
        elif isinstance(effect, Drop):
            for table in effect.names:
                yield Removal(step, (table.last.start, table.last.end), table.key, is_routine=effect.is_routine)
        elif isinstance(effect, MoveSchema):
            yield from _in_schema(graph, step, effect)
        elif not effect.is_swap:
            last = effect.name.last
            yield Removal(step, (last.start, last.end), effect.name.key, new_name=effect.new_name.text)


def _in_schema(graph: LineageGraph, step: Step, effect: MoveSchema) -> Iterator[Removal]:
    schema, span = effect.name.key, (effect.name.start, effect.name.end)
    for each in graph.index.registry.definitions.values():
        if each.kind is not Kind.QUERY and each.key[-2:-1] == (schema,):
            new_name = f"{effect.new_name.text}.{each.name.rpartition('.')[2]}" if effect.new_name else ""
            yield Removal(step, span, each.key, "", new_name, each.slot != each.key[-1])


def _is_run(graph: LineageGraph, step: Step) -> bool:
    """Whether deploying its file runs it on the real tables. MySQL can guard DDL only in a procedure that it calls."""
    index = graph.index
    context, script = index.context(step), index.script(step.path)
    if context.is_undo or script is None or script.file.logged or layout.test_folder(script.file):
        return False
    owner, file = context.body.owner if context.body else None, script.file
    if owner is None:
        return True
    dialect = get_dialect(file.dialect)
    return any(
        not any(index.context(each).body for each in steps)
        and owner.key[-1].lower() in searches.called_names(file.sql[placed.start : placed.end], dialect)
        for placed, steps in zip(file.chunks, script.steps, strict=True)
    )


def _is_rename(change: ChangeColumn) -> bool:
    return change.name.key != change.column.name.key


def _added_names(effect: Alter) -> Iterator[str]:
    for change in effect.changes:
        if isinstance(change, AddColumn) or (isinstance(change, ChangeColumn) and _is_rename(change)):
            yield change.column.name.key


def _has_same_name(one: Definition, other: Definition) -> bool:
    if Kind.QUERY in (one.kind, other.kind) or are_unrelated(one.place.dialect, other.place.dialect):
        return False
    return is_called(one, other.key, other.place) or is_called(other, one.key, one.place)


def _keys(graph: LineageGraph, relation: str) -> set[str]:
    return {column.key for column in graph.relations.get(relation).shape.columns if not column.is_hidden}
