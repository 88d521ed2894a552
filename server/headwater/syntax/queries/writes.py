"""What the statements that write rows have in common: targets, assignments and returned rows."""

from collections.abc import Iterator

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.names import Name, TableName
from headwater.model.problems import Reach
from headwater.model.queries import (
    Alias,
    Assignment,
    Binary,
    ColumnRef,
    Condition,
    CteRef,
    DerivedTable,
    FileSource,
    FromItem,
    Item,
    Joined,
    Opaque,
    PassThrough,
    Returning,
    Row,
    Select,
    Subquery,
    TableRef,
    Target,
    With,
)
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import item, select_items
from headwater.syntax.expressions.widths import sized
from headwater.syntax.queries import clauses, sources
from headwater.syntax.words import (
    OPERATORS,
    PLACEHOLDERS,
    STRING,
    TEMPLATED,
    VARIABLE,
    ends_operand,
    is_name,
    starts_operand,
)

RETURNING_WORDS = word_set("OUTPUT RETURN RETURNING THEN")
TAIL_WORDS = RETURNING_WORDS | word_set("LIMIT LOG OPTION ORDER SETTINGS")
_REMOTE_TARGETS = word_set("OPENDATASOURCE OPENQUERY OPENROWSET")
_MODIFIERS = word_set("DELAYED HIGH_PRIORITY IGNORE LOW_PRIORITY QUICK")


def skip_modifiers(cursor: Cursor) -> None:
    """Passes the statement's first word, and the options after it."""
    cursor.at += 1
    cursor.skip_all(_MODIFIERS)
    if cursor.take("OR"):
        cursor.skip()
    if cursor.peek() == "(" and cursor.take("TOP"):
        cursor.skip()
        cursor.take("PERCENT")


def starts_tail(at: Cursor) -> bool:
    """Whether a clause that ends a write starts here. Most of their keywords can also be names."""
    word, following = at.word, at.peek()
    expected = {"THEN": "RETURN", "LOG": "ERRORS", "ORDER": "BY", "OPTION": "("}.get(word)
    if expected:
        return following == expected
    if word == "OUTPUT" and not at.context.dialect.has_output:
        return False
    is_clause = following == "*" or starts_operand(following) or (word == "RETURNING" and following in ("", "WITH"))
    previous = at.previous
    return is_clause and (ends_operand(previous) or previous == "*") and previous != "SET"


def target_name(cursor: Cursor) -> TableName:
    if not cursor:
        cursor.context.missing(cursor.at, "a table")
    if cursor.word == "ONLY" and is_name(cursor.peek()):
        cursor.at += 1
    if cursor.peek() == "(" and cursor.take("ONLY"):
        return cursor.group().object_name()
    name = cursor.object_name()
    cursor.take("*")
    return name


def target(context: ParseContext, name: TableName, alias: Alias | None, source: FromItem | None = None) -> Target:
    """The target, which is noted as written. It may be only the alias of a table in `source`."""
    if source is not None and len(name.parts) == 1 and alias is None:
        for leaf in leaves(source):
            found = getattr(leaf, "alias", None)
            if found and found.name and found.name.key == name.last.key:
                if isinstance(leaf, TableRef):
                    context.targets.append(leaf.name)
                return TableRef(name)
    if context.dialect.writable_ctes and context.names_cte(name, len(context.tokens)):
        return CteRef(name.last, alias)
    context.tables.append(name)
    context.targets.append(name)
    return TableRef(name, alias)


def inline_target(cursor: Cursor, *, has_list: bool = False) -> Target | None:
    """Takes a query in brackets, or a call such as `OPENQUERY(…)`. With `has_list`, the columns to fill may follow."""
    context, ahead = cursor.context, cursor.copy()
    is_function = ahead.peek(2) == "(" and ahead.take("FUNCTION")
    start = ahead.at
    if is_function or (ahead.word in _REMOTE_TARGETS and ahead.peek() == "("):
        ahead.at += 1
    elif not ahead.opens_query():
        return None
    ahead.skip()
    while ahead.take("."):
        ahead.advance()
    found = sources.source(ahead.between(start, ahead.at), is_lateral=False)
    cursor.at = ahead.at
    if not has_list:
        found = sources.with_alias(found, sources.decorated_alias(cursor))
    context.targets += _tables_behind(found)
    return found if isinstance(found, TableRef | DerivedTable | PassThrough) else FileSource()


def _tables_behind(source: FromItem) -> Iterator[TableName]:
    for leaf in leaves(source):
        query = leaf.query if isinstance(leaf, DerivedTable) else None
        query = query.query if isinstance(query, With) else query
        if isinstance(leaf, TableRef):
            yield leaf.name
        elif isinstance(leaf, PassThrough):
            yield from _tables_behind(leaf.source)
        elif isinstance(query, Select) and query.source:
            yield from _tables_behind(query.source)


def leaves(source: FromItem) -> Iterator[FromItem]:
    if isinstance(source, Joined):
        yield from leaves(source.first)
        for join in source.joins:
            yield from leaves(join.source)
    else:
        yield source


def column_list(cursor: Cursor) -> tuple[Name, ...]:
    """Takes the columns to fill. Where names have no qualifiers, a dot leads to a field."""
    return tuple(
        _column_name(entry) for entry in cursor.group().split() if len(entry) > 1 or not entry.skip_placeholders()
    )


