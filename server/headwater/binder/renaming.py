"""Gives columns other names: those of a list on an alias, a CTE or a view, and those that tell repeats apart."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder import messages
from headwater.binder.columns import TRANSFORMATION, Value, combined, copied, visible
from headwater.binder.context import Binder
from headwater.binder.scopes import Scope
from headwater.binder.tables import Table, aligned
from headwater.model.names import Name
from headwater.model.queries import ColumnRef, ColumnSpec, Item, Star


def renamed(binder: Binder, table: Table, specs: Sequence[ColumnSpec], owner: str) -> Table:
    """The table with its first columns under the listed names."""
    columns = visible(table.columns)
    if (width := table.defined_width) is not None and len(specs) > width:
        message = f"{messages.counted(len(specs), 'name')} are given for {messages.counted(width, 'column')}"
        problem = messages.column_count((specs[width].name.start, specs[-1].name.end), message)
        binder.problems.append(problem.doubted_for(table.caveats.doubt))
    binder.count_off(columns[: len(specs)])
    is_past_wildcard = any(column.is_wildcard for column in columns[: len(specs)])
    sources: list[list[Value]] = [[] for _ in specs]
    for index, column, _ in aligned([Value(spec.name.text, spec.name.key) for spec in specs], columns):
        sources[index].append(column)
    result = []
    for spec, own in zip(specs, sources, strict=True):
        is_exact = len(own) == 1 and not own[0].is_wildcard
        column = copied(own[0] if is_exact else combined([(each, TRANSFORMATION) for each in own]), owner, spec.name)
        column.type = binder.declared_type(spec.type) if spec.type else column.type
        result.append(column)
    binder.trace.outputs += result
    binder.line_up((specs[0].name.start, specs[-1].name.end), "the column list", result, columns)
    rest = [column for column in columns if column.is_wildcard] if is_past_wildcard else columns[len(specs) :]
    return table.with_columns([*result, *rest, *(column for column in table.columns if column.is_hidden)])


def check_all_named(binder: Binder, table: Table, specs: Sequence[ColumnSpec]) -> None:
    if binder.rules.lists_name_all and 0 < len(specs) < (table.defined_width or 0):
        message = f"{table.defined_width} columns are given only {messages.counted(len(specs), 'name')}"
        problem = messages.column_count((specs[0].name.start, specs[-1].name.end), message)
        binder.problems.append(structs.replace(problem, is_by_dialect=True).doubted_for(table.caveats.doubt))


def distinguished(binder: Binder, table: Table) -> Table:
    """The table with a name of its own for each column, in databases that supply them."""
    pattern = binder.rules.duplicate_column
    if not pattern or len({column.key for column in table.columns}) == len(table.columns):
        return table
    repeats: dict[str, int] = {}
    columns = []
    for column in table.columns:
        key = column.key
        while key in repeats and not (column.is_wildcard or column.is_hidden):
            number = repeats[column.key] = repeats[column.key] + 1
            key = pattern.format(name=column.key, number=number)
        repeats.setdefault(key, 0)
        if key != column.key:
            name = Name(pattern.format(name=column.name, number=repeats[column.key]), key, 0, 0)
            column = copied(column, column.owner, name, column.formula)
        columns.append(column)
    return table.with_columns(columns)


def qualify_shared(item: Item, outputs: Sequence[Value], scope: Scope) -> None:
    """Names a column `b.x` where other tables have an `x` too. Only the first of two tables keeps the bare name."""
    value = item.value
    tables = [source for source in scope.ranges if source.name]  # An ARRAY JOIN has no name, and does not count.
    if item.alias or len(tables) < 2 or not isinstance(value, ColumnRef | Star):
        return
    qualifier = value.qualifier if isinstance(value, Star) else value.parts[:-1]
    merged = {column.key for table in scope.tables for column in table.merged}
    taken: dict[str, int] = {}
    for output in outputs:
        name = Name(output.name, output.key, 0, 0)
        owners = [source for source in tables if source.table.find(name)]
        is_bare = not qualifier and (isinstance(value, ColumnRef) or output.key in merged)
        meant = [source for source in owners if not qualifier or source.answers_to(qualifier)]
        place = taken[output.key] = taken.get(output.key, -1) + 1
        if len(owners) > 1 and not is_bare and place < len(meant):
            owner = meant[place]
            if owner is not owners[0] or len(tables) > 2:
                output.name, output.key = f"{owner.name}.{output.name}", f"{owner.key}.{output.key}"
