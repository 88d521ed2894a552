"""Walks a script, or a series of migrations, and notes what each statement sees. It needs names only, and no shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec import structs

from headwater.dialects.table import get_dialect
from headwater.index import layout, matching
from headwater.index.catalog import Catalog, Slots
from headwater.index.definitions import (
    VIEW_KINDS,
    Body,
    Context,
    Definition,
    Lapse,
    Place,
    Timeline,
    retypings,
    routine_slot,
)
from headwater.index.effects import Arm, Effects, takes_new_types
from headwater.index.removals import Removals
from headwater.index.results import Results
from headwater.index.scripts import Script, Step
from headwater.index.transactions import Transactions
from headwater.index.variables import NO_VARIABLES, Variables, added_up
from headwater.model.files import PlacedChunk
from headwater.model.names import Key, TableName
from headwater.model.statements import (
    AddColumn,
    Alter,
    Assign,
    AttachTrigger,
    Block,
    Choice,
    Create,
    Declare,
    Drop,
    Invoke,
    Kind,
    Loop,
    Output,
    PossibleGain,
    Receiver,
    Rename,
    Routine,
    Statement,
    Transaction,
    statements_in,
)
from headwater.model.variables import RUNS, parameter_id

Pause = tuple[Script, PlacedChunk | None, Place]

_NONE: dict[str, tuple[()]] = {}
_NO_SLOTS: frozenset[str] = frozenset()


def run_timeline(name: str, scripts: Sequence[Script]) -> Timeline:
    timeline = Timeline()
    catalog = Catalog(timeline)
    for _ in walk_chunks(catalog, name, scripts):
        pass
    if timeline.loaded:
        _note_namesakes_read(timeline)
    if any(definition.is_dropped for definition in timeline.definitions.values()):
        _follow_replacements(timeline, catalog)
    if any(definition.follows_source for definition in timeline.definitions.values()):
        _follow_alterations(timeline)
    if any(definition.alterations for definition in timeline.definitions.values()):
        _follow_retypings(timeline, catalog)
    if len(scripts) > 1:
        _follow_additions(timeline)
        if any(not patch.is_in_routine for patch in timeline.patches):
            contexts = timeline.contexts.items()
            timeline.contexts = {step: structs.replace(each, is_in_partial_series=True) for step, each in contexts}
    return timeline


def walk_chunks(catalog: Catalog, name: str, scripts: Sequence[Script]) -> Iterator[Pause]:
    """Fills a catalog. It pauses before each chunk, and with None after the last of each file."""
    unordered, tied = [_NO_SLOTS] * len(scripts), [False] * len(scripts)
    if len(scripts) > 1:
        scripts = layout.in_order(scripts)
        unordered, tied = layout.unordered_changes(scripts), layout.tied(scripts)
    for script, following, slots, is_tied in zip(scripts, [*scripts[1:], None], unordered, tied, strict=True):
        file = script.file
        place = Place(file.path, name, file.dialect, era=layout.era_of(file), is_program=file.options.is_program)
        yield from _TimelineWalk(catalog, script, place, slots, is_tied).run()
        for other in layout.steps_after(script, following) if place.is_migration else ():
            if other.words:
                catalog.widen(set(other.words), PossibleGain(f"{other.name} is not SQL, and may add some"))
            catalog.dependencies.doubt_all(Lapse(f"{other.name} is not SQL, and may have dropped the view"))


class _Deferred(NamedTuple):
    """A routine, with the state of the walk where it was defined."""

    routine: Routine
    definition: Definition
    variables: Variables
    place: Place
    slots: Slots
    steps: dict[int, Step]
    package: str


class _TimelineWalk:
    """The walk through one file."""

    def __init__(
        self, catalog: Catalog, script: Script, place: Place, unordered: frozenset[str], is_tied: bool
    ) -> None:
        self._script = script
        self._unordered = unordered
        self._effects = Effects(catalog, script.file, place)
        self._steps: dict[int, Step] = {}
        self._variables = NO_VARIABLES
        self._joins = catalog.timeline.joins
        self._package = ""
        self._scope = ""
        """What names the block being walked, if routines in it share its variables."""
        self._shares_names = get_dialect(place.dialect).qualified_globals
        self._has_session = get_dialect(place.dialect).session_variables
        self._later: list[_Deferred] = []
        self._scans_results = get_dialect(place.dialect).scans_results
        self._results = Results()
        self._transactions = Transactions(self._effects, script)
        self._removals: Removals | None = None
        if get_dialect(place.dialect).drops_take_views:
            self._removals = Removals(self._effects, script, is_tied=is_tied)

    def run(self) -> Iterator[Pause]:
        effects, removals = self._effects, self._removals
        if removals:
            removals.start()
        for placed, steps in zip(self._script.file.chunks, self._script.steps, strict=True):
            yield self._script, placed, effects.place
            effects.catalog.chunk_count += 1
            if removals:
                removals.enter(placed)
            self._steps = {id(step.statement): step for step in steps}
            if logged := self._script.file.logged.get(placed.start):
                effects.enter(logged)
                self._results.forget()
                self._variables = NO_VARIABLES if logged.starts_script else self._variables
            effects.note_handover(placed.chunk.handover)
            self._blocks(placed.chunk.blocks)
            if not steps:
                self._results.pass_over(placed.chunk.statement_count)
            if removals:
                removals.leave()
        if removals:
            removals.end()
        yield self._script, None, effects.place
        self._removals = None
        # A routine may run after its file has, and so also sees the tables that are made below it.
        catalog = effects.catalog
        for deferred in self._later:
            self._variables, self._steps = deferred.variables.after_others_ran(), deferred.steps
            self._package, self._results = deferred.package, Results()
            effects.place, effects.catalog = deferred.place, catalog.for_routine(deferred.slots)
            self._routine_body(deferred.routine, deferred.definition)

    def _blocks(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            if isinstance(block, Statement):
                self._statement(block)
                continue
            self._results.forget()
            if isinstance(block, Choice):
                self._choice(block)
            elif isinstance(block, Loop):
                self._loop(block)
            else:
                self._routine(block)
            self._results.forget()

    def _statement(self, statement: Statement) -> None:
        step = self._steps[id(statement)]
        context = self._context(statement)
        if self._removals and (removals := self._removals.before(statement)):
            context = structs.replace(context, removals=removals)
        replaced = self._removals and self._removals.replaced_by(statement)
        created, subject = self._effects.apply(step)
        if self._removals and created:
            if replaced and self._effects.catalog.dependencies.latest(replaced.table.id) == created.id:
                context = structs.replace(context, replaced=replaced)
            self._removals.after(statement, created)
        if self._scans_results:
            context = self._results.seen_by(statement, context)
            self._results.note(statement, created)
        if created or subject:
            context = structs.replace(context, created=created, subject=subject)
        self._effects.catalog.timeline.contexts[step] = context
        if isinstance(statement.effect, Declare):
            self._variables = self._variables.declared({name.key: () for name in statement.effect.names}, self._scope)
        elif isinstance(statement.effect, Assign | Invoke | Output):
            self._assign(step, is_sure=True)
        elif isinstance(statement.effect, Transaction):
            self._transactions.apply(statement.effect)

    def _context(self, statement: Statement) -> Context:
        effects = self._effects
        catalog = effects.catalog
        local: Mapping[str, tuple[Definition, ...]] = _NONE
        patches = catalog.patches
        if catalog.slots or patches:
            slots = list(slots_of(statement, effects.body))
            local = {slot: catalog.slots[slot] for slot in slots if slot in catalog.slots} or _NONE
            patches = {slot: patches[slot] for slot in slots if slot in patches}
        return Context(
            effects.place,
            local,
            patches or _NONE,
            self._variables.values,
            effects.body,
            is_conditional=effects.is_conditional,
            is_undo=effects.is_undo,
            is_void=effects.is_undo,
            unordered=self._unordered,
            shared=self._variables.shared,
        )

    def _assign(self, step: Step, *, is_sure: bool) -> None:
        effect, targets, maybe = step.statement.effect, list[TableName](), list[TableName]()
        effect = effect.cursor if isinstance(effect, Output) else effect
        if isinstance(effect, Assign):
            (targets if is_sure and not effect.keeps_value else maybe).extend(effect.targets)
        elif isinstance(effect, Invoke):
            self._variables = self._variables.after_others_ran()
            for receiver in effect.receivers:
                if (is_set := self._is_set(effect, receiver)) is not False:
                    (targets if is_sure and is_set else maybe).append(receiver.variable)
        for names, overwrites in ((targets, True), (maybe, False)):
            # `a.b`, where `a` is no variable, is one of another package.
            own = [
                n
                for n in names
                if len(n.parts) == 1 or n.parts[0].key in self._variables.values or not self._shares_names
            ]
            if own:
                self._variables = self._variables.assigned(step, own, self._package, self._joins, overwrites=overwrites)
                self._variables = self._variables.in_session(own) if self._has_session else self._variables

    def _is_set(self, call: Invoke, receiver: Receiver) -> bool | None:
        """Whether a call sets one of its arguments. None where only another file can tell."""
        key = receiver.variable.parts[0].key
        if receiver.is_sure or not (key in self._variables.values or key.startswith("@")):
            return receiver.is_sure
        known = self._effects.catalog.slots.get(routine_slot(call.name.last.key), ())
        signatures = [
            each.parameters for each in known if matching.rank(call.name.key, self._effects.place, each) is not None
        ]
        answers = {each.key_of(receiver.position, receiver.parameter) in each.outputs for each in signatures}
        return answers.pop() if len(answers) == 1 else None

    def _choice(self, choice: Choice) -> None:
        effects, before, outcomes = self._effects, self._variables, []
        outer, displaced = effects.arm, list[Definition]()
        for arm in choice.arms:
            self._variables, effects.arm = before, Arm(set(), displaced)
            self._results.forget()
            self._blocks(arm)
            outcomes.append(self._variables)
            if outer is not None:
                outer.made.update(effects.arm.made)
        effects.arm = outer
        for definition in displaced:
            effects.catalog.restore(definition)
        self._variables = added_up(outcomes or [before], self._joins)

    def _loop(self, loop: Loop) -> None:
        # Any iteration may see what an earlier one assigned, and the loop may be left anywhere.
        self._assign_all(loop.body)
        at_any_time = self._variables
        runs = at_any_time.values.get(RUNS, ())
        if cursors := [each for key in loop.cursors for each in at_any_time.values.get(key, ())]:
            self._variables = at_any_time.declared({RUNS: (*runs, *cursors)}, "")
        self._blocks(loop.body)
        self._variables = added_up(
            [at_any_time, self._variables.declared({RUNS: runs}, "") if cursors else self._variables], self._joins
        )

    def _assign_all(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Statement):
                if isinstance(block.effect, Assign | Invoke | Output):
                    self._assign(self._steps[id(block)], is_sure=False)
            elif isinstance(block, Routine):
                outer = self._variables
                self._assign_all(() if block.header else block.body)
                self._variables = self._variables.outside(outer, _declared_in(block.body))
            else:
                self._assign_all(block.body if isinstance(block, Loop) else chain.from_iterable(block.arms))

    def _routine(self, routine: Routine) -> None:
        effects, header = self._effects, routine.header
        if header is None or not isinstance(header.effect, Create):
            self._block(routine)
        else:
            step, statements = self._steps[id(header)], [header, *statements_in(routine.body)]
            definition = effects.define_routine(step, header.effect, routine)
            if self._removals:
                self._removals.define(definition)
            if self._shares_names and definition.kind is Kind.FUNCTION and not routine.parameters:
                effects.catalog.timeline.bare_names.add(definition.key[-1])
            named = {table.last.key for statement in statements for table in statement.tables}
            slots = {slot: effects.catalog.slots[slot] for slot in named & effects.catalog.slots.keys()}
            state = self._variables, effects.place, slots, self._steps, self._package
            self._later.append(_Deferred(routine, definition, *state))

    def _block(self, block: Routine) -> None:
        effects = self._effects
        variables, package, scope, body, place = (
            self._variables,
            self._package,
            self._scope,
            effects.body,
            effects.place,
        )
        self._package = block.package.key if block.package else package
        self._routine_body(block, None)
        if block.package:
            effects.catalog.timeline.bare_names.update(self._variables.values)
        self._variables = variables if block.package else self._variables.outside(variables, _declared_in(block.body))
        self._package, self._scope, effects.body = package, scope, body
        if get_dialect(place.dialect).has_batches:  # `USE` ends with the dynamic SQL that holds it.
            effects.place = place

    def _routine_body(self, routine: Routine, definition: Definition | None) -> None:
        effects, header = self._effects, routine.header
        members = (each.header for each in routine.body if isinstance(each, Routine) and each.header)
        self._scope = (
            routine.package.key if routine.package else next((self._steps[id(each)].name for each in members), "")
        )
        if definition and definition.kind is not Kind.TRIGGER:
            self._variables = self._variables.declared({RUNS: (parameter_id(definition.id, RUNS),)}, "")
            given = {each.name.key: (parameter_id(definition.id, each.name.key),) for each in routine.parameters}
            self._variables = self._variables.declared(given, self._scope)
        table = routine.trigger_table
        if definition or table or effects.body is None:
            effects.body = Body(
                definition,
                (table.key, table.text) if table else None,
                definition is not None and definition.kind is Kind.FUNCTION and not (header and header.packed_body),
                tuple([name.key for name in routine.row_names]),
                self._package,
            )
        if header is None or definition is None:
            self._blocks(routine.body)
            return
        step, context = self._steps[id(header)], self._context(header)
        effects.result_sets = 0
        self._blocks(routine.body)
        timeline = effects.catalog.timeline
        is_maker = timeline.makers[definition.id] is step  # A procedure takes its shape from its first result set.
        timeline.contexts[step] = structs.replace(context, created=definition if is_maker else None)


def slots_of(statement: Statement, body: Body | None) -> Iterator[str]:
    for table in statement.tables:
        yield table.parts[-1].key
    for function in statement.functions:
        yield routine_slot(function.parts[-1].key)
    effect = statement.effect
    if isinstance(effect, Create | Alter | Rename):
        yield effect.name.parts[-1].key
    if isinstance(effect, Rename):
        yield effect.new_name.parts[-1].key
    elif isinstance(effect, Drop):
        yield from (routine_slot(name.last.key) if effect.is_routine else name.last.key for name in effect.names)
    elif isinstance(effect, AttachTrigger):
        yield from (effect.table.last.key, routine_slot(effect.function.last.key))
    if body and body.trigger_table:
        yield body.trigger_table[0][-1]


def _declared_in(blocks: Sequence[Block]) -> set[str]:
    effects = (block.effect for block in blocks if isinstance(block, Statement))
    return {name.key for effect in effects if isinstance(effect, Declare) for name in effect.names}


def _note_namesakes_read(timeline: Timeline) -> None:
    """A script that reads `orders` and then loads `mart.orders` means two tables."""
    read: set[Key] = set()
    written: set[Key] = set()
    for step in timeline.contexts:
        read.update(table.key for table in step.statement.tables if len(table.parts) == 1)
        targets = {target.key for target in step.statement.targets if len(target.parts) > 1} - written
        timeline.loaded.update(key[-1:] for key in targets if key[-1:] in read)
        written |= targets


def _follow_replacements(timeline: Timeline, catalog: Catalog) -> None:
    """Views and routines read by name, so those that survive read whichever table has that name in the end."""
    final = timeline.definitions

    def successor(definition: Definition) -> Definition:
        if definition.is_private or not final.get(definition.id, definition).is_dropped:
            return definition
        successors = catalog.namesakes(definition)
        return structs.replace(successors[-1], is_successor=True) if successors else definition

    for step, context in timeline.contexts.items():
        owner = context.body.owner if context.body else None
        reader = owner or context.created
        if reader is None or (owner is None and reader.kind not in VIEW_KINDS):
            continue
        if final.get(reader.id, reader).is_dropped:
            timeline.contexts[step] = structs.replace(context, is_void=context.is_void or owner is not None)
        elif context.local:
            local = {
                slot: tuple(old if (new := successor(old)).id == reader.id else new for old in definitions)
                for slot, definitions in context.local.items()
            }
            timeline.contexts[step] = structs.replace(context, local=local)


def _follow_alterations(timeline: Timeline) -> None:
    """A child table, a history table or a synonym also has the columns that its source gains later."""

    def at_any_time(definition: Definition) -> Definition:
        last = timeline.definitions.get(definition.id, definition)
        since = last.alterations[len(definition.alterations) :]
        late = [(structs.replace(c, is_late=True) if isinstance(c, AddColumn) else c, False) for c, _ in since]
        return structs.replace(definition, alterations=(*definition.alterations, *late))

    for step, context in timeline.contexts.items():
        if context.created and context.created.follows_source:
            local = {slot: tuple(map(at_any_time, definitions)) for slot, definitions in context.local.items()}
            timeline.contexts[step] = structs.replace(context, local=local)


def _follow_retypings(timeline: Timeline, catalog: Catalog) -> None:
    """A view that is bound anew takes the types that its tables get while it lives. A reader may come before that."""

    def retyped(table: Definition, view: str) -> Definition:
        end = catalog.outlived.get(view, {}).get(table.id)
        since = timeline.definitions.get(table.id, table).alterations[len(table.alterations) : end]
        return structs.replace(table, alterations=(*table.alterations, *retypings(since))) if since else table

    for step, context in timeline.contexts.items():
        if (view := context.created) and takes_new_types(view):
            local = {slot: tuple([retyped(each, view.id) for each in own]) for slot, own in context.local.items()}
            timeline.contexts[step] = structs.replace(context, local=local)


def _follow_additions(timeline: Timeline) -> None:
    """A routine's names are only looked up when it runs, so it also sees the columns that later migrations add."""

    def widened(definition: Definition) -> Definition:
        since = timeline.definitions.get(definition.id, definition).alterations[len(definition.alterations) :]
        added = [(change, False) for change, _ in since if isinstance(change, AddColumn)]
        return structs.replace(definition, alterations=(*definition.alterations, *added)) if added else definition

    for step, context in timeline.contexts.items():
        if context.body and context.body.owner and context.local and not context.created:
            local = {slot: tuple(map(widened, definitions)) for slot, definitions in context.local.items()}
            timeline.contexts[step] = structs.replace(context, local=local)
