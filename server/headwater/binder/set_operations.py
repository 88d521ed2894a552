"""Binds `UNION`, `INTERSECT`, `EXCEPT` and `VALUES`, which line columns up."""

from collections.abc import Callable, Sequence
from itertools import repeat

from headwater.base.lines import Span
from headwater.binder import messages, names
from headwater.binder.columns import (
    IDENTITY,
    NOTHING,
    TRANSFORMATION,
    Input,
    Value,
    combined,
    merged,
    named_like,
    through,
    visible,
    weakened,
)
from headwater.binder.context import Binder
from headwater.binder.expressions import bind_item
from headwater.binder.inference import checked, lined_up
from headwater.binder.scopes import Range, Scope
from headwater.binder.select import bind_keys, name_by_position
from headwater.binder.tables import Table, aligned, has_wildcard
from headwater.binder.trace import Selection
from headwater.datatypes.overloads import agreed
from headwater.dialects.rules import Aliases
from headwater.model.edges import Certainty, Role
from headwater.model.names import Name
from headwater.model.problems import Doubt
from headwater.model.queries import Branch, ColumnRef, Item, Position, SetOperation, SetOperator, Values
from headwater.model.shapes import NO_CAVEATS
from headwater.model.types import Type


class _Stack:
    """The branches so far. Each is visited once, so that a long chain takes linear time."""

    def __init__(self, first: Table) -> None:
        self.heads = visible(first.columns)
        self.inputs: list[list[Input]] = [[(column, IDENTITY)] for column in self.heads]
        self.types: list[list[tuple[Type, Span]]] = [[(column.type, (0, 0))] for column in self.heads]
        self.rows: list[Input] = [(first.rows, IDENTITY)]
        self.uncompared = list(self.heads)
        self.caveats = first.caveats
        self.width = first.defined_width
        self.has_alternatives = False
        self.names: dict[str, Value] = {}
        """The names that later branches give, which some databases accept in `ORDER BY`."""

    def add(self, branch: Branch, table: Table) -> None:
        columns = visible(table.columns)
        self.rows.append((table.rows, IDENTITY))
        self.uncompared += columns
        self.has_alternatives |= branch.is_alternative
        if branch.operator is not SetOperator.UNION or not branch.keeps_duplicates:
            self.rows += [(column, Role.SET_OPERATION) for column in self.uncompared]
            self.uncompared = []
        if branch.by_name:
            self._add_by_name(branch, table)
            return
        is_even = len(columns) == len(self.heads) and not (has_wildcard(columns) or has_wildcard(self.heads))
        for types, column in zip(self.types, columns if is_even else repeat(NOTHING), strict=False):
            types.append((column.type, column.formula or (branch.start, branch.end)))
        if branch.operator is SetOperator.EXCEPT:
            return
        for index, column, is_sure in aligned(self.heads, columns):
            head, guess = self.heads[index], column if is_sure else weakened(column, Certainty.AMBIGUOUS)
            self.inputs[index].append((guess, IDENTITY if column.is_wildcard == head.is_wildcard else TRANSFORMATION))
            if column.key not in self.names:
                self.names[column.key] = head

    def narrow(self, binder: Binder, branch: Branch, table: Table, scope: Scope) -> Table:
        """Keeps only the listed columns on both sides, and gives the right one."""
        left = self.table(binder, branch.operator)
        sides = [Range("", "", left, "the left side"), Range("", "", table, "the right side")]
        binder.clause = branch.operator
        heads, others, self.types = [], [], []
        for name in branch.columns:
            owners = [side for side in sides if side.table.find(name) or side.table.wildcards_for(name)]
            if not owners:
                names.column_among(binder, name, [left, table], sides, scope)
            found = {side: names.column_of(binder, side, name, scope) for side in owners}
            heads.append(found.get(sides[0]) or Value(name.text, name.key))
            self.types.append([(heads[-1].type, (0, 0))] if sides[0] in found else [])
            others += [found[sides[1]]] if sides[1] in found else []
        self.heads, self.uncompared = heads, list(heads)
        self.inputs = [[(head, IDENTITY)] for head in heads]
        self.caveats, self.width = NO_CAVEATS, len(heads)
        return Table(others, table.rows)

    def _add_by_name(self, branch: Branch, table: Table) -> None:
        gives_values, place = branch.operator is not SetOperator.EXCEPT, (branch.start, branch.end)
        self.caveats |= table.caveats
        wildcards = [merged(own) for head, own in zip(self.heads, self.inputs, strict=True) if head.is_wildcard]
        kept = []
        for head, inputs, types in zip(self.heads, self.inputs, self.types, strict=True):
            found = list(table.wildcards) if head.is_wildcard else _namesakes(table, head)
            inputs += [(column, IDENTITY) for column in found if gives_values]
            types += [(column.type, column.formula or place) for column in found]
            if found or not branch.only_shared:
                kept.append((head, inputs, types))
        known = {head.key for head in self.heads}
        for column in visible(table.columns):
            if column.key not in known and (
                (wildcards and gives_values) or not (branch.only_shared or branch.only_left)
            ):
                earlier = [through(wildcards, Name(column.name, column.key, 0, 0))] if wildcards else []
                values = (*earlier, column)
                inputs = [(each, IDENTITY) for each in (values if gives_values else earlier)]
                kept.append((column, inputs, [(each.type, place) for each in values]))
        self.heads, self.inputs, self.types = [e[0] for e in kept], [e[1] for e in kept], [e[2] for e in kept]
        self.width = len(kept) if self.width is not None and table.defined_width is not None else None

    def table(self, binder: Binder, operator: str) -> Table:
        columns = []
        for head, inputs, types in zip(self.heads, self.inputs, self.types, strict=True):
            columns.append(named_like(head, merged(inputs), binder.owner))
            subject = f'column "{head.name}" of the {operator}'
            if self.has_alternatives:
                columns[-1].type = agreed([binder.types.settled(each) for each, _ in types])
            elif types:
                columns[-1].type = _common(binder, binder.types.stacked, types, subject) if types[1:] else types[0][0]
        return Table(columns, combined(self.rows), self.caveats)


