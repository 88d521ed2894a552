"""Binds a `FROM` clause: what each item sees of those before it, and what `USING` and `NATURAL` merge."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder import names
from headwater.binder.columns import IDENTITY, TRANSFORMATION, Value, combined, merged, named_like, typed, visible
from headwater.binder.context import Binder
from headwater.binder.expressions import bind_condition
from headwater.binder.from_clause import passing, pivots, table_functions
from headwater.binder.from_clause.sources import (
    aliased,
    bind_cte_ref,
    bind_derived,
    bind_file,
    bind_table,
    with_logical_tables,
)
from headwater.binder.inference import checked
from headwater.binder.scopes import AliasFinder, Range, Scope, Sources, scope_over, single
from headwater.binder.tables import Table
from headwater.dialects.rules import Aliases
from headwater.model.edges import Role
from headwater.model.names import MASKED, Name
from headwater.model.problems import Code, Problem, Severity
from headwater.model.queries import (
    Alias,
    ArrayJoin,
    Crosstab,
    CteRef,
    DerivedTable,
    FileSource,
    FromItem,
    FunctionSource,
    Join,
    Joined,
    JoinKind,
    MatchRecognize,
    PassThrough,
    Pivot,
    TableRef,
    Target,
    Unnest,
    Unpivot,
)
from headwater.model.shapes import NO_CAVEATS


def bind_source(
    binder: Binder, source: FromItem, parent: Scope, aliases: AliasFinder | None = None, lateral: Scope | None = None
) -> Sources:
    """`lateral` has the items before this one. `aliases` finds those of the select list, where `ON` sees them."""
    lateral = lateral or parent
    binder.clause = "FROM"
    if isinstance(source, TableRef):
        return with_logical_tables(bind_table(binder, source, lateral), source.logical_tables)
    if isinstance(source, CteRef):
        return single(bind_cte_ref(binder, source, parent))
    if isinstance(source, Joined):
        return _bind_joined(binder, source, parent, aliases, lateral)
    match source:
        case DerivedTable():
            sees_neighbours = source.is_lateral or binder.rules.implicit_lateral
            return single(bind_derived(binder, source, lateral if sees_neighbours else parent))
        case Unnest():
            return single(table_functions.bind_unnest(binder, source, lateral))
        case FunctionSource():
            binder.suspects.append(source)  # Not all of its arguments are bound as expressions.
            return single(table_functions.bind_function(binder, source, lateral))
        case PassThrough():
            with binder.guessing(source.is_guess):
                inner = bind_source(binder, source.source, Scope() if source.is_guess else parent)
            return single(_listed(binder, passing.pass_through(binder, source, inner, lateral), source.alias))
        case Crosstab():
            data = bind_source(binder, source.source, Scope()).tables[0]
            headings = bind_derived(binder, source.categories, Scope()).table.columns if source.categories else ()
            return single(aliased(binder, passing.crosstab(binder, source, data, headings), source.alias))
        case ArrayJoin():
            return single(table_functions.bind_array_join(binder, source, lateral))
        case FileSource():
            return single(bind_file(binder, source))
        case Pivot() | Unpivot() | MatchRecognize():
            binder.suspects.append(source)
            inner = bind_source(binder, source.source, parent, None, lateral)
            return single(aliased(binder, pivots.reshape(binder, source, inner, parent), source.alias))


def bind_target(binder: Binder, target: Target, scope: Scope) -> Range:
    """The table that a statement writes."""
    if isinstance(target, TableRef):
        return aliased(binder, binder.table(target.name), target.alias)
    if isinstance(target, FileSource) and (file := target.location) and file.text.rpartition("/")[2] == MASKED:
        # Nothing says that it is the file which another logged statement reads.
        target = FileSource(Name(f"{file.text} (written)", file.key, file.start, file.end))
    return bind_source(binder, target, scope).ranges[0]


def _listed(binder: Binder, source: Range, alias: Alias | None) -> Range:
    """A list with types declares all the columns of a function, as that of `dblink` does."""
    source = aliased(binder, source, alias)
    if alias and alias.columns and alias.columns[0].type:
        source.table = Table(source.table.columns[: len(alias.columns)], source.table.rows)
    return source


def _bind_joined(binder: Binder, joined: Joined, parent: Scope, aliases: AliasFinder | None, lateral: Scope) -> Sources:
    earlier = Sources([], [], [])  # The items before the last comma, where a comma binds more loosely than JOIN.
    left = bind_source(binder, joined.first, parent, aliases, lateral)
    for join in joined.joins:
        before = Scope(lateral, (*earlier.ranges, *left.ranges), (*earlier.tables, *left.tables))
        binder.budget.spend(len(before.ranges))
        if earlier.ranges and join.kind is not JoinKind.COMMA and not binder.rules.comma_hides_from_on:
            before = scope_over(left, scope_over(earlier, lateral))
        if join.kind in (JoinKind.RIGHT, JoinKind.FULL) and binder.rules.outer_joins_bar_lateral:
            before = scope_over(earlier, lateral)
        right = bind_source(binder, join.source, parent, aliases, before)
        if join.kind is JoinKind.COMMA and binder.rules.comma_ends_joins:
            _extend(earlier, left)
            left = right
            continue
        if join.on is not None:
            binder.clause = "ON"
            sees_earlier = earlier.ranges and not binder.rules.comma_hides_from_on
            outer = scope_over(earlier, lateral) if sees_earlier else lateral
            scope = Scope(outer, (*left.ranges, *right.ranges), (*left.tables, *right.tables))
            if aliases is not None:
                scope.aliases, scope.find_alias = binder.rules.join_aliases, aliases
            left.rows.append(bind_condition(binder, join.on, Role.JOIN, scope))
        if isinstance(join.source, ArrayJoin):
            left.tables = [_without(table, right.tables[0]) for table in left.tables]
        _attach(binder, join, left, right, parent, aliases)
    _extend(earlier, left)
    if joined.alias is None:
        return earlier
    whole = aliased(binder, Range("", "", _concatenated(earlier.tables), "the join"), joined.alias)
    return Sources([whole] if binder.rules.join_aliases_hide else [whole, *earlier.ranges], [whole.table], earlier.rows)


def _attach(
    binder: Binder, join: Join, left: Sources, right: Sources, parent: Scope, aliases: AliasFinder | None
) -> None:
    """Makes `left` the outcome of the join."""
    pairs = _using_pairs(binder, join, left, right, parent, aliases) if join.using or join.natural else []
    if pairs:
        left.rows.append(combined([(column, Role.JOIN) for pair in pairs for column in pair[1:]]))
    left.rows += right.rows
    if join.kind is not JoinKind.SEMI or not binder.rules.semi_joins_hide:
        left.ranges += right.ranges
    if pairs and binder.rules.using_leaves_stars:
        _hide(left.ranges, {name.key for name, _, _ in pairs})
    if join.kind is JoinKind.SEMI:  # Its columns are out of sight, though some databases let a qualifier reach them.
        return
    left.tables = [_merged_on(binder, join.kind, pairs, left, right)] if pairs else [*left.tables, *right.tables]
    if join.using_alias:
        shared = Range("", "", Table(left.tables[0].merged[: len(pairs)]), "the list after USING")
        left.ranges.append(aliased(binder, shared, Alias(join.using_alias)))


def _hide(ranges: Sequence[Range], keys: set[str]) -> None:
    for source in ranges:
        columns = [structs.replace(each, is_hidden=True) if each.key in keys else each for each in source.table.columns]
        source.table = source.table.with_columns(columns)


def _merged_on(
    binder: Binder, kind: JoinKind, pairs: list[tuple[Name, Value, Value]], left: Sources, right: Sources
) -> Table:
    """Both sides as one table, in which each pair is one column."""
    is_swapped = binder.rules.using_follows_first_table and kind is JoinKind.RIGHT
    if binder.rules.using_follows_first_table:
        first = [column.key for table in (right if is_swapped else left).tables for column in table.columns]
        pairs = sorted(pairs, key=lambda pair: first.index(pair[0].key) if pair[0].key in first else len(first))
    shared = [_shared(binder, kind, *pair) for pair in pairs]
    places: dict[Value, Value | None] = {own: column for (_, own, _), column in zip(pairs, shared, strict=True)}
    of_left = _replaced(left.tables, places if binder.rules.using_keeps_order else dict.fromkeys(places))
    of_right = _replaced(right.tables, {other: None for _, _, other in pairs})
    columns = of_right + of_left if is_swapped else of_left + of_right
    binder.budget.spend(len(columns))
    keys = frozenset(name.key for name, _, _ in pairs)
    rest = [structs.replace(each, excluded=each.excluded | keys) if each.is_wildcard else each for each in columns]
    tables = [*left.tables, *right.tables]
    unplaced = list(filter(None, places.values()))
    joined = _concatenated(tables).with_columns([*unplaced, *rest])
    joined.merged = [*shared, *(column for table in tables for column in table.merged if column.key not in keys)]
    return joined


def _replaced(tables: Sequence[Table], replacements: dict[Value, Value | None]) -> list[Value]:
    """The tables' columns. Each replacement is used up by one, since a table that is joined twice has them twice."""
    columns = (replacements.pop(column, column) for table in tables for column in table.columns)
    return [column for column in columns if column is not None]


