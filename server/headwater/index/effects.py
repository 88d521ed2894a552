"""Applies what each statement does to names: it makes, alters, renames or drops them, or changes the search path."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import structs

from headwater.binder.statements.alterations import Alteration
from headwater.dialects.table import get_dialect
from headwater.index import layout, matching
from headwater.index.catalog import Catalog
from headwater.index.components import reachable
from headwater.index.definitions import (
    DBT_KINDS,
    ROUTINE_KINDS,
    VIEW_KINDS,
    Alias,
    Attachment,
    Body,
    Definition,
    Load,
    Loan,
    Patch,
    Place,
    RowFunction,
)
from headwater.index.scripts import Step
from headwater.model.bindings import result_set_key
from headwater.model.files import Logged, SourceFile
from headwater.model.names import Key, TableName, is_placeholder
from headwater.model.queries import ColumnSpec, Insert, Merge
from headwater.model.statements import (
    AddColumn,
    Alter,
    Assign,
    AttachTrigger,
    ChangeColumn,
    Create,
    Declare,
    Drop,
    Extend,
    HandBack,
    Handover,
    Invoke,
    Kind,
    Like,
    MoveSchema,
    Output,
    PossibleGain,
    Refresh,
    Rename,
    RenameType,
    Return,
    Routine,
    SetEvolution,
    SetSearchPath,
    Statement,
    Structure,
    statements_in,
)
from headwater.model.variables import Signature

Outcome = tuple[Definition | None, Definition | None]
"""The definition that a statement makes, and the one that it alters or adds to."""
_NEITHER: Outcome = (None, None)
_CHANGING_NO_NAME = frozenset({type(None), Assign, Declare, Invoke, HandBack})


def is_private_name(key: Key) -> bool:
    """Whether a name means something else in each file: `#work`, `@rows`, or nothing but a placeholder."""
    last = key[-1]
    return (last.startswith(("#", "@")) and not last.startswith("##")) or (len(key) == 1 and is_placeholder(last))


def takes_new_types(relation: Definition) -> bool:
    """Whether it is a view that keeps its columns, while their types change with those of its tables."""
    is_plain_view = relation.kind is Kind.VIEW and not relation.follows_source
    return is_plain_view and not get_dialect(relation.place.dialect).views_keep_types


class Arm(NamedTuple):
    """One arm of an `IF`, or of another choice."""

    made: set[str]
    """The ids of the tables that it has made so far."""
    displaced: list[Definition]
    """The tables from before it that it has replaced, and that stand if it does not run."""


class Effects:
    """The state of one file's run."""

    def __init__(self, catalog: Catalog, file: SourceFile, place: Place) -> None:
        self.catalog = catalog
        self.place = place
        self.body: Body | None = None
        self.arm: Arm | None = None
        self.is_undo = layout.is_undo(file)
        self.result_sets = 0
        self._file = file
        self._rules = get_dialect(place.dialect)
        self._test_folder = layout.test_folder(file)
        self._edition = layout.version_folder(file) if place.is_migration else ""
        self._notes = catalog.notes
        self._logged: Logged | None = None
        self._handover: Handover | None = None

    @property
    def is_conditional(self) -> bool:
        return self.arm is not None

    def enter(self, logged: Logged) -> None:
        """Prepares for the next chunk of a query log."""
        if logged.starts_script:
            self.catalog.start_script()
        self._logged = logged
        self._notes.queries.pop(self._file.path, None)
        self.place = Place(self.place.path, self.place.timeline, self.place.dialect, is_logged=True)
        for setting in logged.settings:
            self._set_search_path(setting)

    def note_handover(self, handover: Handover | None) -> None:
        """Is told that of each chunk in turn."""
        self._handover = handover
        if handover and not self.is_undo:
            self.catalog.timeline.facts.update(((table, handover), None) for table in handover.tables)

    def apply(self, step: Step) -> Outcome:
        statement, effect = step.statement, step.statement.effect
        for target in statement.targets:
            self._note_load(statement, target)
        for slot in self._notes.temporary.get(self._file.path) if statement.functions else ():
            for table in self.catalog.slots.get(slot, ()):
                for function in statement.functions if table.is_private and not table.is_dropped else ():
                    self.catalog.timeline.facts[slot, Loan(table, function.key)] = None
        if type(effect) in _CHANGING_NO_NAME:
            return _NEITHER
        match effect:
            case Create():
                return self._create(step, effect)
            case Output():
                return self._output(step)
            case Alter():
                return None, self._alter(effect)
            case Rename():
                return self._swap(effect) if effect.is_swap else self._rename(step, effect)
            case Return():
                return None, self.body.owner if self.body else None
            case Drop():
                self._drop(effect)
            case MoveSchema():
                self._move_schema(effect)
            case Refresh():
                self._refresh(effect)
            case SetSearchPath():
                self._set_search_path(effect)
            case SetEvolution():
                self._notes.evolves[self._file.path] = effect.is_on
            case AttachTrigger():
                self._attach(effect)
            case RenameType() if not self.catalog.is_routine:
                self.catalog.rename_type(effect)
            case Extend():
                self.catalog.kinds[Kind.TYPE] = None
        return _NEITHER

    def _note_load(self, statement: Statement, target: TableName) -> None:
        if self._notes.evolves.get(self._file.path):
            self._alter(Alter(target, (PossibleGain(f'"{target.text}" is loaded with schema evolution'),)))
        key = matching.qualified(target.key, self.place)
        if source := self._longer_source(statement, target, key):
            self.catalog.timeline.facts[source[-1], Load(source)] = None
        if len(key) > 1 and key[-1] not in self.catalog.slots:
            self.catalog.timeline.loaded[key] = None

    def _longer_source(self, statement: Statement, target: TableName, own: Key) -> Key | None:
        """The name of the main source of a load, if that is the target's with a further qualifier."""
        source = next((table.key for table in statement.tables if table != target), ())
        is_longer = len(matching.without_default_schema(source, self.place)) > len(own) and source[-len(own) :] == own
        return source if is_longer and isinstance(statement.body(), Insert | Merge) else None

    def define_routine(self, header: Step, effect: Create, routine: Routine) -> Definition:
        definition = self._named(effect.name, effect.kind, header, effect.is_temporary)
        definition = structs.replace(definition, handover=self._handover)
        if routine.row_type:
            self.catalog.timeline.facts[routine.row_type, RowFunction(definition.key[-1])] = None
        statements, table = [header.statement, *statements_in(routine.body)], routine.trigger_table
        if table is not None:  # Triggers of one name may be on different tables.
            definition = structs.replace(definition, signature=table.last.key)
        elif self._rules.overloads_routines:
            definition = structs.replace(definition, signature=routine.signature)
        is_pure = effect.kind is Kind.FUNCTION and not any(map(_reaches_out, statements))
        calls = dict.fromkeys(function.key for statement in statements for function in statement.functions)
        definition = structs.replace(definition, is_pure=is_pure, calls=tuple(calls), parameters=_signature(routine))
        return self._add(definition, header)

    def _create(self, step: Step, effect: Create) -> Outcome:
        altered = self.catalog.find(effect.name.key, self.place, surely=True) if effect.is_alter else None
        is_temporary = effect.is_temporary or (altered is not None and altered.is_private)
        definition, is_table = self._named(effect.name, effect.kind, step, is_temporary), effect.kind is Kind.TABLE
        if effect.kind is Kind.TYPE:
            self.catalog.kinds[Kind.TYPE] = None
        if effect.if_not_exists and (existing := self.catalog.namesakes(definition)):
            return None, existing[-1]
        if effect.follows_source or (effect.kind in VIEW_KINDS and self._rules.views_follow_tables):
            definition = structs.replace(definition, follows_source=True, is_implied=effect.is_implied)
        if self._has_dropped_unseen(definition.key):
            definition = structs.replace(definition, has_predecessor=True)
        earlier = self.catalog.slots.get(definition.slot)
        if earlier and any(each.kind is not Kind.QUERY for each in earlier):
            definition = structs.replace(definition, is_remade=True)
        if self.arm is not None or effect.if_not_exists:
            definition = structs.replace(definition, is_optional=True)
        if effect.is_temporary and is_table and not (self._logged or definition.slot.startswith("@")):
            self._notes.temporary.add(self._file.path, definition.slot)
        arm = self.arm if is_table else None
        if arm is not None:
            arm.displaced.extend(each for each in self.catalog.namesakes(definition) if each.id not in arm.made)
        definition = self._add(definition, step)
        if arm is not None:
            arm.made.add(definition.id)
        if effect.follows_source and is_table:
            self._note_parents(definition, step.statement)
        return definition, None

    def _note_parents(self, child: Definition, statement: Statement) -> None:
        body = statement.body()
        for entry in body.columns if isinstance(body, Structure) else ():
            if isinstance(entry, Like) and (parent := self.catalog.find(entry.table.key, self.place, surely=True)):
                self.catalog.children.add(parent.id, (child.slot, child.id))

    def _pass_down(self, parent: Definition, effect: Alter) -> None:
        """A column that a parent gains comes after all that its children have by then."""
        added = [change.column.name for change in effect.changes if isinstance(change, AddColumn)]
        moves = tuple([(ChangeColumn(name, ColumnSpec(name), if_exists=True, is_last=True), True) for name in added])
        children = self.catalog.children
        for slot, child in reachable(children.get(parent.id), lambda each: children.get(each[1])) if moves else ():
            for each in [each for each in self.catalog.slots[slot] if each.id == child and not each.is_dropped]:
                self.catalog.put(structs.replace(each, alterations=each.alterations + moves), each)

    def _has_dropped_unseen(self, key: Key) -> bool:
        """Whether the timeline has dropped or renamed a table of that name which it does not define."""
        patches = self.catalog.patches.get(key[-1])
        return patches is not None and any(patch.is_drop for patch in patches)

    def _output(self, step: Step) -> Outcome:
        owner, node = self.body.owner if self.body else None, self._file.dbt_node
        if owner is not None:
            return (self._result_set(step, owner), None) if owner.kind is Kind.PROCEDURE else _NEITHER
        count, first = self._notes.queries.get(self._file.path, (0, None))
        if node and first:
            return None, first
        *folders, name = (node.name,) if node else layout.query_name(self._file)
        name = self._logged.name if self._logged else name
        name += f"#{count + 1}" if count else ""
        key = tuple(map(self._rules.key, (*folders, name)))
        # No SQL can read the query of a log or a program, so its key is one that no name has.
        if self._logged or self._file.options.is_program:
            key = (f"\0{name}",) if self._logged else (*key[:-1], f"\0{key[-1]}")
        query = self._add(self._definition(node.kind if node else Kind.QUERY, name, key, step), step)
        self._notes.queries[self._file.path] = count + 1, first or query
        return query, None

    def _result_set(self, step: Step, procedure: Definition) -> Definition:
        self.result_sets += 1
        timeline = self.catalog.timeline
        if self.result_sets > 1:
            suffix = f"#{self.result_sets}"
            key = result_set_key(procedure.key, self.result_sets)
            is_dropped = timeline.definitions.get(procedure.id, procedure).is_dropped
            procedure = structs.replace(procedure, id=f"{procedure.id}/{suffix}", name=procedure.name + suffix, key=key)
            timeline.definitions[procedure.id] = structs.replace(procedure, is_dropped=is_dropped)
        timeline.makers[procedure.id] = step
        return procedure

    def _alter(self, effect: Alter) -> Definition | None:
        table = self.catalog.find(effect.name.key, self.place)
        alterations = tuple([(change, not self.is_conditional) for change in effect.changes])
        if not alterations:
            return table
        for each in self.catalog.namesakes(table) if table else ():
            self.catalog.put(structs.replace(each, alterations=each.alterations + alterations), each)
        if table is not None and self.catalog.children.get(table.id) and not self.is_conditional:
            self._pass_down(table, effect)
        if table is None:
            self._patch(effect.name, alterations=alterations)
        elif self.catalog.is_routine and not table.is_in_routine:
            self._patch(
                effect.name, alterations=tuple([a for a in alterations if isinstance(a[0], AddColumn | PossibleGain)])
            )
        return table

    def _rename(self, step: Step, effect: Rename) -> Outcome:
        table = self.catalog.find(effect.name.key, self.place)
        old_parts, new_parts = effect.name.parts, effect.new_name.parts
        new_name = TableName((*old_parts[: max(len(old_parts) - len(new_parts), 0)], *new_parts))
        if table is None or (self.catalog.is_routine and not table.is_in_routine):
            self._patch(effect.name, is_drop=True)
            return self._add(self._named(new_name, Kind.TABLE, step, is_temporary=False), step), None
        name, key = self._qualified(new_name, table.is_private)
        if len(key) < len(table.key):
            name, key = f"{table.name.rsplit('.', len(key))[0]}.{name}", (*table.key[: -len(key)], *key)
        self.catalog.remove(table)
        renamed = structs.replace(table, name=name, key=key, built_from=())
        self.catalog.create(structs.replace(renamed, has_predecessor=self._has_dropped_unseen(key)), self._edition)
        return None, table

    def _swap(self, effect: Rename) -> Outcome:
        first = self.catalog.find(effect.name.key, self.place, surely=True)
        second = self.catalog.find(effect.new_name.key, self.place, surely=True)
        if first is None or second is None:
            for name in (effect.name, effect.new_name):
                self._patch(name, is_drop=True)
            return _NEITHER  # The binder copies the data across.
        self.catalog.put(structs.replace(first, name=second.name, key=second.key, is_private=second.is_private), first)
        self.catalog.put(structs.replace(second, name=first.name, key=first.key, is_private=first.is_private), second)
        return None, first

    def _drop(self, effect: Drop) -> None:
        for name in effect.names:
            if found := self.catalog.find(
                name.key, self.place, is_routine=effect.is_routine, is_type=effect.is_type, surely=True
            ):
                for each in (found,) if effect.is_routine else self.catalog.namesakes(found):
                    self.catalog.drop(each, self._edition)
            elif not effect.is_routine:
                self._patch(name, is_drop=True)

    def _move_schema(self, effect: MoveSchema) -> None:
        if self.catalog.is_routine:
            return
        for old in self.catalog.in_schema(effect.name.key):
            if (schema := effect.new_name) is None:
                self.catalog.drop(old, self._edition)
                continue
            *database, own = old.name.rsplit(".", len(old.key) - 1)
            name, key = ".".join((*database[:-1], schema.text, own)), (*old.key[:-2], schema.key, old.key[-1])
            self.catalog.remove(old)
            self.catalog.create(structs.replace(old, name=name, key=key), self._edition)

    def _refresh(self, effect: Refresh) -> None:
        catalog, key = self.catalog, effect.name.key
        module = catalog.find(key, self.place) or catalog.find(key, self.place, is_routine=True)
        if module and module.kind in (Kind.VIEW, Kind.FUNCTION) and not catalog.is_routine:
            catalog.reread(module)

    def _set_search_path(self, effect: SetSearchPath) -> None:
        place = self.place
        entries = [
            entry for entry in effect.path if entry.key not in (("$user",), ("",), ("pg_catalog",), ("pg_temp",))
        ]
        spelling = tuple([part.text for part in entries[0].parts]) if entries else ()
        if effect.is_database:
            database = entries[0].key if entries else ()
            self.place = structs.replace(place, database=database, search_path=(), spelling=spelling)
        else:
            kept = place.spelling[: len(place.database)] if len(spelling) < 2 else ()
            search_path = tuple([entry.key for entry in entries])
            self.place = structs.replace(place, search_path=search_path, spelling=(*kept, *spelling))

    def _attach(self, effect: AttachTrigger) -> None:
        if not self.is_undo:
            table = self.catalog.find(effect.table.key, self.place)
            rows = tuple([name.key for name in effect.row_names])
            attachment = Attachment(effect.function.key, effect.table.key, effect.table.text, self.place, rows)
            self.catalog.timeline.attachments[structs.replace(attachment, known_table=table.id if table else "")] = None

    def _patch(self, name: TableName, *, alterations: tuple[Alteration, ...] = (), is_drop: bool = False) -> None:
        catalog = self.catalog
        number = len(catalog.timeline.patches.get(name.last.key, ()))
        patch = Patch(name.key, self.place, number, alterations, is_drop, catalog.is_routine, self._test_folder)
        catalog.patch(patch, is_public=not self.is_undo)

    def _named(self, table_name: TableName, kind: Kind, step: Step, is_temporary: bool) -> Definition:
        is_private = is_temporary or is_private_name(table_name.key)
        return self._definition(kind, *self._qualified(table_name, is_private), step, is_private)

    def _qualified(self, table_name: TableName, is_private: bool) -> tuple[str, Key]:
        key = table_name.key
        return (table_name.text, key) if is_private else qualified_name(table_name.text, key, self.place)

    def _definition(self, kind: Kind, name: str, key: Key, step: Step, is_private: bool = False) -> Definition:
        return Definition(
            "",
            kind,
            name,
            key,
            self.place,
            is_private=is_private or self.is_undo,
            is_in_routine=self.catalog.is_routine,
            is_fallback=self._file.is_fallback,
            built_from=tuple([table.key for table in step.statement.tables if table.parts[-1].key == key[-1]]),
            test_folder=self._test_folder,
            edition=self._edition,
            dbt_project=self._file.options.dbt_project,
            is_disabled=self._file.options.is_disabled,
        )

    def _add(self, definition: Definition, maker: Step) -> Definition:
        slot = definition.slot
        definition = structs.replace(definition, id=self.catalog.new_id(self.place.path, slot))
        self.catalog.timeline.makers[definition.id] = maker
        if definition.kind in ROUTINE_KINDS:
            self._notes.routines.add(slot, definition.id)
        (schema, alias), node = self._file.options.stored_as, self._file.dbt_node
        if (schema or alias) and definition.kind in DBT_KINDS and (node is None or node.name == definition.name):
            self.catalog.timeline.facts[self._rules.key(alias or definition.name), Alias(slot, schema.lower())] = None
        self.catalog.create(definition, self._edition)
        return definition


