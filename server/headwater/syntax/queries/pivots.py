"""`PIVOT`, `UNPIVOT` and `MATCH_RECOGNIZE`, which give a `FROM` item other columns."""

from itertools import islice, product

from headwater.dialects.grammar import PivotNaming
from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.problems import Reach
from headwater.model.queries import (
    ColumnRef,
    Expression,
    FromItem,
    Item,
    Literal,
    MatchRecognize,
    Pivot,
    PivotColumn,
    Unpivot,
)
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import item, select_items
from headwater.syntax.expressions.references import column_ref
from headwater.syntax.queries import aliases, clauses
from headwater.syntax.words import NUMBER, PLACEHOLDERS, QUOTED, STRING, is_name, is_word

MAX_PIVOT_COLUMNS = 10_000
"""Several lists of values multiply. Past this, the columns count as unknown."""

RESHAPERS = word_set("PIVOT UNPIVOT MATCH_RECOGNIZE")

_MATCH_CLAUSES = word_set("AFTER ALL DEFINE INITIAL MEASURES ONE ORDER PARTITION PATTERN SEEK SUBSET")


def reshaped(source: FromItem, cursor: Cursor) -> FromItem:
    while cursor.word in RESHAPERS and aliases.starts_keyword(cursor):
        word = cursor.take_any(RESHAPERS)
        is_xml = cursor.word == "XML"
        cursor.until(("(",))
        inside = cursor.group()
        if word == "PIVOT":
            source = _pivot(source, inside, cursor, is_xml)
        elif word == "UNPIVOT":
            source = _unpivot(source, inside, cursor)
        else:
            source = _match_recognize(source, inside, cursor)
    return source


def _unwrapped(cursor: Cursor) -> list[Cursor]:
    """The entries of `(a, b)`, or the one entry with no brackets."""
    return cursor.copy().group().split() if cursor.is_group else [cursor]


def _cut_alias(entry: Cursor) -> Name | None:
    """Takes the name or label off the end of an entry of an `IN` list."""
    start = entry.at + (entry.word == "-" or (is_word(entry.word) and entry.peek() == STRING and len(entry) > 2))
    while entry.words[start + 1] == "." and start + 2 < entry.end:
        start += 2
    stop = entry.find(("AS",))
    if stop == entry.end and entry.context.after[start] == entry.end - 1 and is_name(entry.last):
        stop -= 1
    has_name = stop < entry.end and (is_word(entry.last) or entry.last == STRING)
    alias = entry.context.name(entry.end - 1) if has_name else None
    entry.end = stop
    return alias


# PIVOT


def _pivot(source: FromItem, inside: Cursor, cursor: Cursor, is_xml: bool) -> Pivot:
    aggregates = select_items(inside.until(("FOR",)))
    inside.expect("FOR")
    keys: list[Expression] = []
    lists = []
    while inside and inside.word not in ("GROUP", "DEFAULT"):
        listed = inside.until(("IN",))
        keys += expressions.values(listed.group() if listed.is_group else listed)
        inside.expect("IN")
        lists.append(_value_names(inside.group() if inside.word == "(" else inside.cut(inside.at + 1), keys))
    columns = () if is_xml else _pivot_columns(cursor.context, aggregates, lists)
    return Pivot(source, aggregates, tuple(keys), columns, _group_by(inside), aliases.alias(cursor))


def pivot_statement(source: FromItem, cursor: Cursor) -> Pivot:
    """DuckDB's `PIVOT t ON k USING sum(x) GROUP BY g`, from after the table."""
    keys: list[Expression] = []
    lists = []
    for entry in cursor.until(("USING", "GROUP")).split() if cursor.take("ON") else ():
        keys.append(expressions.value(entry.until(("IN",))))
        lists.append(_value_names(entry.group(), keys) if entry.take("IN") and entry.word == "(" else [])
    aggregates = select_items(cursor.until(("GROUP",))) if cursor.take("USING") else ()
    span = cursor.context.span(cursor.at, cursor.at)
    aggregates = aggregates or (Item(Literal(*span), *span),)
    return Pivot(source, aggregates, tuple(keys), _pivot_columns(cursor.context, aggregates, lists), _group_by(cursor))


def _group_by(cursor: Cursor) -> tuple[ColumnRef, ...] | None:
    return tuple(map(column_ref, cursor.rest().split())) if cursor.take("GROUP", "BY") else None


def _value_names(values: Cursor, keys: list[Expression]) -> list[Name]:
    """The name that each value gives. None where the data decides them; a subquery then joins the keys."""
    if values.starts_query():
        keys.append(expressions.value(values.between(values.at - 1, values.end + 1)))
        return []
    if values.word == "ANY" or values.previous != "(" or values.find(PLACEHOLDERS) < values.end:
        return []
    return [_cut_alias(entry) or _value_name(entry) for entry in values.split()]


def _value_name(entry: Cursor) -> Name:
    context = entry.context
    naming = context.dialect.pivot_naming
    texts = []
    for part in _unwrapped(entry):
        text = part.text
        if len(part) == 1 and (part.word == QUOTED or (part.word == STRING and naming is not PivotNaming.QUOTED_VALUE)):
            text = context.name(part.at).text
        elif naming is PivotNaming.ALIAS_THEN_VALUE and part.last == NUMBER:
            text = text.replace("-", "minus_").replace(".", "_point_")
        texts.append(text)
    is_braced = naming is PivotNaming.ALIAS_IF_SEVERAL and len(texts) > 1
    text = "{" + ", ".join(texts) + "}" if is_braced else "_".join(texts)
    return Name(text, context.key(text, True), *entry.span)


