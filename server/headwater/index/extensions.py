"""Gathers from all timelines what the workspace adds to the database's own types, functions, operators and casts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from headwater.base.work import Work
from headwater.dialects import functions
from headwater.dialects.signatures import catalog
from headwater.dialects.table import get_dialect
from headwater.index.definitions import Context, Definition, Timeline
from headwater.model.extensions import NO_EXTENSIONS, NO_USER_TYPES, Extensions, Meaning, UserTypes, type_key
from headwater.model.names import has_placeholder
from headwater.model.queries import ColumnSpec
from headwater.model.statements import Alter, ChangeColumn, Create, Extend, Kind, Statement, Structure, UnknownChange

EXTENSIONS = "\0extensions"
"""Stands among the slots that have changed, if `Extensions` have."""


def type_slot(key: str) -> str:
    return f"{key}::"


class _Function(NamedTuple):
    system: str
    name: str


class _Operation(NamedTuple):
    system: str
    operation: tuple[str, str, str]


class _Retyping(NamedTuple):
    system: str
    column: tuple[str, str]


class _Type(NamedTuple):
    key: str
    meaning: Meaning | None


_Entry = _Function | _Operation | _Retyping | _Type


class ExtensionRegistry:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, object], Sequence[_Entry]] = {}
        """By timeline, those of each statement and definition that has any."""
        self._extensions: dict[str, Extensions] = {}
        self.user_types = NO_USER_TYPES

    def copy(self) -> ExtensionRegistry:
        other = ExtensionRegistry()
        other._entries, other._extensions, other.user_types = self._entries.copy(), self._extensions, self.user_types
        return other

    def of(self, dialect: str) -> Extensions:
        return self._extensions.get(get_dialect(dialect).type_system, NO_EXTENSIONS)

    def replace(self, name: str, old: Timeline, new: Timeline) -> Work[set[str]]:
        """As in `Registry`."""
        gone: set[_Entry] = set()
        added: set[_Entry] = set()
        for owner in chain(old.contexts, old.definitions) if self._entries else ():
            gone.update(self._entries.pop((name, owner), ()))
            yield
        for relation, definition in new.definitions.items():
            if definition.kind is Kind.FUNCTION and _hides_built_in(definition):
                function = _Function(get_dialect(definition.place.dialect).type_system, definition.key[-1].upper())
                self._entries[name, relation] = [function]
                added.add(function)
        for step, context in new.contexts.items():
            if own := _entries_of(step.statement, context):
                self._entries[name, step] = own
                added.update(own)
            yield
        return self._take(gone ^ added) if gone != added else set()

    def _take(self, changed: set[_Entry]) -> set[str]:
        slots = {type_slot(each.key) if isinstance(each, _Type) else EXTENSIONS for each in changed}
        entries = {each for own in self._entries.values() for each in own}
        if EXTENSIONS in slots:
            systems = {each.system for each in entries if not isinstance(each, _Type)}
            self._extensions = {system: _extensions(system, entries) for system in systems}
        if slots - {EXTENSIONS}:
            meanings: dict[str, Meaning | None] = {}
            for key, meaning in (each for each in entries if isinstance(each, _Type)):
                meanings[key] = None if key in meanings else meaning
            self.user_types = UserTypes({key: meaning for key, meaning in meanings.items() if meaning})
        return slots


def _extensions(system: str, entries: set[_Entry]) -> Extensions:
    return Extensions(
        frozenset([each.name for each in entries if isinstance(each, _Function) and each.system == system]),
        frozenset([each.operation for each in entries if isinstance(each, _Operation) and each.system == system]),
        frozenset([each.column for each in entries if isinstance(each, _Retyping) and each.system == system]),
    )


def _entries_of(statement: Statement, context: Context) -> Sequence[_Entry]:
    effect = statement.effect
    if type(effect) is Create:
        return [_Type(type_key(effect.name.text), _fields_of(statement))] if effect.kind is Kind.TYPE else ()
    if type(effect) is Alter:
        is_unknown = len(effect.changes) == 1 and type(effect.changes[0]) is UnknownChange
        return [_Type(type_key(effect.name.text), None)] if is_unknown else list(_retypings(effect, context))
    if type(effect) is not Extend:
        return ()
    if not effect.operation:
        return [_Type(type_key(effect.type_name), effect.base)]
    return [
        _Operation(get_dialect(context.place.dialect).type_system, (effect.operation, effect.type_name, effect.base))
    ]


def _retypings(effect: Alter, context: Context) -> Iterator[_Retyping]:
    """Those that a timeline cannot apply where they happen."""
    is_in_routine = context.body is not None and context.body.owner is not None
    for change in effect.changes:
        if isinstance(change, ChangeColumn) and change.column.type:
            table, column = ("" if has_placeholder(each.text) else each.key for each in (effect.name.last, change.name))
            if (table or column) and not context.is_undo and (is_in_routine or not (table and column)):
                yield _Retyping(get_dialect(context.place.dialect).type_system, (table, column))


def _hides_built_in(function: Definition) -> bool:
    rules, name = get_dialect(function.place.dialect), function.key[-1].upper()
    is_reached = (
        len(function.key) == 1 or rules.qualified_globals or (rules.overloads_routines and rules.default_schema)
    )
    return bool(is_reached and (name in functions.BUILT_IN or catalog(rules.type_system).overloads(name)))


def _fields_of(statement: Statement) -> Meaning | None:
    body = statement.body()
    if not isinstance(body, Structure) or body.is_open or not all(type(each) is ColumnSpec for each in body.columns):
        return None
    return tuple([(each.name.key, each.type) for each in body.columns if isinstance(each, ColumnSpec)])
