"""Binds one `SELECT`: its select list, and the clauses that decide its rows."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from headwater.binder import messages
from headwater.binder.checks.screening import is_plainly_right
from headwater.binder.columns import IDENTITY, NOTHING, Input, Value, combined, copied, visible, wildcard_of
from headwater.binder.context import Binder
from headwater.binder.expressions import (
    bind_condition,
    bind_item,
    bind_window,
    collect,
    collect_all,
    column_at,
    evaluate,
)
from headwater.binder.from_clause.joins import bind_source
from headwater.binder.grouping import after_grouping, aggregates
from headwater.binder.inference import checked
from headwater.binder.renaming import qualify_shared
from headwater.binder.scopes import Scope, Sources
from headwater.binder.tables import Table
from headwater.binder.trace import Selection
from headwater.dialects.record import Dialect
from headwater.dialects.rules import Aliases
from headwater.model.edges import Role
from headwater.model.names import Name
from headwater.model.queries import Call, ColumnRef, Condition, Expression, Item, Literal, Position, Select
from headwater.model.shapes import NO_CAVEATS, Caveats
from headwater.model.types import Type

# Module constants, because looking a member up on its enum is slow.
_HIDDEN, _BEFORE_COLUMNS = Aliases.HIDDEN, Aliases.BEFORE_COLUMNS
_FILTER, _GROUP_BY, _DISTINCT, _SORT = Role.FILTER, Role.GROUP_BY, Role.DISTINCT, Role.SORT


class SelectList:
    """Binds items on demand, since in some databases one may use an alias that comes after it."""

    __slots__ = (
        "_binder",
        "_bound",
        "_caveats",
        "_implies_aliases",
        "_items",
        "_places",
        "_width",
        "promised",
        "scope",
    )

    def __init__(self, binder: Binder, items: Sequence[Item], parent: Scope) -> None:
        rules = binder.rules
        self._binder: Binder | None = binder
        self._width = len(items)
        if rules.select_aliases is _BEFORE_COLUMNS:
            shared = [level.named_expressions for level in parent.outwards() if level.named_expressions]
            items = [*items, *(item for named in shared for item in named.values())]
            binder.suspects += shared  # They are bound in whichever clause first uses them.
        self._items, self._implies_aliases = items, rules.implied_aliases
        self._bound: dict[int, Sequence[Value]] = {}
        self._caveats: dict[int, Caveats] = {}
        self._places: dict[str, list[int]] | None = None
        self.promised: list[Name] = []
        aliases = [item.alias for item in items if item.alias]
        self.scope = Scope(parent, (), (), rules.select_aliases, self.find_alias, aliases)

    def find_alias(self, name: Name, looks_ahead: bool) -> Value | None:
        for place in reversed(self._places_of(name)):
            if looks_ahead and self._binder:
                self._bind(self._binder, (place,))
            if columns := self._bound.get(place):
                return columns[0]
        return None

    def promise_alias(self, name: Name, looks_ahead: bool) -> Value | None:
        """An alias that `ON` uses. Its sources come later, since the select list needs all of `FROM` first."""
        places = self._places_of(name)
        alias = self._items[places[-1]].alias if places else None
        if alias is None:
            return None
        self.promised.append(alias)
        return Value(alias.text, alias.key, span=(alias.start, alias.end))

    def bind(self, binder: Binder) -> Table:
        columns = self._bind(binder, range(self._width))
        name_by_position(columns, binder.rules.unnamed_column)
        table = Table(columns, NOTHING)
        for place in sorted(self._caveats) if self._caveats else ():
            table.caveats |= self._caveats[place] if place < self._width else NO_CAVEATS
        for source in self.scope.tables:
            table.ignores_case |= source.ignores_case
            if table.caveats.is_uneven:
                table.elements = [*table.elements, *source.elements]
        return table

    def close(self) -> None:
        """Scopes outlive the binding and refer to this. Letting go of them and of the binder leaves no cycle."""
        self._binder = None
        del self.scope

    def ungrouped(self, dialect: Dialect) -> list[Value]:
        """The columns that `GROUP BY ALL` groups by."""
        places = [place for place, item in enumerate(self._items[: self._width]) if not aggregates(item.value, dialect)]
        return [column for place in places for column in self._bound[place]]

    def _bind(self, binder: Binder, places: Iterable[int]) -> list[Value]:
        """The columns of some items. Each is only bound once."""
        items, bound, scope, row_makers = self._items, self._bound, self.scope, binder.row_makers
        qualifies = binder.rules.qualifies_shared_names
        result: list[Value] = []
        for place in places:
            if place in bound:
                result += bound[place]
                continue
            bound[place] = ()  # An item does not see its own alias.
            binder.clause, earlier = "select list", len(row_makers)
            columns, caveats = bind_item(binder, items[place], scope)
            bound[place] = columns
            result += columns
            if caveats is not NO_CAVEATS:
                self._caveats[place] = caveats
            if row_makers and len(row_makers) > earlier:
                binder.trace.generators += columns
            if qualifies:
                qualify_shared(items[place], columns, scope)
        return result

    def _places_of(self, name: Name) -> Sequence[int]:
        if self._places is None:
            self._places = {}
            for place, item in enumerate(self._items):
                if item.alias:
                    self._places.setdefault(item.alias.key, []).append(place)
                elif self._implies_aliases and (key := _implied_key(item)):
                    self._places.setdefault(key, []).append(place)
        return self._places.get(name.key, ())


def _implied_key(item: Item) -> str:
    """A string and a field get an alias from the database."""
    if type(item.value) is ColumnRef:
        return item.value.parts[-1].key if len(item.value.parts) > 1 else ""
    return item.implied_name.lower() if type(item.value) is Literal else ""


def bind_select(binder: Binder, select: Select, parent: Scope) -> Table:
    rules, trace = binder.rules, binder.trace
    first_use, first_call, suspects = len(trace.uses), len(binder.placed), len(binder.suspects)
    items = SelectList(binder, select.items, parent)
    scope = items.scope
    outer_row_makers, binder.row_makers = binder.row_makers, []
    if select.source is None:
        sources = Sources([], [], [])
    else:
        aliases = None if rules.join_aliases is _HIDDEN else items.promise_alias
        sources = bind_source(binder, select.source, parent, aliases)
    scope.ranges, scope.tables, scope.windows = sources.ranges, sources.tables, select.windows
    if rules.time_windows and select.group_by:
        scope.tables = [*scope.tables, *_time_windows(binder, select, scope)]
    table = items.bind(binder)
    rows: list[Input] = []
    for value in sources.rows:
        if value.inputs:
            rows.append((value, IDENTITY))
    for name in items.promised:
        if column := items.find_alias(name, False):
            rows.append((column, Role.JOIN))
    _filter(binder, select, scope, rows)
    _arrange(binder, select, items, table, rows)
    for window in select.windows:
        binder.clause = "WINDOW"
        bind_window(binder, window.name, scope)
    for value in binder.row_makers:  # Such a call is a lateral join.
        rows.append((value, Role.JOIN))
    binder.row_makers = outer_row_makers
    table.rows = combined(rows)
    trace.selects.append(selection := Selection(select, scope, table))
    binder.last_from = sources
    items.close()
    placed = binder.placed[first_call:]
    del binder.placed[first_call:]
    if len(binder.suspects) > suspects or not is_plainly_right(binder, selection, placed, first_use):
        binder.suspects.append(select)
    if select.as_value and table.columns:
        value = table.columns[0]
        fields = [field if field.is_wildcard else copied(field, binder.owner) for field in binder.fields(value)]
        return table.with_columns(fields) if fields else table.with_columns([value, wildcard_of(value, binder.owner)])
    return table


def _time_windows(binder: Binder, select: Select, scope: Scope) -> Iterator[Table]:
    for key in select.group_by:
        if type(key) is Call and key.function in ("WINDOW", "SESSION_WINDOW"):
            roll_back = binder.checkpoint()  # The key is bound again with the others.
            time, name = evaluate(binder, key, scope), key.function.lower()
            roll_back()
            ends = tuple(Value(end, end, time.edges, time.inputs) for end in ("start", "end"))
            yield Table([Value(name, name, time.edges, time.inputs, ends, is_hidden=True)])


def bind_keys(binder: Binder, keys: Sequence[Expression], role: Role, result: Table, scope: Scope) -> list[Input]:
    """Keys that may also be columns of the result, by name or by number, as those of `ORDER BY` may."""
    inputs: list[Input] = []
    for key in keys:
        if type(key) is Position and not key.is_input:
            inputs.append((column_at(binder, key, visible(result.columns), result.width is not None), role))
            given = _key_type(binder, inputs[-1][0])
        elif type(key) is ColumnRef and len(key.parts) == 1 and (found := result.find(key.parts[0])):
            name = key.parts[0]
            column = binder.use(name, found[0], scope) if len(found) == 1 else _repeated_key(binder, key, found, scope)
            inputs.append((column, role))
            given = _key_type(binder, column)
        else:
            given = collect(binder, key, role, scope, inputs)
        checked(binder, key, binder.types.sort if role is _SORT else binder.types.key, given)
    return inputs


def _key_type(binder: Binder, output: Value) -> Type:
    if output.type.is_literal and binder.rules.checks.keys_settle_constants:
        output.type = binder.types.settled(output.type)
    return output.type


def _repeated_key(binder: Binder, key: ColumnRef, found: Sequence[Value], scope: Scope) -> Value:
    """A key that names several columns of the result."""
    name, rules = key.parts[0], binder.rules
    is_of_select = scope.find_alias is not None
    if is_of_select and not rules.selected_names_win and all(alias.key != name.key for alias in scope.alias_names):
        return evaluate(binder, key, scope)
    is_sure = rules.rejects_ambiguous_keys and all(table.width is not None for table in scope.tables)
    if is_sure and (not is_of_select or _surely_differ(binder, found)):
        owners = [source for source in scope.ranges if source.table.find(name)]
        binder.problems.append(messages.ambiguous_column(rules, name, owners, None))
    return binder.use(name, found[0], scope)


def _surely_differ(binder: Binder, outputs: Sequence[Value]) -> bool:
    """Whether entries of a select list are not all one expression. Both sides of a self join share their columns."""
    starts = {column.formula[0] if column.formula else None for column in outputs}
    qualifiers = {use.range for use in binder.trace.tables if use.is_qualifier and use.start in starts}
    copies = [column.inputs[0][0] for column in outputs if column.is_copy]
    return (
        len(starts) < len(outputs)
        or len({frozenset(column.edges) for column in outputs}) > 1
        or len({column for column in copies if column.inputs}) > 1
        or (len(copies) == len(outputs) and len(qualifiers) > 1)
    )


def name_by_position(columns: Sequence[Value], pattern: str) -> None:
    unnamed = 0
    for index, column in enumerate(columns):
        if not column.name:
            column.name = column.key = _name_at(pattern, index, unnamed)
            unnamed += 1


@lru_cache(maxsize=256)
def _name_at(pattern: str, index: int, unnamed: int) -> str:
    return pattern.format(index=index, number=index + 1, unnamed=unnamed)


def _filter(binder: Binder, select: Select, scope: Scope, inputs: list[Input]) -> None:
    rules = binder.rules
    for condition in select.where:
        binder.clause = "WHERE"
        inputs.append((bind_condition(binder, condition, _FILTER, scope.seeing(rules.where_aliases)), IDENTITY))
    if select.having:
        inputs.append(_group_filter(binder, select, scope, "HAVING", select.having, rules.having_aliases))
    if select.qualify:
        inputs.append(_group_filter(binder, select, scope, "QUALIFY", select.qualify, rules.qualify_aliases))


def _group_filter(
    binder: Binder, select: Select, scope: Scope, clause: str, condition: Condition, aliases: Aliases
) -> Input:
    binder.clause = clause
    scope = after_grouping(binder, select, scope, aliases, (condition.value,))
    return bind_condition(binder, condition, _FILTER, scope), IDENTITY


def _arrange(binder: Binder, select: Select, items: SelectList, result: Table, inputs: list[Input]) -> None:
    """Adds what grouping, `DISTINCT`, ordering and limits contribute to the rows."""
    scope = items.scope
    if select.group_by:
        inputs += _grouping(binder, select, scope, result)
    if select.group_by_all:
        inputs += [(column, _GROUP_BY) for column in items.ungrouped(binder.rules)]
    if select.is_distinct and not select.distinct_on:
        for column in result.columns:
            inputs.append((column, _DISTINCT))
            checked(binder, column.formula or (0, 0), binder.types.key, _key_type(binder, column))
    if select.distinct_on or select.order_by:
        binder.clause = "DISTINCT ON"
        keys = (*select.distinct_on, *select.order_by)
        key_scope = after_grouping(binder, select, scope, binder.rules.order_expression_aliases, keys)
        inputs += bind_keys(binder, select.distinct_on, Role.DISTINCT, result, key_scope)
        binder.clause = "ORDER BY"
        inputs += bind_keys(binder, select.order_by, Role.SORT, result, key_scope)
    if select.limit:
        binder.clause = "LIMIT"
        is_hidden = binder.rules.limit_hides_columns and all(table.width is not None for table in scope.tables)
        inputs += collect_all(binder, select.limit, Role.FILTER, scope.parent if is_hidden and scope.parent else scope)


def _grouping(binder: Binder, select: Select, scope: Scope, result: Table) -> list[Input]:
    binder.clause = "GROUP BY"
    aliases = binder.rules.group_aliases
    key_scope = after_grouping(binder, select, scope, binder.rules.group_expression_aliases, select.group_by)
    inputs: list[Input] = []
    for key in select.group_by:
        name = key.parts[0] if type(key) is ColumnRef and len(key.parts) == 1 else None
        if type(key) is Position or (name and _means_output(name, aliases, scope, result)):
            inputs += bind_keys(binder, (key,), _GROUP_BY, result, key_scope)
        else:
            checked(binder, key, binder.types.key, collect(binder, key, _GROUP_BY, key_scope, inputs))
    return inputs


def _means_output(name: Name, aliases: Aliases, scope: Scope, result: Table) -> bool:
    outputs = result.find(name)
    if aliases is _HIDDEN or not outputs:
        return False
    if aliases is _BEFORE_COLUMNS:
        return True
    for table in scope.tables:
        if table.find(name):
            return False
    # `SELECT lower(a) AS a` shows that a table with no definition has an `a`, and that column wins.
    return outputs[0].is_copy or not any(edge.column == name.key for edge in outputs[0].edges)
