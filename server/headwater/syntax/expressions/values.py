"""Reads all of a run of tokens as one expression. What cannot be read costs only that expression."""

from headwater.model.queries import Binary, Call, Condition, Expression
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions.parser import expression
from headwater.syntax.expressions.salvage import salvaged
from headwater.syntax.faults import Unparsable


def whole(cursor: Cursor) -> Expression:
    """Raises `Unparsable`. The cursor stays where it is."""
    ahead = cursor.between(cursor.at, cursor.end)
    found = expression(ahead)
    ahead.finish()
    return found


def value(cursor: Cursor) -> Expression:
    try:
        return whole(cursor)
    except Unparsable as failure:
        return salvaged(cursor, failure)


def values(cursor: Cursor) -> tuple[Expression, ...]:
    return tuple([value(entry) for entry in cursor.split()])


def condition(cursor: Cursor) -> Condition:
    start, end = cursor.context.span(cursor.at, cursor.end)
    return Condition(value(cursor), start, end)


def both(first: Condition | None, second: Condition | None) -> Condition | None:
    if first and second:
        span = first.start, second.end
        return Condition(Binary(("AND",), (first.value, second.value), *span), *span)
    return first or second


def call_arguments(call: Cursor) -> tuple[Expression, ...]:
    """The arguments of `name(…)`."""
    found = value(call)
    return (*found.arguments, *found.order_by) if isinstance(found, Call) else (found,)
