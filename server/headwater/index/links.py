"""Links a statement to the definitions that it names, and then gives it their shapes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from itertools import count

from msgspec import Struct, structs

from headwater.binder.statements.alterations import altered
from headwater.dialects.table import get_dialect
from headwater.index import matching
from headwater.index.catalog import with_later_changes
from headwater.index.definitions import Attachment, Body, Context, Definition
from headwater.index.lookup import Lookup, Match
from headwater.index.registry import BARE_NAMES, Registry
from headwater.index.scripts import Step
from headwater.index.variables import assignment_stem
from headwater.index.walk import slots_of
from headwater.model.bindings import Environment, RelationView, Resolution, result_set_key
from headwater.model.files import SourceFile
from headwater.model.names import Key, TableName
from headwater.model.problems import Doubt, Reason
from headwater.model.shapes import UNKNOWN_SHAPE, Shape
from headwater.model.statements import (
    Alter,
    Assign,
    AttachTrigger,
    Create,
    Drop,
    HandBack,
    Invoke,
    Kind,
    Output,
    Rename,
    Statement,
)
from headwater.model.variables import output_stem

_ROW_NAMES = ("new", "old", "inserted", "deleted")
_NONE: dict[str, Resolution] = {}
_NO_MATCHES: dict[Key, Match] = {}
_SOURCE = Kind.SOURCE
_CASELESS_KINDS = frozenset({Kind.SEED, Kind.SOURCE})
_NO_NAMES: frozenset[str] = frozenset()
_UNRESOLVED: dict[Key, Resolution] = {}
_MAY_HAVE_RUN = Reason(Doubt.OTHER_TIME, "its definition may already include this change, or lack an earlier one")
_altered = lru_cache(maxsize=2048)(altered)
"""Each reader of a table applies the same changes, and a trigger's function may read hundreds of tables."""


class Links(Struct, frozen=True, gc=False):
    tables: Mapping[Key, Match]
    functions: Mapping[Key, Match]
    slots: tuple[str, ...]
    """The slots that were searched. A change in any of them may change the links."""
    created: str = ""
    subject: Match | None = None
    moves: tuple[tuple[Match, Match | None], ...] = ()
    trigger: tuple[tuple[str, ...], Match] | None = None
    """The names of a trigger's rows, and their table."""
    bare_names: frozenset[str] = frozenset()
    row_functions: frozenset[str] = frozenset()
    cursor_stem: str = ""
    routines: Mapping[Key, Match] = {}
    """As in `Environment`."""
    views: tuple[str, ...] = ()
    """Those that may stand in the way of its drop. They are bound first, as its diagnostics look into them."""
    own_slots: tuple[str, ...] = ()
    """Those of `slots` for which it took its definitions from its context, so that later alterations do not matter."""
    inputs: tuple[str, ...] = ()
    """The ids of the definitions whose shapes it needs."""

    def matches(self) -> list[Match]:
        found = [*self.tables.values(), *self.functions.values(), *self.routines.values()]
        if self.subject or self.moves or self.trigger:
            others = [self.subject, self.trigger and self.trigger[1], *(each for move in self.moves for each in move)]
            found += [match for match in others if match]
        return found

    def inputs_without(self, loose: Container[str]) -> tuple[str, ...]:
        named = [
            definition.id
            for match in self.matches()
            for definition in match.definitions
            if not (match.is_loose and definition.id in loose)
        ]
        return (*named, *self.views)


NO_LINKS = Links({}, {}, ())


def link(step: Step, context: Context, registry: Registry) -> Links:
    statement, effect, lookup = step.statement, step.statement.effect, Lookup(registry, context)
    trigger = _trigger(context.body, lookup, registry) if context.body else None
    if trigger and context.is_void:
        trigger = trigger[0], _at_any_time(trigger[1])
    tables = _tables(statement, trigger, lookup) if statement.tables else _NO_MATCHES
    functions, routines = _calls(statement, context, lookup) if statement.functions else (_NO_MATCHES, _NO_MATCHES)
    created = context.created.id if context.created else ""
    subject = _known(context.subject) if context.subject else None
    moves: tuple[tuple[Match, Match | None], ...] = ()
    cursor_stem = ""
    if type(effect) is Assign or type(effect) is Invoke:
        created = assignment_stem(step)
    elif type(effect) is Create:
        if context.created and (outside := _defined_outside(context.created, effect.name, lookup)):
            created, subject = "", outside
    elif type(effect) is Output and effect.cursor:
        cursor_stem = assignment_stem(step)
    elif type(effect) is HandBack and context.body and context.body.owner:
        created = output_stem(context.body.owner.id)
    elif type(effect) is Alter:
        subject = _altered_table(effect, context, lookup)
    elif type(effect) is Rename and subject is None:
        moves = _moves(effect, context, lookup)
    elif type(effect) is Drop or type(effect) is AttachTrigger:
        lookup.slots.update(dict.fromkeys(slots_of(statement, None)))  # So that references find it.
    bare_names = _NO_NAMES
    if get_dialect(context.place.dialect).qualified_globals:
        lookup.slots[BARE_NAMES], bare_names = None, registry.bare_names()
    slots = tuple(lookup.slots)
    row_functions = frozenset(names) if slots and (names := registry.row_functions(slots)) else _NO_NAMES
    views = tuple(context.views_in_the_way()) if context.removals or context.replaced else ()
    links = Links(
        tables,
        functions,
        slots,
        created,
        subject,
        moves,
        trigger,
        bare_names,
        row_functions,
        cursor_stem,
        routines,
        views,
        tuple([slot for slot, is_own in lookup.slots.items() if is_own]) if context.local else (),
    )
    return structs.replace(links, inputs=links.inputs_without(())) if slots or subject or views else links


