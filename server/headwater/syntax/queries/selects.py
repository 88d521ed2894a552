"""One `SELECT`, in either order of its first two clauses."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter

from msgspec import Struct, field
from msgspec.structs import replace

from headwater.dialects.forms import Form
from headwater.dialects.functions import CASTS
from headwater.dialects.reserved import word_set
from headwater.model.problems import Gap, Reach
from headwater.model.queries import (
    ColumnSpec,
    Condition,
    Expression,
    ExternalScript,
    FromItem,
    Item,
    NamedWindow,
    Query,
    Select,
    SetOperation,
    Star,
    Subquery,
    With,
)
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.calls import implied_call
from headwater.syntax.expressions.items import item, select_items
from headwater.syntax.expressions.references import column_ref
from headwater.syntax.expressions.salvage import is_plain_name
from headwater.syntax.faults import Unparsable, unanalysed
from headwater.syntax.queries import clauses
from headwater.syntax.queries.aliases import column_specs
from headwater.syntax.queries.joins import from_clause
from headwater.syntax.words import NUMBER, PLACEHOLDERS, STRING, VARIABLE, ends_operand, is_name, starts_operand

_HINTS = word_set("""
    ALL HIGH_PRIORITY SQL_BIG_RESULT SQL_BUFFER_RESULT SQL_CACHE SQL_CALC_FOUND_ROWS SQL_NO_CACHE SQL_SMALL_RESULT
    STRAIGHT_JOIN
""")
_MODIFIERS = _HINTS | word_set("AS DISTINCT DISTINCTROW TOP UNIQUE WITH")
_FILTERS = word_set("WHERE PREWHERE START CONNECT")
_NOT_NAMING = CASTS | word_set("PIVOT REPLACE UNPIVOT")
_SCRIPT_WORDS = word_set("TRANSFORM MAP REDUCE")


class _Parts(Struct):
    """A `Select` while its clauses are being read."""

    source: FromItem | None = None
    items: tuple[Item, ...] | None = None
    where: list[Condition] = field(default_factory=list)
    group_by: tuple[Expression, ...] = ()
    group_by_all: bool = False
    having: Condition | None = None
    qualify: Condition | None = None
    windows: tuple[NamedWindow, ...] = ()
    is_distinct: bool = False
    distinct_on: tuple[Expression, ...] = ()
    order_by: tuple[Expression, ...] = ()
    limit: tuple[Expression, ...] = ()
    as_struct: bool = False
    as_value: bool = False
    script_columns: tuple[ColumnSpec, ...] = ()
    is_document: bool = False


def select(cursor: Cursor, shared_source: FromItem | None = None) -> Query:
    start = cursor.at
    parts = _Parts()
    cut = clauses.cut_clauses(cursor)
    clauses.check_order(cut)
    for word, body in cut:
        _read_clause(parts, word, body)
    items = (implied_star(cursor, start),) if parts.items is None else parts.items
    if shared_source is None and parts.source is None and all(word != "FROM" for word, _ in cut):
        _check_stars(items, cursor.context)
    result = Select(
        items,
        parts.source or shared_source,
        tuple(parts.where),
        parts.group_by,
        parts.group_by_all,
        parts.having,
        parts.qualify,
        parts.windows,
        parts.is_distinct,
        parts.distinct_on,
        parts.order_by,
        parts.limit,
        parts.as_struct,
        parts.as_value,
    )
    if parts.script_columns:
        script = ExternalScript(replace(result, order_by=()), parts.script_columns, mixes_columns=True)
        return SetOperation(script, (), parts.order_by) if parts.order_by else script
    if parts.is_document and items:
        span = items[0].start, items[-1].end
        return Select((Item(implied_call(cursor.context, "XMLAGG", (Subquery(result),), *span), *span),))
    if not cursor.context.dialect.named_expressions:
        return result
    named = tuple(_inner_aliases(cursor.between(start, cursor.end)))
    return With((), result, named) if named else result


def _check_stars(items: tuple[Item, ...], context: ParseContext) -> None:
    """Those of a query with no `FROM`."""
    for star in (each.value for each in items):
        if type(star) is Star and not (star.qualifier or star.base):
            context.uses(Form.STAR_WITHOUT_FROM, bisect_left(context.tokens, star.start, key=itemgetter(1)))


def _inner_aliases(cursor: Cursor) -> Iterator[Item]:
    """ClickHouse's `f(a + 1 AS b)`, whose name holds in the whole query."""
    while cursor:
        if cursor.word != "(" or cursor.opens_query():
            cursor.skip()
            continue
        names_nothing = cursor.previous in _NOT_NAMING
        inside = cursor.group()
        for entry in inside.split():
            yield from _inner_aliases(entry.copy())
            if len(entry) > 2 and entry.words[entry.end - 2] == "AS" and not names_nothing:
                yield item(entry)


def implied_star(cursor: Cursor, at: int) -> Item:
    """The `*` that a keyword stands for."""
    start, end = cursor.context.span(at, at + 1)
    return Item(Star(start, end), start, end)


