"""Tells whether a later migration drops an index, a constraint or a policy. They have no place in the index."""

from __future__ import annotations

import re

from headwater.binder.trace import Use, UseKind
from headwater.index import layout
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph

_NOUN = r"(?:INDEX|CONSTRAINT|POLICY|KEY)\s+(?:CONCURRENTLY\s+)?(?:IF\s+(?:NOT\s+)?EXISTS\s+)?"
_NAME = r"[\w.\"`\[\]]+"
_NAMING = re.compile(rf"\b(?<!PRIMARY )(?<!FOREIGN ){_NOUN}({_NAME})", re.IGNORECASE)
_DROPPING = re.compile(rf"--[^\n]*|/\*.*?\*/|\bDROP\s+{_NOUN}({_NAME}(?:\s*,\s*{_NAME})*)", re.IGNORECASE | re.DOTALL)
_BRACKETS = re.compile(r"\([^()]*\)")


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
        namings = list(_NAMING.finditer(before))
        if not namings or _ends_entry(before[namings[-1].end() :]):
            return False
        if step.path not in self._order:
            self._read(timeline)
        dropped_at = self._drops.get((timeline, _key(namings[-1][1])), (-1, 0))
        return dropped_at > (self._order[step.path], index.position(step)[1] + len(before))

    def _read(self, timeline: str) -> None:
        scripts = (script for path in self._index.paths if (script := self._index.script(path)))
        series = layout.in_order(script for script in scripts if layout.timeline_of(script.file) == timeline)
        for number, script in enumerate(series):
            self._order[script.file.path] = number
            for drop in _DROPPING.finditer(script.file.sql) if "drop" in script.file.sql.lower() else ():
                for name in drop[1].split(",") if drop[1] else ():
                    self._drops[timeline, _key(name)] = number, drop.start()


def _ends_entry(sql: str) -> bool:
    """Whether a comma outside brackets starts another entry of a list, which the name does not cover."""
    count = 1
    while count:
        sql, count = _BRACKETS.subn("", sql)
    return "," in sql.partition("(")[0]


def _key(name: str) -> str:
    return name.strip().rpartition(".")[2].strip('"`[]').lower()
