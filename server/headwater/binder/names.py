"""Finds the column that a name means, as a database does: in the nearest scope that has it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import structs

from headwater.base.suggest import is_slip
from headwater.binder import messages
from headwater.binder.columns import (
    IDENTITY,
    NOTHING,
    TRANSFORMATION,
    Value,
    combined,
    edges_of,
    through,
    visible,
    weakened,
)
from headwater.binder.context import Binder
from headwater.binder.dotted_names import check_field, check_one_owner, lacks_field
from headwater.binder.generated_names import by_generated_name
from headwater.binder.scopes import Range, Scope
from headwater.binder.tables import Table
from headwater.binder.trace import TableUse, Use, UseKind
from headwater.dialects.rules import Aliases
from headwater.model.edges import Certainty, Edge
from headwater.model.names import Name, TableName, has_placeholder
from headwater.model.problems import Doubt, Lack, Reason
from headwater.model.shapes import NO_CAVEATS, Caveats, ShapeColumn
from headwater.model.variables import WHOLE_VALUE, is_session_key, session_id, shared_id

CALL = "EXEC"
"""The clause of a procedure's arguments."""

_HIDDEN, _BEFORE_COLUMNS = Aliases.HIDDEN, Aliases.BEFORE_COLUMNS
_ANY_ROW = ("any", "anyelement", "record")
_HAVE_MEMBERS = ("geography", "geometry", "hierarchyid", "xml")
_SPATIAL_PROPERTIES = ("hasm", "hasz", "lat", "long", "m", "stsrid", "stx", "sty", "z")
_MAX_QUALIFIER_PARTS = 4
_MAX_COMPARISONS = 5000
"""A suggestion compares a name with every column, so a statement with many mistakes gets them for the first ones."""


