"""Finds the columns of CTEs that nothing uses. Wherever it could be wrong, it says nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from headwater.base.lines import Span
from headwater.base.source_map import Origin
from headwater.binder.columns import NOTHING
from headwater.binder.trace import Trace
from headwater.diagnostics.collect import Diagnostic, configured
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.values import has_effects, place_of_value
from headwater.model.bindings import Binding
from headwater.model.names import PLACEHOLDER
from headwater.model.problems import Code, Severity

Finding = tuple[Span, str]


class UnusedColumns:
    """The hints of one file. It remembers each statement's, so that a keystroke costs one statement."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._found: dict[Step, tuple[Binding, list[Finding]]] = {}

    def refresh(self, index: Index) -> Iterator[None]:
        """Other work may be done at each yield."""
        script = index.script(self._path)
        # In a template, a branch that was not taken may use a column.
        every = script.offsets if script and "{%" not in script.file.text else {}
        steps = [step for step in every if step.statement.has_ctes]
        self._found = {step: self._found[step] for step in steps if step in self._found}
        for step in steps:
            bound, known = index.bound(step), self._found.get(step)
            if bound and (known is None or known[0] is not bound.binding):
                self._found[step] = bound.binding, [] if bound.binding.problems else _unused_in(index, step)
                yield

    def hints(self, index: Index, severity: Mapping[str, str]) -> list[Diagnostic]:
        for _ in self.refresh(index):
            pass
        found = [
            Diagnostic(index.locate(step, span), Code.UNUSED_COLUMN, Severity.HINT, message)
            for step, (_, findings) in self._found.items()
            for span, message in findings
        ]
        file = index.file(self._path)
        return configured(file, found, severity) if file and found else []


def _unused_in(index: Index, step: Step) -> list[Finding]:
    statement = step.statement
    sql = index.sql(step, (statement.start, statement.end))
    if statement.problems or statement.is_partial or PLACEHOLDER.search(sql):
        return []
    trace = index.trace(step)
    if any(use.column is NOTHING for use in trace.uses) or any(each.clause == "NATURAL JOIN" for each in trace.stars):
        return []
    used, found = _used_places(trace), []
    for cte in trace.steps:
        # A CTE that is read only for its rows must still select something.
        if not cte.is_cte or not any(place_of_value(column) in used for column in cte.table.columns):
            continue
        for column in cte.table.columns:
            if not column.span or not column.formula or place_of_value(column) in used:
                continue
            if index.origin(step, column.span) is Origin.COPIED and not has_effects(column):
                found.append((column.span, f'nothing uses the column "{column.name}" of CTE "{cte.name}"'))
    return found


def _used_places(trace: Trace) -> set[object]:
    """All that is named or starred, and all that a value or the choice of rows is made of."""
    tables = [*(each.table for each in trace.steps), *(each.table for each in trace.selects)]
    todo = [use.column for use in trace.uses]
    todo += [column for star in trace.stars for column in star.columns]
    todo += [delivery.value for delivery in trace.deliveries]
    todo += [table.rows for table in tables]
    made = [*trace.outputs, *(column for table in tables for column in table.columns)]
    todo += [inner for column in made for inner, _ in column.inputs]
    seen = set(todo)
    for column in todo:
        fresh = [inner for inner, _ in column.inputs if inner not in seen]
        seen.update(fresh)
        todo += fresh
    return set(map(place_of_value, seen))
