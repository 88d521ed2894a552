"""Notes which views live when a statement drops or retypes something, and what may have dropped them before."""

from __future__ import annotations

import re
from collections.abc import Iterator

from headwater.dialects.functions import BUILT_IN
from headwater.dialects.signatures import catalog as built_ins
from headwater.dialects.table import get_dialect
from headwater.index import matching
from headwater.index.components import reachable
from headwater.index.definitions import (
    VIEW_KINDS,
    ColumnRead,
    Definition,
    Lapse,
    LiveView,
    Removal,
    key_before,
    routine_slot,
)
from headwater.index.effects import Effects
from headwater.index.scripts import Script
from headwater.index.steering import may_run_drops
from headwater.model.files import PlacedChunk
from headwater.model.names import Name, TableName, has_placeholder
from headwater.model.statements import (
    Alter,
    Assign,
    Block,
    Cascade,
    ChangeColumn,
    Create,
    Drop,
    DropColumn,
    Invoke,
    Kind,
    MoveSchema,
    Output,
    Rename,
    Routine,
    Statement,
)

_MAY_DROP = re.compile(r"\b(?:DROP|EXECUTE|VIEW)\b", re.IGNORECASE)
_MAY_MISS = re.compile(r"\bIF\s++EXISTS\b[^;(]*+\(", re.IGNORECASE)
"""With other parameters than the function's, such a `DROP` does nothing."""
_STEERED = "what a client, a template or a program runs may have dropped the view"
_CASCADE = "a CASCADE may have dropped the view"


