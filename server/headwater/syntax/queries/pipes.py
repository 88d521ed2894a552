"""The pipe syntax of BigQuery and Spark, lowered to the nested queries that it stands for."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from headwater.model.names import Name
from headwater.model.problems import Gap, Reach
from headwater.model.queries import (
    Alias,
    Branch,
    CteRef,
    DerivedTable,
    FromItem,
    Item,
    Join,
    Joined,
    JoinKind,
    Position,
    Query,
    Renaming,
    Select,
    SetOperation,
    Star,
    TableRef,
)
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import SET_OPERATORS, Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import item, select_items
from headwater.syntax.expressions.references import column_ref
from headwater.syntax.faults import Unparsable, unanalysed
from headwater.syntax.queries import aliases, clauses, joins, writes
from headwater.syntax.queries.selects import implied_star, select
from headwater.syntax.words import is_word


def find_pipe(cursor: Cursor) -> int:
    return cursor.find(("|",), lambda at: at.peek() == ">" and is_word(at.peek(2)))


def piped(cursor: Cursor, read_operator: Callable[[Cursor], Branch]) -> Query:
    """Reads a query and the steps that follow it. `read_operator` takes a set operator."""
    head = cursor.cut(find_pipe(cursor))
    star = implied_star(head, head.at)
    if clauses.find_clause(head.between(head.at + 1, head.end)) == head.end and head.take("FROM"):
        source = joins.joined(head)
        head.finish()
    else:
        is_table = head.word in ("TABLE", "VALUES")
        query = cursor.context.read_query(head)
        source = query.source if is_table and isinstance(query, Select) and query.source else DerivedTable(query)
    while cursor.take("|", ">"):
        step = cursor.cut(find_pipe(cursor))
        star = implied_star(step, step.at)
        if step.word in SET_OPERATORS or (step.peek() in SET_OPERATORS and step.peek(2) in ("ALL", "DISTINCT")):
            source = _combined(Select((star,), source), read_operator(step), step)
        elif step.word in ("DROP", "RENAME", "SET"):
            source = _changed(source, star, step, cursor)
        else:
            source = _after(source, star, step)
    if isinstance(source, DerivedTable) and source.alias is None:
        return source.query
    return Select((star,), source)


def _after(source: FromItem, star: Item, step: Cursor) -> FromItem:
    if step.word == "SELECT":
        return DerivedTable(select(step, source))
    if step.take("AGGREGATE"):
        return DerivedTable(_aggregated(source, step))
    if step.take_any(("EXTEND", "WINDOW")):
        return _beside(source, Select(select_items(step)))
    if step.take("WHERE"):
        return _beside(source, Select((), where=(expressions.condition(step),)))
    if step.word in clauses.SORTS:
        sorts = (body for word, body in clauses.cut_clauses(step) if word in clauses.SORTS)
        keys = tuple(key for body in sorts for key in clauses.sort_keys(body) if not isinstance(key, Position))
        return _beside(source, Select((), order_by=keys))
    if step.take("DISTINCT"):
        return DerivedTable(Select((star,), source, is_distinct=True), _only_alias(source))
    if step.word == "AS":
        return DerivedTable(Select((star,), source), aliases.alias(step))
    if step.word in ("LIMIT", "OFFSET", "TABLESAMPLE"):
        return source
    source = joins.joined(step, source)
    step.finish()
    return source


def _beside(source: FromItem, query: Select) -> FromItem:
    """A step that keeps the tables' names is a lateral query, which sees them and adds its own columns."""
    join = Join(JoinKind.INNER, DerivedTable(query, is_lateral=True))
    if isinstance(source, Joined) and source.alias is None:
        return replace(source, joins=(*source.joins, join))
    return Joined(source, (join,))


def _aggregated(source: FromItem, step: Cursor) -> Select:
    measures = _undirected_items(step.until(("GROUP",)))
    step.skip_all(("GROUP", "AND", "ORDER", "BY"))
    if step.word in ("ROLLUP", "CUBE") and step.peek() == "(":
        step.at += 1
    keys = _undirected_items(step.group() if step.is_group else step)
    keys = [_input_column(key, step.context) for key in keys]
    return Select(
        (*keys, *measures), source, group_by=tuple(Position(n + 1, k.start, k.start) for n, k in enumerate(keys))
    )


def _undirected_items(cursor: Cursor) -> list[Item]:
    return [item(entry.until(("ASC", "DESC"))) for entry in cursor.split()]


def _input_column(key: Item, context: ParseContext) -> Item:
    """Here a number counts the columns of the input."""
    text = context.text[key.start : key.end]
    if not text.isdecimal():
        return key
    context.gaps.append(Gap(key.start, key.end, Reach.NAMES, "the name of the column at this position is not known"))
    return Item(Position(int(text[:9]), key.start, key.end, is_input=True), key.start, key.end)


def _combined(first: Query, operator: Branch, step: Cursor) -> FromItem:
    entries = step.split() if step.word == "(" else [step]
    branches = tuple(replace(operator, query=step.context.read_query(entry)) for entry in entries)
    return DerivedTable(SetOperation(first, branches))


def _changed(source: FromItem, everything: Item, step: Cursor, later: Cursor) -> FromItem:
    """`DROP`, `RENAME` and `SET`, which are the modifiers of a star."""
    context, word = step.context, step.word
    step.at += 1
    star, entries = Star(everything.start, everything.end), step.split()
    if word == "DROP":
        star = replace(star, exclude=tuple(map(column_ref, entries)))
    elif word == "RENAME":
        star = replace(star, rename=tuple(Renaming(entry.name(), context.name(entry.end - 1)) for entry in entries))
    else:
        star = replace(star, replace=tuple(map(_assigned, entries)))
    alias = _only_alias(source)
    lost = set() if alias else {name.key for name in _table_names(source)}
    for at in range(later.at, later.end):
        if context.words[at + 1] == "." and context.name(at).key in lost:
            message = f"a table's name is not followed past {word} once tables are joined"
            context.skipped(Unparsable(unanalysed(*context.span(at, at + 1), message)))
    return DerivedTable(Select((replace(everything, value=star),), source), alias)


def _assigned(entry: Cursor) -> Item:
    name = entry.name()
    entry.expect("=")
    return replace(item(entry), alias=name)


def _table_names(source: FromItem) -> list[Name]:
    names = []
    for leaf in writes.leaves(source):
        alias = getattr(leaf, "alias", None)
        if alias and alias.name:
            names.append(alias.name)
        elif isinstance(leaf, TableRef | CteRef):
            names.append(leaf.name if isinstance(leaf, CteRef) else leaf.name.last)
    return names


def _only_alias(source: FromItem) -> Alias | None:
    names = _table_names(source)
    return Alias(replace(names[0], start=names[0].end)) if len(names) == 1 else None
