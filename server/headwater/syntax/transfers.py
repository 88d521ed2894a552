"""Statements that move rows between a table and a file."""

from collections.abc import Sequence

from headwater.model.names import Name, TableName
from headwater.model.queries import FileSource, Insert, Query, Select, TableRef
from headwater.model.statements import Block, Statement
from headwater.model.trees import all_of, column_item
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl import evolution
from headwater.syntax.draft import Draft
from headwater.syntax.unquoting import unquoted
from headwater.syntax.words import STRING

_STREAMS = ("STDIN", "STDOUT", "PSTDIN", "PSTDOUT")


def load(draft: Draft, table: TableName, location: Name | None, columns: tuple[Name, ...] = ()) -> Statement:
    rows = all_of(FileSource(location), location.start) if location else None
    return draft.finish(Insert(TableRef(draft.writes(table)), rows, columns, is_copy=True))


def unload(draft: Draft, rows: Query, location: Name | None) -> Statement:
    return draft.finish(Insert(FileSource(location), rows, is_copy=True) if location else rows)


def read_location(cursor: Cursor) -> Name | None:
    """Passes a path or a stage. A stream or a program has no name."""
    if cursor.take_any((*_STREAMS, "PROGRAM")) or not cursor:
        return None
    start = cursor.start
    text = cursor.string()
    if text is None:
        cursor.advance()
        while cursor.touches and cursor.word != ")":
            cursor.advance()
        text = cursor.script.text[start : cursor.previous_stop]
    return Name(text, text, start, cursor.previous_stop)


def read_copy(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.take("\\")
    cursor.advance()
    if cursor.take("INTO"):
        options, statement = cursor.copy(), _read_copy_into(cursor, draft)
        return [*(change for table in statement.targets for change in evolution.enabled_by(options, table)), statement]
    if cursor.word in ("FROM", "FILES"):  # A whole database, or files as they are.
        return []
    cursor.take("BINARY")
    if cursor.word == "(":
        rows = draft.query(cursor.group())
        return [unload(draft, rows, read_location(cursor) if cursor.take("TO") else None)]
    table = cursor.object_name()
    columns = cursor.names() if cursor.word == "(" else ()
    cursor.until(("FROM", "TO"))
    if cursor.take("TO"):
        return [unload(draft, _rows_of(draft, table, columns), read_location(cursor))]
    if not cursor.take("FROM"):
        raise draft.refusal("COPY has neither FROM nor TO")
    return [load(draft, table, read_location(cursor), columns)]


def _read_copy_into(cursor: Cursor, draft: Draft) -> Statement:
    if cursor.word == STRING or cursor.token.text.startswith("@"):
        location = read_location(cursor)
        cursor.seek("FROM")
        rows = draft.query(cursor.group()) if cursor.word == "(" else _rows_of(draft, cursor.object_name(), ())
        return unload(draft, rows, location)
    table = cursor.object_name()
    columns = cursor.names() if cursor.word == "(" else ()
    cursor.seek("FROM")
    if cursor.word == "(":  # A query over the file, whose own columns have no definition.
        cursor = cursor.group()
        cursor.seek("FROM")
    return load(draft, table, read_location(cursor), columns)


def _rows_of(draft: Draft, table: TableName, columns: tuple[Name, ...]) -> Select:
    source = TableRef(draft.reads(table))
    if not columns:
        return all_of(source, table.last.end)
    return Select(tuple(column_item((column,)) for column in columns), source)


def read_load(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    """`LOAD DATA` of Hive, MySQL and BigQuery. Any other `LOAD` brings in a library."""
    cursor.advance()
    if not cursor.take_any(("DATA", "XML")):
        return []
    cursor.until(("INFILE", "INPATH", "INTO", "OVERWRITE"))
    location = read_location(cursor) if cursor.take_any(("INFILE", "INPATH")) else None
    cursor.until(("INTO", "OVERWRITE"))
    while cursor.take_any(("OVERWRITE", "INTO", "TEMP", "TEMPORARY", "TABLE")):
        pass
    table = cursor.object_name()
    columns: tuple[Name, ...] = ()
    while cursor and cursor.word != "SET":
        if cursor.take("FROM", "FILES"):
            location = _option(cursor.group(), "URIS")
            break
        if cursor.word == "(" and location and cursor.previous != "PARTITION":
            columns = tuple(name for name in cursor.names() if not name.text.startswith("@"))
        else:
            cursor.skip()
    if cursor.take("SET"):
        assigned = [entry.name() for entry in cursor.take_entries()]
        listed = {column.key for column in columns}
        columns += tuple(name for name in assigned if listed and name.key not in listed)
    return [load(draft, table, location, columns)]


def read_bulk_insert(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.take("BULK", "INSERT")
    table = cursor.object_name()
    return [load(draft, table, read_location(cursor) if cursor.take("FROM") else None)]


def read_unload(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    query = cursor.group()
    if query.word == STRING:
        query = unquoted(query.script, [query.token])
    rows = draft.query(query)
    return [unload(draft, rows, read_location(cursor) if cursor.take("TO") else None)]


def read_export(cursor: Cursor, draft: Draft) -> Sequence[Block]:
    cursor.advance()
    if cursor.take("TABLE"):
        rows = _rows_of(draft, cursor.object_name(), ())
        return [unload(draft, rows, read_location(cursor) if cursor.seek("TO") else None)]
    if not cursor.take("DATA") or not cursor.seek("OPTIONS"):
        return []
    location = _option(cursor.group(), "URI")
    cursor.take("AS")
    return [unload(draft, draft.query(cursor), location)]


def _option(options: Cursor, name: str) -> Name | None:
    if not options.seek(name, "="):
        return None
    options.take("[")
    return read_location(options) if options.word == STRING else None
