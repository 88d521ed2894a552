"""Binds `INSERT`, `UPDATE`, `DELETE` and `MERGE`. Each gives the rows of its `RETURNING` clause."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder import messages, names
from headwater.binder.columns import IDENTITY, Input, Value, combined, merged, named_like, visible
from headwater.binder.context import Binder
from headwater.binder.expressions import bind_condition, bind_item, collect_all
from headwater.binder.from_clause.joins import bind_source, bind_target
from headwater.binder.renaming import renamed
from headwater.binder.scopes import Range, Scope, Sources, scope_over, single
from headwater.binder.select import SelectList
from headwater.binder.set_operations import bind_values
from headwater.binder.statements.deliveries import (
    Pair,
    by_name,
    by_position,
    by_record,
    check_types,
    deliver,
    insert_pairs,
    placed,
    target_column,
)
from headwater.binder.tables import Table
from headwater.binder.trace import TableUse, UseKind
from headwater.model.bindings import Action
from headwater.model.edges import Certainty, Role
from headwater.model.names import Name
from headwater.model.problems import Code, Problem, Severity
from headwater.model.queries import (
    Assignment,
    Condition,
    CteRef,
    Delete,
    FromItem,
    Insert,
    Item,
    Merge,
    MergeArm,
    Portion,
    Query,
    Returning,
    Row,
    Star,
    Subquery,
    TableRef,
    Target,
    Update,
    Upsert,
    Values,
)


def bind_insert(binder: Binder, insert: Insert, parent: Scope) -> Table:
    target = bind_target(binder, insert.target, parent)
    scope = Scope(parent, [target], [target.table])
    values = _inserted(binder, insert.query, _around_rows(binder, insert, target, parent)) if insert.query else None
    binder.clause = "INSERT"
    static = [(target_column(binder, target, p.column, scope), p.value) for p in insert.partitions if p.value]
    dynamic = [partition.column for partition in insert.partitions if not partition.value]
    pairs = [(column, bind_item(binder, item, parent)[0][0]) for column, item in static]
    if values is None:
        pairs += [(target_column(binder, target, name, scope), combined(())) for name in insert.columns]
    elif insert.by_name:
        for value in visible(values.columns) if binder.rules.inserts_known_names and target.table.width else ():
            if value.span and not target.table.find(name := Name(value.name, value.key, *value.span)):
                target_column(binder, target, name, scope)  # It reports the name.
        pairs += by_name(binder, target.table, visible(values.columns), Certainty.PROVEN)
    else:
        keys = {name.key for name in insert.columns}
        trailing = [target_column(binder, target, name, scope) for name in dynamic if name.key not in keys]
        rest, given = values, visible(values.columns)
        is_split = bool(insert.columns or target.table.wildcards) and 0 < len(trailing) <= len(given)
        if is_split and not any(value.is_wildcard for value in given[-len(trailing) :]):
            rest = values.with_columns(given[: -len(trailing)])
            pairs += by_position(trailing, given[-len(trailing) :])
        pairs += insert_pairs(binder, target, insert.columns, rest, [column.key for column, _ in static], scope)
    if values and not insert.fills_parts:
        _check_inserted(binder, insert.query, values, pairs)
    rows: list[Input] = [(values.rows, IDENTITY)] if values else []
    if insert.upsert:
        pairs += _upsert(binder, insert.upsert, target, _new_row(target, pairs), values, scope, rows)
    deliver(binder, Action.COPY if insert.is_copy else Action.INSERT, target, pairs, rows)
    return _returning(binder, insert.returning, target, rows, scope)


def _inserted(binder: Binder, query: Query, scope: Scope) -> Table:
    outer, binder.owner = binder.owner, ""
    table = bind_values(binder, query, scope, is_inserted=True) if type(query) is Values else binder.query(query, scope)
    binder.owner = outer
    return table


def _check_inserted(binder: Binder, query: Query | None, values: Table, pairs: Sequence[Pair]) -> None:
    """Where the widths differ, it is not known which value was meant for which column."""
    if values.width == len(pairs) and not any(problem.code is Code.COLUMN_COUNT for problem in binder.problems):
        cells = ((column, cell) for column, value in pairs for cell, _ in value.inputs)
        check_types(binder, cells if type(query) is Values else pairs)


def _around_rows(binder: Binder, insert: Insert, target: Range, parent: Scope) -> Scope:
    if not (binder.rules.values_see_target and isinstance(insert.query, Values)):
        return parent
    # With no range, a routine's unknown name stays what it is elsewhere in procedural code: no error.
    return Scope(parent, [] if binder.environment.is_in_routine else [target], [target.table])


def bind_update(binder: Binder, update: Update, parent: Scope) -> Table:
    target, sources = _target_and_sources(binder, update.target, update.source, parent)
    scope = Scope(parent, sources.ranges, sources.tables)
    pairs = _assignments(binder, update.assignments, target, scope)
    rows = _rows(binder, sources, update.where, scope) + _portion(binder, update.portion, target, parent)
    if target is None:
        deliver(binder, Action.UPDATE, Range("", "", Table([]), ""), pairs, rows)
        return Table([])
    deliver(binder, Action.UPDATE, target, pairs, rows)
    return _returning(binder, update.returning, target, rows, scope)


def bind_delete(binder: Binder, delete: Delete, parent: Scope) -> Table:
    target, sources = _target_and_sources(binder, delete.target, delete.source, parent)
    assert target is not None, "a DELETE always names its target"
    scope = Scope(parent, sources.ranges, sources.tables)
    rows = _rows(binder, sources, delete.where, scope) + _portion(binder, delete.portion, target, parent)
    deliver(binder, Action.DELETE, target, [], rows)
    return _returning(binder, delete.returning, target, rows, scope)


def bind_merge(binder: Binder, merge: Merge, parent: Scope) -> Table:
    target = bind_target(binder, merge.target, parent)
    sources = bind_source(binder, merge.source, parent)
    scope = Scope(parent, [target, *sources.ranges], [target.table, *sources.tables])
    rows: list[Input] = [(column, IDENTITY) for column in (target.table.rows, *sources.rows)]
    if merge.on:
        binder.clause = "ON"
        rows.append((bind_condition(binder, merge.on, Role.JOIN, scope), IDENTITY))
    binder.clause = "USING"
    keys = {name.key: names.column_of(binder, target, name, scope) for name in merge.using}
    others = [names.column_among(binder, name, sources.tables, sources.ranges, scope) for name in merge.using]
    rows += [(column, Role.JOIN) for column in (*keys.values(), *others)]
    scope.values = keys or None
    pairs = [pair for arm in merge.arms for pair in _merge_arm(binder, arm, target, sources, scope, rows)]
    deliver(binder, Action.MERGE, target, pairs, rows)
    if action := binder.rules.merge_action:
        scope = structs.replace(scope, parent=Scope(parent, values={action: Value(action, action)}))
    return _returning(binder, merge.returning, target, rows, scope)


def _merge_arm(
    binder: Binder, arm: MergeArm, target: Range, sources: Sources, both: Scope, rows: list[Input]
) -> list[Pair]:
    # Bare names prefer the side that has a row. The other stays within reach, as some databases allow.
    scope = both
    if not arm.sees_target:
        scope = Scope(Scope(both.parent, [target], ()), sources.ranges, sources.tables)
    elif not arm.sees_source:
        scope = Scope(Scope(both.parent, sources.ranges, ()), [target], [target.table])
    binder.clause = "WHEN"
    rows += [(bind_condition(binder, condition, Role.FILTER, scope), IDENTITY) for condition in arm.conditions]
    if arm.copies_row:
        columns = [column for table in sources.tables for column in visible(table.columns)]
        binder.use_all(0, 0, columns)
        return by_name(binder, target.table, columns, Certainty.PROVEN)
    if arm.values:
        if type(star := arm.values[0].value) is Star and not star.qualifier:
            scope = scope_over(sources, Scope(both.parent))
        values = _inserted(binder, row := Values((arm.values,)), scope)
        binder.clause = "INSERT"
        pairs = insert_pairs(binder, target, arm.columns, values, (), both)
        if not arm.fills_parts:
            _check_inserted(binder, row, values, pairs)
        return pairs
    return _assignments(binder, arm.assignments, target, scope)


def _target_and_sources(
    binder: Binder, reference: Target | None, source: FromItem | None, parent: Scope
) -> tuple[Range | None, Sources]:
    """The target of an `UPDATE` or `DELETE`, which its `FROM` clause may hold again or give an alias."""
    if reference is None:
        return None, bind_source(binder, source, parent) if source else Sources([], [], [])
    if source is None:
        target = bind_target(binder, reference, parent)
        return target, single(target)
    if binder.rules.target_joins_itself or reference.alias or not isinstance(reference, TableRef | CteRef):
        target = bind_target(binder, reference, parent)
        sources = bind_source(binder, source, parent, None, Scope(parent, [target], ()))
    else:
        sources = bind_source(binder, source, parent)
        if same := _same_item(binder, reference, sources.ranges):
            return same, sources
        target = bind_target(binder, reference, parent)
    return target, Sources(
        [target, *sources.ranges], [target.table, *sources.tables], [target.table.rows, *sources.rows]
    )


def _same_item(binder: Binder, reference: TableRef | CteRef, ranges: Sequence[Range]) -> Range | None:
    parts = reference.name.parts if isinstance(reference, TableRef) else (reference.name,)
    found = [source for source in ranges if source.answers_to(parts)]
    found = found or [source for source in ranges if source.full_key[-1:] == (parts[-1].key,)]
    if len(parts) > 1 and (stated := binder.environment.tables.get(tuple(part.key for part in parts))):
        found = [source for source in found if stated.relations and stated.relations[0].id in source.relations]
    if found:
        is_alias = found[0].has_alias and found[0].key == parts[-1].key
        binder.trace.tables.append(TableUse(parts[0].start, parts[-1].end, found[0], is_alias))
    return found[0] if found else None


def _rows(binder: Binder, sources: Sources, where: Condition | None, scope: Scope) -> list[Input]:
    rows: list[Input] = [(column, IDENTITY) for column in sources.rows]
    if where:
        binder.clause = "WHERE"
        rows.append((bind_condition(binder, where, Role.FILTER, scope), IDENTITY))
    return rows


def _portion(binder: Binder, portion: Portion | None, target: Range | None, parent: Scope) -> list[Input]:
    """Its bounds see no column of the target."""
    if portion is None or target is None:
        return []
    binder.clause = "FOR PORTION OF"
    rows = collect_all(binder, portion.bounds, Role.FILTER, parent)
    if binder.rules.periods_are_columns:
        rows.append((names.column_of(binder, target, portion.period, parent), Role.FILTER))
    return rows


def _assignments(binder: Binder, assignments: Sequence[Assignment], target: Range | None, scope: Scope) -> list[Pair]:
    pairs: list[Pair] = []
    for assignment in assignments:
        binder.clause = "SET"
        columns = [_assigned(binder, reference.parts, target, scope) for reference in assignment.columns]
        item = assignment.value
        if assignment.is_whole_row and target:
            pairs += by_record(visible(target.table.columns), bind_item(binder, item, scope)[0][0])
        elif len(columns) > 1 and isinstance(item.value, Subquery):
            table = binder.query(item.value.query, scope, "subquery")
            if len(visible(table.columns)) > 1 or not binder.rules.dotted_fields:  # One column may hold a row.
                _check_width(binder, item, table.width, len(columns))
            values = [merged([(column, IDENTITY), (table.rows, IDENTITY)]) for column in visible(table.columns)]
            pairs += by_position(columns, [named_like(*pair) for pair in zip(table.columns, values, strict=False)])
        else:
            if (
                len(columns) > 1
                and type(item.value) is Row
                and not any(type(each) is Star for each in item.value.values)
            ):
                _check_width(binder, item, len(item.value.values), len(columns))
            own = target.table.find(assignment.columns[0].parts[0]) if target and assignment.fills_part else ()
            # The rest of the column is the target's, though another table has that name too.
            value = bind_item(binder, item, Scope(scope, values={own[0].key: own[0]}) if own else scope)[0][:1]
            pairs += [(column, each) for column in columns for each in value]
            if len(columns) == 1 == len(value) and columns[0].key == assignment.columns[0].parts[-1].key:
                check_types(binder, pairs[-1:])
    return pairs


def _check_width(binder: Binder, item: Item, width: int | None, expected: int) -> None:
    if width is not None and width != expected:
        message = f"{messages.counted(width, 'value')} cannot fill {messages.counted(expected, 'column')}"
        binder.problems.append(messages.column_count((item.start, item.end), message))


def _assigned(binder: Binder, parts: Sequence[Name], target: Range | None, scope: Scope) -> Value:
    if parts[0].key.startswith("@"):  # T-SQL may set a variable here.
        return combined(())
    is_qualified = len(parts) > 1 and any(source.answers_to(parts[:-1]) for source in scope.ranges)
    if is_qualified and target and not binder.rules.sets_qualified_columns and target.table.width is not None:
        if target.table.find(parts[0]):
            return target_column(binder, target, parts[0], scope)
        span, message = (parts[0].start, parts[-2].end), "a column that is set cannot be qualified by its table"
        binder.problems.append(Problem(Code.UNKNOWN_COLUMN, Severity.ERROR, *span, message, is_by_dialect=True))
    if target is not None and not is_qualified:
        # What follows the column is a field or a method of it. The table's own name may stand before it.
        is_own = len(parts) > 1 and parts[-2].key in (target.key, *target.full_key[-1:])
        is_own = is_own and not target.table.find(parts[0])
        return target_column(binder, target, parts[-1] if is_own else parts[0], scope)
    outer_kind, binder.use_kind = binder.use_kind, UseKind.WRITE
    column = names.resolve(binder, parts, scope)
    binder.use_kind = outer_kind
    return placed(column, parts[-1])


def _upsert(
    binder: Binder, upsert: Upsert, target: Range, new: Table, values: Table | None, scope: Scope, rows: list[Input]
) -> list[Pair]:
    binder.clause = "ON CONFLICT"
    rows += collect_all(binder, upsert.keys, Role.FILTER, scope)
    ranges = [Range("excluded", "excluded", new, target.description, relations=target.relations)]
    tables = []
    if (alias := upsert.row_alias) and alias.name:
        listed = renamed(binder, values, alias.columns, alias.name.text) if values and alias.columns else None
        ranges.append(Range(alias.name.text, alias.name.key, listed or new, target.description))
        tables = [listed] if listed else []
    # With no conflict target it is MySQL's form, which also sees the `FROM` clause of the query.
    outer = Scope(scope.parent) if upsert.keys else scope_over(binder.last_from, Scope(scope.parent))
    own = Scope(Scope(outer, ranges, tables), scope.ranges, scope.tables)
    if upsert.keys and binder.rules.upserts_see_both_rows and not target.table.wildcards:
        own = Scope(outer, [target, *ranges], [target.table, new])
    earlier = len(binder.problems)
    pairs = _assignments(binder, upsert.assignments, target, own)
    if upsert.where:
        rows.append((bind_condition(binder, upsert.where, Role.FILTER, own), IDENTITY))
    binder.problems[earlier:] = [
        structs.replace(problem, is_by_dialect=True) if problem.code is Code.AMBIGUOUS_COLUMN else problem
        for problem in binder.problems[earlier:]
    ]
    return pairs


def _new_row(target: Range, pairs: Sequence[Pair]) -> Table:
    """The row that an upsert tries to insert: a column that gets a value has that value's sources."""
    given: dict[str, list[Input]] = {}
    for column, value in pairs:
        given.setdefault(column.key, []).append((value, IDENTITY))
    known = {column.key: column for column in (*(column for column, _ in pairs), *target.table.columns)}
    order = dict.fromkeys([*(column.key for column in target.table.columns), *known])
    columns = [
        named_like(known[key], merged(given[key])) if key in given and not known[key].is_wildcard else known[key]
        for key in order
    ]
    return target.table.with_columns(columns)


def _returning(binder: Binder, returning: Returning | None, target: Range, rows: list[Input], scope: Scope) -> Table:
    if returning is None:
        return Table([])
    # The row has been stored by now, so both its old and its new values are the target's.
    row_ranges = [structs.replace(target, name=name, key=name) for name in ("inserted", "deleted", "new", "old")]
    if not binder.rules.returning_sees_sources:
        scope = Scope(scope, [target], [target.table])
    items = SelectList(binder, returning.items, Scope(scope.parent, row_ranges, ()))
    items.scope.ranges, items.scope.tables = scope.ranges, scope.tables
    table = items.bind(binder)
    items.close()
    table.rows = combined(rows)
    if returning.into is None:
        return table
    into = binder.table(returning.into)
    binder.clause = "INSERT"
    deliver(binder, Action.INSERT, into, insert_pairs(binder, into, returning.columns, table, (), scope), rows)
    return Table([])
