"""`WITH`, and which names its CTEs hide."""

from msgspec import Struct

from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.queries import ColumnSpec, Cte, Item, Query, With
from headwater.syntax.context import CteScope
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions.items import item
from headwater.syntax.queries.aliases import column_specs
from headwater.syntax.words import PLACEHOLDERS, STRING, is_word

_STATEMENTS = word_set("DELETE FROM INSERT MERGE SELECT UPDATE")


class _Header(Struct):
    name: Name
    columns: tuple[ColumnSpec, ...]
    body: Cursor
    added: tuple[Name, ...]


def with_query(cursor: Cursor) -> Query:
    """Reads from after the word `WITH`."""
    context = cursor.context
    is_recursive = cursor.peek() != "AS" and (cursor.take("RECURSIVE") or cursor.take("MUTUALLY", "RECURSIVE"))
    headers, values = _headers(cursor)
    scopes = [_scope(header.body, is_recursive) for header in headers]
    visible: dict[str, CteScope] = {}
    if is_recursive or context.dialect.forward_ctes:
        visible = {header.name.key: scope for header, scope in zip(headers, scopes, strict=True)}
    context.ctes.append(visible)
    context.has_ctes = True
    try:
        ctes = []
        for header, scope in zip(headers, scopes, strict=True):
            visible.setdefault(header.name.key, scope)
            query = context.read_query(header.body)
            visible[header.name.key] = scope
            ctes.append(Cte(header.name, query, header.columns, scope.is_recursive, header.added))
        named_values = tuple(map(item, values))
        return _joined(tuple(ctes), context.read_query(cursor), named_values)
    finally:
        context.ctes.pop()


def recursive_cte(cursor: Cursor, name: Name, columns: tuple[ColumnSpec, ...]) -> Cte:
    """Reads the query of a recursive view, which sees the view's own name."""
    scope = _scope(cursor, is_recursive=True)
    cursor.context.ctes.append({name.key: scope})
    cursor.context.has_ctes = True
    query = cursor.context.read_query(cursor)
    return Cte(name, query, columns, scope.is_recursive)


def _joined(ctes: tuple[Cte, ...], query: Query, values: tuple[Item, ...]) -> Query:
    return With(ctes, query, values) if ctes or values else query


def _scope(body: Cursor, is_recursive: bool) -> CteScope:
    """Only a union can be recursive. Without the keyword, its first branch still reads the table of that name."""
    visible_from = body.end
    if (is_recursive or body.context.dialect.implicit_recursion) and body.holds("UNION"):
        outermost = body.find(("UNION",))
        first = outermost if outermost < body.end else body.words.index("UNION", body.at)
        visible_from = body.at if is_recursive else first
    return CteScope(visible_from, range(body.at, body.end))


def _headers(cursor: Cursor) -> tuple[list[_Header], list[Cursor]]:
    context = cursor.context
    headers, values = [], []
    while True:
        if header := _header(cursor):
            headers.append(header)
        elif cursor.word in PLACEHOLDERS and cursor.peek():
            context.hides_sql(cursor.at)
            cursor.at += 1
            cursor.take(",")
            continue
        elif cursor.take_any(("XMLNAMESPACES", "CHANGE_TRACKING_CONTEXT")):
            cursor.skip()
        elif cursor.word == "SESSION" and "=" in (cursor.peek(2), cursor.peek(4)):  # Trino's settings for one query.
            cursor.until(("WITH", *_STATEMENTS))
        elif context.dialect.named_expressions and cursor.word not in _STATEMENTS:
            values.append(cursor.until((",", *_STATEMENTS)))
        else:
            if cursor.previous == "," and cursor.word in _STATEMENTS and not context.dialect.trailing_commas:
                context.broken(cursor.at - 1, "no CTE follows this comma")
            return headers, values
        if not cursor.take(",") and cursor.word not in PLACEHOLDERS:
            if cursor.word in _STATEMENTS or _header(cursor.copy()) is None:
                return headers, values
            context.broken(cursor.at, f"a comma is missing before {context.shown(cursor.at)}")


def _header(cursor: Cursor) -> _Header | None:
    """Takes one CTE, without reading its query."""
    ahead = cursor.copy()
    if ahead.word == "RECURSIVE" and ahead.peek() not in ("AS", "("):
        ahead.at += 1
    word = ahead.word
    if word in ("SELECT", "FROM") or not (is_word(word) or (word == STRING and ahead.context.dialect.string_aliases)):
        return None
    name = ahead.name()
    columns = None if ahead.word == "AS" else _before_as(ahead)
    has_as = ahead.take("AS")
    ahead.skip_all(("NOT", "MATERIALIZED"))
    if ahead.word != "(" or not (has_as or (ahead.opens_query() and not cursor.context.dialect.ctes_need_as)):
        return None
    if columns is not None and not columns:
        cursor.context.missing(columns.at, "a name")
    body = ahead.group()
    header = _Header(name, column_specs(columns) if columns else (), body, _added_columns(ahead))
    cursor.at = ahead.at
    return header


def _before_as(cursor: Cursor) -> Cursor | None:
    """Takes what follows the name of a CTE, and gives its list of columns."""
    columns = cursor.group() if cursor.word == "(" and not cursor.opens_query() else None
    if cursor.take("USING", "KEY"):
        cursor.skip()
    if cursor.take("MAX", "RECURSION", "LEVEL"):
        cursor.skip()
    return columns


def _added_columns(cursor: Cursor) -> tuple[Name, ...]:
    """Takes `SEARCH … SET a` and `CYCLE … SET b … USING c`."""
    added = []
    while cursor.take_any(("SEARCH", "CYCLE")):
        cursor.until(("SET",))
        cursor.expect("SET")
        added.append(cursor.name())
        if cursor.word == "TO":
            cursor.until(("USING", ",", *_STATEMENTS))
        if cursor.take("USING"):
            added.append(cursor.name())
    return tuple(added)