def _read_clause(parts: _Parts, word: str, body: Cursor) -> None:
    if word == "SELECT" and parts.items is None:
        _read_select_list(parts, body)
    elif word in _SCRIPT_WORDS and parts.items is None:
        _read_script(parts, body, body.find(("USING",)))
    elif word == "FROM" and parts.source is None:
        parts.source = from_clause(body)
        if body.at < body.end:
            parts.where += _hidden_where(body)
    elif word in ("SELECT", "FROM") or word in _SCRIPT_WORDS:
        raise body.context.unreadable(body.at - 1)
    elif word in _FILTERS:
        body.take("NOCYCLE")
        parts.where.append(expressions.condition(body))
    elif word in ("GROUP", "GROUPING"):
        _read_group_by(parts, body)
    elif word == "HAVING":
        parts.having = expressions.both(parts.having, expressions.condition(body))
    elif word == "QUALIFY":
        parts.qualify = expressions.both(parts.qualify, expressions.condition(body))
    elif word == "WINDOW":
        parts.windows += clauses.named_windows(body)
    elif word in clauses.SORTS:
        parts.order_by += clauses.sort_keys(body, len(parts.items or ()))
    elif word in clauses.LIMITS:
        parts.limit += clauses.limit_values(body.until(("BY",)))
        parts.order_by += clauses.sort_keys(body) if body.take("BY") else ()
    elif word == "FOR":
        parts.is_document = body.word in ("XML", "JSON")
    elif word == "MODEL":
        span = body.context.span(body.at - 1, body.at)
        body.context.skipped(Unparsable(unanalysed(*span, "the MODEL clause is not analysed")))


def _hidden_where(rest: Cursor) -> list[Condition]:
    """What follows the `FROM` items is a condition if its `WHERE` is mistyped, or may be in a placeholder."""
    context = rest.context
    if rest.word in ("GROUP", "ORDER") and rest.peek() not in PLACEHOLDERS:
        context.missing(rest.at + 1, "BY")
        return []
    if rest.previous not in PLACEHOLDERS:
        is_comparison = rest.peek(3 if rest.peek() == "." else 1) in ("=", "<", ">")
        if not (is_comparison and is_plain_name(context, rest.at)):
            context.skipped(rest.unreadable())
            return []
        context.broken(rest.at, f"WHERE or ON is missing before {context.shown(rest.at)}")
    rest.take_any(("AND", "OR"))
    return [expressions.condition(rest)]


def _read_group_by(parts: _Parts, body: Cursor) -> None:
    if body.word in ("ALL", "AUTO") and len(body) == 1:
        parts.group_by_all = True
    else:
        body.take_any(("ALL", "DISTINCT") if body.peek() != "," else ())
        parts.group_by += clauses.group_keys(body)


def _read_select_list(parts: _Parts, body: Cursor) -> None:
    context = body.context
    while body.words[body.at] in _MODIFIERS and _read_modifier(parts, body):
        pass
    if body.words[body.at] in _SCRIPT_WORDS and (using := body.find(("USING",))) < body.end:
        body.at += 1
        _read_script(parts, body, using)
        return
    if body.at >= body.end and not context.dialect.empty_select:
        context.missing(body.at, "a select list")
    if "EXCLUDE" not in context.present:
        parts.items = select_items(body)
        return
    parts.items = select_items(body.until(("EXCLUDE",), _excludes_from_list))
    if body.take("EXCLUDE"):
        parts.items = _without(parts.items, body.group() if body.word == "(" else body)


def _excludes_from_list(at: Cursor) -> bool:
    """Whether it is Redshift's `EXCLUDE`, which ends the whole list, and no part of a star."""
    previous = at.previous
    return ends_operand(previous) and previous not in (")", STRING) and (at.peek() == "(" or is_name(at.peek()))


def _without(items: tuple[Item, ...], names: Cursor) -> tuple[Item, ...]:
    excluded = tuple(map(column_ref, names.split()))
    names.context.gaps.append(Gap(*names.span, Reach.NAMES, "EXCLUDE is followed only for stars"))
    return tuple(
        replace(item, value=replace(item.value, exclude=excluded)) if isinstance(item.value, Star) else item
        for item in items
    )


def _read_modifier(parts: _Parts, body: Cursor) -> bool:
    word = body.word
    if body.take("DISTINCT", "ON") and body.word == "(":
        parts.distinct_on = clauses.sort_keys(body.group())
    elif word in ("DISTINCT", "DISTINCTROW") or (word == "UNIQUE" and starts_operand(body.peek())):
        parts.is_distinct = body.take(word)
    elif word == "TOP" and body.peek() in (NUMBER, VARIABLE, "(", *PLACEHOLDERS):
        body.at += 1
        parts.limit += clauses.limit_values(body.cut(body.context.after[body.at]))
        body.take("PERCENT")
        body.take("WITH", "TIES")
    elif word == "WITH" and body.peek(2) == "OPTIONS":  # A rule of privacy.
        body.at += 3
        body.skip()
    elif body.take("AS", "STRUCT"):
        parts.as_struct = True
    elif body.take("AS", "VALUE"):
        parts.as_value = True
    else:
        is_column = body.peek() in (".", ",", "AS") or (len(body) == 1 and body.context.dialect.from_may_be_name)
        return not is_column and bool(body.take_any(_HINTS))
    return True


def _read_script(parts: _Parts, body: Cursor, using: int) -> None:
    """Hive's `TRANSFORM (a, b) USING 'script' AS (x, y)`, from the inputs on."""
    inputs = body.cut(using)
    parts.items = select_items(inputs.group() if inputs.word == "(" else inputs)
    body.until(("AS",), lambda at: at.peek() != STRING)
    if body.take("AS"):
        parts.script_columns = column_specs(body.group() if body.word == "(" else body.until(("ROW", "RECORDREADER")))
    else:
        parts.script_columns = tuple(ColumnSpec(body.context.implied_name(name, using)) for name in ("key", "value"))
