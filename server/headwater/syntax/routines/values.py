"""The expressions of procedural code. They are SQL only loosely, so one that cannot be parsed is no error."""

import re
from collections.abc import Sequence
from itertools import pairwise

from headwater.base.patterns import lazy_pattern
from headwater.model.queries import ColumnRef, Expression, Item, Opaque, Query, Select, Subquery, VariableRef
from headwater.model.statements import Block
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.tables import at_query
from headwater.syntax.dml import variable_name
from headwater.syntax.draft import Draft
from headwater.syntax.expressions.calls import is_built_in_function
from headwater.syntax.statements import read_statement
from headwater.syntax.words import VARIABLE, is_identifier, is_name

_ROWS = frozenset({"NEW", "OLD"})
_NO_ROUTINES = ("EXISTS", "UPDATE", "UPDATING")
_MAY_READ_COLUMNS = lazy_pattern(r"""\bSELECT\b|[^\W\d][\w"\]`]*+\.["\[`]?[^\W\d]""", re.IGNORECASE)


def read_value(cursor: Cursor, draft: Draft) -> Query:
    """What is left of the cursor, as a query of one row."""
    if cursor.word in ("SELECT", "WITH"):
        return draft.query(cursor)
    if _has_from(cursor.copy()):  # PL/pgSQL's expressions are queries that lack their SELECT.
        return draft.headless_query(cursor)
    return Select(tuple(read_item(entry, draft) for entry in cursor.take_entries()))


def read_item(cursor: Cursor, draft: Draft) -> Item:
    start = cursor.start
    return draft.optional_item(cursor) or Item(Opaque(start, cursor.stop, _parts(cursor, draft)), start, cursor.stop)


def evaluated(cursor: Cursor) -> Sequence[Block]:
    """An expression, or a list of them, whose value goes nowhere."""
    if not (_may_read_columns(cursor) or _calls_routine(cursor)):
        return []
    return read_statement(cursor, lambda cursor, draft: [draft.finish(read_value(cursor, draft))])


def mentioned(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """Whatever columns a statement names, where its grammar is the procedural language's own."""
    if not _may_read_columns(cursor):
        return []
    start = cursor.start
    parts = tuple(part for part in _parts(cursor, draft) if not isinstance(part, ColumnRef) or _may_be_of_row(part))
    if not any(isinstance(part, ColumnRef | Subquery) or _is_dotted_variable(part) for part in parts):
        return []
    return [draft.finish(Select((Item(Opaque(start, cursor.stop, parts), start, cursor.stop),)))]


def _may_read_columns(cursor: Cursor) -> bool:
    return bool(_MAY_READ_COLUMNS.search(cursor.text)) or not _ROWS.isdisjoint(cursor.words[cursor.at : cursor.end])


def _may_be_of_row(reference: ColumnRef) -> bool:
    """A field, or the whole row of a trigger."""
    return len(reference.parts) > 1 or reference.parts[0].text.upper() in _ROWS


def _calls_routine(cursor: Cursor) -> bool:
    """With arguments, which it may store."""
    words = cursor.words[cursor.at : cursor.end]
    called = (word for word, following in pairwise(words) if following == "(" and is_name(word))
    return any(word not in _NO_ROUTINES and not is_built_in_function(cursor.context, word) for word in called)


def _is_dotted_variable(part: Expression) -> bool:
    return isinstance(part, VariableRef) and len(part.parts) > 1


def _has_from(cursor: Cursor) -> bool:
    return cursor.holds("FROM") and cursor.seek("FROM") and cursor.peek(-2) != "DISTINCT"


def _parts(cursor: Cursor, draft: Draft) -> tuple[Expression, ...]:
    """The subqueries and the names in an expression. Some of the names will be keywords."""
    parts: list[Expression] = []
    while cursor:
        is_variable = cursor.word == VARIABLE
        if cursor.word == "(" and cursor.peek() != "(" and at_query(cursor):
            parts.append(Subquery(draft.query(cursor.group())))
        elif is_variable or is_identifier(cursor.word):
            is_row = cursor.word in _ROWS and cursor.previous in (",", "(", "USING") and not is_name(cursor.peek())
            first, *others = cursor.object_name().parts
            if cursor.word not in ("(", "=>") and (
                is_variable or is_row or others or draft.script.scope.declares(first)
            ):
                names = (draft.script.unaliased(variable_name(first)), *others)
                parts.append(VariableRef(names) if is_variable else ColumnRef(names))
        else:
            cursor.advance()
    return tuple(parts)
