"""The functions by which PostGIS and SpatiaLite add and drop a table's columns."""

import re
from collections.abc import Sequence

from headwater.base.patterns import lazy_pattern
from headwater.model.names import Name, TableName
from headwater.model.queries import ColumnSpec
from headwater.model.statements import AddColumn, Alter, Block, DropColumn
from headwater.syntax.cursor import Cursor
from headwater.syntax.draft import Draft
from headwater.syntax.words import STRING

CALL = lazy_pattern(r"(?:SELECT|PERFORM)\s++(?:\w++\.)?(?:Add|Drop)GeometryColumn\s*+\(\s*+[':]", re.IGNORECASE)


def read_call(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """The first arguments are the parts of the column's name, of which any qualifier may be empty."""
    function = cursor.until(("(",)).last
    parts: list[Name] = []
    for argument in cursor.group().take_entries():
        if argument.text.startswith(":") and not parts:  # A schema that psql fills in.
            continue
        if argument.word != STRING or argument.token.text.strip("'-").isdigit():
            break
        if argument.token.text != "''" and (name := argument.name_in_strings()):
            parts.append(name.last)
    if len(parts) < 2:
        return []
    *table, column = parts
    is_added = function.startswith("ADD")
    change = AddColumn(ColumnSpec(column, "geometry")) if is_added else DropColumn(column)
    draft.effect = Alter(TableName(tuple(table)), (change,))
    return [draft.finish()]
