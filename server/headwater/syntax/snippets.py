"""Reads the expressions that a setting holds, such as a key or a filter in dbt's YAML."""

from headwater.model.names import TableName
from headwater.model.queries import Expression
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.faults import Unparsable
from headwater.syntax.script import ParseState


def expressions_in(script: ParseState, start: int, stop: int) -> tuple[Expression, ...]:
    """Commas part them. None is given unless all are understood, and none reads a table of its own."""
    try:
        cursor = Cursor.over(script, start, stop)
        draft = Draft(script, start, stop)
        items = [None if entry.last == "*" else draft.optional_item(entry) for entry in cursor.take_entries()]
    except Unparsable:
        return ()
    values = tuple(item.value for item in items if item)
    return values if len(values) == len(items) and not draft.finish().tables else ()


def column_list_in(script: ParseState) -> tuple[TableName, tuple[Expression, ...]] | None:
    """Reads a text that is `table (expression, …)`."""
    try:
        cursor = Cursor.over(script, 0, len(script.text))
        table, inside = cursor.object_name(), cursor.group()
    except Unparsable:
        return None
    values = expressions_in(script, inside.start, inside.stop)
    return (table, values) if values else None
