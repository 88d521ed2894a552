"""The name that a database gives to a select item with no alias."""

import re

from headwater.base.patterns import lazy_pattern
from headwater.dialects.grammar import Naming
from headwater.model.queries import (
    Array,
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    Expression,
    FieldAccess,
    Literal,
    Query,
    Row,
    Select,
    SetOperation,
    Star,
    Subquery,
    Subscript,
    SubscriptForm,
    Unary,
    Values,
    With,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import NUMBER, STRING, is_word

_POSTGRES_TYPES = {
    "bigint": "int8",
    "bit varying": "varbit",
    "boolean": "bool",
    "char": "bpchar",
    "char varying": "varchar",
    "character": "bpchar",
    "character varying": "varchar",
    "dec": "numeric",
    "decimal": "numeric",
    "double precision": "float8",
    "float": "float8",
    "int": "int4",
    "integer": "int4",
    "real": "float4",
    "smallint": "int2",
    "time with time zone": "timetz",
    "time without time zone": "time",
    "timestamp with time zone": "timestamptz",
    "timestamp without time zone": "timestamp",
}
_TYPE_DECORATIONS = lazy_pattern(r'\([^()]*\)|\[\d*\]|^.*\.|"|(?<=^interval)\s.*')
_LONGEST_VALUE = 5


def implied_name(cursor: Cursor, value: Expression) -> str:
    dialect = cursor.context.dialect
    if dialect.naming is Naming.FUNCTION:
        return _function_name(value)
    if dialect.casts_keep_names and (kept := _kept_name(cursor, value)):
        return kept
    if type(value) is Call and value.function in dialect.naming_calls:
        return value.function.lower()
    if dialect.naming is Naming.POSITION:
        return ""
    if dialect.count_name and len(cursor) == 4 and cursor.sees("COUNT", "(", "*"):
        return dialect.count_name
    if len(cursor) == 1 and cursor.word == STRING and dialect.strings_name_themselves:
        text = cursor.context.name(cursor.at).text
        is_used = re.search(
            rf"(?<![\w'\"]){re.escape(text)}(?![\w'\"])", cursor.context.source(0, len(cursor.context.tokens))
        )
        return text if is_used or len(text) <= _LONGEST_VALUE else "…"
    text = _without_values(cursor)
    if dialect.naming is Naming.TEXT:
        return text
    return text.upper() if dialect.naming is Naming.UPPER_TEXT else "".join(text.upper().split())


def _without_values(cursor: Cursor) -> str:
    """Names are passed on to others, and a value may be a key: `decrypt(card, '…')`."""
    context, parts, done = cursor.context, [], cursor.span[0]
    for at in range(cursor.at, cursor.end):
        _, start, end = context.tokens[at]
        parts.append(" " if context.text[done:start].strip() else context.text[done:start])
        is_long = context.words[at] in (STRING, NUMBER) and len(context.value(at)) > _LONGEST_VALUE
        parts.append(("'…'" if context.words[at] == STRING else "…") if is_long else context.source(at, at + 1))
        done = end
    return "".join(parts)


def _kept_name(cursor: Cursor, value: Expression) -> str:
    """The name of a column under casts, or the last step of a JSON path."""
    context = cursor.context
    if type(value) is Call and value.function in context.dialect.converting_calls and len(value.arguments) == 1:
        value = value.arguments[0]
    while isinstance(value, Cast):
        value = value.operand
    if isinstance(value, Subscript) and value.form is SubscriptForm.PATH:
        steps = (at for at in reversed(range(cursor.at, cursor.end)) if context.tokens[at][2] <= value.end)
        last = next((at for at in steps if is_word(context.words[at]) or context.words[at] == STRING), None)
        return "" if last is None else context.name(last).text
    return value.parts[-1].text if isinstance(value, ColumnRef) else ""


def _function_name(value: Expression | None) -> str:
    """PostgreSQL's rule: a column, a field or a function names all the casts, subscripts and `ELSE`s around it."""
    weak = _type_name(value.type) if isinstance(value, Cast) else ""
    while isinstance(value, Subscript | Cast | Case):
        if isinstance(value, Case):
            weak, value = weak or "case", value.default
        else:
            value = value.operand if isinstance(value, Cast) else value.base
    if isinstance(value, Literal):
        return weak or _type_name(value.type)
    if isinstance(value, Unary) and value.operator == "INTERVAL":
        return weak or "interval"
    return _strong_name(value) or weak


def _strong_name(value: Expression | None) -> str:
    match value:
        case ColumnRef():
            return value.parts[-1].key
        case Star() if value.qualifier:
            return value.qualifier[-1].key
        case FieldAccess():
            return value.field.key
        case Call() if value.name.last.key == "trim":
            return "btrim" if value.function == "TRIM" else value.function.lower()
        case Call():
            return value.name.last.key
        case Subquery():
            return "exists" if value.is_exists else _first_column_name(value.query)
        case Binary() if value.operators[-1] == "AT TIME ZONE":
            return "timezone"
        case Binary() if value.operators == ("OVERLAPS",):
            return "overlaps"
    return "array" if isinstance(value, Array) else "row" if isinstance(value, Row) else ""


def _type_name(written: str) -> str:
    name = " ".join(_TYPE_DECORATIONS.sub("", written.lower()).split())
    return _POSTGRES_TYPES.get(name, name)


def _first_column_name(query: Query) -> str:
    while isinstance(query, With | SetOperation):
        query = query.query if isinstance(query, With) else query.first
    if not isinstance(query, Select) or not query.items:
        return "column1" if isinstance(query, Values) else ""
    item = query.items[0]
    if type(item.value) is Star:  # Only the binder knows its column.
        return ""
    return item.alias.key if item.alias else item.implied_name or _strong_name(item.value)