def _pivot_columns(
    context: ParseContext, aggregates: tuple[Item, ...], lists: list[list[Name]]
) -> tuple[PivotColumn, ...]:
    combinations = list(islice(product(*lists), MAX_PIVOT_COLUMNS + 1)) if lists else []
    if len(combinations) * len(aggregates) > MAX_PIVOT_COLUMNS:
        return ()
    return tuple(
        PivotColumn(_column_name(context, values, aggregate, len(aggregates) > 1), index)
        for values in combinations
        for index, aggregate in enumerate(aggregates)
    )


def _column_name(context: ParseContext, values: tuple[Name, ...], aggregate: Item, has_several: bool) -> Name:
    naming = context.dialect.pivot_naming
    parts = [(value.text, value.key) for value in values]
    label = None
    if aggregate.alias and (has_several or naming is not PivotNaming.ALIAS_IF_SEVERAL):
        label = (aggregate.alias.text, aggregate.alias.key)
    elif has_several and aggregate.implied_name and context.dialect.pivots_name_aggregates:
        label = (aggregate.implied_name, context.key(aggregate.implied_name, True))
    if naming is PivotNaming.ALIAS_THEN_VALUE and (label or parts[0][0][:1].isdigit()):
        parts.insert(0, label or ("", ""))
    elif label:
        parts.append(label)
    text, key = ("_".join(side) for side in zip(*parts, strict=True))
    return Name(text, key, values[-1].start, values[-1].end)


# UNPIVOT


def _groups(entries: Cursor) -> tuple[tuple[Expression, ...], ...]:
    groups = []
    for entry in entries.split():
        if entry.word != "*":
            _cut_alias(entry)
        groups.append(tuple(map(expressions.value, _unwrapped(entry))))
    return tuple(groups)


def _names(cursor: Cursor) -> tuple[Name, ...]:
    return cursor.names() if cursor.word == "(" else tuple(column_ref(entry).parts[-1] for entry in cursor.split())


def _unpivot(source: FromItem, inside: Cursor, cursor: Cursor) -> Unpivot:
    values = _names(inside.until(("FOR",)))
    inside.expect("FOR")
    labels = _names(inside.until(("IN",)))
    inside.expect("IN")
    if not labels or not values:
        raise inside.unreadable()
    if len(labels) > 1:
        cursor.context.gap(inside.at - 1, Reach.NAMES, "only the first name column of UNPIVOT is followed")
    entries = inside.group()
    is_numbered = any(len(entry) > 1 and entry.last == NUMBER for entry in entries.split())
    label_first = cursor.context.dialect.unpivot_label_first
    return Unpivot(source, labels[0], values, _groups(entries), aliases.alias(cursor), label_first, is_numbered)


def unpivot_statement(source: FromItem, cursor: Cursor) -> Unpivot:
    """DuckDB's `UNPIVOT t ON a, b INTO NAME n VALUE v`, from after the table."""
    cursor.expect("ON")
    groups = _groups(cursor.until(("INTO",)))
    if not cursor.take("INTO", "NAME"):
        label, value = (cursor.context.implied_name(name, cursor.at - 1) for name in ("name", "value"))
        return Unpivot(source, label, (value,), groups)
    label = cursor.name()
    cursor.take_any(("VALUE", "VALUES"))
    return Unpivot(source, label, _names(cursor.rest()), groups)


# MATCH_RECOGNIZE


def _starts_match_clause(at: Cursor) -> bool:
    expected = {"AFTER": "MATCH", "ALL": "ROWS", "ONE": "ROW", "ORDER": "BY", "PARTITION": "BY", "PATTERN": "("}
    return at.peek() == expected.get(at.word, at.peek()) and at.previous not in ("AS", ",")


def _match_recognize(source: FromItem, inside: Cursor, cursor: Cursor) -> MatchRecognize:
    context = cursor.context
    found: dict[str, Cursor] = {}
    while word := inside.take_any(_MATCH_CLAUSES):
        inside.take("BY")
        found[word] = inside.until(_MATCH_CLAUSES, _starts_match_clause)
    inside.finish()

    def entries(word: str) -> list[Cursor]:
        return found[word].split() if word in found else []

    pattern = found.get("PATTERN", inside)
    variables = [context.name(at) for at in range(pattern.at, pattern.end) if is_name(context.words[at])]
    variables += [entry.name() for entry in entries("SUBSET")]
    definitions = [entry.between(min(entry.at + 2, entry.end), entry.end) for entry in entries("DEFINE")]
    return MatchRecognize(
        source,
        tuple(map(item, entries("PARTITION"))),
        tuple(map(clauses.key, entries("ORDER"))),
        tuple(map(item, entries("MEASURES"))),
        tuple(map(expressions.value, definitions)),
        tuple({variable.key: variable for variable in variables}.values()),
        "ALL" in found,
        aliases.alias(cursor),
    )