def _tables(statement: Statement, trigger: tuple[tuple[str, ...], Match] | None, lookup: Lookup) -> dict[Key, Match]:
    written = [target.key for target in statement.targets] if statement.targets else ()
    tables: dict[Key, Match] = {}
    for name in statement.tables:
        key = name.key
        if trigger and len(key) == 1 and key[0] in trigger[0]:
            tables[key] = trigger[1]
        elif key not in tables:
            tables[key] = lookup.table(key, name.text, is_written=key in written)
    return tables


def _calls(statement: Statement, context: Context, lookup: Lookup) -> tuple[dict[Key, Match], dict[Key, Match]]:
    """The `functions` and the `routines` of its links."""
    functions: dict[Key, Match] = {}
    routines: dict[Key, Match] = {}
    for name in statement.functions:
        sources, every = lookup.called(key := name.key)
        if sources:
            functions[key] = sources
        # A function's result is not known while it is being defined.
        if every and not (context.created and key[-1] == context.created.key[-1]):
            routines[key] = every
    if functions:
        functions.update([later for key, match in functions.items() for later in _later_results(key, match, lookup)])
    return functions or _NO_MATCHES, routines or _NO_MATCHES


def _altered_table(effect: Alter, context: Context, lookup: Lookup) -> Match:
    subject, own = lookup.table(effect.name.key, effect.name.text, is_written=True), context.subject
    if own:
        subject = Match((own,), "", "", subject.doubt if own in subject.definitions else None)
    is_unsure = (context.is_conditional or not own) and effect.changes_columns
    if (is_unsure or effect.name.last.key in context.unordered) and not subject.doubt:
        return structs.replace(subject, doubt=_MAY_HAVE_RUN)
    return subject


class Shapes(Struct, frozen=True, gc=False):
    """Gives the relations of a match their shapes."""

    known: Mapping[str, Shape]
    dialect: str
    unready: Container[str]
    """The definitions in a cycle with the statement. Their shapes cannot be known first."""
    given_up: Container[str]

    def resolve_all(self, matches: Mapping[Key, Match]) -> dict[Key, Resolution]:
        return {key: self.resolve(match) for key, match in matches.items()}

    def resolve(self, match: Match) -> Resolution:
        definitions = match.definitions
        if match.shards:
            relations = (relation for shard in match.shards for relation in self.resolve(shard).relations)
            return Resolution(tuple(relations), match.doubt, is_union=True)
        if match.is_loose and self.given_up:
            definitions = tuple([each for each in definitions if each.id not in self.given_up])
        if definitions:
            return Resolution(tuple(map(self._relation, definitions)), match.doubt)
        if not match.external_id:
            return Resolution(())
        return Resolution((RelationView(match.external_id, match.external_name, Kind.EXTERNAL, UNKNOWN_SHAPE),))

    def _relation(self, definition: Definition) -> RelationView:
        shape = UNKNOWN_SHAPE if definition.id in self.unready else self.known.get(definition.id, UNKNOWN_SHAPE)
        if definition.alterations:
            shape = _altered(shape, definition.alterations)
        dialect, kind = definition.place.dialect, definition.kind
        ignores_case, has_foreign_types = shape.ignores_case or kind in _CASELESS_KINDS, False
        if dialect != self.dialect:
            own, reader = get_dialect(dialect), get_dialect(self.dialect)
            ignores_case |= own.fold is not reader.fold
            # Standard SQL's types are read as the reader's own.
            has_foreign_types = bool(dialect) and own.type_system != reader.type_system
        is_listed = definition.is_fallback or kind is _SOURCE
        return RelationView(
            definition.id,
            definition.name,
            kind,
            shape,
            ignores_case,
            definition.parameters,
            has_foreign_types,
            is_listed,
        )


