"""Teradata's phrases in brackets after a value: `hired (DATE, FORMAT 'YY', TITLE 'Start', NAMED since)`."""

from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.queries import Cast, Expression
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import NUMBER, STRING, is_word

_TYPES = word_set("""
    BIGINT BYTE BYTEINT CHAR CHARACTER DATE DEC DECIMAL DOUBLE FLOAT INT INTEGER INTERVAL NUMBER NUMERIC REAL SMALLINT
    TIME TIMESTAMP VARBYTE VARCHAR
""")
_ATTRIBUTES = word_set("CASESPECIFIC CS UC UPPERCASE")
_AFTER_TYPE = _ATTRIBUTES | word_set(
    "CHARACTER DAY FORMAT HOUR MINUTE MONTH NAMED NOT PRECISION SECOND TITLE WITH YEAR"
)


def at_phrases(cursor: Cursor) -> bool:
    if not (cursor.context.dialect.column_phrases and cursor.word == "("):
        return False
    entries = cursor.copy().group().take_entries()
    return bool(entries) and all(map(_is_phrase, entries))


def is_surely_phrases(cursor: Cursor) -> bool:
    """Whether they could be no function's arguments, as a lone `DATE` could."""
    return at_phrases(cursor) and not (cursor.peek() in _TYPES | _ATTRIBUTES and cursor.peek(2) == ")")


def _is_phrase(entry: Cursor) -> bool:
    word, following = entry.word, entry.peek()
    if word in _TYPES:
        return not following or following in _AFTER_TYPE or (following == "(" and entry.peek(2) == NUMBER)
    if word in ("FORMAT", "TITLE"):
        return following == STRING
    return (word == "NAMED" and is_word(following)) or (entry.last in _ATTRIBUTES and len(entry) <= 1 + (word == "NOT"))


def with_phrases(cursor: Cursor, value: Expression, start: int) -> Expression:
    """Takes them. Only a type changes the value."""
    for entry in cursor.group().take_entries():
        if entry.word in _TYPES:
            written = entry.until(("FORMAT", "NAMED", "TITLE")).text
            value = Cast(value, written, *cursor.context.span(start, cursor.at))
    return value


def phrase_alias(item: Cursor) -> Name | None:
    """The name that the last `NAMED` of a select item gives."""
    alias, item = None, item.copy()
    while item:
        item.until(("(",), at_phrases)
        if item and (inside := item.group()).seek("NAMED"):
            alias = inside.name()
    return alias
