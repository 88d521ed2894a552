"""Walks the statements of one file, and notes what each sees. It needs names only, and no shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from headwater.base.work import Work
from headwater.dialects.table import get_dialect
from headwater.index import layout, matching
from headwater.index.catalog import Catalog, Slots
from headwater.index.definitions import (
    Body,
    Context,
    Definition,
    Lapse,
    Patch,
    Place,
    routine_slot,
)
from headwater.index.effects import Arm, Effects
from headwater.index.layout import Turn
from headwater.index.removals import Removals
from headwater.index.results import Results, scans_results
from headwater.index.scripts import Step
from headwater.index.transactions import Transactions
from headwater.index.variables import NO_VARIABLES, Variables, added_up
from headwater.model.names import TableName
from headwater.model.statements import (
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

_NONE: dict[str, Any] = {}
_ASSIGNING = frozenset({Assign, Invoke, Output})


class Deferred(NamedTuple):
    """A routine, with the state of the walk where it was defined."""

    header: Step
    """Statements are found by identity. This tells a routine from an equal one that was parsed again."""
    routine: Routine
    definition: Definition
    variables: Variables
    place: Place
    slots: Slots
    package: str


Session = tuple[Place, Variables]
"""What one chunk of a file leaves for the next, beside the catalog."""


class ScriptWalk:
    """Its parts run in this order: `start`, each `chunk`, `end`, the `routines` of each chunk, and `other_steps`."""

    def __init__(self, catalog: Catalog, timeline: str, turn: Turn, *, follows_views: bool = True) -> None:
        script, file = turn.script, turn.script.file
        place = Place(file.path, timeline, file.dialect, era=layout.era_of(file), is_program=file.options.is_program)
        self.first_session: Session = place, NO_VARIABLES
        self._script = script
        self._turn = turn
        self._catalog = catalog
        self._rules = rules = get_dialect(file.dialect)
        self._effects = Effects(catalog, file, place)
        self._steps: dict[int, Step] = {}
        self._variables = NO_VARIABLES
        self._joins = catalog.timeline.joins
        self._package = ""
        self._scope = ""
        """What names the block being walked, if routines in it share its variables."""
        self._later: list[Deferred] = []
        self._results = Results() if scans_results(script) else None
        self._transactions: Transactions | None = None
        self._removals = (
            Removals(self._effects, script, is_tied=turn.is_tied) if follows_views and rules.drops_take_views else None
        )

    @property
    def session(self) -> Session:
        return self._effects.place, self._variables

    @session.setter
    def session(self, session: Session) -> None:
        self._effects.place, self._variables = session

    def start(self) -> None:
        if self._removals:
            self._removals.start()

    def chunk(self, number: int) -> Work[list[Deferred]]:
        """Gives the routines that it defines."""
        effects, removals, file = self._effects, self._removals, self._script.file
        placed, steps = file.chunks[number], self._script.steps[number]
        self._catalog.chunk_count += 1
        if removals:
            removals.enter(placed)
        self._steps, self._later = {id(step.statement): step for step in steps}, []
        if file.logged and (logged := file.logged.get(placed.start)):
            effects.enter(logged)
            self._forget_results()
            self._variables = NO_VARIABLES if logged.starts_script else self._variables
        effects.note_handover(placed.chunk.handover)
        yield from self._blocks(placed.chunk.blocks)
        if self._results and not steps:
            self._results.pass_over(placed.chunk.statement_count)
        if removals:
            removals.leave()
        return self._later

    def end(self) -> None:
        if self._removals:
            self._removals.end()

    def routines(self, routines: Sequence[Deferred], number: int) -> Work[None]:
        """Those of a chunk. They may run after their file has, and so also see the tables that are made below them."""
        effects, self._removals, self._later = self._effects, None, list(routines)
        self._steps = {id(step.statement): step for step in self._script.steps[number]}
        effects.note_handover(self._script.file.chunks[number].chunk.handover)
        for deferred in self._later:
            self._variables, self._package = deferred.variables.after_others_ran(), deferred.package
            self._forget_results()
            effects.place, effects.catalog = deferred.place, self._catalog.for_routine(deferred.slots)
            yield from self._routine_body(deferred.routine, deferred.definition)

    def other_steps(self) -> None:
        """The migrations after it that are not SQL."""
        for other in self._turn.other_steps:
            if other.words:
                self._catalog.widen(set(other.words), PossibleGain(f"{other.name} is not SQL, and may add some"))
            self._catalog.dependencies.doubt_all(Lapse(f"{other.name} is not SQL, and may have dropped the view"))

    def _forget_results(self) -> None:
        if self._results:
            self._results.forget()

    def _blocks(self, blocks: Sequence[Block]) -> Iterator[None]:
        for block in blocks:
            if type(block) is Statement:
                self._statement(block)
                yield
                continue
            self._forget_results()
            if type(block) is Choice:
                yield from self._choice(block)
            elif type(block) is Loop:
                yield from self._loop(block)
            elif type(block) is Routine:
                yield from self._routine(block)
            self._forget_results()

    def _statement(self, statement: Statement) -> None:
        step, effects, removals, effect = self._steps[id(statement)], self._effects, self._removals, statement.effect
        context, replaced = self._context(statement), None
        if removals and effects.catalog.dependencies.has_had_views:
            if found := removals.before(statement):
                context = structs.replace(context, removals=found)
            replaced = removals.replaced_by(statement)
        created, subject = effects.apply(step)
        if removals and created:
            if replaced and effects.catalog.dependencies.latest(replaced.table.id) == created.id:
                context = structs.replace(context, replaced=replaced)
            removals.after(statement, created)
        if self._results:
            context = self._results.seen_by(statement, context)
            self._results.note(statement, created)
        if created or subject:
            context = structs.replace(context, created=created, subject=subject)
        self._note(step, context)
        if type(effect) is Declare:
            self._variables = self._variables.declared({name.key: () for name in effect.names}, self._scope)
        elif type(effect) in _ASSIGNING:
            self._assign(step, is_sure=True)
        elif type(effect) is Transaction:
            self._transactions = self._transactions or Transactions(effects, self._script)
            self._transactions.apply(effect)

    def _note(self, step: Step, context: Context) -> None:
        """A script that reads `orders` and then loads `mart.orders` means two tables."""
        self._catalog.timeline.contexts[step] = context
        notes = self._catalog.notes
        for table in step.statement.tables:
            if len(table.parts) == 1:
                notes.read[table.parts[0].key] = None
        for target in step.statement.targets:
            if len(target.parts) > 1 and (key := target.key) not in notes.written:
                notes.written[key] = None
                if key[-1] in notes.read:
                    notes.read_then_written[key[-1:]] = None

    def _context(self, statement: Statement) -> Context:
        effects, variables = self._effects, self._variables
        catalog, is_undo = effects.catalog, effects.is_undo
        local: dict[str, tuple[Definition, ...]] = {}
        patches: dict[str, tuple[Patch, ...]] = {}
        for slot in slots_of(statement, effects.body):
            if (definitions := catalog.slots.get(slot)) is not None:
                local[slot] = definitions
            if (changes := catalog.patches.get(slot)) is not None:
                patches[slot] = changes
        return Context(
            effects.place,
            local or _NONE,
            patches or _NONE,
            variables.values,
            effects.body,
            is_conditional=effects.arm is not None,
            is_undo=is_undo,
            is_void=is_undo,
            unordered=self._turn.unordered,
            shared=variables.shared,
        )

    def _assign(self, step: Step, *, is_sure: bool) -> None:
        effect = step.statement.effect
        effect = effect.cursor if type(effect) is Output else effect
        if type(effect) is Assign:
            self._set(step, effect.targets, overwrites=is_sure and not effect.keeps_value)
        elif type(effect) is Invoke:
            self._variables = self._variables.after_others_ran()
            if effect.receivers:
                answers = [(each.variable, self._is_set(effect, each)) for each in effect.receivers]
                self._set(step, [name for name, is_set in answers if is_sure and is_set], overwrites=True)
                maybe = [name for name, is_set in answers if is_set is None or (is_set and not is_sure)]
                self._set(step, maybe, overwrites=False)

    def _set(self, step: Step, names: Sequence[TableName], *, overwrites: bool) -> None:
        if self._rules.qualified_globals:  # `a.b`, where `a` is no variable, is one of another package.
            names = [each for each in names if len(each.parts) == 1 or each.parts[0].key in self._variables.values]
        if names:
            variables = self._variables.assigned(step, names, self._package, self._joins, overwrites=overwrites)
            self._variables = variables.in_session(names) if self._rules.session_variables else variables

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

    def _choice(self, choice: Choice) -> Iterator[None]:
        effects, before, outcomes = self._effects, self._variables, []
        outer, displaced = effects.arm, list[Definition]()
        for arm in choice.arms:
            self._variables, effects.arm = before, Arm(set(), displaced)
            self._forget_results()
            yield from self._blocks(arm)
            outcomes.append(self._variables)
            if outer is not None:
                outer.made.update(effects.arm.made)
        effects.arm = outer
        for definition in displaced:
            effects.catalog.restore(definition)
        self._variables = added_up(outcomes or [before], self._joins)

    def _loop(self, loop: Loop) -> Iterator[None]:
        # Any iteration may see what an earlier one assigned, and the loop may be left anywhere.
        self._assign_all(loop.body)
        at_any_time = self._variables
        runs = at_any_time.values.get(RUNS, ())
        if cursors := [each for key in loop.cursors for each in at_any_time.values.get(key, ())]:
            self._variables = at_any_time.declared({RUNS: (*runs, *cursors)}, "")
        yield from self._blocks(loop.body)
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

    def _routine(self, routine: Routine) -> Iterator[None]:
        effects, header = self._effects, routine.header
        if header is None or not isinstance(header.effect, Create):
            yield from self._block(routine)
        else:
            step, statements = self._steps[id(header)], [header, *statements_in(routine.body)]
            definition = effects.define_routine(step, header.effect, routine)
            if self._removals:
                self._removals.define(definition)
            if self._rules.qualified_globals and definition.kind is Kind.FUNCTION and not routine.parameters:
                effects.catalog.timeline.bare_names[definition.key[-1]] = None
            named = {table.last.key for statement in statements for table in statement.tables}
            slots = {slot: effects.catalog.slots[slot] for slot in named if slot in effects.catalog.slots}
            state = self._variables, effects.place, slots, self._package
            self._later.append(Deferred(step, routine, definition, *state))

    def _block(self, block: Routine) -> Iterator[None]:
        effects = self._effects
        variables, package, scope, body, place = (
            self._variables,
            self._package,
            self._scope,
            effects.body,
            effects.place,
        )
        self._package = block.package.key if block.package else package
        yield from self._routine_body(block, None)
        if block.package:
            effects.catalog.timeline.bare_names.update(dict.fromkeys(self._variables.values))
        self._variables = variables if block.package else self._variables.outside(variables, _declared_in(block.body))
        self._package, self._scope, effects.body = package, scope, body
        if get_dialect(place.dialect).has_batches:  # `USE` ends with the dynamic SQL that holds it.
            effects.place = place

    def _routine_body(self, routine: Routine, definition: Definition | None) -> Iterator[None]:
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
            yield from self._blocks(routine.body)
            return
        step, context = self._steps[id(header)], self._context(header)
        effects.result_sets = 0
        yield from self._blocks(routine.body)
        # A procedure takes its shape from its first result set.
        is_maker = effects.catalog.timeline.makers[definition.id] is step
        self._note(step, structs.replace(context, created=definition if is_maker else None))


def slots_of(statement: Statement, body: Body | None) -> list[str]:
    slots, effect = [], statement.effect
    for table in statement.tables:
        slots.append(table.parts[-1].key)
    for function in statement.functions:
        slots.append(routine_slot(function.parts[-1].key))
    if type(effect) is Create or type(effect) is Alter:
        slots.append(effect.name.parts[-1].key)
    elif type(effect) is Rename:
        slots += effect.name.last.key, effect.new_name.last.key
    elif type(effect) is Drop:
        slots += [routine_slot(name.last.key) if effect.is_routine else name.last.key for name in effect.names]
    elif type(effect) is AttachTrigger:
        slots += effect.table.last.key, routine_slot(effect.function.last.key)
    if body and body.trigger_table:
        slots.append(body.trigger_table[0][-1])
    return slots


def _declared_in(blocks: Sequence[Block]) -> set[str]:
    effects = (block.effect for block in blocks if isinstance(block, Statement))
    return {name.key for effect in effects if isinstance(effect, Declare) for name in effect.names}
