"""The calls of procedures in the block languages."""

from collections.abc import Sequence

from headwater.model.names import TableName
from headwater.model.queries import ColumnRef, ProcedureResult, VariableRef
from headwater.model.statements import RESULT, Block, Invoke, Receiver
from headwater.syntax.cursor import Cursor
from headwater.syntax.dml import read_target
from headwater.syntax.draft import Draft
from headwater.syntax.routines.values import mentioned, read_item
from headwater.syntax.words import is_identifier


def read_call(cursor: Cursor, draft: Draft, result: TableName | None = None) -> Sequence[Block]:
    """`[CALL] name[(arguments)] [INTO variable]`. `result` is a variable that takes what it returns."""
    cursor.take_any(("CALL", "EXEC"))
    ahead = cursor.copy()
    name = TableName(tuple(ahead.dotted())) if is_identifier(ahead.word) else None
    arguments = ahead.group().take_entries() if ahead.word == "(" else []
    if name is None or (ahead and ahead.word != "INTO") or cursor.script.scope.declares(name.parts[0]):
        cursor.until(("(",))  # A method.
        return mentioned(cursor, draft)
    result = read_target(ahead) if ahead.take("INTO") else result
    keys = tuple(map(_take_parameter, arguments))
    values = tuple([read_item(entry, draft).value for entry in arguments])
    receivers = [Receiver(result, 0, RESULT, is_sure=True)] if result else []
    for position, (key, value) in enumerate(zip(keys, values, strict=True)):
        if isinstance(value, ColumnRef | VariableRef):
            receivers.append(Receiver(TableName(value.parts), position, key))
    draft.effect = Invoke(name, tuple(receivers))
    return [draft.finish(ProcedureResult(draft.calls(name), values, (), keys if any(keys) else ()))]


def _take_parameter(entry: Cursor) -> str:
    if entry.peek() not in ("=>", ":="):
        return ""
    key = entry.name().key
    entry.advance()
    return key