def bind_set_operation(binder: Binder, operation: SetOperation, scope: Scope) -> Table:
    earlier_selects = len(binder.trace.selects)
    first = binder.query(operation.first, scope)
    stack = _Stack(first)
    for branch in operation.branches:
        table = binder.query(branch.query, scope)
        if not branch.by_name and stack.width is not None and table.defined_width not in (None, stack.width):
            left, right = messages.counted(stack.width, "column"), table.defined_width
            message = f"{branch.operator} has {left} on its left and {right} on its right"
            problem = messages.column_count((branch.start, branch.end), message)
            binder.problems.append(problem.doubted_for((stack.caveats | table.caveats).doubt))
        if not branch.by_name:
            binder.line_up((branch.start, branch.end), branch.operator, stack.heads, visible(table.columns))
        stack.add(branch, stack.narrow(binder, branch, table, scope) if branch.columns else table)
    result = stack.table(binder, operation.branches[0].operator if operation.branches else "")
    last = operation.branches[-1] if operation.branches else None
    if last and (last.operator is not SetOperator.UNION or not last.keeps_duplicates):  # It compares whole rows.
        for column in result.columns:
            checked(binder, (last.start, last.end), binder.types.key, column.type)
    result.ignores_case = first.ignores_case
    if operation.order_by:
        keys = _ordering(binder, operation, stack, result, scope, binder.trace.selects[earlier_selects:])
        result.rows = combined([(result.rows, IDENTITY), *keys])
    return result


def bind_values(binder: Binder, values: Values, scope: Scope, is_inserted: bool = False) -> Table:
    """The rows of an `INSERT` need no common types, since each value is converted by itself."""
    binder.clause = "VALUES"
    rows = [_row(binder, items, scope) for items in values.rows]
    if not rows:
        return Table([])
    first, first_items = rows[0], values.rows[0]
    for items, row in zip(values.rows, rows, strict=True):
        if items and len(row) != len(first) and not has_wildcard((*row, *first)):
            message = f"this row has {messages.counted(len(row), 'value')}, and the first has {len(first)}"
            binder.problems.append(messages.column_count((items[0].start, items[-1].end), message))
    columns = []
    for index, head in enumerate(first):
        cells = [(row[index], IDENTITY) for row in rows if index < len(row)] if len(rows) > 1 else [(head, IDENTITY)]
        value = merged(cells)
        if not is_inserted:
            types = [(cell.type, cell.formula or (0, 0)) for cell, _ in cells]
            value.type = _common(binder, binder.types.listed, types, "VALUES")
        if head.is_wildcard or (index < len(first_items) and first_items[index].alias):
            value = named_like(head, value)
        value.owner = binder.owner
        columns.append(value)
    name_by_position(columns, binder.rules.values_column)
    return Table(columns)


def _row(binder: Binder, items: Sequence[Item], scope: Scope) -> list[Value]:
    row = []
    for item in items:
        row += bind_item(binder, item, scope)[0]
    return row


def _common(
    binder: Binder, rule: Callable[[Sequence[Type]], Type], typed: Sequence[tuple[Type, Span]], subject: str
) -> Type:
    types, places = zip(*typed, strict=True)
    return lined_up(binder, rule, types, places, subject)


def _ordering(
    binder: Binder, operation: SetOperation, stack: _Stack, result: Table, parent: Scope, selects: Sequence[Selection]
) -> list[Input]:
    binder.clause = "ORDER BY"
    scope = Scope(parent, [Range("", "", result, "the set operation")], [result])
    if binder.rules.order_expression_aliases is not Aliases.HIDDEN or not operation.branches:
        # Many databases also accept what a branch calls a column, or its qualifier there.
        scope = Scope(Scope(parent, values=stack.names), scope.ranges, scope.tables)
        problems = len(binder.problems)
        inputs = bind_keys(binder, operation.order_by, Role.SORT, result, scope)
        tables = [table for select in selects for table in (select.table, *select.scope.tables)]
        strangers = {
            key.parts[0].start
            for key in operation.order_by
            if type(key) is ColumnRef and len(key.parts) == 1 and _is_in_none(key.parts[0], tables)
        }
        strangers |= {key.start for key in operation.order_by if type(key) is Position}
        binder.problems[problems:] = [
            problem if problem.start in strangers else problem.doubted(Doubt.NOT_UNDERSTOOD)
            for problem in binder.problems[problems:]
        ]
        return inputs
    return bind_keys(binder, operation.order_by, Role.SORT, result, scope)


def _is_in_none(name: Name, tables: Sequence[Table]) -> bool:
    return all(table.width is not None and not table.find(name) for table in tables)


def _namesakes(table: Table, head: Value) -> list[Value]:
    name = Name(head.name, head.key, 0, 0)
    if found := table.find(name):
        return list(found)
    wildcards = table.wildcards_for(name)
    return [weakened(through(wildcards, name), Certainty.INFERRED)] if wildcards else []
