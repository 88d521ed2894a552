"""What `[variables]` can do for a table whose name is a placeholder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from headwater.base.source_map import Origin
from headwater.diagnostics.included import written_at
from headwater.dialects.record import Dialect
from headwater.dialects.table import get_dialect
from headwater.index.definitions import VIEW_KINDS, Definition
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.index.state import Bound
from headwater.lineage.graph import graph_of
from headwater.model.edges import STAR, Certainty
from headwater.model.files import Location, SourceFile
from headwater.model.names import Name, TableName, is_placeholder
from headwater.model.statements import Kind
from headwater.templating.mapped_sql import ExpansionLimitError
from headwater.templating.placeholders import fill

_MAX_TABLES = 3
_TABLE_KINDS = {Kind.TABLE, *VIEW_KINDS}
_PROBE = "\ue000"
"""A value that no SQL holds."""


class Unset(NamedTuple):
    variable: str
    tables: list[str]
    """Its likely values, the best first."""


def variable_of(placeholder: str, dialect: str) -> str:
    """The name under `[variables]` that fills a placeholder. Empty if none does, as for `?`."""
    sql = f"FROM IDENTIFIER({placeholder})" if re.fullmatch(r"\$\w+", placeholder) else f"FROM {placeholder}"
    words = re.findall(r"\w+(?:\.\w+)*", placeholder)
    return next((word for word in words if _PROBE in fill(sql, dialect, {word: _PROBE}).sql), "")


def unset_at(index: Index, location: Location) -> Unset | None:
    """For the place of a `placeholder-table` hint. None if no setting would name that table."""
    for file, step, bound, name in _placeholder_tables(index, location.path):
        span = name.last.start, name.last.end
        variable = variable_of(name.last.text, file.dialect) if written_at(index, step, span)[0] == location else ""
        if variable and _takes(index, file, step, name.last, variable):
            quote = index.sql(step, span).partition(name.text)[0]
            values = (_spelt(each, get_dialect(file.dialect), quote) for each in _likely_tables(index, bound, name))
            return Unset(variable, list(dict.fromkeys(values))[:_MAX_TABLES])
    return None


def _placeholder_tables(index: Index, path: str) -> Iterator[tuple[SourceFile, Step, Bound, TableName]]:
    file = index.file(path)
    for host in filter(None, map(index.script, (file and file.includers) or [path])):
        for step in host.offsets:
            if (bound := index.bound(step)) and bound.names_unknown_table:
                names = (each for each in step.statement.tables if is_placeholder(each.text))
                yield from ((host.file, step, bound, name) for name in names)


def _takes(index: Index, file: SourceFile, step: Step, name: Name, variable: str) -> bool:
    """A script's own definition wins over a setting, and dbt fills only what its templates ask for."""
    if file.dbt_node:
        return index.origin(step, (name.start, name.end)) is not Origin.COPIED
    script = index.script(file.path)
    assert script, "a step is in a script"
    try:
        filled = fill(file.sql, file.dialect, {variable: _PROBE})
    except ExpansionLimitError:
        return False
    places = filled.source_map.to_rendered(script.offsets[step] + (name.start + name.end) // 2)
    return any(_PROBE in filled.sql[start:end] for start, end in places)


def _likely_tables(index: Index, bound: Bound, name: TableName) -> list[Definition]:
    """Those with every column that the statement surely uses: first by its other uses, then the narrowest."""
    relations, binding = graph_of(index).relations, bound.binding
    own = {each.id for each in bound.environment.tables[name.key].relations}
    reads = [edge for edge in binding.reads if edge.relation in own]
    written = [entry.id for write in binding.writes if write.relation in own for entry in write.columns]
    sure = {*(edge.column for edge in reads if edge.certainty is Certainty.PROVEN), *written} - {STAR}
    needed, used = {each.lower() for each in sure}, {each.lower() for each in (*sure, *(e.column for e in reads))}
    ranked = []
    for each in index.registry.definitions.values():
        is_table = each.kind in _TABLE_KINDS and not (each.is_private or each.is_dropped)
        if is_table and each.id != bound.environment.created:
            columns = {column.name.lower() for column in relations.columns(each.id)} - {STAR}
            if needed <= columns and used & columns:
                ranked.append((each.id in binding.relations, len(used - columns), len(columns), each.name, each.id))
    return [index.registry.definitions[relation] for *_, relation in sorted(ranked)]


def _spelt(table: Definition, dialect: Dialect, quote: str) -> str:
    """Inside quotes a name has one part, except in BigQuery's."""
    parts = table.name.split(".")
    if quote:
        return table.name if dialect.path_names else parts[-1]
    return ".".join(map(dialect.spell, parts, table.key[-len(parts) :])) if len(parts) <= len(table.key) else table.name
