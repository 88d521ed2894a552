"""What follows an operand and binds tighter than any operator: subscripts, casts, fields and a call's clauses."""

from msgspec.structs import replace

from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.reserved import word_set
from headwater.model.queries import Cast, Expression, FieldAccess, LiteralKind, Opaque, Subscript, SubscriptForm, Unary
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import calls, literals, phrases, references, widths
from headwater.syntax.expressions.operators import Phrases
from headwater.syntax.expressions.types import skip_type, skip_units
from headwater.syntax.words import NUMBER, PLACEHOLDERS, STRING, is_name, is_word

_MODES = Phrases(
    "(+), IGNORE NULLS, RESPECT NULLS, IN BOOLEAN MODE, IN NATURAL LANGUAGE MODE, WITH QUERY EXPANSION, "
    f"FORMAT JSON, {STRING}".split(", ")
)
"""They say how a value is taken, and name no column. A string goes on with the one before it."""
_BEFORE_UNITS = frozenset({NUMBER, STRING, ")", *PLACEHOLDERS})

STARTS = frozenset(
    {*word_set("[ ( :: ? . : COLLATE EXPORT_STATE"), *calls.CLAUSES, *_MODES.by_first_word, *INTERVAL_UNITS}
)


def take_suffix(cursor: Cursor, value: Expression, start: int) -> Expression | None:
    """The value with the suffix that is here, if one is. `start` is the value's first token."""
    context, word = cursor.context, cursor.words[cursor.at]
    if cursor.at in context.aliases:
        return None
    if word in calls.CLAUSES:
        return calls.with_clause(cursor, value, start)
    if word in ("IN", "WITH"):
        return value if _MODES.take(cursor) else None
    if cursor.take("::") or cursor.take("?", "::"):
        return _cast(cursor, value, start)
    if word == "[":
        inside = cursor.group()
        form = SubscriptForm.SLICE if inside.find((":", "::")) < inside.end else SubscriptForm.INDEX
        inside.skip_all((":",))
        indexes = calls.listed_values(inside)
        is_cast = len(indexes) == 1 and type(indexes[0]) is Cast
        return Subscript(value, indexes, *context.span(start, cursor.at), SubscriptForm.INDEX if is_cast else form)
    if word == "(" and phrases.at_phrases(cursor):
        return phrases.with_phrases(cursor, value, start)
    if word == "(":  # An element of an element, or a call of what a function gives.
        values = (value, *calls.listed_values(cursor.group()))
        return Opaque(*context.span(start, cursor.at), values)
    if cursor.take("."):
        return _member(cursor, value, start)
    if word == ":":
        return _json_path(cursor, value, start) if context.dialect.colon_paths else None
    if cursor.previous == ")" and cursor.take("EXPORT_STATE"):  # An aggregate's state, in place of its result.
        return Opaque(*context.span(start, cursor.at), (value,))
    if cursor.take("COLLATE"):
        return _collated(cursor, value, start)
    if cursor.previous in _BEFORE_UNITS and skip_units(cursor):
        return Unary("INTERVAL", value, *context.span(start, cursor.at))
    return value if _MODES.take(cursor) else None


def _collated(cursor: Cursor, value: Expression, start: int) -> Expression:
    context, first = cursor.context, cursor.at
    if not cursor.take(STRING):
        cursor.dotted()
    if not context.dialect.typed_collations:
        return value
    name = literals.spanning(context, first, cursor.at, LiteralKind.STRING)
    return calls.implied_call(context, "COLLATE", (value, name), *context.span(start, cursor.at))


def _cast(cursor: Cursor, value: Expression, start: int) -> Cast:
    context, first = cursor.context, cursor.at
    if is_name(cursor.word) or cursor.sees("UNION", "("):
        skip_type(cursor)
    else:
        context.missing(first, "a type")
    return Cast(widths.sized(value, 1), context.source(first, cursor.at), *context.span(start, cursor.at))


def _member(cursor: Cursor, value: Expression, start: int) -> Expression:
    """Reads from after the dot."""
    context, at = cursor.context, cursor.at
    if cursor.take_any((NUMBER, STRING)) or (cursor.take_any((":", "^")) and cursor.name()):
        return Subscript(value, (), *context.span(start, cursor.at), SubscriptForm.PATH)
    if cursor.word == "*":
        return replace(references.star(cursor), base=value)
    if not (is_name(cursor.word) or (is_word(cursor.word) and context.touches(at))):
        context.missing(at, "a name")
        return value
    name = cursor.name()
    return calls.call(cursor, start, [name], (value,)) if cursor.word == "(" else FieldAccess(value, name)


def _json_path(cursor: Cursor, value: Expression, start: int) -> Subscript:
    """Reads `:a.b[i].c`."""
    indexes: list[Expression] = []
    while cursor.word in (":", ".", "["):
        if cursor.word != "[":
            cursor.at += 1
            cursor.at += is_word(cursor.word) or cursor.word == NUMBER
        elif cursor.peek() == "*":
            cursor.skip()
        else:
            indexes += calls.listed_values(cursor.group())
    return Subscript(value, tuple(indexes), *cursor.context.span(start, cursor.at), SubscriptForm.PATH)
