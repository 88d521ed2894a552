"""`UPDATE`, `DELETE` and `MERGE`."""

from msgspec.structs import replace

from headwater.dialects.forms import Form
from headwater.dialects.functions import INTERVAL_UNITS
from headwater.dialects.reserved import word_set
from headwater.model.names import TableName
from headwater.model.queries import (
    Alias,
    Assignment,
    Delete,
    Expression,
    FromItem,
    Join,
    Joined,
    JoinKind,
    Merge,
    MergeArm,
    Portion,
    Query,
    TableRef,
    Target,
    Update,
)
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.items import item
from headwater.syntax.queries import aliases, joins, sources, writes
from headwater.syntax.queries.selects import implied_star

_AFTER_SOURCE = writes.TAIL_WORDS | {"WHERE"}
_AFTER_ASSIGNMENTS = _AFTER_SOURCE | {"FROM"}
_AFTER_DELETE_TARGET = _AFTER_ASSIGNMENTS | {"USING"}
_AFTER_OUTPUT = word_set("FROM OPTION WHERE")
_AFTER_ARM = writes.TAIL_WORDS | {"WHEN"}
_ACTIONS = word_set("DELETE DO ERROR INSERT UPDATE")


def _ends_clause(at: Cursor) -> bool:
    if at.word == "FROM":
        return at.previous not in ("DISTINCT", "SYSTEM_TIME")
    if at.word == "USING":
        return at.peek() != "(" or at.words[at.at + 2] in ("SELECT", "WITH", "VALUES", "(")
    return at.word == "WHERE" or writes.starts_tail(at)


def _source(cursor: Cursor) -> FromItem:
    source = joins.joined(cursor)
    cursor.finish()
    return source


def _lone_target(cursor: Cursor, source: FromItem | None = None) -> Target | None:
    """The target, where the tokens hold nothing else."""
    ahead = cursor.copy()
    if inline := writes.inline_target(ahead):
        return None if ahead else inline
    if cursor.word == "(":
        return None
    name = writes.target_name(ahead)
    alias = sources.decorated_alias(ahead)
    ahead.skip_placeholders()
    return None if ahead else writes.target(cursor.context, name, alias, source)


def _without_portion(tables: Cursor) -> tuple[Cursor, Portion | None, Alias | None]:
    """The table before `FOR PORTION OF`, that clause, and the alias after it."""
    table = tables.until(("FOR",), lambda at: at.peek() == "PORTION")
    if not tables.take("FOR", "PORTION", "OF"):
        return table, None, None
    period = tables.name()
    if tables.take("FROM"):
        first = expressions.value(tables.until(("TO",), lambda at: at.peek() not in INTERVAL_UNITS))
        tables.expect("TO")
        bounds: tuple[Expression, ...] = first, tables.context.read_expression(tables)
    else:
        bounds = expressions.values(tables.group())
    alias = aliases.alias(tables)
    tables.finish()
    return table, Portion(period, bounds), alias


def update(cursor: Cursor) -> Query:
    context = cursor.context
    writes.skip_modifiers(cursor)
    tables = cursor.until(("SET",))
    tables, portion, alias = _without_portion(tables)
    early_source = tables.between(tables.find(("FROM",)), tables.end)  # Teradata has it before SET.
    tables.end = early_source.at
    if not cursor.take("SET"):
        raise tables.unreadable()
    assignments = writes.assignments(cursor.until(_AFTER_ASSIGNMENTS, _ends_clause))
    returning = writes.output(cursor, _AFTER_OUTPUT)
    source = _source(early_source) if early_source.take("FROM") else None
    if cursor.take("FROM"):
        source = _source(cursor.until(_AFTER_SOURCE, _ends_clause))
    where = writes.where(cursor)
    returning = writes.tail(cursor) or returning
    if target := _lone_target(tables, source):
        return Update(replace(target, alias=alias) if alias else target, assignments, source, where, returning, portion)
    joined = _source(tables)
    context.targets += _assigned_tables(joined, assignments)
    return Update(
        None, assignments, Joined(joined, (Join(JoinKind.COMMA, source),)) if source else joined, where, returning
    )


def mutation(cursor: Cursor, name: TableName) -> Query:
    """ClickHouse's `ALTER TABLE t UPDATE …` or `DELETE`, from its verb on."""
    target, is_delete = writes.target(cursor.context, name, None), cursor.advance() == "DELETE"
    changes = cursor.until(("WHERE",))
    assignments = () if is_delete else writes.assignments(changes.until(("IN",), lambda at: at.peek() == "PARTITION"))
    where, _ = writes.where(cursor), writes.tail(cursor)
    return Delete(target, None, where) if is_delete else Update(target, assignments, None, where)


def _assigned_tables(source: FromItem, assignments: tuple[Assignment, ...]) -> list[TableName]:
    """The tables of a join that the assignments may write. A column with no qualifier may be in any."""
    columns = [column.parts for assignment in assignments for column in assignment.columns]
    qualifiers = {parts[-2].key if len(parts) > 1 else None for parts in columns}
    return [
        leaf.name
        for leaf in writes.leaves(source)
        if isinstance(leaf, TableRef)
        and (None in qualifiers or ((leaf.alias and leaf.alias.name) or leaf.name.last).key in qualifiers)
    ]


