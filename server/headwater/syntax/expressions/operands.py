"""The operands that start with a name, a keyword, or a square or curly bracket."""

from collections.abc import Callable

from msgspec.structs import replace

from headwater.base.patterns import lazy_pattern
from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.grammar import Naming
from headwater.dialects.operators import PREFIX_WORDS, Precedence
from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.queries import (
    Array,
    Case,
    ColumnRef,
    Expression,
    Item,
    Lambda,
    Literal,
    LiteralKind,
    Opaque,
    Row,
    StructValue,
    Subquery,
    Unary,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import calls, literals, phrases, references, structs
from headwater.syntax.expressions.types import skip_type, skip_units
from headwater.syntax.words import (
    NUMBER,
    OPERATORS,
    PLACEHOLDER,
    PLACEHOLDERS,
    RESERVED,
    STRING,
    VARIABLE,
    ends_operand,
    is_name,
    is_word,
    starts_operand,
)

_LITERAL_TYPES = word_set("DATE DATETIME JSON TIME TIMESTAMP TIMESTAMPTZ")
_MULTIWORD_TYPES = word_set(
    "BIT CHAR CHARACTER DECIMAL DOUBLE NATIONAL NUMERIC RANGE TIME TIMESTAMP TIMESTAMPTZ VARCHAR"
)
TYPE_WORDS = _LITERAL_TYPES | _MULTIWORD_TYPES
_ODBC_CONSTANTS = word_set("D GUID T TS")
_CURSOR_ATTRIBUTE = lazy_pattern(r"BULK_\w+|FOUND|ISOPEN|NOTFOUND|ROWCOUNT")
_INTERVAL_STOPS = INTERVAL_UNITS | {PLACEHOLDER} | word_set(", AND AS ELSE END INTERVAL OR THEN WHEN")


def named(cursor: Cursor) -> Expression:
    """Takes a column, a variable, a call or a typed literal."""
    context, words, start = cursor.context, cursor.words, cursor.at
    word, following = words[start], words[start + 1] if start + 1 < cursor.end else ""
    is_doubtful = following in (":=", "=>", "::", STRING) or word in TYPE_WORDS or word == "MATCH"
    if (is_doubtful or words[start + 3] == STRING) and (value := _other_than_name(cursor)) is not None:
        return value
    parts = cursor.dotted()
    following = words[cursor.at] if cursor.at < cursor.end else ""
    if following == "(" and context.dialect.bracketed_elements and _is_element(cursor, parts):
        cursor.skip()  # It stands for its whole variable.
        parts += cursor.dotted() if is_name(cursor.peek()) and cursor.take(".") else []
        following = cursor.word
    if following == "(" and not (context.dialect.column_phrases and _has_phrases(cursor)):
        return calls.call(cursor, start, parts)
    if following == "." and cursor.peek() not in (NUMBER, STRING, ":", "^"):
        cursor.at += 1
        if cursor.word == "*":
            return references.star(cursor, tuple(parts))
        context.missing(cursor.at, "a name")
    elif following == "%" and context.touches(cursor.at) and _CURSOR_ATTRIBUTE.fullmatch(cursor.peek()):
        cursor.at += 2
    else:
        return references.reference(context, parts, start, cursor.at)
    return Opaque(*context.span(start, cursor.at))


def _other_than_name(cursor: Cursor) -> Expression | None:
    """Takes an assignment, a named argument, a pattern of a graph or a typed literal, if one is here."""
    context, start, word, following = cursor.context, cursor.at, cursor.word, cursor.peek()
    if word == VARIABLE and following == ":=":
        cursor.at += 2
        return Unary(":=", context.read_expression(cursor), *context.span(start, cursor.at))
    if following in ("=>", ":=") or (following == "::" and context.dialect.static_methods):
        cursor.at += 2  # The name of a parameter or of a type.
        return context.read_expression(cursor, Precedence.SIGN)
    if word == "MATCH" and following == "(" and context.dialect.graph_patterns:
        cursor.at += 1
        cursor.skip()
        return Opaque(*context.span(start, cursor.at))
    may_be_type = following == STRING or word in TYPE_WORDS
    may_be_type |= following == "." and cursor.peek(3) == STRING and context.dialect.naming is Naming.FUNCTION
    if may_be_type and (written := _literal_type(cursor)):
        return literals.constant(context, cursor.at - 1, written, start)
    return None


def _has_phrases(cursor: Cursor) -> bool:
    """`hired (DATE)` is a cast, and `YEAR(DATE)` a call."""
    is_function = calls.is_built_in_function(cursor.context, cursor.previous) and cursor.peek(-2) != "."
    return phrases.is_surely_phrases(cursor) or (phrases.at_phrases(cursor) and not is_function)


def _is_element(cursor: Cursor, parts: list[Name]) -> bool:
    """Whether it is PL/SQL's `rows(i)`, which looks like a call."""
    context, scope = cursor.context, cursor.script.scope
    if not (scope.is_procedural and len(parts) == 1):
        return False
    index = cursor.words[cursor.at + 1 : context.after[cursor.at] - 1]
    is_simple = bool(index) and all(is_word(word) or word in (NUMBER, ".", "+", "-") for word in index)
    return is_simple and scope.declares(parts[0]) and not calls.is_built_in_function(context, cursor.previous)


def listed(cursor: Cursor) -> Expression:
    """Takes `[a, b]` or a comprehension."""
    start, inside = cursor.at, cursor.group()
    span = cursor.context.span(start, cursor.at)
    if inside.find(("FOR",), lambda at: at.peek(2) in ("IN", ",")) < inside.end:
        return calls.implied_call(cursor.context, "LIST_TRANSFORM", _comprehension(inside), *span)
    elements = calls.listed_values(inside)
    if elements and type(elements[0]) is StructValue:  # It names the fields, so the others may be written `(a, b)`.
        elements = tuple(map(_as_struct, elements))
    return Array(elements, *span)


def _as_struct(value: Expression) -> Expression:
    return StructValue(tuple(Item(cell, 0, 0) for cell in value.values)) if type(value) is Row else value


def braced(cursor: Cursor) -> Expression:
    """Takes a struct, an ODBC escape, or Snowflake's `{*}`."""
    start, inside = cursor.at, cursor.group()
    if inside.peek() == ":":
        return structs.braced_struct(inside)
    if len(inside) == 2 and inside.word in _ODBC_CONSTANTS and inside.last == STRING:
        return Opaque(*cursor.context.span(start, cursor.at))
    if inside.take("FN") and inside.sees("CONVERT", "(") and inside.take("CONVERT"):  # Its second argument is a type.
        return Opaque(*cursor.context.span(start, cursor.at), calls.listed_values(inside.group().until((",",))))
    return Row(calls.listed_values(inside), *cursor.context.span(start, cursor.at))


def _value_of(cursor: Cursor) -> Expression:
    return cursor.context.read_item(cursor).value


def _literal_type(cursor: Cursor) -> str:
    """Takes a literal such as `DATE '2024-01-01'`, and gives its type. Takes nothing where there is none."""
    word, ahead = cursor.word, cursor.copy()
    if word in _MULTIWORD_TYPES:
        skip_type(ahead)
    else:
        ahead.dotted()
    if ahead.word == STRING:
        may_be_alias = cursor.context.dialect.string_aliases and not ahead.peek()
        if may_be_alias and word not in _LITERAL_TYPES and not cursor.context.touches(ahead.at):
            return ""
    elif word not in _LITERAL_TYPES or (ahead.word not in PLACEHOLDERS and ahead.word != VARIABLE):
        return ""
    written = cursor.cut(ahead.at).text
    cursor.at += 1
    return written


def _comprehension(inside: Cursor) -> tuple[Expression, Lambda]:
    """The list and the function of `[x + 1 FOR x IN list IF x > 0]`."""
    span = inside.span
    element = _value_of(inside.until(("FOR",)))
    inside.expect("FOR")
    parameters = tuple(entry.name() for entry in inside.until(("IN",)).split())
    inside.expect("IN")
    source = _value_of(inside.until(("IF",), lambda at: ends_operand(at.previous)))
    if inside.take("IF"):
        element = Case(None, (_value_of(inside),), (element,), None, *span)
    return source, Lambda(parameters, element)


# Each of these takes its operand, or gives None where the word is only a name.


def _interval(cursor: Cursor) -> Expression | None:
    start = cursor.at
    cursor.at += 1
    if cursor.sees("(", NUMBER, ")", STRING):
        cursor.skip()
    if not starts_operand(cursor.word):
        return None
    stop, has_placeholder_unit = cursor.at + 1, False
    if cursor.word != STRING or cursor.peek() == "||":
        unit = cursor.find(_INTERVAL_STOPS, lambda at: _ends_amount(at, cursor.at))
        if unit < cursor.end and cursor.words[unit] in INTERVAL_UNITS:
            stop = unit
        elif unit < cursor.end and cursor.words[unit] == PLACEHOLDER:
            stop, has_placeholder_unit = unit, True
        elif cursor.word not in PLACEHOLDERS and cursor.word not in (VARIABLE, STRING, "?"):
            return None
    amount = _value_of(cursor.cut(stop))
    cursor.at += has_placeholder_unit
    while skip_units(cursor):
        signs = int(cursor.word in ("+", "-") and cursor.context.dialect.has_generators)  # `1 DAY -2 HOURS`
        if cursor.peek(signs) not in (NUMBER, STRING) or cursor.peek(signs + 1) not in INTERVAL_UNITS:
            break
        cursor.at += signs + 1
    if type(amount) is Literal or (type(amount) is Unary and type(amount.operand) is Literal):
        return replace(literals.spanning(cursor.context, start, cursor.at, LiteralKind.INTERVAL, 1), type="interval")
    return Unary("INTERVAL", amount, *cursor.context.span(start, cursor.at))


def _ends_amount(at: Cursor, start: int) -> bool:
    """The search stops at the next `INTERVAL`, so that a chain of columns of that name takes linear time."""
    return at.at > start and (at.word == "INTERVAL" or ends_operand(at.previous))


def _collection(cursor: Cursor) -> Expression | None:
    """`ARRAY[1, 2]`, with any type, or `MAP {k: v}`."""
    start, is_map = cursor.at, cursor.word == "MAP"
    if array := structs.typed_array(cursor):
        return array
    cursor.at += 1
    if is_typed := cursor.word == "<":
        cursor.skip()
    if cursor.word == "[" and not is_map:
        written, value = cursor.context.source(start, cursor.at), listed(cursor)
        return replace(value, type=written) if is_typed and type(value) is Array else value
    if cursor.take_any(PLACEHOLDERS):  # Such as `MAP {}`.
        return Opaque(*cursor.context.span(start, cursor.at))
    if (cursor.word == "{" and is_map) or (cursor.word == "(" and is_typed and cursor.at > start + 2):
        values = calls.listed_values(cursor.group())
        return calls.implied_call(cursor.context, cursor.words[start], values, *cursor.context.span(start, cursor.at))
    return None


def _exists(cursor: Cursor) -> Expression | None:
    cursor.at += 1
    return Subquery(calls.subquery(cursor.group()), is_exists=True) if cursor.opens_query() else None


def _struct(cursor: Cursor) -> Expression | None:
    is_typed = cursor.peek() == "<" and cursor.context.after[cursor.at + 1] > cursor.at + 2
    return structs.struct_value(cursor) if is_typed or cursor.peek() == "(" else None


def _columns(cursor: Cursor) -> Expression | None:
    return references.columns_star(cursor, repeats=True) if cursor.peek() == "(" else None


def _next_value(cursor: Cursor) -> Expression | None:
    start = cursor.at
    if not (cursor.take(cursor.word, "VALUE", "FOR") or cursor.take("NEXTVAL", "FOR")):
        return None
    cursor.dotted()
    if cursor.take("OVER"):
        cursor.skip()
    return Opaque(*cursor.context.span(start, cursor.at))


def _inserted_value(cursor: Cursor) -> Expression | None:
    """MySQL's `VALUES(c)`."""
    if cursor.peek() != "(" or not is_name(cursor.peek(2)):
        return None
    row = cursor.context.implied_name("excluded", cursor.at + 1)
    cursor.at += 1
    return ColumnRef((row, cursor.group().dotted()[-1]))


def _with_variables(cursor: Cursor) -> Expression | None:
    """BigQuery's `WITH(a AS x + 1, a * a)`."""
    start = cursor.at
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
        values.append(Lambda(visible, _value_of(entry)))
    return Row(tuple(values), *cursor.context.span(start, cursor.at))


def _named_column(cursor: Cursor) -> Expression | None:
    """`IDENTIFIER('a')`, unless it names a function."""
    parts = cursor.identifier_clause()
    return ColumnRef(tuple(parts)) if parts and cursor.word != "(" else None


def _unpacked(cursor: Cursor) -> Expression | None:
    """DuckDB's `UNPACK(COLUMNS(…))`, whose columns become arguments, and do not repeat the item around them."""
    context, start = cursor.context, cursor.at
    cursor.at += 1
    if cursor.word != "(" or not cursor.copy().group().holds("COLUMNS"):
        return None
    stars, values = context.repeating_stars, calls.listed_values(cursor.group())
    context.repeating_stars = stars
    return Opaque(*context.span(start, cursor.at), values)


def _prefix_operator(cursor: Cursor) -> Expression | None:
    """`OPERATOR(schema.-) a`."""
    start = cursor.at
    cursor.at += 1
    if cursor.word != "(" or cursor.group().last not in OPERATORS or not starts_operand(cursor.word):
        return None
    operand = cursor.context.read_expression(cursor, Precedence.OTHER)
    return Opaque(*cursor.context.span(start, cursor.at), (operand,))


KEYWORD_OPERANDS: dict[str, Callable[[Cursor], Expression | None]] = {
    "INTERVAL": _interval,
    "EXISTS": _exists,
    "COLUMNS": _columns,
    "VALUES": _inserted_value,
    "WITH": _with_variables,
    "IDENTIFIER": _named_column,
    "UNPACK": _unpacked,
    "OPERATOR": _prefix_operator,
    **dict.fromkeys(("ARRAY", "MAP"), _collection),
    "CAST": structs.cast_row,
    "STACK": structs.stacked_rows,
    **dict.fromkeys(("STRUCT", "STRUCT_PACK", "NAMED_STRUCT"), _struct),
    **dict.fromkeys(("NEXT", "NEXTVAL", "PREVIOUS"), _next_value),
}
UNUSUAL_NAMES = frozenset({*KEYWORD_OPERANDS, *PREFIX_WORDS, *RESERVED, *PLACEHOLDERS, "COLLATION"})
"""The words that may start more than a column or a call."""
