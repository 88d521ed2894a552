"""Tells a `SELECT` that is plainly right from one that the second pass must look at.

It reports nothing itself. Whatever is unusual makes a suspect, and `walk.py` then finds what is wrong, if anything is.
"""

from collections.abc import Sequence

from headwater.binder.checks import calls
from headwater.binder.checks.kinds import AGGREGATE, SCALAR, WINDOW, has_aggregate_clause, kind_of
from headwater.binder.checks.levels import SELECT_LIST, is_correlated
from headwater.binder.context import Binder, PlacedCall
from headwater.binder.scopes import Scope
from headwater.binder.trace import Selection
from headwater.dialects.functions import GROUPINGS
from headwater.dialects.rules import Aliases
from headwater.model.names import Name
from headwater.model.queries import (
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    Expression,
    Literal,
    Position,
    Row,
    Star,
    Unary,
    VariableRef,
)
from headwater.model.trees import children, walk

_HIDDEN = Aliases.HIDDEN
_AFTER_GROUPING = frozenset({SELECT_LIST, "HAVING", "QUALIFY", "ORDER BY"})
_AS_ITS_OPERANDS = frozenset({Literal, VariableRef, Unary, Binary, Call, Cast, Case, Row})


def note_call(binder: Binder, call: Call, earlier: int) -> None:
    """Notes one that cannot stand everywhere. There were `earlier` such calls before its operands were bound."""
    kind = kind_of(binder, call)
    if call.window or (kind is not None and (kind is not SCALAR or has_aggregate_clause(call))):
        binder.placed.append(PlacedCall(call, kind, binder.clause, binder.placed[earlier:]))


def is_plainly_right(binder: Binder, selection: Selection, placed: Sequence[PlacedCall], first_use: int) -> bool:
    """`placed` has its own calls, and `first_use` is where its names start in the trace."""
    select, scope = selection.select, selection.scope
    if select.windows or select.group_by_all or (select.order_by and (select.is_distinct or select.distinct_on)):
        return False
    aggregates = []
    for each in placed:
        if not _is_well_placed(binder, each):
            return False
        if not each.call.window:
            aggregates.append(each.call)
    if placed and select.where and binder.rules.where_aliases is not _HIDDEN:
        in_where = {use.column for use in binder.trace.uses[first_use:] if use.clause == "WHERE"}
        if not in_where.isdisjoint(selection.table.columns):
            return False
    if not (aggregates or select.group_by or select.having):
        return True
    if aggregates and is_correlated(scope) and not all(_is_of_own_rows(call, scope) for call in aggregates):
        return False
    return _Keys(binder, selection, placed, aggregates).cover_all()


def _is_well_placed(binder: Binder, placed: PlacedCall) -> bool:
    call, kind, clause, checks = placed.call, placed.kind, placed.clause, binder.rules.checks
    if clause not in _AFTER_GROUPING or calls.fault_of_call(checks, call, kind):
        return False
    window = call.window
    if window is None:
        may_be_hidden = checks.windows_hide_aggregates and clause == "ORDER BY"
        return kind is AGGREGATE and not (placed.inner or clause in checks.no_aggregates or may_be_hidden)
    if window.base or clause in checks.no_windows or (placed.inner and any(each.call.window for each in placed.inner)):
        return False
    is_faulty = calls.fault_of_window(checks, window, {}) or calls.fault_of_order(checks, call, window)
    return (kind is WINDOW or kind is AGGREGATE or kind is None) and not is_faulty


def _is_of_own_rows(aggregate: Call, scope: Scope) -> bool:
    """One that reads only the columns of an outer query belongs to that."""
    if len(aggregate.arguments) == 1 and type(aggregate.arguments[0]) is Star:
        return not has_aggregate_clause(aggregate)
    names = (node.parts for each in aggregate.arguments for node in walk(each) if type(node) is ColumnRef)
    return any(
        (len(parts) == 1 or (len(parts) == 2 and source.key == parts[0].key)) and source.table.find(parts[-1])
        for parts in names
        for source in scope.ranges
    )


class _Keys:
    """Those of `GROUP BY` that are columns, or that stand for select items."""

    def __init__(
        self, binder: Binder, selection: Selection, placed: Sequence[PlacedCall], aggregates: Sequence[Call]
    ) -> None:
        self._binder, self._selection, self._placed = binder, selection, placed
        self._columns: dict[str, Sequence[Name]] = {}
        # The nodes that are the same for all the rows of a group, by identity.
        self._settled = {id(call) for call in aggregates if not call.within_group and call.function not in GROUPINGS}

    def cover_all(self) -> bool:
        select, result = self._selection.select, self._selection.table
        if not all(map(self._add, select.group_by)):
            return False
        nodes = [item.value for item in select.items]
        if select.having or select.qualify or select.order_by or select.distinct_on:
            nodes += [condition.value for condition in (select.having, select.qualify) if condition]
            for key in (*select.distinct_on, *select.order_by):
                is_named = type(key) is ColumnRef and len(key.parts) == 1 and result.find(key.parts[0])
                if not (is_named or type(key) is Position):
                    nodes.append(key)
        for node in nodes:
            if id(node) in self._settled:
                continue
            if type(node) is ColumnRef:
                if not self._has_column(node.parts):
                    return False
            elif type(node) in _AS_ITS_OPERANDS:
                nodes += children(node)
            else:
                return False
        return True

    def _add(self, key: Expression) -> bool:
        rules, select, scope = self._binder.rules, self._selection.select, self._selection.scope
        if type(key) is Position:
            if key.is_input or rules.checks.rejects_positions or not 0 < key.number <= len(select.items):
                return False
            # A star before it would shift it, and is no plain item in any case.
            return len(self._selection.table.columns) == len(select.items) and self._add_item(key.number - 1)
        if type(key) is not ColumnRef:
            return False
        name = key.parts[-1]
        self._columns[name.key] = key.parts
        for table in scope.tables:
            if table.find(name):
                return True
        places = [place for place, item in enumerate(select.items) if item.alias and item.alias.key == name.key]
        if len(key.parts) == 1 and len(places) == 1 and rules.group_aliases is not _HIDDEN:
            return self._add_item(places[0])
        return all(column.is_copy for column in self._selection.table.find(name))

    def _add_item(self, place: int) -> bool:
        value = self._selection.select.items[place].value
        if type(value) is ColumnRef:
            self._columns[value.parts[-1].key] = value.parts
            return True
        self._settled.add(id(value))
        placed = {id(each.call) for each in self._placed}
        return all(
            id(node) not in placed and (type(node) is ColumnRef or type(node) in _AS_ITS_OPERANDS)
            for node in walk(value)
        )

    def _has_column(self, parts: Sequence[Name]) -> bool:
        key = self._columns.get(parts[-1].key)
        if key is None or len(key) + len(parts) == 2:
            return key is not None
        if len(key) + len(parts) == 3:  # One has a qualifier, which must be that of the only table with the column.
            owners = [source.key for source in self._selection.scope.ranges if source.table.find(parts[-1])]
            return owners == [max(key, parts, key=len)[0].key]
        return len(key) == len(parts) == 2 and key[0].key == parts[0].key
