"""The operands that sqlglot's parser gets as holes, because they are lowered from their own tokens."""

import re
from collections.abc import Callable

from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.reserved import word_set
from headwater.model.edges import Role
from headwater.model.names import Name
from headwater.model.queries import ColumnRef, Expression, Lambda, Operation, Query, Subquery
from headwater.syntax.queries import references, structs
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.references import LITERAL
from headwater.syntax.queries.types import skip_type, skip_units
from headwater.syntax.queries.words import NUMBER, PLACEHOLDERS, STRING, VARIABLE, ends_operand, is_name, starts_operand

_LITERAL_TYPES = word_set("DATE DATETIME JSON TIME TIMESTAMP TIMESTAMPTZ")
_MULTIWORD_TYPES = word_set("BIT CHAR CHARACTER DECIMAL DOUBLE NUMERIC RANGE TIME TIMESTAMP TIMESTAMPTZ VARCHAR")
_CURSOR_ATTRIBUTE = re.compile(r"BULK_\w+|FOUND|ISOPEN|NOTFOUND|ROWCOUNT")
_INTERVAL_STOPS = INTERVAL_UNITS | word_set(", AND AS ELSE END OR THEN WHEN")


def subquery(inside: Cursor) -> Query:
    """Lowers it once, though a repair may come back to it."""
    done = inside.context.subqueries
    start = inside.at
    if start not in done:
        done[start] = inside.context.read_query(inside)
    return done[start]


def value_of(cursor: Cursor) -> Expression:
    return cursor.context.read_item(cursor).value


def literal_type(cursor: Cursor) -> str:
    """Takes a literal such as `DATE '2024-01-01'`, and gives its type. Takes nothing where there is none."""
    word, ahead = cursor.word, cursor.copy()
    if word in _MULTIWORD_TYPES:
        skip_type(ahead)
    else:
        ahead.dotted()
    if ahead.word == STRING:
        may_be_alias = cursor.context.grammar.string_aliases and not ahead.peek()
        if may_be_alias and word not in _LITERAL_TYPES and not cursor.context.touches(ahead.at):
            return ""
    elif word not in _LITERAL_TYPES or (ahead.word not in PLACEHOLDERS and ahead.word != VARIABLE):
        return ""
    written = cursor.cut(ahead.at).text
    cursor.at += 1
    return written


def may_be_typed_literal(word: str, following: str) -> bool:
    return following == STRING or word in _MULTIWORD_TYPES or word in _LITERAL_TYPES


def is_cursor_attribute(cursor: Cursor) -> bool:
    return cursor.word == "%" and cursor.context.touches(cursor.at) and bool(_CURSOR_ATTRIBUTE.fullmatch(cursor.peek()))


def comprehension(inside: Cursor) -> Expression:
    """`[x + 1 FOR x IN list IF x > 0]`."""
    element = value_of(inside.until(("FOR",)))
    inside.expect("FOR")
    parameters = tuple(entry.name() for entry in inside.until(("IN",)).split())
    inside.expect("IN")
    source = value_of(inside.until(("IF",), lambda at: ends_operand(at.words[at.at - 1])))
    tests = (Operation(Role.CONDITIONAL, (value_of(inside),)),) if inside.take("IF") else ()
    return Operation(operands=(source, Lambda(parameters, Operation(operands=(element, *tests)))))


# Each of these takes its operand, or gives None where the word is only a name.


def _interval(cursor: Cursor) -> Expression | None:
    cursor.at += 1
    if cursor.sees("(", NUMBER, ")", STRING):
        cursor.skip()
    if not starts_operand(cursor.word):
        return None
    stop = cursor.find(_INTERVAL_STOPS, lambda at: at.at > cursor.at and ends_operand(at.words[at.at - 1]))
    if cursor.word == STRING and cursor.peek() != "|":
        stop = cursor.at + 1
    elif stop == cursor.end or cursor.words[stop] not in INTERVAL_UNITS:
        if cursor.word not in PLACEHOLDERS and cursor.word not in (VARIABLE, STRING, "?"):
            return None
        stop = cursor.at + 1
    amount = value_of(cursor.cut(stop))
    while skip_units(cursor) and cursor.word in (NUMBER, STRING) and cursor.peek() in INTERVAL_UNITS:
        cursor.at += 1
    return LITERAL if amount is LITERAL else Operation(operands=(amount,))


def _exists(cursor: Cursor) -> Expression | None:
    cursor.at += 1
    return Subquery(subquery(cursor.group()), is_exists=True) if cursor.opens_query() else None


def _struct(cursor: Cursor) -> Expression | None:
    is_typed = cursor.peek() == "<" and cursor.context.after[cursor.at + 1] > cursor.at + 2
    return structs.struct_value(cursor) if is_typed or cursor.peek() == "(" else None


def _columns(cursor: Cursor) -> Expression | None:
    return references.columns_star(cursor, repeats=True) if cursor.peek() == "(" else None


def _next_value(cursor: Cursor) -> Expression | None:
    if not (cursor.take(cursor.word, "VALUE", "FOR") or cursor.take("NEXTVAL", "FOR")):
        return None
    cursor.dotted()
    if cursor.take("OVER"):
        cursor.skip()
    return LITERAL


def _inserted_value(cursor: Cursor) -> Expression | None:
    """MySQL's `VALUES(c)`."""
    if cursor.peek() != "(" or not is_name(cursor.peek(2)):
        return None
    row = cursor.context.implied_name("excluded", cursor.at + 1)
    cursor.at += 1
    return ColumnRef((row, cursor.group().dotted()[-1]))


def _with_variables(cursor: Cursor) -> Expression | None:
    """BigQuery's `WITH(a AS x + 1, a * a)`."""
    cursor.at += 1
    entries = cursor.group().split() if cursor.word == "(" else []
    if not entries:
        return None
    names: list[Name] = []
    values: list[Expression] = []
    for entry in entries:
        visible = tuple(names)
        if entry.peek() == "AS":
            names.append(entry.name())
            entry.at += 1
        values.append(Lambda(visible, value_of(entry)))
    return Operation(operands=tuple(values))


def _named_column(cursor: Cursor) -> Expression | None:
    """`IDENTIFIER('a')`, unless it names a function."""
    if not cursor.sees("IDENTIFIER", "(", STRING, ")") or cursor.peek(4) == "(":
        return None
    cursor.at += 1
    return ColumnRef(tuple(cursor.group().names_in_string()))


KEYWORD_OPERANDS: dict[str, Callable[[Cursor], Expression | None]] = {
    "INTERVAL": _interval,
    "EXISTS": _exists,
    "COLUMNS": _columns,
    "VALUES": _inserted_value,
    "WITH": _with_variables,
    "IDENTIFIER": _named_column,
    "ARRAY": structs.typed_array,
    "CAST": structs.cast_row,
    "STACK": structs.stacked_rows,
    **dict.fromkeys(("STRUCT", "STRUCT_PACK", "NAMED_STRUCT"), _struct),
    **dict.fromkeys(("NEXT", "NEXTVAL", "PREVIOUS"), _next_value),
}