def resolve(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value:
    """The value of a dotted name. A name that means nothing is reported, and gives `NOTHING`."""
    # Most names are those of one column of the nearest `FROM` clause, which nothing hides.
    source = None
    if len(parts) == 1:
        name, rules = parts[0], binder.rules
        if scope.values or scope.aliases is _BEFORE_COLUMNS or rules.variables_win or rules.array_paths:
            return _bare(binder, name, scope)
        found: tuple[Value, ...] = ()
        for table in scope.tables:
            found += table.find(name)
        if len(found) != 1:
            return _bare(binder, name, scope)
    else:
        if len(parts) > 2 or scope.values:
            return _resolve_dotted(binder, parts, scope)
        qualifier, name = parts
        key = qualifier.key
        for each in scope.ranges:
            if each.key == key:
                if source:
                    return _resolve_dotted(binder, parts, scope)
                source = each
        if source is None or key == binder.rules.alias_qualifier:
            return _resolve_dotted(binder, parts, scope)
        found = (source.table.by_key or source.table.keyed()).get(name.key, ())
        if len(found) != 1:
            return _resolve_dotted(binder, parts, scope)
        binder.trace.tables.append(TableUse(qualifier.start, qualifier.end, source, True))
    column = found[0]
    binder.trace.uses.append(Use(name.start, name.end, column, binder.use_kind, binder.clause, scope, source))
    return column


def _resolve_dotted(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value:
    if parts[0].key == binder.rules.alias_qualifier and (alias := _qualified_alias(parts, scope)):
        return fields_of(binder, binder.use(parts[1], alias, scope), parts[2:], scope)
    column = _dotted(binder, parts, scope)
    if column is not None:
        return column
    if binder.rules.whole_rows and binder.rules.dotted_fields and (row := find_range(binder, parts, scope)):
        return whole_row(binder, row, parts[-1])
    if binder.rules.dotted_fields and (whole := _dotted_column_name(parts, scope)):
        return _bare(binder, whole, scope)
    if binder.rules.dotted_fields and (_may_be_column(parts[0], scope) or _is_pseudo_column(binder, parts[0])):
        return fields_of(binder, _bare(binder, parts[0], scope), parts[1:], scope)
    if binder.rules.static_methods and _may_be_property(binder, parts, scope):
        column = _bare(binder, parts[0], scope)
        return combined([(column, TRANSFORMATION)])
    unnamed = [
        each for level in scope.outwards() for each in level.ranges if not each.has_alias and has_placeholder(each.key)
    ]
    if (
        len(unnamed) == 1 and unnamed[0].table.wildcards and not binder.rules.qualified_globals
    ):  # The qualifier may be what fills it.
        return weakened(column_of(binder, unnamed[0], parts[-1], scope), Certainty.INFERRED)
    is_reported = not _is_outside_queries(binder, scope) and not _may_be_global(binder, parts[-1], scope)
    if not is_reported and (value := _package_variable(binder, parts, scope)):
        return value
    problem = messages.unknown_qualifier(binder.rules, parts[:-1], scope) if is_reported else None
    return binder.miss(parts[-1], scope, problem)


def try_resolve(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value | None:
    """The value of a name that may as well be something else. It is never guessed to be of an open table."""
    if len(parts) > 1:
        roll_back = binder.checkpoint()
        column = _dotted(binder, parts, scope)
        if column is NOTHING:
            roll_back()
        return None if column is NOTHING else column
    name = parts[0]
    is_known = any(
        (level.values and name.key in level.values) or any(table.find(name) for table in level.tables)
        for level in scope.outwards()
    )
    return _bare(binder, name, scope) if is_known else variable(binder, parts, scope)


def variable(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value | None:
    """What a name without a sign means as a variable."""
    return marked_variable(binder, parts, scope) if binder.sees_variables else None


def marked_variable(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value | None:
    """The value of a variable, of a field of a record, or of a column of a trigger's row."""
    name = parts[0]
    if binder.environment.trigger_rows and (row := trigger_row(binder, name)):
        if len(parts) == 1:
            return whole_row(binder, row, name)
        return fields_of(binder, column_of(binder, row, parts[1], scope), parts[2:], scope)
    assignments = binder.environment.variables.get(name.key)
    if assignments is None and binder.rules.session_variables and is_session_key(name.key):
        setters = (True, False) if binder.environment.is_in_routine else (True,)
        assignments = tuple([session_id(name.key, in_routines=each) for each in setters])
    return None if assignments is None else _value_of(binder, assignments, parts, scope)


def assignments_of(binder: Binder, name: Name) -> tuple[str, ...] | None:
    """The ids of the values that a variable may have. A package's body also sees those of its specification."""
    environment = binder.environment
    is_declared_elsewhere = environment.package and name.key in environment.bare_names
    return environment.variables.get(
        name.key, (shared_id(environment.package, name.key),) if is_declared_elsewhere else None
    )


def _package_variable(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value | None:
    if assignments := assignments_of(binder, parts[0]):
        return _value_of(binder, assignments, parts, scope)
    at = next((at for at in range(1, len(parts)) if parts[at].key in binder.environment.bare_names), 0)
    return _value_of(binder, (shared_id(parts[at - 1].key, parts[at].key),), parts[at:], scope) if at else None


def _value_of(binder: Binder, assignments: tuple[str, ...], parts: Sequence[Name], scope: Scope) -> Value:
    for assignment in assignments:
        binder.relations[assignment] = None
    last, column_id = (parts[1], parts[1].key) if len(parts) > 1 else (parts[0], WHOLE_VALUE)
    edges, stored = _variable_column(assignments, last.text, last.key, column_id)
    return binder.use(last, Value(last.text, last.key, edges, stored=stored), scope)


@lru_cache(maxsize=256)
def _variable_column(
    assignments: tuple[str, ...], name: str, key: str, column_id: str
) -> tuple[tuple[Edge, ...], ShapeColumn]:
    """The statements that read one value of a variable share its edges."""
    return tuple([Edge(assignment, column_id) for assignment in assignments]), ShapeColumn(name, key, column_id)


def trigger_row(binder: Binder, name: Name) -> Range | None:
    resolution = binder.environment.trigger_rows.get(name.key)
    return None if resolution is None else binder.range_of(resolution, TableName((name,)))


def find_range(binder: Binder, qualifier: Sequence[Name], scope: Scope) -> Range | None:
    for level in scope.outwards():
        for source in level.ranges:
            if source.answers_to(qualifier):
                _note_qualifier(binder, qualifier, source)
                return source
    if hidden := _by_other_name(binder, qualifier, scope):
        _note_qualifier(binder, qualifier, hidden)
        return hidden
    return trigger_row(binder, qualifier[0]) if len(qualifier) == 1 else None


def _qualified_alias(parts: Sequence[Name], scope: Scope) -> Value | None:
    """A table with the qualifier's name comes first, if it has the column."""
    for level in scope.outwards():
        if any(source.key == parts[0].key and source.table.find(parts[1]) for source in level.ranges):
            break
        if level.find_alias and (alias := level.find_alias(parts[1], False)):
            return alias
    return None


def _by_other_name(binder: Binder, qualifier: Sequence[Name], scope: Scope) -> Range | None:
    """An item by the name that its alias does not hide, or by the one that the database gives it."""
    prefix, key = binder.rules.unnamed_subquery, qualifier[0].key
    if prefix and len(qualifier) == 1 and (found := re.fullmatch(rf"{prefix}([1-9][0-9]{{0,3}})?", key)):
        unnamed = [source for level in scope.outwards() for source in level.ranges if not source.key]
        return next(iter(unnamed[int(found[1] or 1) - 1 :]), None)
    sources = (source.unaliased for level in scope.outwards() for source in level.ranges if source.unaliased)
    return next((source for source in sources if source.answers_to(qualifier)), None)


def column_of(binder: Binder, source: Range, name: Name, scope: Scope) -> Value:
    """The column of one `FROM` item."""
    table = source.table
    if found := table.find(name):
        return binder.use(name, found[0] if len(found) == 1 else _one_of(binder, name, found, [source]), scope, source)
    if _is_pseudo_column(binder, name) and _has_pseudo_columns(binder, source):
        return binder.use(name, Value(name.text, name.key), scope, source)
    if source.value is not None and not (source.value.is_scalar or source.value.fields):
        return binder.use(name, binder.field(source.value, name), scope, source)
    is_call = name.key in binder.environment.row_functions or (not table.wildcards and _takes_any_row(binder, name))
    if is_call and binder.use_kind is UseKind.READ:
        row = whole_row(binder, source, name)
        return Value(name.text, name.key, row.edges, row.inputs)
    return _undeclared(binder, name, [table], [source], scope, source)


def column_among(binder: Binder, name: Name, tables: Sequence[Table], owners: Sequence[Range], scope: Scope) -> Value:
    """The column of one side of a join."""
    if found := [column for table in tables for column in table.find(name)]:
        return binder.use(name, one_among(binder, name, found, tables, owners), scope)
    return _undeclared(binder, name, tables, owners, scope)


def whole_row(binder: Binder, source: Range, name: Name) -> Value:
    if source.value is not None:
        return source.value
    columns = visible(source.table.columns)
    binder.use_all(name.start, name.end, columns)
    inputs = [(column, TRANSFORMATION) for column in columns]
    row = Value(name.text, name.key, edges_of(inputs), inputs, tuple(columns))
    if source.table.defined_width is not None:
        row.type = binder.types.row([column.name for column in columns], [column.type for column in columns])
    return binder.budget.struct(row)


def _bare(binder: Binder, name: Name, scope: Scope) -> Value:
    if binder.rules.variables_win and name.key in binder.environment.variables and binder.sees_variables:
        return variable(binder, (name,), scope) or NOTHING
    nearest_open: Scope | None = None
    level: Scope | None = scope
    while level is not None:
        problems = len(binder.problems) if nearest_open else 0
        column = _declared(binder, name, level, level is scope)
        if column is not None:
            if nearest_open is not None:
                del binder.problems[problems:]  # It is ambiguous out there only if the nearer table lacks it.
                column = _either(through(_wildcards(name, nearest_open.tables), name), column)
            return binder.use(name, column, scope)
        if nearest_open is None and _wildcards(name, level.tables):
            nearest_open = level
        level = level.parent
    return _bare_and_undeclared(binder, name, scope, nearest_open)


def _declared(binder: Binder, name: Name, level: Scope, is_own_level: bool) -> Value | None:
    """The column, alias or parameter that one scope is known to have."""
    if level.values and name.key in level.values:
        return level.values[name.key]
    find_alias, aliases = level.find_alias, level.aliases
    if find_alias and aliases is _BEFORE_COLUMNS and (alias := find_alias(name, True)):
        return alias
    found: Sequence[Value] = ()
    for table in level.tables:
        if own := table.find(name):
            found = [*found, *own] if found else own
    if found and binder.rules.array_paths:  # The name of an array's element hides a column, even the array.
        found = [each.value for each in level.ranges if each.value and each.key == name.key][-1:] or found
    if found:
        return found[0] if len(found) == 1 else one_among(binder, name, found, level.tables, level.ranges)
    # Databases differ on whether a subquery sees the aliases around it, so that is never an error.
    is_visible = aliases is not _HIDDEN or (not is_own_level and binder.rules.order_expression_aliases is not _HIDDEN)
    if find_alias and is_visible and (alias := find_alias(name, False)):
        return _alias_or_open_column(binder, name, alias, level)
    return None


def _alias_or_open_column(binder: Binder, name: Name, alias: Value, level: Scope) -> Value:
    """A real column would win over the alias, and a table with no definition may have one."""
    wildcards = _wildcards(name, level.tables)
    if not wildcards:
        return alias
    column = through(wildcards, name)
    sources = {(edge.relation, edge.column) for edge in alias.edges}
    if any((edge.relation, edge.column) in sources for edge in column.edges):
        return column
    return weakened(alias, Certainty.INFERRED) if binder.clause in ("select list", "WHERE") else alias


def _bare_and_undeclared(binder: Binder, name: Name, scope: Scope, nearest_open: Scope | None) -> Value:
    if (value := variable(binder, (name,), scope)) is not None:
        return value
    rules = binder.rules
    is_quoted = name.end - name.start > len(name.text)
    levels = list(scope.outwards())
    ranges = [source for level in levels for source in level.ranges]
    is_pseudo = _is_pseudo_column(binder, name) and (not ranges or any(_has_pseudo_columns(binder, r) for r in ranges))
    if is_pseudo or _is_keyword(binder, name):
        return Value(name.text, name.key, type=binder.types.keyword(name.text))
    for source in ranges:
        is_row = rules.whole_rows and (source.has_alias or nearest_open is None)
        if source.key == name.key and (is_row or source.value is not None):
            _note_qualifier(binder, (name,), source)
            return whole_row(binder, source, name)
    for level in levels:
        if level is nearest_open or any(table.elements for table in level.tables):
            return _undeclared(binder, name, level.tables, level.ranges, scope)
    is_value = (is_quoted and rules.unknown_quoted_is_string) or name.key in binder.environment.bare_names
    if is_value or _is_outside_queries(binder, scope):
        return _package_variable(binder, (name,), scope) or Value(name.text, name.key)
    nearest = next((level.ranges for level in levels if level.ranges), ())
    return _undeclared(binder, name, [table for level in levels for table in level.tables], nearest, scope)


def _undeclared(
    binder: Binder,
    name: Name,
    tables: Sequence[Table],
    owners: Sequence[Range],
    scope: Scope,
    qualifier: Range | None = None,
) -> Value:
    """A name that none of the tables is known to have: it is of an open one, or it is a mistake."""
    if wildcards := _wildcards(name, tables):
        binder.spellings[name.key] = name.text
        return binder.use(name, through(wildcards, name), scope, qualifier)
    if elements := [element for table in tables for element in table.elements]:
        return binder.use(name, binder.field(elements[-1], name), scope, qualifier)
    if not name.text.isidentifier() and (generated := by_generated_name(binder, name, tables)):
        return binder.use(name, generated[0] if len(generated) == 1 else _either(*generated), scope, qualifier)
    if re.fullmatch(binder.rules.soft_keywords, name.key, re.IGNORECASE):
        return Value(name.text, name.key)
    doubt = next(filter(None, (_doubt_about(name, table) for table in tables)), None)
    if not _caveats(tables).is_open:
        compared = len(binder.problems) * sum(len(owner.table.columns) for owner in owners)
        suggests = compared < _MAX_COMPARISONS
        problem = messages.unknown_column(binder.rules, name, owners, scope, doubt, suggests)
        if qualifier is None and re.fullmatch(binder.rules.bare_calls, name.key, re.IGNORECASE):
            problem = problem.doubted(Doubt.FUNCTION, "It could also be a function that only the database knows.")
        if binder.use_kind is UseKind.WRITE:
            problem = structs.replace(problem, lack=Lack(name.text, name.key, is_written=True))
        binder.problems.append(problem)
    # The column may well exist, and its dependents must not go missing.
    unsure = [owner for owner in owners if owner.table.caveats.is_open or _doubt_about(name, owner.table)]
    if edges := tuple(Edge(relation, name.key) for owner in unsure for relation in owner.relations):
        binder.spellings[name.key] = name.text
        column = Value(name.text, name.key, edges, stored=ShapeColumn(name.text, name.key, name.key))
        return binder.use(name, weakened(column, Certainty.AMBIGUOUS) if len(edges) > 1 else column, scope, qualifier)
    return binder.miss(name, scope, None, qualifier)


def _doubt_about(name: Name, table: Table) -> Reason | None:
    doubt = table.caveats.doubt
    if doubt and doubt.doubt is Doubt.MORE_COLUMNS and not doubt.columns:
        return None if any(is_slip(name.key, column.key) for column in table.columns) else doubt
    return doubt if doubt and doubt.covers(name.key) else None


def _dotted(binder: Binder, parts: Sequence[Name], scope: Scope) -> Value | None:
    """The value of a name whose first part is known: a `FROM` item, a struct column, a parameter or a variable."""
    first = parts[0]
    lacking: tuple[Range, int] | None = None
    for level in scope.outwards():
        if level.values and first.key in level.values:
            return fields_of(binder, level.values[first.key], parts[1:], scope)
        for split in range(min(len(parts) - 1, _MAX_QUALIFIER_PARTS), 0, -1):
            key = parts[split - 1].key
            for source in level.ranges:
                if source.key == key and (split == 1 or source.answers_to(parts[:split])):
                    if source.table.find(parts[split]) or (source.value and binder.rules.array_paths):
                        if binder.rules.rejects_shared_qualifiers:
                            check_one_owner(binder, parts[:split], parts[split], level)
                        return _qualified(binder, source, parts, split, scope)
                    lacking = lacking or (source, split)
        if lacking and lacking[0].table.wildcards and lacking[0].value is None:
            break
        if binder.rules.dotted_fields and (column := _declared(binder, first, level, level is scope)):
            if level.find_alias and lacks_field(column, parts[1]):  # Of a column and an alias, the one that fits wins.
                rivals = level.find_alias(first, False), *(each for table in level.tables for each in table.find(first))
                column = next((each for each in rivals if each and not lacks_field(each, parts[1])), column)
            return fields_of(binder, binder.use(first, column, scope), parts[1:], scope)
        # With a schema that the item does not state, the qualifier may well mean an outer table.
        looks_further = binder.rules.qualifiers_look_outwards or (lacking and lacking[1] > len(lacking[0].full_key) > 0)
        if lacking and (not looks_further or lacking[0].table.width is None):
            break
    if lacking:
        return _qualified(binder, lacking[0], parts, lacking[1], scope)
    for split in range(len(parts) - 1, 0, -1):
        if hidden := _by_other_name(binder, parts[:split], scope):
            return _qualified(binder, hidden, parts, split, scope)
    if (value := variable(binder, parts, scope)) is not None:
        return value
    if parts[-2].key == binder.rules.variable_qualifier != "":
        return variable(binder, parts[-1:], scope)
    # A parameter may be qualified by the name of its routine or block.
    return variable(binder, parts[1:], scope) if binder.environment.is_in_routine else None


def _dotted_column_name(parts: Sequence[Name], scope: Scope) -> Name | None:
    """The parts as one name, where a column has dots in its own, as ClickHouse's flattened structs do."""
    text, key = ".".join(part.text for part in parts), ".".join(part.key for part in parts)
    name = Name(text, key, parts[0].start, parts[-1].end)
    return name if any(table.find(name) for level in scope.outwards() for table in level.tables) else None


def _qualified(binder: Binder, source: Range, parts: Sequence[Name], split: int, scope: Scope) -> Value:
    binder.trace.tables.append(TableUse(parts[0].start, parts[split - 1].end, source, True))
    column = column_of(binder, source, parts[split], scope)
    return column if split + 1 == len(parts) else fields_of(binder, column, parts[split + 1 :], scope)


def fields_of(binder: Binder, column: Value, path: Sequence[Name], scope: Scope) -> Value:
    for name in path if column is not NOTHING else ():
        if binder.trace.uses and binder.trace.uses[-1].column is column:
            binder.trace.uses[-1].is_prefix = True
        if binder.rules.dotted_fields:
            check_field(binder, column, name)
        column = binder.use(name, binder.field(column, name), scope)
    return column


def one_among(
    binder: Binder, name: Name, found: Sequence[Value], tables: Sequence[Table], ranges: Sequence[Range]
) -> Value:
    if binder.rules.using_prefers_left and sum(bool(table.find(name)) for table in tables) == 1:
        found = found[:1] if any(table.merged and table.find(name) for table in tables) else found
    merged = [column for table in tables for column in table.merged if column.key == name.key]
    return _one_of(binder, name, merged if merged and binder.rules.using_wins else found, ranges)


def _one_of(binder: Binder, name: Name, found: Sequence[Value], ranges: Sequence[Range]) -> Value:
    if len(found) > 1:
        found = visible(found) or found[:1]
    if len(found) == 1 or binder.rules.first_match_wins or _is_keyword(binder, name):
        return found[0]
    owners = [source for source in ranges if source.table.find(name)]
    if len(owners) <= 1 and (binder.rules.renames_duplicates or (binder.rules.merges_repeats and _are_one(found))):
        return found[0]
    caveats = _caveats([owner.table for owner in owners])
    if not caveats.is_uneven and not (caveats.is_open and len(owners) == 1):
        binder.problems.append(messages.ambiguous_column(binder.rules, name, owners, caveats.doubt))
    return _either(*found)


def _are_one(columns: Sequence[Value]) -> bool:
    """Whether all are copies of the same column."""
    return all(column.is_copy for column in columns) and len({frozenset(column.edges) for column in columns}) == 1


def _either(*columns: Value) -> Value:
    value = combined([(weakened(column, Certainty.AMBIGUOUS), IDENTITY) for column in columns])
    stored = columns[0].stored if all(column.stored for column in columns) else None
    return Value(columns[0].name, columns[0].key, value.edges, () if stored else value.inputs, stored=stored)


def _wildcards(name: Name, tables: Sequence[Table]) -> list[Value]:
    return [wildcard for table in tables if table.wildcards for wildcard in table.wildcards_for(name)]


def _caveats(tables: Sequence[Table]) -> Caveats:
    caveats = NO_CAVEATS
    for table in tables:
        caveats |= table.caveats
    return caveats


def _note_qualifier(binder: Binder, qualifier: Sequence[Name], source: Range) -> None:
    binder.trace.tables.append(TableUse(qualifier[0].start, qualifier[-1].end, source, is_qualifier=True))


def _is_keyword(binder: Binder, name: Name) -> bool:
    return name.text.lower() in binder.rules.keywords and name.end - name.start <= len(name.text)


def _is_pseudo_column(binder: Binder, name: Name) -> bool:
    return name.key in binder.rules.pseudo_columns or name.key.startswith(binder.rules.pseudo_prefixes)


def _has_pseudo_columns(binder: Binder, source: Range) -> bool:
    is_stored = bool(source.relations) and source.key != "excluded"
    return is_stored or not binder.rules.pseudo_columns_are_stored or source.table.width is None


def _takes_any_row(binder: Binder, name: Name) -> bool:
    """Whether it is a built-in function that `t.f` could call."""
    overloads = binder.types.catalog.overloads(name.key.upper()) if binder.rules.row_functions else ()
    return any(each.formals and each.takes(1) and each.formals[0].type in _ANY_ROW for each in overloads)


def _may_be_column(name: Name, scope: Scope) -> bool:
    return any(
        table.wildcards_for(name) or table.elements or table.caveats.is_open or _doubt_about(name, table)
        for level in scope.outwards()
        for table in level.tables
    )


def _may_be_property(binder: Binder, parts: Sequence[Name], scope: Scope) -> bool:
    """Whether it is like T-SQL's `place.Lat`. A table with no definition is only taken to have a spatial column."""
    found = [column for level in scope.outwards() for table in level.tables for column in table.find(parts[0])]
    if not found:
        return parts[1].text.lower() in _SPATIAL_PROPERTIES and _may_be_column(parts[0], scope)
    name = found[0].type.name
    return name in _HAVE_MEMBERS or name not in binder.types.names.values()


def _may_be_global(binder: Binder, name: Name, scope: Scope) -> bool:
    """Whether `x.name` is likelier a member of a package than a column under a wrong alias."""
    tables = (table for level in scope.outwards() for table in level.tables)
    return binder.rules.qualified_globals and not any(table.find(name) for table in tables)


def _is_outside_queries(binder: Binder, scope: Scope) -> bool:
    """Whether this is procedural code, where a name may be one of many things that are not columns."""
    is_procedural = binder.environment.is_in_routine or binder.clause == CALL
    return is_procedural and not any(level.ranges for level in scope.outwards())
