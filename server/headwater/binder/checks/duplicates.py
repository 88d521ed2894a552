"""Finds one name twice among a relation's columns, the aliases of a `FROM`, a `WITH`, or the targets of a write."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from headwater.binder import messages
from headwater.binder.checks.references import is_sure_table
from headwater.binder.columns import Value, span_of, visible
from headwater.binder.context import Binder
from headwater.binder.tables import Table
from headwater.model.names import LOOKML_SCHEMA, Key, Name, has_placeholder
from headwater.model.queries import (
    ArrayJoin,
    Assignment,
    ColumnSpec,
    CteRef,
    Delete,
    FromItem,
    Insert,
    Joined,
    Merge,
    MergeArm,
    Opaque,
    Select,
    SemanticModel,
    Star,
    TableRef,
    Update,
    With,
)
from headwater.model.statements import Create, Kind, Like, Structure

_HAS_COLUMNS = (Kind.TABLE, Kind.VIEW, Kind.MATERIALIZED_VIEW, Kind.TYPE)
_MAY_BE_CLAUSES = ("constraint", "fulltext", "index", "key", "projection", "spatial", "unique")
"""In the wrong dialect, an index in a list of columns is read as a column of this name."""


def _check_select(binder: Binder, select: Select) -> None:
    checks = binder.rules.checks
    if type(select.source) is Joined and checks.unique_aliases:
        _check_aliases(binder, [select.source])
    for item in select.items if checks.unique_star_changes else ():
        if type(item.value) is Star and (item.value.exclude or item.value.replace):
            _check_star(binder, item.value)


def _check_with(binder: Binder, query: With) -> None:
    if binder.rules.checks.unique_ctes:
        _check_names(binder, [cte.name for cte in query.ctes], "CTE", "defined")


def _check_insert(binder: Binder, insert: Insert) -> None:
    _check_inserted(binder, insert)
    if insert.upsert:
        _check_assigned(binder, insert.upsert.assignments)


def _check_change(binder: Binder, write: Update | Delete | Merge) -> None:
    checks = binder.rules.checks
    if checks.unique_aliases and write.source:
        _check_aliases(binder, filter(None, (write.target if checks.unique_target_alias else None, write.source)))
    if type(write) is Update:
        _check_assigned(binder, write.assignments)
    for arm in write.arms if type(write) is Merge else ():
        _check_inserted(binder, arm)
        _check_assigned(binder, arm.assignments)


CHECKS: dict[type, Callable[[Binder, Any], None]] = {
    Select: _check_select,
    With: _check_with,
    Insert: _check_insert,
    Update: _check_change,
    Delete: _check_change,
    Merge: _check_change,
}
"""For each kind of query that has names which must differ."""


def check_definition(binder: Binder, effect: Create, structure: Structure, table: Table | None) -> None:
    checks = binder.rules.checks
    if effect.kind not in _HAS_COLUMNS or effect.name.parts[0].key == LOOKML_SCHEMA:
        return
    is_unique = checks.unique_columns and (checks.unique_temporary_columns or not effect.is_temporary)
    if table is None:
        specs = [each for each in structure.columns if type(each) is ColumnSpec]
        names = [each.name for each in specs if not (each.is_partition or each.name.key in _MAY_BE_CLAUSES)]
        _check_names(binder, names, "column", "declared")
        if checks.unique_copied_columns and not effect.follows_source:  # A child merges its parents' columns.
            _check_copies(binder, structure)
    elif is_unique and structure.query is not None and type(structure.query) is not SemanticModel:
        _check_result(binder, table)


def check_model(binder: Binder, table: Table) -> None:
    node = binder.environment.dbt_node
    if node and not node.is_ephemeral and binder.rules.checks.unique_columns:
        _check_result(binder, table)


def _check_copies(binder: Binder, structure: Structure) -> None:
    """The columns that `LIKE` brings, against each other and those that are declared with a type."""
    specs = (each for each in structure.columns if type(each) is ColumnSpec)
    taken = {each.name.key for each in specs if each.type and not each.missing_in}
    for like in (each for each in structure.columns if type(each) is Like and not each.is_guess):
        table = binder.range_of(binder.environment.tables.get(like.table.key), like.table).table
        columns = [] if table.caveats.is_uneven else [each for each in visible(table.columns) if not each.is_wildcard]
        if clash := next((each for each in columns if each.key in taken), None):
            name = Name(clash.name, clash.key, like.table.parts[0].start, like.table.last.end)
            problem = messages.duplicate_name(name, "column", "declared", f'LIKE copies it from "{like.table.text}".')
            binder.problems.append(problem.doubted_for(table.caveats.doubt))
        taken.update(each.key for each in columns if is_sure_table(table))


def _check_result(binder: Binder, table: Table) -> None:
    if len({column.key for column in table.columns}) == len(table.columns):
        return
    seen: dict[str, Value] = {}
    reported: set[str] = set()
    for column in table.columns:
        first = seen.setdefault(column.key, column) if not (column.is_wildcard or column.is_hidden) else column
        if first is column or column.key in reported or not (_is_named(binder, first) and _is_named(binder, column)):
            continue
        is_written = first.span is not None and column.span is not None
        span = column.span or column.formula or first.span or first.formula
        if span and (is_written or not (table.caveats.is_uneven or table.caveats.is_open)):
            reported.add(column.key)
            problem = messages.duplicate_column(span, column.name, is_starred=not is_written)
            binder.problems.append(problem.doubted_for(None if is_written else table.caveats.doubt))


def _is_named(binder: Binder, column: Value) -> bool:
    """Whether the database surely calls it what we do."""
    origin = column
    while origin.span is None and origin.expression is None and len(origin.inputs) == 1:
        origin = origin.inputs[0][0]
    if has_placeholder(column.name) or column.is_named_by_data or origin.is_named_by_data:
        return False
    if origin.expression is not None:  # The name may be implied, though it stands in the expression.
        start, end = origin.formula or (0, 0)
        is_alias = origin.span is not None and not start <= origin.span[0] < end
        return is_alias or (binder.rules.checks.names_expressions and type(origin.expression) is not Opaque)
    return origin.span is not None or origin.stored is not None


def _check_star(binder: Binder, star: Star) -> None:
    """A pipe's `SET`, whose names stand before their values, may change a column again."""
    replaced = ((each.alias,) for each in star.replace if each.alias and each.alias.start >= each.end)
    paths = [*(each.parts for each in star.exclude), *replaced]
    _check_keyed(binder, map(_keyed, paths), "column", "changed")


