"""`INSERT` in every form."""

from msgspec.structs import replace

from headwater.dialects.forms import Form
from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.problems import Reach
from headwater.model.queries import (
    Alias,
    Condition,
    DerivedTable,
    FileSource,
    FromItem,
    Insert,
    Item,
    MultiInsert,
    Partition,
    Query,
    Select,
    Upsert,
    Values,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import item
from headwater.syntax.queries import aliases, joins, writes
from headwater.syntax.queries.selects import implied_star, select
from headwater.syntax.words import PLACEHOLDERS, STRING, ends_operand, is_name

_QUERY_WORDS = word_set("DEFAULT FROM SELECT TABLE VALUE VALUES WITH (")
_NOT_ALIASES = _QUERY_WORDS | word_set("BY FORMAT MAP OUTPUT OVERRIDING PARTITION REDUCE REPLACE SET SETTINGS")
_AFTER_ROWS = (writes.TAIL_WORDS - {"LIMIT", "ORDER", "SETTINGS"}) | {"ON"}


def starts_insert(at: Cursor) -> bool:
    return at.peek() in ("INTO", "OVERWRITE")


def insert(cursor: Cursor, shared_source: FromItem | None = None) -> Query:
    writes.skip_modifiers(cursor)
    cursor.take("OVERWRITE")
    if cursor.word == "WHEN" or (cursor.word in ("ALL", "FIRST") and cursor.peek() in ("INTO", "WHEN")):
        return _conditional_inserts(cursor)
    head = _head(cursor)
    returning = writes.output(cursor, _QUERY_WORDS - {"("})
    rows = cursor.until(_AFTER_ROWS, _ends_rows)
    row_alias = _cut_row_alias(rows)
    if rows.take("SET"):
        head = _assigned(head, rows)
    elif shared_source is not None:
        head = replace(head, query=select(rows, shared_source))
    elif rows.sees("DEFAULT", "VALUES"):
        head = replace(head, takes_defaults=True)
        if head.columns:
            cursor.context.uses(Form.DEFAULTS_WITH_COLUMNS, rows.at)
    elif not (cursor.context.dialect.rows_may_follow and (len(rows) == 1 or rows.word == "FORMAT")):
        head = replace(head, query=cursor.context.read_query(rows))
    upsert = _upsert(cursor, row_alias)
    return replace(head, upsert=upsert, returning=writes.tail(cursor) or returning)


def _ends_rows(at: Cursor) -> bool:
    if at.word == "ON":
        return at.sees("ON", "DUPLICATE", "KEY") or (
            at.peek() == "CONFLICT" and at.peek(2) in ("(", "DO", "ON", "WHERE")
        )
    return at.word != "OUTPUT" and writes.starts_tail(at)


def _head(cursor: Cursor) -> Insert:
    """All before the rows."""
    context = cursor.context
    cursor.take("WITH", "SCHEMA", "EVOLUTION")
    cursor.take("INTO")
    if cursor.take("LOCAL", "DIRECTORY") or (
        cursor.peek() in (STRING, "USING", *PLACEHOLDERS) and cursor.take("DIRECTORY")
    ):
        location = cursor.name() if cursor.word != "USING" else None
        cursor.until(("SELECT", "FROM", "WITH", "VALUES", "REDUCE"), lambda at: at.peek() != "SERDEPROPERTIES")
        return Insert(FileSource(location), None)
    if cursor.word == "TABLE" and is_name(cursor.peek()) and cursor.peek() != "VALUES":
        cursor.at += 1
    inline = writes.inline_target(cursor, has_list=True)
    name = None if inline else writes.target_name(cursor)
    has_alias = cursor.take("AS") and cursor.word not in _QUERY_WORDS
    has_alias |= is_name(cursor.word) and cursor.word not in _NOT_ALIASES and cursor.word not in PLACEHOLDERS
    alias = Alias(cursor.name()) if has_alias else None
    target = writes.target(context, name, alias) if name else replace(inline or FileSource(), alias=alias)
    return _options(cursor, Insert(target, None))


def _options(cursor: Cursor, head: Insert) -> Insert:
    while True:
        if cursor.word == "(" and not cursor.opens_query() and not head.columns:
            head = replace(head, fills_parts=writes.fills_parts(cursor))
            head = replace(head, columns=writes.column_list(cursor) if cursor.peek() != "*" else _all_columns(cursor))
        elif cursor.take("PARTITION") and cursor.word == "(":
            head = replace(head, partitions=_partitions(cursor.group()))
        elif cursor.take("BY", "NAME"):
            head = replace(head, by_name=True)
        elif cursor.peek() == "(" and cursor.take_any(("WITH", "OPTIONS")):
            cursor.skip()
        elif cursor.take("OVERRIDING"):
            cursor.at = min(cursor.at + 2, cursor.end)
        elif cursor.peek(2) != "AS" and is_name(cursor.peek(2)) and cursor.take("WITH", "LABEL"):
            cursor.at += 1
        elif cursor.take("REPLACE"):
            _skip_replaced_rows(cursor)
        elif cursor.take("SETTINGS"):
            cursor.until(("SELECT", "VALUES", "WITH", "TABLE", "FORMAT"))
        elif not (cursor.take("BY", "POSITION") or cursor.take("IF", "NOT", "EXISTS")):
            return head


def _skip_replaced_rows(cursor: Cursor) -> None:
    """Passes the test of `REPLACE ON`, `USING` or `WHERE`. The query after it may have brackets and an alias."""
    starts = ("SELECT", "VALUES", "WITH", "TABLE", "(")
    cursor.until(
        starts,
        lambda at: at.word != "(" or (at.opens_query() and ends_operand(at.previous) and at.previous != "EXISTS"),
    )
    if cursor.word == "(":
        rest = cursor.copy()
        rest.skip()
        query_end = rest.at
        if aliases.alias(rest) and not rest:
            cursor.end = query_end


def _all_columns(cursor: Cursor) -> tuple[Name, ...]:
    """ClickHouse's `(*)`, which may leave some out."""
    if len(inside := cursor.group()) > 1:
        cursor.context.gap(inside.at, Reach.NAMES, "it is not known which columns this list leaves out")
    return ()


def _partitions(cursor: Cursor) -> tuple[Partition, ...]:
    if not cursor.context.dialect.partition_columns:
        return ()
    return tuple(
        Partition(entry.name(), item(entry) if entry.take("=") else None)
        for entry in cursor.split()
        if len(entry) > 1 or not entry.skip_placeholders()
    )


def _assigned(head: Insert, cursor: Cursor) -> Insert:
    """MySQL's `INSERT … SET`."""
    assignments = [assignment for assignment in writes.assignments(cursor) if assignment.columns]
    columns = tuple(assignment.columns[0].parts[-1] for assignment in assignments)
    return replace(head, columns=columns, query=Values((tuple(assignment.value for assignment in assignments),)))


def _cut_row_alias(rows: Cursor) -> Alias | None:
    """Takes MySQL's `AS new (a, b)` off the end."""
    if rows.word not in ("VALUES", "VALUE", "SET") or rows.words[rows.end] != "ON":
        return None
    alias = rows.between(rows.find(("AS",)), rows.end)
    rows.end = alias.at
    return aliases.alias(alias)


def _upsert(cursor: Cursor, row_alias: Alias | None) -> Upsert | None:
    if cursor.take("ON", "DUPLICATE", "KEY", "UPDATE"):
        return Upsert((), writes.assignments(cursor.until(writes.TAIL_WORDS, writes.starts_tail)), None, row_alias)
    upsert = None
    while cursor.take("ON", "CONFLICT"):  # SQLite allows several.
        upsert = _on_conflict(cursor.until(_AFTER_ROWS, _ends_rows), upsert or Upsert())
    return upsert


def _on_conflict(cursor: Cursor, earlier: Upsert) -> Upsert:
    keys = list(earlier.keys)
    if cursor.sees("DO", "UPDATE"):
        cursor.context.uses(Form.UPSERT_WITHOUT_TARGET, cursor.at)
    for entry in cursor.group().split() if cursor.word == "(" else ():
        order = entry.find(("ASC", "DESC", "NULLS"), lambda at: at.word != "NULLS" or at.peek() in ("FIRST", "LAST"))
        if order < entry.end:
            cursor.context.uses(Form.SORTED_CONFLICT_KEY, order)
        keys.append(item(entry.cut(order).until(("COLLATE",))).value)  # An operator class reads as an alias.
    if cursor.take("WHERE"):
        keys.append(expressions.value(cursor.until(("DO",))))
    cursor.until(("DO",))
    assignments = writes.assignments(cursor.until(("WHERE",))) if cursor.take("DO", "UPDATE", "SET") else ()
    return Upsert(tuple(keys), earlier.assignments + assignments, writes.where(cursor) or earlier.where)


def hive_multi_insert(cursor: Cursor) -> Query:
    """`FROM source INSERT … SELECT … INSERT … SELECT …`."""
    cursor.expect("FROM")
    items = cursor.until(("INSERT",), starts_insert)
    source = joins.joined(items)
    items.finish()
    inserts = []
    while cursor:
        start = cursor.at
        cursor.at += 1
        cursor.until(("INSERT",), starts_insert)
        inserts.append(insert(cursor.between(start, cursor.at), source))
    return MultiInsert(tuple(each for each in inserts if isinstance(each, Insert)))


def _conditional_inserts(cursor: Cursor) -> Query:
    """`INSERT ALL` and `INSERT FIRST`."""
    context = cursor.context
    is_first = cursor.take_any(("ALL", "FIRST")) == "FIRST"
    branches: list[tuple[Insert, tuple[Item, ...], tuple[Condition, ...]]] = []
    earlier: list[Condition] = []
    tests: tuple[Condition, ...] = ()
    while word := cursor.take_any(("WHEN", "ELSE", "INTO")):
        if word == "WHEN":
            earlier.append(expressions.condition(cursor.until(("THEN",), lambda at: at.peek() == "INTO")))
            cursor.expect("THEN")
            tests = tuple(earlier if is_first else earlier[-1:])
        elif word == "ELSE":
            tests = tuple(earlier)
        else:
            star = implied_star(cursor, cursor.at - 1)
            head = _head(cursor)
            branches.append(
                (head, tuple(map(item, cursor.group().split())) if cursor.take("VALUES") else (star,), tests)
            )
    source = DerivedTable(context.read_query(cursor))
    return MultiInsert(tuple(replace(head, query=Select(items, source, tests)) for head, items, tests in branches))
