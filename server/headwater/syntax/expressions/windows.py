"""What stands in the brackets of `OVER`, and the lists of sort keys within an expression."""

from headwater.dialects.operators import Precedence
from headwater.dialects.reserved import word_set
from headwater.model.queries import Expression, Window
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import OPERATORS, PLACEHOLDERS, is_name

DIRECTIONS = word_set("ASC ASCENDING DESC DESCENDING")

_AFTER_KEY = DIRECTIONS | PLACEHOLDERS | {"NULLS", "USING"}
_FRAMES = word_set("ROWS RANGE GROUPS")
_FRAME_WORDS = word_set("AND BETWEEN CURRENT EXCLUDE FOLLOWING GROUP NO OTHERS PRECEDING ROW TIES UNBOUNDED")
_BEFORE_KEYS = word_set("PARTITION DISTRIBUTE CLUSTER ORDER SORT")


def window(inside: Cursor) -> Window:
    word = inside.word
    following = inside.peek()
    starts_clause = following == "BY" or (word in _FRAMES and following) or word in PLACEHOLDERS
    base = inside.name() if not starts_clause and is_name(word) else None
    partition_by: tuple[Expression, ...] = ()
    order_by: tuple[Expression, ...] = ()
    frame: list[Expression] = []
    bounds: list[str] = []
    unit = ""
    while inside.at < inside.end:
        if (word := inside.words[inside.at]) in _BEFORE_KEYS and inside.peek() == "BY":
            inside.at += 2
            if word in ("ORDER", "SORT"):
                order_by += keys(inside)
            else:
                is_excluding = inside.words[inside.at] == "EXCLUDING"
                inside.at += is_excluding and is_name(inside.peek()) and inside.peek(2) != "BY"
                partition_by += keys(inside)
        elif unit := inside.take_any(_FRAMES):
            while inside:
                before = inside.previous
                if not (word := inside.take_any(_FRAME_WORDS)):
                    frame.append(_distance(inside))
                elif word in ("PRECEDING", "FOLLOWING"):
                    bounds.append(f"UNBOUNDED {word}" if before == "UNBOUNDED" else word)
                elif word == "CURRENT" and before != "EXCLUDE":
                    bounds.append("CURRENT ROW")
        elif not inside.skip_placeholders():
            raise inside.unreadable()
    return Window(base, partition_by, order_by, tuple(frame), unit, tuple(bounds))


def _distance(inside: Cursor) -> Expression:
    start = inside.at
    value = inside.context.read_expression(inside, Precedence.COMPARISON)
    if inside.word not in ("PRECEDING", "FOLLOWING") and inside.words[start] not in PLACEHOLDERS:
        raise inside.unreadable()
    return value


def keys(cursor: Cursor) -> tuple[Expression, ...]:
    """Takes keys with their directions, up to the first word that goes on with none."""
    found = []
    while True:
        found.append(cursor.context.read_expression(cursor))
        if cursor.words[cursor.at] in _AFTER_KEY:
            _skip_direction(cursor)
        if not cursor.take(",") or (not cursor and cursor.context.dialect.trailing_commas):
            return tuple(found)


def _skip_direction(cursor: Cursor) -> None:
    if cursor.peek() in OPERATORS and cursor.take("USING"):
        cursor.skip_all(OPERATORS)
    cursor.take_any(DIRECTIONS)
    if cursor.peek() in ("FIRST", "LAST") and cursor.take("NULLS"):
        cursor.at += 1
    cursor.skip_placeholders()
