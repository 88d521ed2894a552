"""Finds what stands at a place in a file."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from headwater.base.lines import Span
from headwater.binder.columns import NOTHING, Value
from headwater.binder.scopes import Range
from headwater.binder.trace import StarUse, Use
from headwater.index.index import Index
from headwater.index.scripts import Script, Step
from headwater.lineage.graph import Node, graph_of, node_of
from headwater.lineage.statement_names import effect_names, named_entries
from headwater.lineage.values import stored_behind
from headwater.model.files import Location
from headwater.model.variables import is_variable


class Target(Struct, eq=False):
    step: Step
    span: Span
    """In the step's chunk."""
    location: Location


class ColumnTarget(Target, eq=False):
    """The name of a column. A select item with no alias both uses one column and defines another."""

    uses: list[Use]
    defined: Value | None
    nodes: list[Node]
    """The stored columns that it is. Empty for a column of a CTE or a subquery."""

    @property
    def values(self) -> list[Value]:
        """What the name stands for in its statement. Empty in a `CREATE TABLE`."""
        return [self.defined] if self.defined else [use.column for use in self.uses]


class StarTarget(Target, eq=False):
    star: StarUse


class TableTarget(Target, eq=False):
    """The name of a relation, a CTE or an alias."""

    relations: tuple[str, ...]
    range: Range | None = None
    is_qualifier: bool = False


def target_at(index: Index, path: str, offset: int) -> Target | None:
    """A cursor just after a name is on it, unless another starts there."""
    script = index.script(path)
    if script is None:
        return None
    for low, high in script.file.source_map.to_rendered(offset):
        for is_touching in (False, True):
            for step in steps_at(script, low, high):
                start = script.offsets[step]
                covers = partial(_covers, low - start, high - start, is_touching)
                if target := _column(index, step, covers) or _table(index, step, covers) or _star(index, step, covers):
                    return target
                # A template may generate only the qualifiers of a table's name.
                last = high - start - 1
                if is_touching and low < high and (target := _table(index, step, partial(_covers, last, last, False))):
                    return target
    return None


def steps_at(script: Script, low: int, high: int) -> Iterator[Step]:
    """The steps that touch a span of the file's SQL, innermost first."""
    chunks = script.file.chunks
    for place in range(max(bisect_right(chunks, low, key=lambda placed: placed.start) - 1, 0), len(chunks)):
        start = chunks[place].start
        if start > high:
            break
        steps = reversed(script.steps[place])
        found = [step for step in steps if start + step.statement.start <= high and low <= start + step.statement.end]
        yield from sorted(found, key=lambda step: step.statement.end - step.statement.start)


def _covers(low: int, high: int, is_touching: bool, span: Span | None) -> bool:
    if span is None or span[0] == span[1]:
        return False
    if low < high:  # Text that a template generated: anything inside it will do.
        return low <= span[0] and span[1] <= high
    return span[0] <= low < span[1] + is_touching


def _column(index: Index, step: Step, covers: Callable[[Span | None], bool]) -> Target | None:
    trace = index.trace(step)
    entries = [(node, entry.span) for node, entry in named_entries(index, step) if covers(entry.span)]
    spans = [
        *(column.span for column in trace.outputs if covers(column.span)),
        *((use.start, use.end) for use in trace.uses if covers((use.start, use.end))),
        *(span for _, span in entries),
    ]
    span = spans[0] if spans else None
    if span is None:
        return None
    uses = [use for use in trace.uses if (use.start, use.end) == span and use.column is not NOTHING]
    defined = next((column for column in trace.outputs if column.span == span), None)
    nodes = [node for node, own_span in entries if own_span == span]
    if defined is None and not nodes:
        edges = graph_of(index).finish(
            edge for use in uses for edge in stored_behind(use.column).edges if not is_variable(edge.relation)
        )
        nodes = list(dict.fromkeys(map(node_of, edges)))
    return (
        ColumnTarget(step, span, index.locate(step, span), uses, defined, nodes) if uses or defined or nodes else None
    )


def _table(index: Index, step: Step, covers: Callable[[Span | None], bool]) -> Target | None:
    for use in index.trace(step).tables:
        if covers(span := (use.start, use.end)):
            return TableTarget(step, span, index.locate(step, span), use.range.relations, use.range, use.is_qualifier)
    for name, relations in effect_names(index, step):
        if relations and covers(span := (name.parts[0].start, name.last.end)):
            return TableTarget(step, span, index.locate(step, span), relations)
    return None


def _star(index: Index, step: Step, covers: Callable[[Span | None], bool]) -> Target | None:
    for star in index.trace(step).stars:
        if covers(span := (star.start, star.end)):
            return StarTarget(step, span, index.locate(step, span), star)
    return None
