"""Binds the definition of a semantic view. Its columns may use each other, in any order."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from headwater.binder.columns import IDENTITY, Value, combined
from headwater.binder.context import Binder
from headwater.binder.expressions import bind_condition, bind_item
from headwater.binder.from_clause.joins import bind_source
from headwater.binder.scopes import Range, Scope
from headwater.binder.tables import Table
from headwater.model.edges import Role
from headwater.model.problems import Code, Doubt, Problem
from headwater.model.queries import ColumnRef, Expression, LogicalColumn, SemanticModel
from headwater.model.trees import walk


def bind_semantic_model(binder: Binder, model: SemanticModel) -> Table:
    ranges = [bind_source(binder, table, Scope()).ranges[0] for table in model.tables]
    problems = len(binder.problems)
    by_key: dict[str, list[int]] = {}
    for place, column in enumerate(model.columns):
        by_key.setdefault(column.item.alias.key if column.item.alias else "", []).append(place)
    bound: dict[int, list[Value]] = {}

    def bind(place: int) -> list[Value]:
        if place not in bound:
            bound[place] = []  # In its own formula, its name means the stored column.
            column = model.columns[place]
            scope = scope_for(column.item.value, column.table)
            binder.clause = "select list"
            bound[place] = bind_item(binder, column.item, scope)[0]
            for value in bound[place]:
                value.logical_table = "" if model.prefers_stored or model.fields else column.table
        return bound[place]

    def scope_for(formula: Expression, home: str) -> Scope:
        used: dict[str, list[Value]] = {}
        for parts in dict.fromkeys(tuple(p.key for p in n.parts) for n in walk(formula) if type(n) is ColumnRef):
            owner, key = parts[-2] if len(parts) > 1 else home, parts[-1]
            if model.fields:
                owner, key = parts[:2] if len(parts) > 1 else ("", "")
            for place in by_key.get(key, ()):
                if model.columns[place].table == owner and not _is_stored(model, model.columns[place], ranges):
                    used.setdefault(owner, []).extend(each for each in bind(place) if each not in used[owner])
        if model.fields:
            fields = Range(model.fields, model.fields, Table(used.get(model.fields, ())), "this view")
            return Scope(Scope(None, [fields]), ranges, [ranges[0].table])
        own = [_with_columns(source, used.get(source.key, ())) for source in ranges]
        nearest = [source for source in own if source.key == home]
        outer = Scope(None, own, [] if nearest else [source.table for source in own])
        return Scope(outer, nearest, [source.table for source in nearest] or [Table(used.get("", ()))])

    columns = [value for place in range(len(model.columns)) for value in bind(place)]
    for place in (place for places in by_key.values() for place in places[1:]):
        for value in bound[place]:  # Each column needs a name of its own to be shown by.
            value.name = f"{model.columns[place].table}.{value.name}"
    tests = [(join, Role.JOIN) for join in model.joins] + ([(model.where, Role.FILTER)] if model.where else [])
    rows = [source.table.rows for source in ranges]
    for test, role in tests:
        scope = scope_for(test.value, ranges[0].key)
        binder.clause = "ON" if role is Role.JOIN else "WHERE"
        rows.append(bind_condition(binder, test, role, scope))
    if model.fields:
        binder.problems[problems:] = _without_joined(binder, model, binder.problems[problems:])
    return Table(columns, combined([(each, IDENTITY) for each in rows]))


def _without_joined(binder: Binder, model: SemanticModel, problems: Sequence[Problem]) -> Iterator[Problem]:
    """A qualifier or a bare name that is not found may belong to a table that a query joins."""
    qualified = {use.end + 1 for use in binder.trace.tables if use.is_qualifier}
    for problem in problems:
        if problem.code is Code.UNKNOWN_COLUMN and problem.start not in qualified:
            if model.columns:
                yield problem.doubted(Doubt.OTHER_TABLE, "It may be a column of a joined view.")
        elif problem.code is not Code.UNKNOWN_QUALIFIER:
            yield problem


def _is_stored(model: SemanticModel, column: LogicalColumn, ranges: Sequence[Range]) -> bool:
    return model.prefers_stored and bool(column.item.alias and ranges[0].table.find(column.item.alias))


def _with_columns(source: Range, logical: Sequence[Value]) -> Range:
    keys = {column.key for column in logical}
    columns = [*logical, *(column for column in source.table.columns if column.key not in keys)]
    return structs.replace(source, table=source.table.with_columns(columns)) if logical else source
