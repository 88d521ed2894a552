"""Applies a column list, as on an alias, a CTE or a view."""

from collections.abc import Sequence

from headwater.binder import messages
from headwater.binder.columns import TRANSFORMATION, Column, combined, copied, visible
from headwater.binder.context import Binder
from headwater.binder.tables import Table, aligned
from headwater.model.queries import ColumnSpec


def renamed(binder: Binder, table: Table, specs: Sequence[ColumnSpec], owner: str) -> Table:
    """The table with its first columns under the listed names."""
    columns = visible(table.columns)
    if (width := table.width) is not None and len(specs) > width:
        message = f"{messages.counted(len(specs), 'name')} are given for {messages.counted(width, 'column')}"
        binder.problems.append(messages.column_count((specs[width].name.start, specs[-1].name.end), message))
    is_past_wildcard = any(column.is_wildcard for column in columns[: len(specs)])
    sources: list[list[Column]] = [[] for _ in specs]
    for index, column, _ in aligned([Column(spec.name.text, spec.name.key) for spec in specs], columns):
        sources[index].append(column)
    result = []
    for spec, own in zip(specs, sources, strict=True):
        is_exact = len(own) == 1 and not own[0].is_wildcard
        column = copied(own[0] if is_exact else combined([(each, TRANSFORMATION) for each in own]), owner, spec.name)
        column.type = spec.type
        result.append(column)
    binder.trace.outputs += result
    binder.line_up((specs[0].name.start, specs[-1].name.end), "the column list", result, columns)
    rest = [column for column in columns if column.is_wildcard] if is_past_wildcard else columns[len(specs) :]
    return table.with_columns([*result, *rest, *(column for column in table.columns if column.is_hidden)])