def fills_parts(cursor: Cursor) -> bool:
    """Whether the list of columns that is here names a field or an element."""
    entries = cursor.copy().group().split() if cursor.word == "(" and cursor.context.dialect.inserts_into_fields else []
    return any(len(entry) > 1 for entry in entries)


def _column_name(entry: Cursor) -> Name:
    if entry.word == STRING:
        return entry.name()
    return entry.dotted()[0 if entry.context.dialect.inserts_into_fields else -1]


def assignments(cursor: Cursor) -> tuple[Assignment, ...]:
    found: list[Assignment] = []
    if not cursor:
        cursor.context.missing(cursor.at, "an assignment")
    for entry in cursor.split():
        found += _assignments(entry)
    return tuple(found)


def _assignments(entry: Cursor) -> list[Assignment]:
    context = entry.context
    if entry.find(("=", ":=")) == entry.end and (entry.skip_placeholders() or entry.last != ")"):
        if entry:
            context.missing(entry.end, "a value")
        return []
    if context.dialect.has_collections and entry.take("ROW", "="):
        return [Assignment((), item(entry), is_whole_row=True)]
    if entry.word == "(":
        columns = tuple(ColumnRef(tuple(column.dotted())) for column in entry.group().split())
        entry.expect("=")
        return _row_assignments(columns, entry)
    if entry.word == VARIABLE and entry.peek() != ".":  # `@v = x`, or `@v = column = x`.
        entry.until(("=",))
        entry.at += 1
        if entry.peek() != "=":
            return [Assignment((), item(entry))]
    start = entry.at
    parts = entry.dotted()
    if entry.is_group:  # A method that changes the column, such as `doc.modify(…)`.
        return [Assignment((ColumnRef(tuple(parts[:-1] or parts)),), item(entry.between(start, entry.end)))]
    column = ColumnRef(tuple(parts))
    if entry.previous in (*PLACEHOLDERS, TEMPLATED):
        context.gap(entry.at - 1, Reach.NAMES, "a placeholder names the column that is set")
    path = entry.until(("=", ":="))
    entry.at += 1
    value = item(entry)
    value = replace(value, value=sized(value.value, 1)) if type(value.value) is Subquery else value
    if path.word in OPERATORS:  # As in `+=`.
        span = parts[0].start, value.end
        value = Item(Binary((path.word,), (column, value.value), *span), *span)
    elif path:  # A part of the column.
        operands = expressions.value(entry.between(start, path.end)), value.value
        value = Item(Opaque(value.start, value.end, operands), value.start, value.end)
    return [Assignment((column,), value, fills_part=bool(path) and path.word not in OPERATORS)]


def _row_assignments(columns: tuple[ColumnRef, ...], value: Cursor) -> list[Assignment]:
    row = value.copy()
    row.take("ROW")
    if row.is_group and not row.opens_query() and len(cells := row.group().split()) == len(columns):
        return [Assignment((column,), item(cell)) for column, cell in zip(columns, cells, strict=True)]
    return [Assignment(columns, item(value))]


def where(cursor: Cursor) -> Condition | None:
    """Takes the `WHERE`, and the `ORDER BY` that picks rows for a `LIMIT`."""
    found = None
    if cursor.take("WHERE"):
        test = cursor.until(TAIL_WORDS, starts_tail)
        found = None if test.sees("CURRENT", "OF") else expressions.condition(test)
    if cursor.take("ORDER", "BY"):
        keys = cursor.until(TAIL_WORDS, starts_tail)
        found = expressions.both(found, Condition(Row(clauses.sort_keys(keys), *keys.span), *keys.span))
    return found


def output(cursor: Cursor, stops: frozenset[str]) -> Returning | None:
    """Takes T-SQL's `OUTPUT` clauses. Of two, the one that fills a table counts."""
    found = None
    while cursor.word == "OUTPUT" and cursor.context.dialect.has_output:
        cursor.at += 1
        items = select_items(cursor.until(stops | {"INTO", "OUTPUT"}, lambda at: at.previous != "AS"))
        returning = Returning(items)
        if cursor.take("INTO"):
            name = cursor.table_name()
            target(cursor.context, name, None)
            has_columns = cursor.word == "(" and not cursor.opens_query()
            returning = Returning(items, name, column_list(cursor) if has_columns else ())
        found = found or returning
    return found


def tail(cursor: Cursor) -> Returning | None:
    """Takes all that is left, and gives its `RETURNING`."""
    returning = output(cursor, frozenset({"OPTION"}))
    cursor.skip_placeholders()
    while cursor:
        word = cursor.take_any(TAIL_WORDS)
        if not word:
            raise cursor.unreadable()
        if word == "THEN":
            cursor.at += 1
        if word == "RETURNING" and cursor.take("WITH"):
            cursor.context.gap(cursor.at, Reach.NAMES, "other names for OLD and NEW are not followed")
            cursor.skip()
        body = cursor.until(TAIL_WORDS, starts_tail)
        if word in RETURNING_WORDS:
            returning = Returning(select_items(body.until(("INTO", "BULK"))))
    return returning
