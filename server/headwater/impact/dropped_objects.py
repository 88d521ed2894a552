"""Tells whether a later migration drops an index, a constraint or a policy. They have no place in the index."""

from __future__ import annotations

from headwater.binder.trace import Use, UseKind
from headwater.dialects.table import get_dialect
from headwater.index import layout
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph
from headwater.syntax import searches


def is_left_behind(graph: LineageGraph, step: Step, use: Use) -> bool | None:
    """Whether the index, key or computed column that a use is part of outlasts the migrations. None for other uses."""
    if (use.kind is not UseKind.CONSTRAINT and use.clause != "computed column") or use.clause == "type change":
        return None
    if use.clause == "ANALYZE":
        return False
    context = graph.index.context(step)
    table = context.created or context.subject
    is_gone = table is not None and graph.relations.get(table.id).is_dropped
    return not (is_gone or graph.index.derived(Retired).has(step, use.start))


class Retired:
    """Get it with `index.derived`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._order: dict[str, int] = {}
        self._drops: dict[tuple[str, str], tuple[int, int]] = {}
        """For a timeline and a name, the file and the offset at which it is last dropped."""

    def has(self, step: Step, offset: int) -> bool:
        """Whether what holds an offset of a statement has a name, and is dropped by it later."""
        index, timeline = self._index, self._index.context(step).place.timeline
        before = index.sql(step, (step.statement.start, offset))
        name = searches.object_being_defined(before, get_dialect(index.context(step).place.dialect))
        if not name:
            return False
        if step.path not in self._order:
            self._read(timeline)
        dropped_at = self._drops.get((timeline, name), (-1, 0))
        return dropped_at > (self._order[step.path], index.position(step)[1] + len(before))

    def _read(self, timeline: str) -> None:
        scripts = (script for path in self._index.paths if (script := self._index.script(path)))
        series = layout.in_order(script for script in scripts if layout.timeline_of(script.file) == timeline)
        for number, script in enumerate(series):
            self._order[script.file.path] = number
            sql, dialect = script.file.sql, get_dialect(script.file.dialect)
            for name, offset in searches.dropped_objects(sql, dialect) if "drop" in sql.lower() else ():
                self._drops[timeline, name] = number, offset
