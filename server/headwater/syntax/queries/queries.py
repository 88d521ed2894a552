"""Whole queries: set operations, and the kinds of query between their operators."""

from collections.abc import Callable

from msgspec.structs import replace

from headwater.base.suggest import one_edit_away
from headwater.dialects.forms import Form
from headwater.dialects.reserved import word_set
from headwater.model.problems import Reach
from headwater.model.queries import (
    Branch,
    DerivedTable,
    Expression,
    FileSource,
    FromItem,
    Item,
    Opaque,
    Query,
    Select,
    SetOperation,
    SetOperator,
    Values,
)
from headwater.model.trees import reads_nothing
from headwater.syntax.cursor import DESCRIPTIONS, SET_OPERATORS, Cursor
from headwater.syntax.expressions import literals
from headwater.syntax.expressions.items import item
from headwater.syntax.queries import (
    aliases,
    clauses,
    ctes,
    descriptions,
    inserts,
    joins,
    pipes,
    pivots,
    sources,
    updates,
)
from headwater.syntax.queries.selects import implied_star, select
from headwater.syntax.words import LITERALS, PLACEHOLDERS, is_word

_WRITES = {
    "INSERT": inserts.insert,
    "REPLACE": inserts.insert,
    "UPSERT": inserts.insert,
    "UPDATE": updates.update,
    "DELETE": updates.delete,
    "MERGE": updates.merge,
}
_PIVOTS: dict[str, Callable[[FromItem, Cursor], FromItem]] = {
    **dict.fromkeys(("PIVOT", "PIVOT_WIDER"), pivots.pivot_statement),
    **dict.fromkeys(("UNPIVOT", "PIVOT_LONGER"), pivots.unpivot_statement),
}
_OPERATOR_PREFIXES = word_set("FULL INNER LEFT OUTER")
_BRANCH_STARTS = word_set("SELECT WITH FROM VALUES TABLE ALL DISTINCT BY CORRESPONDING STRICT") | PLACEHOLDERS
_SLIPS_OF_SELECT = frozenset(one_edit_away("select"))
_NO_QUERY = Select(())
_BOUNDARIES = SET_OPERATORS | PLACEHOLDERS | {";"}
_PARTINGS = _BOUNDARIES | {"|"}


def query(cursor: Cursor) -> Query:
    while cursor.last == ";":
        cursor.end -= 1
    word = cursor.word
    if word == "SELECT" and _PARTINGS.isdisjoint(cursor.context.present):
        return select(cursor)
    if word in PLACEHOLDERS:
        start = cursor.at
        cursor.skip_placeholders()
        if cursor.take(",") or cursor.peek() == "AS":  # It opened a list of CTEs.
            return ctes.with_query(cursor)
        if not (cursor.starts_query() or cursor.word in _WRITES):
            cursor.at = start
    if cursor.word in ("LOCK", "LOCKING") and cursor.holds("FOR"):  # Teradata's, which changes no row.
        cursor.until(("SELECT", "WITH", "("))
    word = cursor.word
    if cursor.take("WITH"):
        return ctes.with_query(cursor)
    if word in _WRITES:
        return _WRITES[word](cursor)
    if word == "FROM" and cursor.find(("INSERT",), inserts.starts_insert) < cursor.end:
        return inserts.hive_multi_insert(cursor)
    if cursor.holds("|") and pipes.find_pipe(cursor) < cursor.end:
        return pipes.piped(cursor, _operator)
    stop = _find_operator(cursor)
    return _branch(cursor) if stop == cursor.end else _set_operation(cursor, stop)


# Set operations


def _is_operator(at: Cursor) -> bool:
    word, previous, following = at.word, at.previous, at.peek()
    if word in PLACEHOLDERS:  # Between two queries it can only be an operator.
        return following == "SELECT"
    if word == ";":
        raise at.unreadable()
    if previous in ("MULTISET", "AS", "::"):
        return False
    if following == "(":
        return word in ("UNION", "INTERSECT") or at.words[at.at + 2] in (
            "(",
            "SELECT",
            "WITH",
            "VALUES",
            "FROM",
            "TABLE",
        )
    if following == "FROM" or following in PLACEHOLDERS:
        return word != "MINUS" and previous != "*"
    return (following in _BRANCH_STARTS and (following != "STRICT" or previous != "*")) or (
        word == "UNION" and not following
    )