def _keyed(parts: Sequence[Name]) -> tuple[Key, Name]:
    return tuple([part.key for part in parts]), parts[-1]


def _check_inserted(binder: Binder, write: Insert | MergeArm) -> None:
    if binder.rules.checks.unique_inserted and not write.fills_parts:
        _check_names(binder, write.columns, "column", "listed")


def _check_assigned(binder: Binder, assignments: Sequence[Assignment]) -> None:
    if binder.rules.checks.unique_assigned:
        # What sets only a part of a column has an opaque value.
        columns = (each for one in assignments if type(one.value.value) is not Opaque for each in one.columns)
        _check_keyed(binder, (_keyed(each.parts) for each in columns if each.parts[0].key[:1] != "@"), "column", "set")


def _check_aliases(binder: Binder, sources: Iterable[FromItem]) -> None:
    """Tables of one name in different schemas may stand together, unless an alias has that name too."""
    exposed = [each for source in sources for each in _exposed(source)]
    if len({name.key for name, _ in exposed}) == len(exposed) and not binder.rules.checks.aliases_by_schema:
        return
    seen: dict[Hashable, set[Key]] = {}
    for name, source in exposed:
        is_alias = source.alias is not None and source.alias.name is not None
        parts = source.name.parts if type(source) is TableRef and not is_alias else (name,)
        if span_of(name) and not any(has_placeholder(part.text) for part in parts):
            table = () if is_alias else tuple([part.key for part in parts])
            schema = source.name.key[:-1] if type(source) is TableRef else None
            others = seen.setdefault((name.text, schema) if binder.rules.checks.aliases_by_schema else name.key, set())
            if others and (not table or () in others or table in others):
                binder.problems.append(messages.duplicate_name(name, "table name", "used", "Give each its own alias."))
            others.add(table)


def _exposed(source: FromItem) -> list[tuple[Name, Any]]:
    """The names that qualify columns, each with its item."""
    if isinstance(source, ArrayJoin):
        return []
    if source.alias and source.alias.name:
        return [(source.alias.name, source)]
    if type(source) is TableRef:
        return [(source.name.parts[-1], source)]
    if type(source) is not Joined:
        return [(source.name, source)] if type(source) is CteRef else []
    exposed = _exposed(source.first)
    for join in source.joins:
        own = _exposed(join.source)
        if join.using:  # It can merge two elements of arrays that have one name.
            merged = {name.key for name in join.using}
            own = [each for each in own if each[0].key not in merged]
        exposed += own
    return exposed


def _check_names(binder: Binder, names: Sequence[Name], noun: str, verb: str) -> None:
    if len({name.key for name in names}) < len(names):
        _check_keyed(binder, ((name.key, name) for name in names), noun, verb)


def _check_keyed(binder: Binder, names: Iterable[tuple[Hashable, Name]], noun: str, verb: str) -> None:
    seen = set()
    for key, name in names:
        if key in seen and span_of(name) and not has_placeholder(name.text):
            binder.problems.append(messages.duplicate_name(name, noun, verb))
        seen.add(key)
