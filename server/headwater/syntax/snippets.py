"""Reads the expressions that a setting holds, such as a key or a filter in dbt's YAML."""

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