def _find_operator(cursor: Cursor) -> int:
    if _BOUNDARIES.isdisjoint(cursor.context.present):
        return cursor.end
    stop = cursor.find(_BOUNDARIES, _is_operator)
    while cursor.at < stop < cursor.end and cursor.words[stop - 1] in _OPERATOR_PREFIXES:
        stop -= 1
    return stop


def _operator(cursor: Cursor) -> Branch:
    """Takes an operator. The branch has no query yet."""
    context, start = cursor.context, cursor.at
    cursor.skip_all(_OPERATOR_PREFIXES)
    prefixes = cursor.words[start : cursor.at]
    is_hidden = cursor.skip_placeholders()
    word = "UNION" if is_hidden else cursor.take_any(SET_OPERATORS)
    keeps_duplicates = cursor.take_any(("ALL", "DISTINCT")) == "ALL"
    is_strict = cursor.take("STRICT")
    corresponds = cursor.take("CORRESPONDING")
    by_name = cursor.take("BY", "NAME") or corresponds
    columns = cursor.names() if by_name and cursor.take_any(("BY", "ON")) else ()
    only_shared = "INNER" in prefixes or (corresponds and not prefixes and not is_strict)
    operator = SetOperator("EXCEPT" if word == "MINUS" else word)
    only_left = by_name and ("LEFT" in prefixes or (operator is SetOperator.EXCEPT and not (prefixes or only_shared)))
    span = context.span(start, cursor.at)
    return Branch(operator, _NO_QUERY, *span, keeps_duplicates or is_hidden, by_name, only_shared, only_left, columns)


def _set_operation(cursor: Cursor, stop: int) -> Query:
    dialect = cursor.context.dialect
    first = _inner_branch(cursor.cut(stop))
    branches: list[Branch] = []
    order_by: tuple[Expression, ...] = ()
    while cursor:
        operator = _operator(cursor)
        if cursor.peek() == "SELECT":
            cursor.skip_placeholders()
        part = cursor.rest() if cursor.word == "WITH" else cursor.cut(_find_operator(cursor))
        if cursor or dialect.order_belongs_to_branch or part.word == "WITH":
            right = _inner_branch(part) if cursor else _branch(part)
        else:
            right, order_by = _last_branch(part)
        branches.append(replace(operator, query=right))
    if dialect.intersect_binds_tighter:
        branches = _nest_intersections(branches)
    return SetOperation(first, tuple(branches), order_by)


def _inner_branch(cursor: Cursor) -> Query:
    """One that an operator follows."""
    sort = cursor.find(("ORDER", "LIMIT"), clauses.starts_clause) if cursor.word == "SELECT" else cursor.end
    if sort < cursor.end:
        cursor.context.uses(Form.SORTED_BRANCH, sort)
    return _branch(cursor)


def _last_branch(cursor: Cursor) -> tuple[Query, tuple[Expression, ...]]:
    """The branch, and the `ORDER BY` after it, which sorts the whole operation."""
    is_group = cursor.is_group
    branch = _branch(cursor)
    if not is_group and isinstance(branch, SetOperation) and not branch.branches:
        return branch.first, branch.order_by
    if not is_group and isinstance(branch, Select) and branch.order_by:
        return replace(branch, order_by=()), branch.order_by
    return branch, ()


def _nest_intersections(branches: list[Branch]) -> list[Branch]:
    """Moves each `INTERSECT` into the right side of the weaker operator before it."""
    groups: list[list[Branch]] = []
    for branch in branches:
        if branch.operator is SetOperator.INTERSECT and groups and groups[-1][0].operator is not SetOperator.INTERSECT:
            groups[-1].append(branch)
        else:
            groups.append([branch])
    return [replace(head, query=SetOperation(head.query, tuple(rest))) if rest else head for head, *rest in groups]


# Branches


def _branch(cursor: Cursor) -> Query:
    word = cursor.word
    if word in ("SELECT", "FROM"):
        return select(cursor)
    if word == "WITH":
        return query(cursor)
    if word == "(":
        return _sorted(query(cursor.group()), cursor)
    if word in ("VALUES", "VALUE"):
        cursor.at += 1
        return _sorted(_values(cursor.cut(clauses.find_clause(cursor))), cursor)
    if word in DESCRIPTIONS and cursor.context.dialect.describes_queries:
        return descriptions.description(cursor)
    if word == "TABLE" or word in _PIVOTS:
        star = implied_star(cursor, cursor.at)
        cursor.at += 1
        source = _statement_source(word, cursor.until(clauses.SORTS | clauses.LIMITS, clauses.starts_clause))
        return _sorted(Select((star,), source), cursor)
    return _unknown_query(cursor)


