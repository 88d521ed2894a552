"""Schema evolution: the options by which a load adds columns to its table."""

import re

from headwater.base.patterns import lazy_pattern
from headwater.model.names import TableName
from headwater.model.statements import Alter, PossibleGain, SetEvolution, Statement, UnknownChange
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import STRING

_AUTO_MERGE = lazy_pattern(r"spark\.databricks\.delta\.schema\.autoMerge\.enabled=(?:'?(true)'?|.*)", re.IGNORECASE)
_OPTIONS = frozenset({"ENABLE_SCHEMA_EVOLUTION", "MERGESCHEMA", "WRITE.SPARK.ACCEPT-ANY-SCHEMA"})


def enabled_by(statement: Cursor, table: TableName) -> list[Statement]:
    """The change that it implies, if a statement turns evolution on. Any later load may then add columns."""
    if not statement.holds("TRUE") and not statement.holds(STRING):
        return []
    tokens = [
        token.text.strip("'\"").upper() if token.word == STRING else token.word for token in statement.remaining()
    ]
    is_on = any(word in _OPTIONS and "TRUE" in tokens[at + 1 : at + 3] for at, word in enumerate(tokens))
    return [change(statement, table, PossibleGain(f'"{table.text}" has schema evolution'))] if is_on else []


def read_setting(cursor: Cursor) -> list[Statement]:
    """Delta's setting for a whole session, if that is what is set."""
    found = _AUTO_MERGE.fullmatch("".join(cursor.text.split())) if cursor.word == "SPARK" else None
    return [Statement(*cursor.span, SetEvolution(is_on=bool(found[1])))] if found else []


def widened_by(write: Cursor, targets: tuple[TableName, ...]) -> list[Statement]:
    """For a write `WITH SCHEMA EVOLUTION`, whose target takes whatever columns it is given."""
    evolves = (write.peek(), write.peek(2), write.peek(3)) == ("WITH", "SCHEMA", "EVOLUTION")
    return [change(write, table, UnknownChange()) for table in targets if evolves]


def change(statement: Cursor, table: TableName, gain: PossibleGain | UnknownChange) -> Statement:
    """An `ALTER TABLE` that a statement only implies."""
    offset = statement.start
    return Statement(offset, offset, Alter(table.implied_at(offset), (gain,)))
