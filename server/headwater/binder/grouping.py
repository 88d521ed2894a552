"""What a bare name means in the clauses after `WHERE`, where it may be a column or an entry of the select list."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from headwater.binder import roles
from headwater.binder.columns import Value, visible
from headwater.binder.context import Binder
from headwater.binder.scopes import Scope
from headwater.dialects.record import Dialect
from headwater.dialects.rules import Aliases
from headwater.model.edges import Role
from headwater.model.names import Name
from headwater.model.queries import Call, ColumnRef, Expression, Position, Select, Star
from headwater.model.trees import walk

_HIDDEN, _OUTSIDE_AGGREGATES = Aliases.HIDDEN, Aliases.BEFORE_COLUMNS_OUTSIDE_AGGREGATES


def after_grouping(
    binder: Binder, select: Select, scope: Scope, aliases: Aliases, expressions: Sequence[Expression]
) -> Scope:
    """The scope for the expressions of the clause that is being bound."""
    if aliases is _OUTSIDE_AGGREGATES:
        aggregated = {name for each in expressions for name in _aggregated(each, binder.rules)}
        scope = _aliases_first(scope, aggregated, _grouped(select) if binder.clause == "HAVING" else set())
    else:
        scope = scope.seeing(aliases)
    if aliases is _HIDDEN or len(scope.ranges) < 2 or not binder.rules.selected_names_win:
        return scope
    return structs.replace(scope, values=_selected(select, scope))


def aggregates(expression: Expression, dialect: Dialect) -> bool:
    """Whether it reads across rows."""
    calls = (node for node in walk(expression) if type(node) is Call)
    return any(call.window or _is_aggregate(call, dialect) for call in calls)


def _is_aggregate(call: Call, dialect: Dialect) -> bool:
    return roles.role_of_arguments(call, roles.traits(call.function, len(call.arguments), dialect)) is Role.AGGREGATION


def _aliases_first(scope: Scope, aggregated: set[Name], grouped: set[str]) -> Scope:
    """Aliases come before columns, apart from the `grouped` ones and those in aggregates."""
    find = scope.find_alias

    def find_alias(name: Name, is_first: bool) -> Value | None:
        gives_way = is_first and (name.key in grouped or name in aggregated)
        return find(name, is_first) if find and not gives_way else None

    return structs.replace(scope, aliases=Aliases.BEFORE_COLUMNS, find_alias=find_alias)


def _aggregated(expression: Expression, dialect: Dialect) -> Iterator[Name]:
    """The names within aggregates, and among the keys of windows."""
    is_aggregate = type(expression) is Call and _is_aggregate(expression, dialect)
    for operand, role in roles.operands(expression, dialect):
        if is_aggregate or role is Role.WINDOW:
            yield from (node.parts[0] for node in walk(operand) if type(node) is ColumnRef)
        else:
            yield from _aggregated(operand, dialect)


def _grouped(select: Select) -> set[str]:
    """The keys of the columns that are grouped by as they are, by name, by number or through `ALL`."""
    numbers = {key.number for key in select.group_by if type(key) is Position}
    items = (item.value for number, item in enumerate(select.items, 1) if select.group_by_all or number in numbers)
    return {key.parts[-1].key for key in (*select.group_by, *items) if type(key) is ColumnRef}


def _selected(select: Select, scope: Scope) -> dict[str, Value]:
    """`SELECT a.id` makes a bare `id` mean that column, though `b` has one too."""
    selected: dict[str, Value] = {}
    for item in select.items:
        if type(item.value) is ColumnRef and len(parts := item.value.parts) == 2:
            owners = (source for source in scope.ranges if source.key == parts[0].key)
            selected.update((parts[1].key, column) for owner in owners for column in owner.table.find(parts[1]))
        elif type(star := item.value) is Star and len(star.qualifier) == 1:
            left_out = {excluded.parts[-1].key for excluded in star.exclude}
            tables = (source.table for source in scope.ranges if source.key == star.qualifier[0].key)
            columns = (column for table in tables for column in visible(table.columns) if not column.is_wildcard)
            selected.update((column.key, column) for column in columns if column.key not in left_out)
    for alias in scope.alias_names:
        is_shared = sum(len(table.find(alias)) for table in scope.tables) > 1
        if is_shared and scope.find_alias and (column := scope.find_alias(alias, False)):
            selected[alias.key] = column
        elif scope.aliases is Aliases.BEFORE_COLUMNS:
            selected.pop(alias.key, None)
    return selected