def _statement_source(word: str, cursor: Cursor) -> FromItem:
    source = joins.joined(cursor)
    if word != "TABLE":
        source = _PIVOTS[word](source, cursor)
    cursor.finish()
    return source


def _unknown_query(cursor: Cursor) -> Query:
    """Stands for a query that is not typed yet, or that a placeholder hides."""
    context, start = cursor.context, cursor.at
    if not cursor:
        context.missing(start, "a query")
    elif not cursor.skip_placeholders():
        if cursor.word.lower() in _SLIPS_OF_SELECT:
            context.broken(start, f"a query cannot start with {context.shown(start)}: did you mean SELECT?")
        raise cursor.unreadable()
    span = context.span(start, cursor.at)
    hidden = Item(Opaque(*span), *span, is_open=True)
    if not cursor:
        return Select((hidden,), FileSource())
    # The placeholder holds the start of a SELECT.
    rest = select(cursor.rest()) if is_word(cursor.word) else None
    if not isinstance(rest, Select):
        raise context.unreadable(start)
    return replace(rest, items=(hidden,), source=rest.source or FileSource())


def _sorted(inner: Query, cursor: Cursor) -> Query:
    """Adds the clauses that follow a query which has no place for them."""
    cursor.skip_placeholders()
    order_by: tuple[Expression, ...] = ()
    for word, body in clauses.cut_clauses(cursor):
        if word in clauses.SORTS:
            order_by += clauses.sort_keys(body)
        elif word in clauses.LIMITS:
            clauses.limit_values(body)
        elif word not in ("FOR", "OPTION", "OPTIONS", "WITH", "SETTINGS", "FORMAT", "INTO"):
            raise cursor.context.unreadable(body.at - 1)
    return SetOperation(inner, (), order_by) if order_by else inner


def _values(cursor: Cursor) -> Query:
    rows: list[tuple[Item, ...]] = []
    outlines: set[tuple[int, object]] = set()
    alias = None
    for entry in cursor.split():
        if entry.peek() == "(":
            entry.take_any(("ROW", "STRUCT") if entry.context.dialect.bare_rows else ("ROW",))
        elif entry.word in PLACEHOLDERS or entry.word == "?":
            entry.context.gap(entry.at, Reach.NAMES, "its rows are filled in when it runs")
        is_listed = entry.word == "("
        row_text = sources.take_row(entry) if is_listed or entry.context.dialect.bare_rows else entry.rest()
        cells = _cells(row_text.group()) if row_text.is_group else [row_text]
        if entry.word == "(" and entry.peek() in LITERALS:
            cursor.context.broken(entry.at, "a comma is missing before this row")
            entry.rest()
        alias = aliases.alias(entry)  # Spark names the columns after the last row.
        entry.finish()
        kinds, count = [literals.outline(cell) for cell in cells], len(outlines)
        outlines.update(enumerate(kinds))
        row = tuple([_cell(cell) for cell in cells])
        may_be_filled = cursor.script.is_dynamic  # Its markers and its strings may yet be given variables.
        is_new = not rows or len(row) != len(rows[0]) or len(outlines) > count
        if is_new or may_be_filled or not all(reads_nothing(cell.value) for cell in row):
            rows.append(row)
    if not rows:
        cursor.context.missing(cursor.at, "a row")
    values = Values(tuple(rows) or ((),))
    return Select((implied_star(cursor, cursor.at - 1),), DerivedTable(values, alias)) if alias else values


def _cells(row: Cursor) -> list[Cursor]:
    if row.context.dialect.values_spread_rows:
        inner = row.copy()
        inner.take_any(("ROW", "STRUCT"))
        if inner.is_group and not inner.opens_query():
            return _cells(inner.group())
    return row.split()


def _cell(cursor: Cursor) -> Item:
    cell = item(cursor)
    if cell.alias and cursor.context.dialect.bare_rows:  # There it only names the field of a row.
        cell = replace(cell, alias=None)
    return replace(cell, implied_name="", is_open=False) if cell.implied_name or cell.is_open else cell
