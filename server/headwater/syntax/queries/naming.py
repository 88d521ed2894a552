"""The name that a database gives to a select item with no alias, and the type that a cast gives it."""

import re

from sqlglot import exp

from headwater.dialects.grammar import Naming
from headwater.model.queries import ColumnRef, Expression, Query, Select, SetOperation, Subquery, Values, With
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.expressions import Parsed
from headwater.syntax.queries.outline import Outline
from headwater.syntax.queries.trees import position_of
from headwater.syntax.queries.words import NUMBER, STRING, is_word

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
_TYPE_DECORATIONS = re.compile(r'\([^()]*\)|\[\d*\]|^.*\.|"|(?<=^interval)\s.*')
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}
_LONGEST_VALUE = 5
_KEYWORD_NAMES = ("EXISTS", "INTERVAL")
_WRAPPERS = (exp.Paren, exp.Column, exp.Window, exp.Filter, exp.WithinGroup)


def cast_type(parsed: Parsed) -> str:
    """The type as written, where the whole expression is a cast."""
    outline, node = parsed
    while type(node) is exp.Paren:
        node = node.this
    if type(node) is exp.Cast:
        return outline.casts[-1]
    return outline.calls[position_of(node)].type if type(node) is exp.Anonymous else ""


def implied_name(cursor: Cursor, parsed: Parsed | None) -> str:
    grammar = cursor.context.grammar
    if grammar.naming is Naming.POSITION:
        return ""
    if grammar.naming is Naming.FUNCTION:
        return _function_name(cursor, parsed) if parsed else ""
    if parsed and grammar.casts_keep_names and (kept := _kept_name(cursor, parsed)):
        return kept
    if grammar.count_name and len(cursor) == 4 and cursor.sees("COUNT", "(", "*"):
        return grammar.count_name
    if len(cursor) == 1 and cursor.word == STRING and grammar.strings_name_themselves:
        text = cursor.context.name(cursor.at).text
        is_used = re.search(rf"(?<![\w'\"]){re.escape(text)}(?![\w'\"])", cursor.context.text)
        return text if is_used or len(text) <= _LONGEST_VALUE else "…"
    text = _without_values(cursor)
    if grammar.naming is Naming.TEXT:
        return text
    return text.upper() if grammar.naming is Naming.UPPER_TEXT else "".join(text.upper().split())


def _without_values(cursor: Cursor) -> str:
    """Names are passed on to others, and a value may be a key: `decrypt(card, '…')`."""
    context, parts, done = cursor.context, [], cursor.span[0] - cursor.context.offset
    for at in range(cursor.at, cursor.end):
        token = context.tokens[at]
        parts.append(" " if context.text[done : token.start].strip() else context.text[done : token.start])
        is_long = context.words[at] in (STRING, NUMBER) and len(token.text) > _LONGEST_VALUE
        parts.append(("'…'" if context.words[at] == STRING else "…") if is_long else context.source(at, at + 1))
        done = token.end + 1
    return "".join(parts)


def _kept_name(cursor: Cursor, parsed: Parsed) -> str:
    """The name of a column under casts, or the last step of a JSON path."""
    outline, node = parsed
    while (inner := _cast_operand(outline, node)) is not None:
        node = inner
    if type(node) is exp.Bracket and node is parsed.root and is_word(cursor.last):
        return cursor.context.name(cursor.end - 1).text
    value = outline.holes.get(position_of(node.this)) if type(node) is exp.Column else None
    return value.parts[-1].text if isinstance(value, ColumnRef) else ""


def _cast_operand(outline: Outline, node: exp.Expr) -> exp.Expr | None:
    operand: exp.Expr | None = None
    if type(node) is exp.Cast:
        operand = node.this
    elif type(node) is exp.Anonymous and outline.calls[position_of(node)].type:
        operand = next((argument for argument in node.expressions if type(argument) is not exp.Literal), exp.Null())
    return operand


# PostgreSQL's rules. A column, a field or a function names all the casts, subscripts and `ELSE`s around it.


def _function_name(cursor: Cursor, parsed: Parsed) -> str:
    if type(parsed.root) is exp.Sub and cursor.find(("AT",), lambda at: at.sees("AT", "TIME", "ZONE")) < cursor.end:
        return "timezone" if type(parsed.root.this) is not exp.Sub else ""
    outline, node = parsed
    weak = _type_name(cast_type(parsed))
    while True:
        if isinstance(node, (*_WRAPPERS, exp.Bracket)):
            node = node.this
        elif isinstance(node, exp.Dot):
            node = node.expression
        elif (inner := _cast_operand(outline, node)) is not None:
            node = inner
        elif isinstance(node, exp.Case):
            weak = weak or "case"
            node = node.args.get("default") or exp.Null()
        else:
            break
    if isinstance(node, exp.Identifier):
        return _hole_name(outline, position_of(node), weak)
    if isinstance(node, exp.Anonymous):
        return _call_name(outline, position_of(node))
    return "array" if isinstance(node, exp.Array) else "row" if isinstance(node, exp.Tuple) else weak


def _type_name(written: str) -> str:
    name = " ".join(_TYPE_DECORATIONS.sub("", written.lower()).split())
    return _POSTGRES_TYPES.get(name, name)


def _call_name(outline: Outline, at: int) -> str:
    site = outline.calls[at]
    if site.function == "TRIM":
        return _TRIMS.get(outline.context.words[at + 2], "btrim")
    return site.name.last.key


def _hole_name(outline: Outline, at: int, weak: str) -> str:
    value, word = outline.holes.get(at), outline.context.words[at]
    if value is None:
        return outline.context.name(at).key
    if word in _KEYWORD_NAMES and not isinstance(value, ColumnRef):
        return (weak if word == "INTERVAL" else "") or word.lower()
    return _value_name(value) or weak or _type_name(outline.typed_literals.get(at, ""))


def _value_name(value: Expression) -> str:
    if isinstance(value, ColumnRef):
        return value.parts[-1].key
    return _first_column_name(value.query) if isinstance(value, Subquery) else ""


def _first_column_name(query: Query) -> str:
    while isinstance(query, With | SetOperation):
        query = query.query if isinstance(query, With) else query.first
    if not isinstance(query, Select) or not query.items:
        return "column1" if isinstance(query, Values) else ""
    item = query.items[0]
    return item.alias.key if item.alias else item.implied_name or _value_name(item.value)
