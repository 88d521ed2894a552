"""Which stored columns one statement needs, and which of its own columns it needs each for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from headwater.base.lines import Span
from headwater.binder.columns import Value
from headwater.binder.grouping import aggregates
from headwater.binder.trace import StarUse, Trace, Use
from headwater.dialects.record import Dialect
from headwater.index.components import reachable
from headwater.lineage.graph import Node
from headwater.lineage.values import has_effects, place_of_value
from headwater.model.variables import is_variable


class StatementNeeds:
    """A name in the select item that makes a column goes with that column. The statement itself needs any other."""

    def __init__(self, trace: Trace, relation: str, dialect: Dialect) -> None:
        """`relation` is the one that the statement defines by a query, if any."""
        self._trace = trace
        self._items: dict[Span, list[Node]] = {}
        self.places: dict[Node, Span] = {}
        """The select item that gives each column. One that `*` takes from a stored relation has none."""
        self._fixed = list(_parts(_fixed_values(trace, relation, dialect)))
        named = _parts(column for _, column in self._uses())
        pinned = {place_of_value(each) for each in (*self._fixed, *named) if not each.stored}
        self.kept: list[Node] = []
        """Its columns that the statement itself cannot do without."""
        for delivery in trace.deliveries:
            if delivery.relation == relation and delivery.column:
                self._add(Node(relation, delivery.column), delivery.value, pinned)

    def named(self) -> Iterator[tuple[Use | StarUse, list[Node], list[Node]]]:
        """Each use, with the stored columns that it means and the statement's columns that it goes with, if any."""
        for use, column in self._uses():
            if stored := _stored(_parts([column])):
                owners = [node for (start, end), own in self._items.items() if start <= use.start < end for node in own]
                yield use, stored, owners

    def unnamed(self) -> list[Node]:
        """The stored columns that pick its rows, or that it takes by position."""
        return _stored(self._fixed)

    def _add(self, node: Node, value: Value, pinned: set[object]) -> None:
        parts = list(_parts([value]))
        items = [each for each in parts if _is_item(each)]
        # With no item, only the last `*` has to be written out, whatever the earlier ones are needed for.
        is_pinned = any(place_of_value(each) in pinned for each in (parts if items else parts[:1]))
        if is_pinned or value.is_wildcard or not (items or _stored(parts)) or any(map(has_effects, items)):
            self.kept.append(node)
            return
        for item in items:
            assert item.formula, "an item has a formula"
            self._items.setdefault(item.formula, []).append(node)
            self.places.setdefault(node, item.span or item.formula)

    def _uses(self) -> Iterator[tuple[Use | StarUse, Value]]:
        """A `*` that is a whole select item is looked through. Any other takes a whole row."""
        trace = self._trace
        plain = {each.formula for select in trace.selects for each in select.table.columns if _is_starred(each)}
        yield from ((use, use.column) for use in trace.uses)
        yield from ((s, column) for s in trace.stars if (s.start, s.end) not in plain for column in s.columns)


def _fixed_values(trace: Trace, relation: str, dialect: Dialect) -> Iterator[Value]:
    """The values without which the statement would fail, or have other rows."""
    yield from trace.generators
    yield from (each.table.rows for each in trace.steps)
    yield from (each.value for each in trace.deliveries if each.relation != relation or not each.column)
    for selection in trace.selects:
        yield selection.table.rows
        made = [each for each in selection.table.columns if _is_item(each)]
        if len(selection.table.columns) == 1 and not made:
            yield from selection.table.columns  # Such a `*` may be a scalar subquery.
        if not selection.select.group_by and any(not each.edges for each in made):
            # Without its aggregates, a query of constants would give a row for each that it reads.
            yield from (each for each in made if each.expression and aggregates(each.expression, dialect))
    for lineup in trace.lineups:
        if lineup.left and not lineup.left[0].key and lineup.left[0].name.isdecimal():
            before = int(lineup.left[0].name) - 1  # `ORDER BY 3` also needs the two columns before its own.
            yield from lineup.right[len(lineup.right) - before :]
        else:
            yield from (each for each in (*lineup.left, *lineup.right) if _is_starred(each))


def _is_starred(value: Value) -> bool:
    return value.is_copy and value.span is None


def _is_item(value: Value) -> bool:
    return value.formula is not None and not _is_starred(value)


def _parts(values: Iterable[Value]) -> Iterator[Value]:
    """The values, and all up to the select items and stored columns that they are: through `*`, `UNION` and lists."""
    return reachable(values, lambda each: () if each.stored or _is_item(each) else [inner for inner, _ in each.inputs])


def _stored(values: Iterable[Value]) -> list[Node]:
    edges = (edge for each in values if each.stored or not each.inputs for edge in each.edges)
    return [Node(edge.relation, edge.column) for edge in edges if not is_variable(edge.relation)]