def _using_pairs(
    binder: Binder, join: Join, left: Sources, right: Sources, parent: Scope, aliases: AliasFinder | None
) -> list[tuple[Name, Value, Value]]:
    left_scope, right_scope = scope_over(left, parent), scope_over(right, parent)
    if join.natural is None:
        binder.clause = "USING"
        return [
            (name, _left_column(binder, name, left_scope, aliases), _column_of_side(binder, name, right_scope))
            for name in join.using
        ]
    binder.clause = "NATURAL JOIN"
    pairs = []
    own = {column.key: column for table in left.tables for column in visible(table.columns) if not column.is_wildcard}
    for column in own.values():
        name = Name(column.name, column.key, 0, 0)
        if others := [other for table in right.tables for other in visible(table.find(name))]:
            placed = Name(column.name, column.key, join.natural.start, join.natural.end)
            namesakes = [each for table in left.tables for each in visible(table.find(name))]
            if binder.rules.comma_ends_joins:
                namesakes = [names.one_among(binder, placed, namesakes, left.tables, left.ranges)]
                others = [names.one_among(binder, placed, others, right.tables, right.ranges)]
            pairs.append((name, namesakes[0], others[0]))
    is_closed = all(table.width is not None for table in (*left.tables, *right.tables))
    if not pairs and is_closed and binder.rules.natural_joins_need_columns:
        span, message = (join.natural.start, join.natural.end), "the two sides of this join share no column"
        binder.problems.append(Problem(Code.UNKNOWN_COLUMN, Severity.ERROR, *span, message, is_by_dialect=True))
    binder.use_all(join.natural.start, join.natural.end, [column for pair in pairs for column in pair[1:]])
    return pairs


