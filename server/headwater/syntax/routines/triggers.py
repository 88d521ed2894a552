"""Triggers and rules, and the tasks, events and pipes that run a statement by themselves."""

from collections.abc import Sequence

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnRef, Select, TableRef
from headwater.model.statements import AttachTrigger, Block, ColumnUse, Create, Kind, Routine, Structure
from headwater.model.trees import column_item
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.routines.values import evaluated
from headwater.syntax.routines.walking import take_to_semicolon
from headwater.syntax.script import RoutineScope
from headwater.syntax.statements import without_output
from headwater.syntax.words import is_identifier

_OPTIONS = word_set(
    "AFTER BEFORE CROSSEDITION DEFERRABLE DEFERRED DISABLE EACH ENABLE FOR FORWARD IMMEDIATE INITIALLY NOT REVERSE ROW "
    "STATEMENT"
)
_STARTS_BODY = ("BEGIN", "DECLARE", "EXECUTE", "CALL", "COMPOUND", ";")


def read_trigger(cursor: Cursor, draft: Draft, name: TableName) -> Sequence[Block]:
    events = cursor.until(("ON", ";"))
    cursor.advance()
    table = _read_table(cursor)
    uses = _listed_columns(events, draft, table) if table else ()
    with cursor.scoped(RoutineScope(Kind.TRIGGER, is_procedural=not cursor.script.dialect.has_batches)):
        row_names, test = _read_options(cursor)
        draft.end = cursor.previous_stop
        mentions = [draft.finish(Structure(uses=uses))] if uses else []
        draft = Draft(cursor.script, draft.start, draft.end, draft.start + len("CREATE"))
        if table and cursor.word == "EXECUTE" and cursor.peek() in ("FUNCTION", "PROCEDURE"):
            cursor.at += 2
            draft.effect = AttachTrigger(cursor.object_name(), table, row_names)
            draft.end = cursor.previous_stop
            take_to_semicolon(cursor)
            tests = [Routine(tuple(test), trigger_table=table)] if test else []
            return [draft.finish(), *mentions, *tests]
        cursor.take("COMPOUND", "TRIGGER")
        body = without_output(cursor.script.readers.body(cursor))
    draft.effect = Create(name, Kind.TRIGGER)
    return [Routine((*test, *body), draft.finish(), trigger_table=table, row_names=row_names), *mentions]


def _read_table(cursor: Cursor) -> TableName | None:
    """Passes what a trigger is on, and gives it if the trigger's rows are a table's."""
    if cursor.take("NESTED", "TABLE"):
        cursor.seek("OF")
        cursor.object_name()
        return None
    if cursor.peek() != "." and cursor.take_any(("DATABASE", "SCHEMA", "ALL", "PLUGGABLE")):
        return None
    return cursor.object_name()


def _listed_columns(events: Cursor, draft: Draft, table: TableName) -> tuple[ColumnUse, ...]:
    if not events.seek("UPDATE", "OF"):
        return ()
    columns = tuple(ColumnRef((entry.name(),)) for entry in events.until(("OR",)).take_entries())
    return (ColumnUse("trigger", columns, draft.reads(table)),)


def _read_options(cursor: Cursor) -> tuple[tuple[Name, ...], Sequence[Block]]:
    """Reads up to the body. Gives the further names of rows, and the `WHEN` test."""
    if cursor.script.dialect.has_batches:
        while cursor.seek("AS") and cursor.peek(-2) in ("EXECUTE", "EXEC"):
            pass
        if cursor.word == "EXTERNAL":
            take_to_semicolon(cursor)
        return (), ()
    row_names: list[Name] = []
    test: Sequence[Block] = ()
    while True:
        if cursor.take_any(("NEW", "OLD", "PARENT")):
            cursor.take_any(("TABLE", "ROW"))
            cursor.take("AS")
            row_names.append(cursor.name())
        elif cursor.take_any(("FOLLOWS", "PRECEDES", "FROM")):
            cursor.object_name()
        elif cursor.take("WHEN"):
            test = evaluated(cursor.until(_STARTS_BODY))
        elif not cursor.take_any(("REFERENCING", "DATABASE", *_OPTIONS)):
            return tuple(row_names), test


def updated_columns(test: Cursor) -> list[Block]:
    """The columns that a T-SQL trigger asks about with `UPDATE(column)`."""
    if test.script.scope.kind is not Kind.TRIGGER:
        return []
    draft, items = Draft.of(test), []
    while test:
        if test.advance() == "UPDATE" and test.word == "(" and is_identifier(test.peek()):
            items.append(column_item((test.group().name(),)))
    if not items:
        return []
    rows = draft.reads(TableName((test.script.implied("inserted", draft.start),)))
    return [draft.finish(Select(tuple(items), TableRef(rows)))]


def read_rule(cursor: Cursor, draft: Draft, name: TableName) -> Sequence[Block]:
    if not cursor.take("AS", "ON"):
        take_to_semicolon(cursor)
        return []
    cursor.seek("TO")
    table = cursor.object_name()
    with cursor.scoped(RoutineScope(Kind.TRIGGER)):
        test = evaluated(cursor.until(("DO", ";"))) if cursor.take("WHERE") else ()
        cursor.take("DO")
        cursor.take_any(("ALSO", "INSTEAD"))
        draft.end = cursor.previous_stop
        actions = cursor.group() if cursor.word == "(" else take_to_semicolon(cursor)[0]
        body = [] if actions.word == "NOTHING" else without_output(cursor.script.readers.statements(actions))
    draft.effect = Create(name, Kind.TRIGGER)
    return [Routine((*test, *body), draft.finish(), trigger_table=table)]


def read_job(cursor: Cursor, draft: Draft, name: TableName) -> Sequence[Block]:
    """Reads a task, a pipe, an event or an alert."""
    cursor.until(("AS", "DO", "IF", ";"), lambda at: at.word != "AS" or at.previous != "EXECUTE")
    draft.end = cursor.previous_stop
    test = evaluated(cursor.expression_until(("THEN", ";"))) if cursor.take("IF") else ()
    if not cursor.take_any(("AS", "DO", "THEN")):
        return []
    draft.effect = Create(name, Kind.PROCEDURE)
    with cursor.scoped(RoutineScope(Kind.PROCEDURE)):
        return [Routine((*test, *without_output(cursor.script.readers.body(cursor))), draft.finish())]
