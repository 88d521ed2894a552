"""Finds where a table or a composite type is used as the type of a value. No edge leads there from its columns."""

import re
from collections.abc import Iterator

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.impact.text_search import TextMatch, tokens_of_code, word_pattern
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import graph_of
from headwater.lineage.values import stored_behind
from headwater.model.bindings import Action
from headwater.model.extensions import type_key
from headwater.model.variables import is_variable

_ALL_FIELDS = re.compile(r"\)\s*\.\s*\*")


def row_type_uses(index: Index, table: str, column: str, *, is_named: bool = False) -> Iterator[TextMatch]:
    """The places that may need a column of the type. Unless it must be named, `null::t` and `(r).*` count too."""
    for step in sorted(index.type_users(type_key(table)), key=index.position):
        script, start = index.script(step.path), step.statement.start
        assert script
        sql, offset = index.sql(step, (start, step.statement.end)), script.offsets[step]
        settled = list(_settled_names(index, step))
        names = [token for token in tokens_of_code(script, offset + start, offset + start + len(sql)) if token.is_name]
        for word in (column,) if is_named else (column, table):
            pattern = word_pattern(word)
            spans = [(each.start - offset, each.end - offset) for each in names if pattern.search(each.text)]
            spans = [span for span in spans if not any(low <= span[0] < high for low, high in settled)]
            yield from (TextMatch(index.locate(step, span), step) for span in spans)
        for star in () if is_named else _ALL_FIELDS.finditer(sql):
            yield TextMatch(index.locate(step, (start + star.end() - 1, start + star.end())), step)


def _settled_names(index: Index, step: Step) -> Iterator[Span]:
    """The places of tables, of whole columns, and of the columns that it declares."""
    trace = index.trace(step)
    yield from ((use.start, use.end) for use in trace.tables)
    yield from ((use.start, use.end) for use in trace.uses if _is_plain_column(use.column))
    for write in graph_of(index).relations.writes_of(step):
        yield from (entry.span for entry in write.columns if entry.span and write.action is Action.CREATE)


def _is_plain_column(column: Value) -> bool:
    edges = stored_behind(column).edges
    return bool(edges) and not any(edge.field or is_variable(edge.relation) for edge in edges)