class Removals:
    """Watches the statements of one file that run where they stand. `is_tied` if its place in a series is a guess."""

    def __init__(self, effects: Effects, script: Script, *, is_tied: bool) -> None:
        self._effects = effects
        self._catalog = effects.catalog
        self._script = script
        self._file = script.file
        self._is_tied = is_tied
        has_branches, self._has_unseen, follows_view = script.steering
        self._is_steered = has_branches or follows_view
        self._is_plain = True
        """Whether the chunk surely runs, and no handler catches its errors."""
        self._chunk: PlacedChunk | None = None

    def enter(self, placed: PlacedChunk) -> None:
        self._chunk, blocks = placed, placed.chunk.blocks
        self._is_plain = not self._is_steered and all(map(_is_straight, blocks))
        self._doubt_dynamic_sql()

    def leave(self) -> None:
        """Dynamic SQL may also drop the views of its own chunk."""
        self._doubt_dynamic_sql()
        self._chunk = None

    def start(self) -> None:
        self._catalog.notes.scripts[self._file.path] = self._script
        if self._is_steered or self._has_unseen:
            self._doubt_all(_STEERED)

    def end(self) -> None:
        if self._is_steered:
            self._doubt_all(_STEERED)

    def define(self, routine: Definition) -> None:
        if self._chunk:
            self._catalog.may_drop[routine.id] = bool(
                _MAY_DROP.search(self._file.sql, self._chunk.start, self._chunk.end)
            )

    def before(self, statement: Statement) -> tuple[Removal, ...]:
        effect = statement.effect
        self._doubt_calls(statement)
        match effect:
            case Drop():
                return (*self._drop(effect), *self._drop_functions(effect, statement))
            case Alter():
                return tuple(self._alter(effect))
            case Rename() if not self._find(effect.name):
                self._doubt(effect.name.last.key, "a rename that cannot be followed may concern the view")
            case MoveSchema(new_name=None) if self._holds_only_known_objects(effect.name):
                self._doubt(f"{effect.name.key}.", _CASCADE)
                for each in self._catalog.in_schema(effect.name.key):
                    if each.slot.endswith("()"):
                        self._doubt(each.slot, _CASCADE)
            case Cascade(table=TableName() as table):
                self._doubt(table.last.key, _CASCADE)
            case Cascade() | MoveSchema(new_name=None):
                self._doubt_all(_CASCADE)
            case None if statement.problems and not statement.packed_body:
                self._doubt_all("a statement that is not understood may have dropped the view")
        return ()

    def replaced_by(self, statement: Statement) -> Removal | None:
        effect, dependencies = statement.effect, self._catalog.dependencies
        if not (isinstance(effect, Create) and effect.replaces and effect.kind is Kind.VIEW):
            return None
        old = self._find(effect.name)
        if old is None or (view := dependencies.views.get(old.id)) is None or view.is_private != old.is_private:
            return None
        return self._noted(effect.name, old, None, (view,))

    def after(self, statement: Statement, created: Definition | None) -> None:
        if created is None or created.kind not in VIEW_KINDS:
            return
        dependencies, lapse = self._catalog.dependencies, None
        if not self._is_plain or statement.is_dynamic:
            lapse = Lapse("the view may not have been made, or may be gone")
        sources = {each.id: len(each.alterations) for name in statement.tables if (each := self._find(name))}
        sources.pop(created.id, None)
        is_private = created.is_private or any(self._catalog.timeline.definitions[each].is_private for each in sources)
        view = LiveView(created.id, created.name, self._file.path, sources, dependencies.epoch, is_private, lapse)
        dependencies.add(view, {created.slot, *self._slots_under(statement)})

    def _slots_under(self, statement: Statement) -> Iterator[str]:
        """What it names, the parents of its tables, and the tables whose rows its functions give."""
        timeline = self._catalog.timeline

        def own(each: Statement) -> list[str]:
            return [*(t.last.key for t in each.tables), *(routine_slot(f.last.key) for f in each.functions)]

        def under(slot: str) -> list[str]:
            hanging = (e for e in self._catalog.slots.get(slot, ()) if e.follows_source or e.kind is Kind.FUNCTION)
            return [name for each in hanging for name in own(timeline.makers[each.id].statement)]

        yield from reachable(own(statement), under)
        yield from (f"{name.key[-2]}." for name in (*statement.tables, *statement.functions) if len(name.parts) > 1)

    def _drop(self, effect: Drop) -> Iterator[Removal]:
        if effect.is_routine or effect.is_type:
            if effect.cascades and effect.is_type:
                self._doubt_all(_CASCADE)
            for name in effect.names if effect.cascades and effect.is_routine else ():
                self._doubt(routine_slot(name.last.key), _CASCADE)
            return
        found = [(name, self._find(name)) for name in effect.names]
        together = {table.id for _, table in found if table}
        for name, table in found:
            if has_placeholder(name.last.text):
                self._doubt_all("a placeholder may stand for the view")
            elif table is None or effect.cascades:
                self._doubt(name.last.key, _CASCADE if table else "a DROP that cannot be followed may concern the view")
            elif removal := self._removal(name, table, None, together):
                yield removal

    def _drop_functions(self, effect: Drop, statement: Statement) -> Iterator[Removal]:
        """Overloads are not told apart, so only a function that has never had one counts."""
        if not effect.is_routine or effect.cascades or statement.is_dynamic or self._chunk is None:
            return
        if _MAY_MISS.search(self._file.sql, self._chunk.start, self._chunk.end):
            return
        timeline, dependencies = self._catalog.timeline, self._catalog.dependencies
        for name in effect.names:
            function = self._catalog.find(name.key, self._effects.place, is_routine=True, surely=True)
            if function is None or function.kind is not Kind.FUNCTION or not self._is_unknown(name.last.key):
                continue
            namesakes = [timeline.definitions[each] for each in self._catalog.notes.routines.get(function.slot)]
            if any((each.key, each.signature) != (function.key, function.signature) for each in namesakes):
                continue
            callers = [each for each in dependencies.mentioning(function.slot) if self._calls(each, function)]
            if callers:
                yield self._noted(name, function, None, tuple([dependencies.views[each] for each in callers]))

    def _calls(self, view: str, function: Definition) -> bool:
        timeline = self._catalog.timeline
        maker = timeline.makers[view]
        context = timeline.contexts[maker]
        ranks = (
            matching.rank(name.key, context.place, function)
            for name in maker.statement.functions
            if name.last.key == function.key[-1]
        )
        return function.slot in context.local and any(
            each is not None and each < matching.SAME_SCHEMA for each in ranks
        )

    def _alter(self, effect: Alter) -> Iterator[Removal]:
        table, dependencies = self._find(effect.name), self._catalog.dependencies
        for change in effect.changes:
            if isinstance(change, DropColumn) and change.cascades:
                readers = dependencies.readers(table.id) if table else []
                others = [each for each in dependencies.mentioning(effect.name.last.key) if each not in readers]
                dependencies.doubt(others, Lapse(_CASCADE, self._file.path))
                for view in readers:
                    assert table is not None, "only a table of the timeline has readers"
                    since = table.alterations[dependencies.views[view].sources.get(table.id, 0) :]
                    dependencies.drop_if(ColumnRead(view, table.id, key_before(since, change.name.key)))
            elif table and isinstance(change, DropColumn | ChangeColumn):
                is_removal = isinstance(change, DropColumn) or bool(change.column.type)
                if is_removal and (removal := self._removal(effect.name, table, change, set())):
                    yield removal

    def _removal(
        self, name: TableName, table: Definition, change: DropColumn | ChangeColumn | None, together: set[str]
    ) -> Removal | None:
        dependencies = self._catalog.dependencies
        views = tuple([dependencies.views[each] for each in dependencies.readers(table.id) if each not in together])
        return self._noted(name, table, change, views) if views else None

    def _noted(
        self, name: TableName, table: Definition, change: DropColumn | ChangeColumn | None, views: tuple[LiveView, ...]
    ) -> Removal:
        dependencies, doubt, doubt_elsewhere = self._catalog.dependencies, "", ""
        if not self._is_plain:
            doubt = "the statement may not run as it stands, or its error may be caught"
        elif matching.rank(name.key, self._effects.place, table) == matching.SAME_SCHEMA:
            doubt = f'"{name.text}" was taken to mean "{table.name}"'
        if self._is_tied:
            doubt_elsewhere = "another migration of this version may run first"
        elif change is None and table.kind is Kind.TABLE and self._makes(name.last):
            doubt_elsewhere = "this script may be meant for a database of its own"
        return Removal(name, table, change, views, dependencies.epoch, dependencies.lapse, doubt, doubt_elsewhere)

    def _makes(self, name: Name) -> bool:
        """Whether the file makes a table from nothing, as one that starts afresh does."""
        statements = (step.statement for step in self._catalog.notes.scripts[self._file.path].offsets)
        return any(
            isinstance(each.effect, Create)
            and each.effect.name.last.key == name.key
            and all(table.last.key != name.key for table in each.tables)
            for each in statements
        )

    def _holds_only_known_objects(self, schema: Name) -> bool:
        """Views name the tables and functions that they use, but often not the types."""
        own = self._catalog.in_schema(schema.key)
        return bool(own) and Kind.TYPE not in self._catalog.kinds

    def _doubt_dynamic_sql(self) -> None:
        placed = self._chunk
        if placed is None or not self._catalog.dependencies.has_had_views:
            return
        blocks = placed.chunk.blocks
        runs_code = not blocks or any(isinstance(each, Routine) and not each.header for each in blocks)
        if runs_code and may_run_drops(self._file, placed):
            self._doubt_all("dynamic SQL may have dropped the view")

    def _doubt_calls(self, statement: Statement) -> None:
        effect = statement.effect
        if not statement.functions or (isinstance(effect, Create) and effect.kind is not Kind.TABLE):
            return
        # One that writes rows, or makes a table, calls a function for its value.
        is_for_effect = not statement.targets and (effect is None or isinstance(effect, Output | Invoke | Assign))
        slots, may_drop = self._catalog.slots, self._catalog.may_drop

        def callees(name: str) -> list[str]:
            return [key[-1] for each in slots.get(routine_slot(name), ()) for key in each.calls]

        for name in reachable([function.last.key for function in statement.functions], callees):
            known = [may_drop[each.id] for each in slots.get(routine_slot(name), ()) if each.id in may_drop]
            if any(known) or (is_for_effect and not known and self._is_unknown(name)):
                self._doubt_all(f'"{name}" may have dropped the view')

    def _is_unknown(self, function: str) -> bool:
        name = function.upper()
        return name not in BUILT_IN and not built_ins(get_dialect(self._file.dialect).type_system).overloads(name)

    def _find(self, name: TableName) -> Definition | None:
        return self._catalog.find(name.key, self._effects.place, surely=True)

    def _doubt(self, slot: str, reason: str) -> None:
        dependencies = self._catalog.dependencies
        dependencies.doubt(dependencies.mentioning(slot), Lapse(reason, self._file.path))

    def _doubt_all(self, reason: str) -> None:
        self._catalog.dependencies.doubt_all(Lapse(reason, self._file.path))


def _is_straight(block: Block) -> bool:
    if isinstance(block, Routine):
        return block.header is not None or all(map(_is_straight, block.body))
    return isinstance(block, Statement)
