"""A declared type, with the fields of its structs and their comments."""

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.queries import ColumnSpec
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.tags import option_tags
from headwater.syntax.words import is_identifier

_AFTER_TYPE = word_set(
    ":= = AFTER ALIAS AS AUTO_INCREMENT AUTOINCREMENT CHARSET CHECK CODEC COLLATE COMMENT COMPRESSION CONSTRAINT "
    "DEFAULT DISTKEY ENCODE ENCRYPT EPHEMERAL FILESTREAM FIRST FOREIGN GENERATED HIDDEN IDENTITY INDEX INVISIBLE KEY "
    "MASK MASKED MASKING MATERIALIZED NOT NULL ON OPTIONS PRIMARY REFERENCES ROWGUIDCOL SORTKEY SPARSE STORAGE TAG TTL "
    "UNIQUE USING VISIBLE"
)
_MAY_END_TYPE = _AFTER_TYPE | {"CHARACTER", "WITH"}
_STRUCTS = word_set("NESTED OBJECT RECORD ROW STRUCT TUPLE")
_WRAPPERS = word_set("ARRAY LIST NULLABLE")


def read_type(cursor: Cursor, name: Name) -> ColumnSpec:
    first = cursor.copy()
    while cursor.at < cursor.end and not (cursor.words[cursor.at] in _MAY_END_TYPE and _ends_type(cursor)):
        cursor.skip()
    if cursor.at == first.at:
        return ColumnSpec(name)
    written = " ".join(cursor.context.source(first.at, cursor.at).split())
    return ColumnSpec(name, written, "", read_fields(first))


def read_description(options: Cursor) -> str:
    """The description in the inside of `OPTIONS (…)`."""
    return (options.seek("DESCRIPTION", "=") and options.string()) or ""


def _ends_type(cursor: Cursor) -> bool:
    word = cursor.word
    if word == "COLLATE":
        return not cursor.context.dialect.typed_collations
    if word == "WITH":
        return cursor.peek() not in ("TIME", "LOCAL")
    return (word in _AFTER_TYPE and cursor.previous != ".") or cursor.sees("CHARACTER", "SET")


def read_fields(cursor: Cursor) -> tuple[ColumnSpec, ...]:
    word = cursor.advance()
    if (word not in _STRUCTS and word not in _WRAPPERS) or cursor.word not in ("(", "<"):
        return ()
    inside = cursor.group()
    if word in _WRAPPERS:
        return read_fields(inside)
    fields = []
    for entry in inside.take_entries():
        if not is_identifier(entry.word) or entry.peek() in ("(", "<") or not entry.peek():
            return ()  # Its fields have no names.
        fields.append(read_field(entry))
    return tuple(fields)


def read_field(entry: Cursor) -> ColumnSpec:
    name = entry.name()
    entry.take(":")
    field = read_type(entry, name)
    entry.until(("COMMENT", "OPTIONS"))
    return read_annotation(entry, field)


def read_annotation(cursor: Cursor, column: ColumnSpec) -> ColumnSpec:
    """Gives the column what a `COMMENT` or an `OPTIONS` says."""
    if cursor.advance() != "OPTIONS":
        cursor.take("=")
        return replace(column, comment=cursor.string() or column.comment)
    if cursor.word != "(":
        return column
    options = cursor.group()
    comment = read_description(options.copy()) or column.comment
    return replace(column, comment=comment, tags=column.tags + option_tags(options))
