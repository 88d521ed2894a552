"""Records which values a statement puts into which columns of stored relations."""

from collections.abc import Iterable, Sequence
from sys import intern

from msgspec import structs

from headwater.base.lines import Span
from headwater.binder import messages, names
from headwater.binder.budget import HEAVY
from headwater.binder.columns import (
    IDENTITY,
    NOTHING,
    Input,
    Value,
    combined,
    through,
    visible,
    weakened,
    weakened_edges,
)
from headwater.binder.context import Binder
from headwater.binder.inference import outcome_of, report
from headwater.binder.scopes import Range, Scope
from headwater.binder.tables import Table, aligned, has_wildcard
from headwater.binder.trace import Delivery, UseKind
from headwater.model.bindings import Action, Write, Written
from headwater.model.edges import STAR, Certainty, Edge
from headwater.model.names import Name
from headwater.model.problems import Doubt, Lack
from headwater.model.shapes import fresh_id
from headwater.model.types import Type
from headwater.model.variables import WHOLE_VALUE, field_at, is_variable

Pair = tuple[Value, Value]
"""A column of the target, and the value that it gets."""

_WRITE, _PROVEN = UseKind.WRITE, Certainty.PROVEN


def written(column_id: str, name: str, value: Value, span: Span | None, certainty: Certainty) -> Written:
    """What the index keeps of a value."""
    origin = value
    while origin.is_copy:
        origin = origin.inputs[0][0]
    edges = weakened_edges(value.edges, certainty) if certainty else value.edges
    if not value.fields:
        return Written(column_id, name, edges, span, origin.formula)
    fields = tuple([written(field.key, field.name, field, field.span, certainty) for field in value.fields])
    return Written(column_id, name, edges, span, origin.formula, fields=fields)


def fill(binder: Binder, relation: str, values: Sequence[Value], rows: Value, action: Action) -> tuple[Written, ...]:
    """Writes a relation that has a column for each value, and no others."""
    binder.budget.spend(len(values) * HEAVY)
    taken = {STAR}
    entries, deliveries = [], binder.trace.deliveries
    for value in values:
        # The same names recur all over a workspace, and are kept for as long as its index.
        name, key = intern(value.name), intern(value.key)
        column_id = STAR if value.is_wildcard else fresh_id(key, taken) if key in taken else key
        taken.add(column_id)
        entries.append(written(column_id, name, value, value.span, _PROVEN))
        deliveries.append(Delivery(relation, column_id, value))
    deliveries.append(Delivery(relation, "", rows))
    binder.writes.append(write := Write(relation, action, tuple(entries), rows.edges))
    return write.columns


def deliver(binder: Binder, action: Action, target: Range, pairs: Sequence[Pair], rows: Sequence[Input]) -> None:
    """Writes the values. A target that is a CTE or a subquery passes them on to the tables that it copies."""
    row_value = combined(rows)
    columns: dict[str, list[Written]] = {relation: [] for relation in target.relations}
    for column, value in pairs:
        for edge in column.edges:
            if edge.role is IDENTITY:
                span = column.span or value.span
                entry = written(edge.column, column.name, value, span, edge.certainty)
                columns.setdefault(edge.relation, []).append(entry)
                binder.trace.deliveries.append(Delivery(edge.relation, edge.column, value))
    if not columns:
        edges = [edge for column in target.table.columns for edge in column.edges]
        columns = {edge.relation: [] for edge in [edge for edge in edges if edge.role is IDENTITY] or edges}
    certainty = Certainty.AMBIGUOUS if len(target.relations) > 1 else _PROVEN
    for relation, own in columns.items():
        binder.writes.append(Write(relation, action, tuple(own), weakened_edges(row_value.edges, certainty)))
        binder.trace.deliveries.append(Delivery(relation, "", row_value))


def target_column(binder: Binder, target: Range, name: Name, scope: Scope) -> Value:
    """The column that a statement names in order to write it."""
    outer_kind, binder.use_kind = binder.use_kind, _WRITE
    column = names.column_of(binder, target, name, scope)
    binder.use_kind = outer_kind
    return placed(column, name)


def placed(column: Value, name: Name) -> Value:
    """A column of a target, with the place at which this statement names it."""
    span = (name.start, name.end) if name.end > name.start else None
    own_name, key = column.name or name.text, column.key or name.key
    return Value(own_name, key, column.edges, (), (), span, None, "", column.type, stored=column.stored)


def check_types(binder: Binder, pairs: Iterable[Pair]) -> None:
    """Reports the values that their columns cannot store."""
    for column, value in pairs:
        if column.type.name and value.type.name:
            outcome = outcome_of(binder.types.assign, value.type, column.type)
            if type(outcome) is not Type:
                span = value.formula or column.span or (0, 0)
                report(binder, span, outcome, f'column "{column.name}"', (value.type, column.type))


def by_position(columns: Sequence[Value], values: Sequence[Value]) -> list[Pair]:
    if not (has_wildcard(columns) or has_wildcard(values)):
        return list(zip(columns, values, strict=False))
    stars = [place for place, value in enumerate(values) if value.is_wildcard]
    pairs = []
    for index, value, is_sure in aligned(columns, values):
        column = columns[index]
        if value.is_wildcard and len(stars) == 1 and not column.is_wildcard:
            value = field_of_record(value, index - stars[0], column)
        pairs.append((column, value if is_sure else weakened(value, Certainty.AMBIGUOUS)))
    return pairs