def _reaches_out(statement: Statement) -> bool:
    """Whether it names a relation. A type that only lends its columns is none."""
    effect = statement.effect
    is_type = isinstance(effect, Create) and effect.kind is Kind.TYPE
    return not is_type and len(statement.tables) > (isinstance(effect, Assign) and effect.row_type is not None)


def _signature(routine: Routine) -> Signature:
    """The outputs of a function that are no inputs make its result, and take no argument."""
    is_function = (
        routine.header and isinstance(routine.header.effect, Create) and routine.header.effect.kind is Kind.FUNCTION
    )
    parameters = [each for each in routine.parameters if each.is_input or not is_function]
    return Signature(
        tuple([each.name.key for each in parameters]),
        frozenset(each.name.key for each in parameters if each.is_input),
        frozenset(each.name.key for each in parameters if each.is_output),
        next((each.name.key for each in parameters if each.is_variadic), ""),
        bool(is_function) and any(isinstance(each.effect, HandBack) for each in statements_in(routine.body)),
    )


def qualified_name(text: str, key: Key, place: Place) -> tuple[str, Key]:
    """A name as it is shown and as it is compared, with what the search path adds to it."""
    if not place.spelling:
        return text, key
    full = matching.qualified(key, place)
    qualifiers = (*place.spelling, get_dialect(place.dialect).default_schema)[: len(full) - len(key)]
    return ".".join((*qualifiers, text)), full
