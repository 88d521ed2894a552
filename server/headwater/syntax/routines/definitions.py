"""The `CREATE` statements that hold other statements, and so find their own end."""

from collections.abc import Sequence

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.statements import Block, Create, Kind, Routine
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.heads import KINDS, Head, read_head
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.routines import triggers
from headwater.syntax.routines.functions import RoutineReader
from headwater.syntax.routines.walking import take_to_semicolon
from headwater.syntax.script import RoutineScope
from headwater.syntax.words import NUMBER

_READERS = {
    "TRIGGER": triggers.read_trigger,
    "RULE": triggers.read_rule,
    **dict.fromkeys(("TASK", "PIPE", "EVENT", "ALERT"), triggers.read_job),
}
_NOUNS = word_set("AND FUNCTION JAVA MACRO PACKAGE PROC PROCEDURE") | _READERS.keys()


def read_definition(cursor: Cursor) -> Sequence[Block] | None:
    """Reads the routine that is created here. If something else is, the cursor stays where it was."""
    if cursor.peek() in ("VIEW", "TABLE") and cursor.peek(2) != "FUNCTION":
        return None
    ahead = cursor.copy()
    head = read_head(ahead)
    if head.noun not in _NOUNS or (head.noun == "EVENT" and ahead.word in ("TRIGGER", "SESSION", "NOTIFICATION")):
        return None
    draft = Draft.of(cursor)
    cursor.at = ahead.at
    cursor.script.tally.statements += 1
    try:
        return _read_named(cursor, draft, head)
    except Unparsable as error:
        cursor.jump_to(draft.start)
        draft.end = take_to_semicolon(cursor)[0].stop
        return [Routine((), draft.failed(error)) if draft.effect else draft.failed(error)]


def _read_named(cursor: Cursor, draft: Draft, head: Head) -> Sequence[Block]:
    if head.noun in ("AND", "JAVA"):  # The source of a Java class.
        cursor.rest()
        return []
    name = cursor.object_name()
    if cursor.script.dialect.has_batches and cursor.peek() == NUMBER and cursor.take(";"):
        cursor.advance()
    if reader := _READERS.get(head.noun):
        return reader(cursor, draft, name)
    if head.noun == "PACKAGE":
        return _read_package(cursor, draft, name, is_type="TYPE" in head.modifiers)
    return RoutineReader(cursor, draft, head.creates(name)).read(returns_table="TABLE" in head.modifiers)


def _read_package(cursor: Cursor, draft: Draft, name: TableName, *, is_type: bool) -> Sequence[Block]:
    cursor.until(("AS", "IS", "WRAPPED", ";"))
    if not cursor.take_any(("AS", "IS")):
        cursor.rest()
        raise draft.refusal("its source is not there")
    with cursor.scoped(RoutineScope(is_procedural=True, package=name.parts, is_method=is_type)):
        return [Routine(tuple(cursor.script.readers.body(cursor)), package=name.last)]


def read_member(cursor: Cursor) -> Sequence[Block]:
    """Reads a routine that is declared in a package or in a block."""
    draft, scope = Draft.of(cursor), cursor.script.scope
    kind: Kind = KINDS[cursor.advance()]
    own = cursor.name()
    package = tuple(Name(part.text, part.key, own.start, own.start) for part in scope.package)
    cursor.script.tally.statements += 1
    with cursor.scoped(replace(scope, package=())):
        return RoutineReader(cursor, draft, Create(TableName((*package, own)), kind, is_temporary=not package)).read()