def field_of_record(record: Value, position: int, column: Value) -> Value:
    """Narrows all the fields of a variable to the one that a column takes. Other values stay as they are."""
    edges = tuple(
        structs.replace(edge, column=field_at(position, column.key)) if _is_whole_variable(edge) else edge
        for edge in record.edges
    )
    return record if edges == record.edges else Value(column.name, column.key, edges, ((record, IDENTITY),))


def _is_whole_variable(edge: Edge) -> bool:
    return edge.column in (STAR, WHOLE_VALUE) and edge.role is IDENTITY and is_variable(edge.relation)


def by_name(binder: Binder, target: Table, values: Sequence[Value], certainty: Certainty) -> list[Pair]:
    """Gives each value to the target's column of the same name."""
    pairs: list[Pair] = []
    for value in values:
        guess = value if certainty is Certainty.PROVEN else weakened(value, certainty)
        name = Name(value.name, value.key, 0, 0)
        if value.is_wildcard:
            pairs += [(wildcard, guess) for wildcard in target.wildcards]
        elif found := target.find(name):
            pairs.append((found[0], guess))
        elif target.wildcards:
            binder.spellings[name.key] = name.text
            pairs.append((through(target.wildcards, name), guess))
    given = {value.key for value in values}
    wildcards = [value for value in values if value.is_wildcard]
    for column in visible(target.columns) if wildcards else ():
        if not column.is_wildcard and column.key not in given:
            value = through(wildcards, Name(column.name, column.key, 0, 0))
            pairs.append((column, weakened(value, Certainty.INFERRED)))
    return pairs


def insert_pairs(
    binder: Binder, target: Range, listed: Sequence[Name], values: Table, skipped: Sequence[str], scope: Scope
) -> list[Pair]:
    """Matches the values of an `INSERT` to its column list, or to the target's columns less the `skipped` keys."""
    given = visible(values.columns)
    width, doubt, lack = values.defined_width, values.caveats.doubt, None
    place = (listed[0].start, listed[-1].end) if listed else target.span or (0, 0)
    if listed:
        columns = [target_column(binder, target, name, scope) for name in listed]
        fits = width in (None, len(columns))
    elif target.table.wildcards:
        return by_name(binder, target.table, given, Certainty.INFERRED)
    else:
        everything = [column for column in visible(target.table.columns) if column.key not in skipped]
        takes_all = width == len(everything)
        columns = [column for column in everything if takes_all or not _fills_itself(binder, column)]
        if any(column.stored and column.stored.missing_in for column in columns):
            return _by_any_version(binder, place, columns, values)
        if binder.rules.inserts_whole_rows and width == 1 < len(columns):
            return by_record(columns, given[0])
        may_be_short = binder.rules.short_inserts or (binder.rules.inserts_empty_rows and not given)
        is_short = may_be_short and (width or 0) < len(columns)
        fits = is_short or width in (None, len(columns)) or target.table.defined_width is None
        doubt = doubt or target.table.caveats.doubt
        lack = Lack(extra_values=(width or 0) - len(columns), is_written=True)
        outer_kind, binder.use_kind = binder.use_kind, UseKind.WRITE
        binder.use_all(*place, columns[: values.width])
        binder.use_kind = outer_kind
    if not fits and width is not None:
        if doubt and doubt.doubt is Doubt.MORE_COLUMNS and (width > len(columns)) == (doubt is values.caveats.doubt):
            doubt = None  # Further columns on that side would only widen the gap.
        expected = messages.counted(len(columns), "column")
        message = f"{messages.counted(width, 'value')} cannot fill {expected} of {target.description}"
        binder.problems.append(messages.column_count(place, message, target.relations, lack).doubted_for(doubt))
    binder.line_up(place, "INSERT", columns, given)
    return [(column, value) for column, value in by_position(columns, given) if column is not NOTHING]


def _by_any_version(binder: Binder, place: tuple[int, int], columns: Sequence[Value], values: Table) -> list[Pair]:
    """For a table whose columns depend on a template's condition. The versions of the right width count."""
    marks = [column.stored.missing_in if column.stored else 0 for column in columns]
    versions = [
        [column for column, mark in zip(columns, marks, strict=True) if not mark >> number & 1]
        for number in range(max(marks).bit_length() + 1)
    ]
    fitting = [version for version in versions if len(version) == values.width] or versions
    outer_kind, binder.use_kind = binder.use_kind, UseKind.WRITE
    binder.use_all(*place, columns)
    binder.use_kind = outer_kind
    pairs = (pair for version in fitting for pair in by_position(version, visible(values.columns)))
    return list({(column.key, id(value)): (column, value) for column, value in pairs}.values())


def by_record(columns: Sequence[Value], row: Value) -> list[Pair]:
    """Gives each column its own part of a record or an object."""
    if len(row.fields) == len(columns):
        return by_position(columns, row.fields)
    guess = row if all(map(_is_whole_variable, row.edges)) else weakened(row, Certainty.INFERRED)
    return [(column, field_of_record(guess, position, column)) for position, column in enumerate(columns)]


def _fills_itself(binder: Binder, column: Value) -> bool:
    stored = column.stored
    return stored is not None and (stored.is_automatic or (stored.is_computed and binder.rules.inserts_skip_computed))
