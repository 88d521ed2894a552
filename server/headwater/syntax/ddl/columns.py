"""The definition of one column, and lists of them."""

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.queries import ColumnSpec, Condition
from headwater.model.statements import ColumnUse
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.constraints import read_reference, use_of
from headwater.syntax.ddl.tags import TAG_WORDS, read_tags
from headwater.syntax.ddl.types import read_annotation, read_type
from headwater.syntax.draft import Draft
from headwater.syntax.words import NUMBER, STRING, UNCLOSED, is_sign

_AFTER_FORMULA = word_set("PERSISTED STORED VIRTUAL CODEC COMMENT TTL CONSTRAINT PRIMARY UNIQUE AFTER FIRST")
_AFTER_DEFAULT = word_set("CHECK COLLATE CONSTRAINT NOT NULL PRIMARY REFERENCES UNIQUE")
_CONSTRAINTS = word_set("AUTO_INCREMENT AUTOINCREMENT CHECK DISTKEY IDENTITY KEY REFERENCES ROWGUIDCOL SORTKEY UNIQUE")
_SERIALS = word_set("BIGSERIAL SERIAL SERIAL2 SERIAL4 SERIAL8 SMALLSERIAL")
_PLAIN_DEFAULTS = word_set("CURRENT_DATE CURRENT_TIMESTAMP FALSE TRUE") | {NUMBER, STRING}


def read_column(cursor: Cursor, draft: Draft, uses: list[ColumnUse]) -> ColumnSpec:
    """Reads up to the end, or to `FIRST` or `AFTER`. The column's own constraints are added to `uses`."""
    name = cursor.name()
    while cursor.take("."):  # A part of a nested column.
        part = cursor.name()
        name = Name(f"{name.text}.{part.text}", f"{name.key}.{part.key}", name.start, part.end)
    cursor.take(":")
    is_constrained = cursor.word in _SERIALS
    column = read_type(cursor, name)
    while (word := cursor.word) not in ("", "FIRST", "AFTER"):
        if word in ("NOT", "NULL"):
            cursor.at += 1
            continue
        is_constrained |= word in _CONSTRAINTS and cursor.previous != "PRIMARY"
        column = _read_option(cursor, column, draft, uses)
    return replace(column, is_constrained=True) if is_constrained else column


def read_column_list(columns: Cursor, draft: Draft) -> tuple[ColumnSpec, ...]:
    return tuple(read_column(entry, draft, []) for entry in columns.take_entries())


def default_of(column: Name, cursor: Cursor, draft: Draft) -> list[ColumnUse]:
    """A default is kept only for its type to be checked, and only if it is a constant or the time."""
    if not cursor.script.dialect.ddl_assigns:
        return []
    value = cursor.copy().until(_AFTER_DEFAULT)
    is_plain = (len(value) == 1 and value.word in _PLAIN_DEFAULTS) or (len(value) == 3 and value.sees("NOW", "(", ")"))
    return [replace(each, fills=column.key) for each in use_of("default", value, draft)] if is_plain else []


def _read_option(cursor: Cursor, column: ColumnSpec, draft: Draft, uses: list[ColumnUse]) -> ColumnSpec:
    word = cursor.word
    if word in ("COMMENT", "OPTIONS"):
        return read_annotation(cursor, column)
    if word in TAG_WORDS:
        return replace(column, tags=column.tags + read_tags(cursor))
    if word == UNCLOSED:
        raise draft.refusal("a quote is not closed")
    cursor.skip()
    if word in ("AS", "MATERIALIZED", "ALIAS") and cursor.word != "IDENTITY":
        return _read_formula(cursor, column, draft, is_hidden=word != "AS")
    if word == "IDENTITY":
        return replace(column, is_automatic=cursor.script.dialect.identity_is_skipped)
    if word == "PRIMARY":
        return replace(column, is_key=True)
    if word in ("HIDDEN", "INVISIBLE", "EPHEMERAL"):
        return replace(column, is_hidden=True, is_automatic=True)
    if word == "REFERENCES":
        uses += read_reference(cursor, draft)
    elif word == "CHECK" and cursor.word == "(":
        uses += use_of("check", cursor.group(), draft)
    elif word == "DEFAULT" and cursor.word not in ("AS", "ON"):
        uses += default_of(column.name, cursor, draft)
        cursor.skip()
    elif word == "CONSTRAINT":
        cursor.skip()
    return column


def _read_formula(cursor: Cursor, column: ColumnSpec, draft: Draft, *, is_hidden: bool) -> ColumnSpec:
    if cursor.word in ("ROW", "TRANSACTION_ID", "SEQUENCE_NUMBER") and cursor.peek() in ("START", "END", "BEGIN"):
        return column
    ahead = cursor.copy()
    ahead.skip()
    is_bracketed = cursor.word == "(" and not is_sign(ahead.word)
    item = draft.optional_item(cursor.group() if is_bracketed else cursor.until(_AFTER_FORMULA))
    computed = Condition(item.value, item.start, item.end) if item else None
    return replace(column, computed=computed, is_hidden=is_hidden, is_automatic=item is None)