def environment_of(links: Links, context: Context, file: SourceFile, shapes: Shapes, registry: Registry) -> Environment:
    resolve = shapes.resolve
    return Environment(
        file.dialect,
        file.options,
        shapes.resolve_all(links.tables) if links.tables else _UNRESOLVED,
        shapes.resolve_all(links.functions) if links.functions else _UNRESOLVED,
        context.variables,
        dict.fromkeys(links.trigger[0], resolve(links.trigger[1])) if links.trigger else _NONE,
        links.created,
        resolve(links.subject) if links.subject else None,
        tuple([(resolve(source), resolve(target) if target else None) for source, target in links.moves])
        if links.moves
        else (),
        file.dbt_node,
        context.body is not None,
        links.bare_names,
        links.row_functions,
        context.shared,
        context.body.package if context.body else "",
        links.cursor_stem,
        registry.extensions.of(file.dialect),
        registry.extensions.user_types,
        shapes.resolve_all(links.routines) if links.routines else _UNRESOLVED,
    )


def _known(definition: Definition) -> Match:
    return Match((definition,), "", "")


def _at_any_time(rows: Match) -> Match:
    """A trigger's function that has been replaced ran before some of the changes to its tables."""
    tables = (with_later_changes(each, structs.replace(each, alterations=())) for each in rows.definitions)
    return structs.replace(rows, definitions=tuple(tables))


def _later_results(key: Key, match: Match, lookup: Lookup) -> Iterator[tuple[Key, Match]]:
    """The result sets of a procedure after its first."""
    stems = tuple([f"{each.id}/" for each in match.definitions if each.kind is Kind.PROCEDURE])
    for number in count(2) if stems else ():
        later = result_set_key(key, number)
        own = tuple([each for each in lookup.routines(later) if each.id.startswith(stems)])
        if not own:
            return
        yield later, Match(own, "", "")


def _defined_outside(created: Definition, name: TableName, lookup: Lookup) -> Match | None:
    """The table that DDL only loads, because a definition outside any routine stands, or a history table's own."""
    if created.is_implied and (declared := lookup.declarations(created)):
        return Match(declared, "", "")
    if not created.is_in_routine or created.is_private:
        return None
    match = lookup.table(name.key, name.text, is_written=True)
    is_outside = match.definitions and not match.is_loose and not match.definitions[0].is_in_routine
    return match if is_outside else None


def _moves(effect: Rename, context: Context, lookup: Lookup) -> tuple[tuple[Match, Match | None], ...]:
    first = lookup.table(effect.name.key, effect.name.text, is_written=True)
    if not effect.is_swap:
        return ((first, None),)
    second = lookup.table(effect.new_name.key, effect.new_name.text, is_written=True)

    def is_built_here(match: Match) -> bool:
        return any(definition.place.timeline == context.place.timeline for definition in match.definitions)

    return tuple([(a, b) for a, b in ((first, second), (second, first)) if not is_built_here(b)])


def _trigger(body: Body, lookup: Lookup, registry: Registry) -> tuple[tuple[str, ...], Match] | None:
    if body.trigger_table:
        return (*_ROW_NAMES, *body.row_names), lookup.table(*body.trigger_table, is_written=True)
    if not body.is_trigger_function or body.owner is None:
        return None
    rows, slots = registry.memoized(_attached_rows, body.owner)
    lookup.slots.update(dict.fromkeys(slots))
    return rows


def _attached_rows(registry: Registry, function: Definition) -> tuple[tuple[tuple[str, ...], Match], tuple[str, ...]]:
    """The names and the tables of a trigger function's rows, and the slots that they depend on."""
    names, slots = dict.fromkeys(_ROW_NAMES[:2]), {function.slot: None}
    matches: list[Match] = []
    for attachment in registry.attachments(function.key[-1]):
        if matching.rank(attachment.function, attachment.place, function) is not None:
            known = registry.definitions.get(attachment.known_table)
            names.update(dict.fromkeys(attachment.row_names))
            slots.update(dict.fromkeys([attachment.table[-1], *([known.slot] if known else [])]))
            matches.append(registry.memoized(_attached_table, attachment))
    definitions = tuple({each.id: each for match in matches for each in match.definitions}.values())
    if not definitions:
        return (tuple(names), matches[0] if matches else Match((), "", "")), tuple(slots)
    is_unsure = function.place.is_migration or any(match.doubt or not match.definitions for match in matches)
    doubt = Reason(Doubt.OTHER_TIME, "the function runs on whatever its triggers are on by then") if is_unsure else None
    return (tuple(names), Match(definitions, "", "", doubt)), tuple(slots)


def _attached_table(registry: Registry, attachment: Attachment) -> Match:
    """The trigger fires after its own script has run, so it sees the table from outside that."""
    lookup = Lookup(registry, Context(structs.replace(attachment.place, timeline=""), {}, {}, {}))
    known = registry.definitions.get(attachment.known_table)
    return _known(lookup.final_state(known)) if known else lookup.table(attachment.table, attachment.table_name)
