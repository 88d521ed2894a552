"""Finds where a type ends. Types are kept as text, so nothing more is asked of them."""

from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.reserved import word_set
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import NUMBER

_SECOND_WORDS = {
    "DOUBLE": word_set("PRECISION"),
    "NATIONAL": word_set("CHAR CHARACTER"),
    "SIGNED": word_set("INT INTEGER"),
    "UNSIGNED": word_set("INT INTEGER"),
}


def skip_type(cursor: Cursor) -> None:
    first = cursor.word
    cursor.dotted()
    cursor.take_any(_SECOND_WORDS.get(first, ()))
    cursor.take("VARYING")
    if first == "INTERVAL":
        skip_units(cursor)
    if cursor.word == "(" or (cursor.word == "<" and cursor.context.after[cursor.at] > cursor.at + 1):
        cursor.skip()
    if cursor.word in ("WITH", "WITHOUT") and cursor.peek() in ("TIME", "LOCAL"):
        cursor.at += 1
        cursor.skip_all(("LOCAL", "TIME"))
        cursor.take("ZONE")
    cursor.take("ARRAY")
    while cursor.take("[", "]") or cursor.take("[", NUMBER, "]"):
        pass


def skip_units(cursor: Cursor) -> bool:
    """Passes the `DAY` or `DAY(2) TO SECOND` of an interval."""
    if not cursor.take_any(INTERVAL_UNITS):
        return False
    if cursor.sees("(", NUMBER):
        cursor.skip()
    if cursor.word == "TO" and cursor.peek() in INTERVAL_UNITS:
        cursor.at += 2
        if cursor.sees("(", NUMBER):
            cursor.skip()
    return True