def _left_column(binder: Binder, name: Name, scope: Scope, aliases: AliasFinder | None) -> Value:
    found = [column for table in scope.tables for column in table.find(name)]
    may_be_alias = not found and binder.rules.join_aliases is Aliases.BEFORE_COLUMNS
    is_closed = not any(table.wildcards for table in scope.tables)
    if may_be_alias and is_closed and aliases and (alias := aliases(name, True)):
        return combined([(binder.use(name, alias, scope), IDENTITY)])
    if len(found) > 1 and not binder.rules.comma_ends_joins:
        return binder.use(name, found[0], scope)
    return _column_of_side(binder, name, scope)


def _column_of_side(binder: Binder, name: Name, scope: Scope) -> Value:
    return names.column_among(binder, name, scope.tables, scope.ranges, scope)


def _shared(binder: Binder, kind: JoinKind, name: Name, left: Value, right: Value) -> Value:
    """The one column that stands for both sides."""
    side = right if kind is JoinKind.RIGHT else left
    common = checked(binder, (name.start, name.end), binder.types.joined, left.type, right.type)
    if kind is not JoinKind.FULL and side.name:
        return typed(side, common if binder.types.converts_joined_columns else side.type)
    role = TRANSFORMATION if kind is JoinKind.FULL else IDENTITY
    return named_like(Value(name.text, name.key), typed(merged([(left, role), (right, role)]), common))


def _without(table: Table, hiding: Table) -> Table:
    keys = {column.key for column in hiding.columns}
    return table.with_columns([column for column in table.columns if column.key not in keys])


def _concatenated(tables: Sequence[Table]) -> Table:
    caveats = NO_CAVEATS
    for table in tables:
        caveats |= table.caveats
    return Table(
        [column for table in tables for column in table.columns],
        caveats=caveats,
        elements=[element for table in tables for element in table.elements],
        ignores_case=any(table.ignores_case for table in tables),
    )


def _extend(sources: Sources, more: Sources) -> None:
    sources.ranges += more.ranges
    sources.tables += more.tables
    sources.rows += more.rows