def delete(cursor: Cursor) -> Query:
    context = cursor.context
    writes.skip_modifiers(cursor)
    cursor.take("FROM")
    tables, portion, alias = _without_portion(cursor.until(_AFTER_DELETE_TARGET, _ends_delete_target))
    returning = writes.output(cursor, _AFTER_OUTPUT)
    source = _source(cursor.until(_AFTER_SOURCE, _ends_clause)) if cursor.take_any(("FROM", "USING")) else None
    returning = returning or writes.output(cursor, _AFTER_OUTPUT)
    targets = []
    for entry in tables.split():
        if entry.words[entry.end - 2 : entry.end] == [".", "*"]:
            entry.end -= 2
        if (target := _lone_target(entry, source)) is None:
            raise entry.unreadable()
        targets.append(target)
    if not targets:
        if not cursor and source is None:
            context.missing(cursor.at, "a table")
        raise cursor.unreadable()
    target = replace(targets[0], alias=alias) if alias else targets[0]
    return Delete(target, source, writes.where(cursor), writes.tail(cursor) or returning, portion)


def _ends_delete_target(at: Cursor) -> bool:
    return at.word == "USING" or (_ends_clause(at) and at.words[at.at - 3 : at.at - 1] != ["PORTION", "OF"])


def merge(cursor: Cursor) -> Query:
    writes.skip_modifiers(cursor)
    cursor.take("WITH", "SCHEMA", "EVOLUTION")
    cursor.take("INTO")
    tables = cursor.until(("USING",))
    if (target := _lone_target(tables)) is None:
        raise tables.unreadable()
    cursor.expect("USING")
    head = cursor.until(_AFTER_ARM, _ends_arm)
    source = _source(head.cut(_find_condition(head)))
    using = joins.shared_names(head.group()) if head.take("USING") else ()
    test = head.until(("REMOVE",), lambda at: at.peek() == "DUPLICATES")
    on = expressions.condition(test) if test.take("ON") else None
    arms = [MergeArm(copies_row=True)] if head else []  # Redshift's short form copies whole rows.
    exhausted = set()
    while cursor.take("WHEN"):
        start, arm = cursor.at - 1, _arm(cursor.until(_AFTER_ARM, _ends_arm))
        if (arm.sees_target, arm.sees_source) in exhausted:
            cursor.context.uses(Form.UNREACHABLE_ARM, start)
        if not arm.conditions:
            exhausted.add((arm.sees_target, arm.sees_source))
        arms.append(arm)
    return Merge(target, source, on, tuple(arms), writes.tail(cursor), using)


def _find_condition(cursor: Cursor) -> int:
    """Earlier ones belong to joins in the source."""
    ahead, last = cursor.copy(), cursor.end
    while (found := ahead.find(("ON", "USING"), lambda at: at.word == "ON" or at.peek() == "(")) < ahead.end:
        last, ahead.at = found, found + 1
    return last


def _ends_arm(at: Cursor) -> bool:
    if at.word != "WHEN":
        return at.previous != "THEN" and writes.starts_tail(at)
    distance = 2 if at.peek() == "NOT" else 1
    return at.peek(distance) == "MATCHED" and at.peek(distance + 1) in ("THEN", "AND", "BY", "")


def _arm(cursor: Cursor) -> MergeArm:
    is_matched = not cursor.take("NOT")
    cursor.expect("MATCHED")
    lacks_source = cursor.take("BY", "SOURCE")
    cursor.take("BY", "TARGET")
    tests = [cursor.until(("THEN",), lambda at: at.peek() in _ACTIONS)] if cursor.take("AND") else []
    cursor.expect("THEN")
    arm = MergeArm(sees_target=is_matched or lacks_source, sees_source=not lacks_source)
    action = cursor.until(("WHERE", "DELETE"), lambda at: at.word == "WHERE" or at.peek() == "WHERE")
    if action.word in (("INSERT",) if arm.sees_target else ("UPDATE", "DELETE")):
        cursor.context.uses(Form.UNFITTING_ACTION, action.at)
    if action.take("UPDATE"):
        arm = _updating(arm, action)
    elif action.take("INSERT"):
        arm = _inserting(arm, action)
    while cursor.take("WHERE") or cursor.take("DELETE", "WHERE"):  # Oracle has its tests after the action.
        tests.append(cursor.until(("DELETE",)))
    return replace(arm, conditions=tuple(map(expressions.condition, tests)))


def _copies_row(action: Cursor) -> bool:
    return action.word in ("", "*") or action.sees("BY", "NAME") or action.sees("ALL", "BY", "NAME")


def _updating(arm: MergeArm, action: Cursor) -> MergeArm:
    action.take("SET")
    if action.sees("BY", "POSITION"):
        return replace(arm, values=(implied_star(action, action.at),))
    return (
        replace(arm, copies_row=True) if _copies_row(action) else replace(arm, assignments=writes.assignments(action))
    )


def _inserting(arm: MergeArm, action: Cursor) -> MergeArm:
    arm = replace(arm, fills_parts=writes.fills_parts(action))
    columns = writes.column_list(action) if action.word == "(" else ()
    if action.take("OVERRIDING"):
        action.until(("VALUES",))
    if action.take("VALUES"):
        values = action.group().split() if action.word == "(" else [action]
        return replace(arm, columns=columns, values=tuple(map(item, values)))
    if action.word == "ROW" or action.sees("BY", "POSITION"):  # Unlike a star, it goes by position.
        return replace(arm, columns=columns, values=(implied_star(action, action.at),))
    return replace(arm, columns=columns, copies_row=_copies_row(action))
