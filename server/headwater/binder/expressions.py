"""Finds the columns of an expression, each with the role that it plays there, and its type."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import Any

from msgspec import structs

from headwater.binder import messages, names
from headwater.binder.arguments import pass_arguments, returned_cursor
from headwater.binder.budget import HEAVY
from headwater.binder.checks.screening import note_call
from headwater.binder.columns import (
    IDENTITY,
    NOTHING,
    TRANSFORMATION,
    Input,
    Value,
    combined,
    concealed,
    copied,
    edges_of,
    merged,
    span_of,
    visible,
    wildcard_of,
)
from headwater.binder.context import Binder
from headwater.binder.generators import generated_columns
from headwater.binder.inference import INFERENCES, checked, infer_call, literal_type
from headwater.binder.names import resolve
from headwater.binder.outputs import NAMES, listed_outputs, output_of, own_name
from headwater.binder.roles import KEEP_FIELDS, RUNS, Run, Traits, call_runs, form_of, role_of_arguments, traits
from headwater.binder.scopes import Scope
from headwater.binder.stars import expand_star
from headwater.binder.tables import Table
from headwater.binder.trace import Filter
from headwater.model.edges import Role
from headwater.model.names import Name
from headwater.model.queries import (
    Call,
    ColumnRef,
    ColumnSpec,
    Condition,
    Expression,
    FieldAccess,
    Item,
    Lambda,
    Literal,
    Position,
    Query,
    Row,
    Select,
    SetOperation,
    Star,
    StructValue,
    Subquery,
    VariableRef,
    With,
)
from headwater.model.shapes import NO_CAVEATS, OPEN, Caveats
from headwater.model.trees import walk, window_keys
from headwater.model.types import STRUCT, UNKNOWN, Type

REPEATED = "\0repeated"
"""The key under which a scope holds the column that `COLUMNS(…)` stands for."""

_FIRST_INDIRECT = Role.CONDITIONAL


def collect(binder: Binder, expression: Expression, role: Role, scope: Scope, inputs: list[Input]) -> Type:
    """Adds the expression's columns to `inputs`, and gives its type."""
    return _operands(binder, None, (((expression,), role),), IDENTITY, scope, inputs, [])[0]


def _operands(
    binder: Binder,
    node: Expression | None,
    runs: Sequence[Run],
    outer: Role,
    scope: Scope,
    inputs: list[Input],
    types: list[Type],
    keeps_fields: bool = False,
) -> list[Type]:
    """Adds the columns of a node's operands to `inputs`, and their types to `types`. The node has the `outer` role."""
    for operands, own in runs:
        role = outer if outer >= _FIRST_INDIRECT or outer > own else own  # `compose`, written out for speed.
        for operand in operands:
            if type(operand) is ColumnRef:
                value = resolve(binder, operand.parts, scope)
            elif type(operand) is Literal:
                types.append(literal_type(binder, operand))
                continue
            elif type(operand) is Lambda:
                value = _lambda(binder, node, operand, types, scope)
            elif keeps_fields and role < _FIRST_INDIRECT:
                value = evaluate(binder, operand, scope)
            elif runs_of := RUNS.get(type(operand)):
                inner = _operands(binder, operand, runs_of(operand), role, scope, inputs, [])
                types.append(INFERENCES[type(operand)](binder, operand, inner))
                continue
            elif type(operand) is Call and (plain := _plain_traits(binder, operand)):
                earlier = len(binder.placed)
                inner = _operands(binder, operand, call_runs(operand, plain), role, scope, inputs, [])
                note_call(binder, operand, earlier)
                types.append(infer_call(binder, operand, inner))
                continue
            else:
                value = evaluate(binder, operand, scope)
            inputs.append((value, role))
            types.append(value.type)
    return types


def _lambda(binder: Binder, call: Expression | None, function: Lambda, earlier: Sequence[Type], scope: Scope) -> Value:
    """The value of its body. The arguments before it give its parameters their types."""
    name, count = call.function if type(call) is Call else "", len(function.parameters)
    types = chain(binder.types.lambda_parameters(name, earlier, count), repeat(UNKNOWN))
    pairs = zip(function.parameters, types, strict=False)
    parameters = {each.key: Value(each.text, each.key, span=span_of(each), type=own) for each, own in pairs}
    return evaluate(binder, function.body, Scope(scope, values=parameters))


def collect_all(binder: Binder, expressions: Sequence[Expression], role: Role, scope: Scope) -> list[Input]:
    inputs: list[Input] = []
    for expression in expressions:
        collect(binder, expression, role, scope, inputs)
    return inputs


def evaluate(binder: Binder, expression: Expression, scope: Scope) -> Value:
    """The expression as one value, with its fields if it is a struct."""
    return _EVALUATORS[type(expression)](binder, expression, scope)


def _struct(binder: Binder, struct: StructValue, scope: Scope) -> Value:
    value = _typed_struct(binder, [column for item in struct.fields for column in bind_item(binder, item, scope)[0]])
    value.type = binder.declared_type(struct.type) if struct.type else value.type
    return binder.budget.struct(value)


def _field(binder: Binder, access: FieldAccess, scope: Scope) -> Value:
    base = evaluate(binder, access.base, scope)
    results = _result_table(binder, access.base)
    if not (results and (found := results.find(access.field))):
        return binder.use(access.field, binder.field(base, access.field), scope)
    arguments = [(value, role) for value, role in base.inputs if not any(value is each for each in results.columns)]
    value = combined([(binder.use(access.field, found[0], scope), TRANSFORMATION), *arguments])
    value.type = found[0].type
    return value


def _result_table(binder: Binder, call: Expression) -> Table | None:
    """The columns of a function of the workspace, as `(f()).a` picks among."""
    if type(call) is not Call or call.is_built_in or not (routine := binder.environment.functions.get(call.name.key)):
        return None
    return binder.range_of(routine, call.name).table


def bind_condition(binder: Binder, condition: Condition, role: Role, scope: Scope) -> Value:
    """What a condition contributes to the rows."""
    inputs: list[Input] = []
    given = collect(binder, condition.value, role, scope, inputs)
    # The keys that order an `UPDATE` stand as one row.
    if given is not binder.types.boolean and type(condition.value) is not Row:
        rule = binder.types.having if binder.clause == "HAVING" else binder.types.condition
        checked(binder, condition, rule, given)
    value = Value("", "", edges_of(inputs), inputs)
    binder.trace.filters.append(Filter(condition.start, condition.end, role, value, binder.owner, condition.value))
    return value


def bind_item(binder: Binder, item: Item, scope: Scope) -> tuple[list[Value], Caveats]:
    """The columns of one entry of a select list. One whose name goes by position has an empty name."""
    expression = item.value
    if type(expression) is ColumnRef and not (item.names or item.is_open):
        value = resolve(binder, expression.parts, scope)
        formula = (item.start, item.end) if item.end > item.start else None
        column = copied(value, binder.owner, item.alias or expression.parts[-1], formula)
        binder.trace.outputs.append(column)
        return [column], OPEN if value is NOTHING and item.alias is None else NO_CAVEATS
    if type(expression) is Star and not (expression.repeats and item.alias):
        return expand_star(binder, expression, scope, bind_item, evaluate)
    if item.may_repeat and (star := _repeating_star(expression)):
        return _repeated(binder, item, star, scope)
    value = _EVALUATORS[type(expression)](binder, expression, scope)
    if binder.rules.has_generators and (listed := generated_columns(binder, item, value.type)) != item.names:
        item = structs.replace(item, names=listed)
    if item.names:
        return listed_outputs(binder, item, value), NO_CAVEATS
    if item.is_open:
        return binder.fields(value) or [wildcard_of(merged([(value, TRANSFORMATION)]), binder.owner)], NO_CAVEATS
    return [output_of(binder, item, value, item.alias or own_name(item))], NO_CAVEATS


def struct_of(fields: Sequence[Value]) -> Value:
    inputs = [(field, TRANSFORMATION) for field in fields]
    return Value("", "", edges_of(inputs), inputs, tuple(fields))


def _typed_struct(binder: Binder, fields: Sequence[Value]) -> Value:
    struct = struct_of(fields)
    if not any(field.is_wildcard for field in fields):
        labels = [field.name if field.span or field.is_copy else "" for field in fields]
        struct.type = binder.types.struct(labels, [field.type for field in fields])
    return struct


def _repeating_star(expression: Expression) -> Star | None:
    return next((node for node in walk(expression) if type(node) is Star and node.repeats), None)


def _repeated(binder: Binder, item: Item, star: Star, scope: Scope) -> tuple[list[Value], Caveats]:
    picked, caveats = expand_star(binder, star, scope, bind_item, evaluate)
    columns = []
    for column in picked:
        value = evaluate(binder, item.value, Scope(scope, values={REPEATED: column}))
        output = output_of(binder, item, value, Name(column.name, column.key, 0, 0))
        output.is_wildcard = column.is_wildcard
        columns.append(output)
    # An alias there is a pattern for the names.
    return columns, caveats | OPEN if item.alias else caveats


def _star_value(binder: Binder, star: Star, scope: Scope) -> Value:
    for level in scope.outwards() if star.repeats else ():
        if level.values and REPEATED in level.values:
            return level.values[REPEATED]
    return binder.budget.struct(struct_of(expand_star(binder, star, scope, bind_item, evaluate)[0]))


def _plain_traits(binder: Binder, call: Call) -> Traits | None:
    """None unless its operands are all that there is to it."""
    if call.window or not call.is_built_in:
        return None
    own = traits(call.function, len(call.arguments), binder.rules)
    return None if own.makes_rows or form_of(call, own) else own


def _computed(binder: Binder, node: Expression, scope: Scope) -> Value:
    inputs: list[Input] = []
    keeps_fields = type(node) in KEEP_FIELDS
    types = _operands(binder, node, RUNS[type(node)](node), IDENTITY, scope, inputs, [], keeps_fields)
    value = merged(inputs) if keeps_fields else Value("", "", edges_of(inputs), inputs)
    value.type = INFERENCES[type(node)](binder, node, types)
    return binder.budget.struct(value) if value.fields else value


def _called(binder: Binder, call: Call, scope: Scope) -> Value:
    own, earlier = traits(call.function, len(call.arguments), binder.rules), len(binder.placed)
    routine = None if call.is_built_in else binder.environment.functions.get(call.name.key)
    inputs: list[Input] = []
    types: list[Type] = []
    if routine:
        arguments = _arguments(binder, call, own, scope, inputs, types)
    else:
        _operands(binder, call, call_runs(call, own), IDENTITY, scope, inputs, types, own.keeps_fields)
    note_call(binder, call, earlier)
    if not call.is_built_in or (call.window and call.window.base):
        inputs += _beside_operands(binder, call, own, scope)
    if routine:
        pass_arguments(binder, routine, arguments, call.parameters)
        if edges := returned_cursor(binder, routine, len(call.arguments), call.parameters):
            return Value("", "", edges, inputs)
    value = merged(inputs) if own.keeps_fields else Value("", "", edges_of(inputs), inputs)
    if not routine and (form := form_of(call, own)):
        value.edges = concealed(value.edges, form)
    value.type = infer_call(binder, call, types)
    if call.fields:
        value.fields = _parsed(value, call.fields)
    if own.makes_rows:
        binder.row_makers.append(value)
    return binder.budget.struct(value) if value.fields else value


def _arguments(
    binder: Binder, call: Call, own: Traits, scope: Scope, inputs: list[Input], types: list[Type]
) -> list[Value]:
    """Binds the operands of a routine's call one by one, to give the value of each argument."""
    given: dict[int, Value] = {}
    for operands, role in call_runs(call, own):
        for operand in operands:
            start = len(inputs)
            _operands(binder, call, (((operand,), role),), IDENTITY, scope, inputs, types, own.keeps_fields)
            given[id(operand)] = as_argument(operand, inputs[start:])
    return [given.get(id(each), NOTHING) for each in call.arguments]


def _parsed(whole: Value, fields: Sequence[ColumnSpec]) -> tuple[Value, ...]:
    """Each comes from all of the text."""
    return tuple(
        Value(each.name.text, each.name.key, whole.edges, whole.inputs, _parsed(whole, each.fields)) for each in fields
    )


def as_argument(expression: Expression, inputs: Sequence[Input]) -> Value:
    """The value that a routine gets, from the inputs that `collect` found in an argument."""
    return inputs[0][0] if len(inputs) == 1 and type(expression) in NAMES else combined(inputs)


def _beside_operands(binder: Binder, call: Call, own: Traits, scope: Scope) -> list[Input]:
    """The keys of a named window, and the result of a function of the workspace or the owner of a method."""
    inputs = [(bind_window(binder, call.window.base, scope), Role.WINDOW)] if call.window and call.window.base else []
    if call.is_built_in:
        return inputs
    role = role_of_arguments(call, own)
    if resolution := binder.environment.functions.get(call.name.key):
        results = visible(binder.table(call.name, resolution).table.columns)
        binder.use_all(0, 0, results)
        inputs += [(column, role) for column in results]
    elif len(call.name.parts) > 1 and (receiver := names.try_resolve(binder, call.name.parts[:-1], scope)):
        inputs.append((receiver, role))
    return inputs


def _subquery(binder: Binder, subquery: Subquery, scope: Scope) -> Value:
    table = binder.query(subquery.query, scope, "subquery")
    columns = [] if subquery.is_exists else visible(table.columns)
    first = _first_select(subquery.query)
    as_struct = first is not None and first.as_struct
    is_one_value = as_struct or (first is not None and first.as_value) or binder.rules.row_subqueries
    may_be_row = binder.rules.dotted_fields and len(columns) == 1 and not columns[0].is_scalar
    may_be_row = may_be_row and columns[0].type.name in ("", STRUCT)
    if subquery.width and not (is_one_value or may_be_row) and table.width not in (None, subquery.width):
        message = f"this subquery has {messages.counted(len(columns), 'column')}, and must have {subquery.width}"
        binder.problems.append(messages.column_count((subquery.start, subquery.end), message))
    is_single = len(columns) == 1 and not columns[0].is_wildcard and not as_struct
    value = columns[0] if is_single else _typed_struct(binder, columns)
    result = merged([(binder.budget.struct(value), IDENTITY), (table.rows, IDENTITY)])
    is_whole = table.defined_width is not None and not (first is not None and first.as_value)
    is_whole = is_whole and (is_single or is_one_value or subquery.width == len(columns))
    result.type = binder.types.boolean if subquery.is_exists else value.type if is_whole else UNKNOWN
    return result


def _first_select(query: Query) -> Select | None:
    while isinstance(query, With | SetOperation):
        query = query.query if isinstance(query, With) else query.first
    return query if isinstance(query, Select) else None


def bind_window(binder: Binder, name: Name, scope: Scope) -> Value:
    for level in scope.outwards():
        for place, window in enumerate(level.windows):
            if window.name.key == name.key:
                binder.budget.spend(len(level.windows) + HEAVY)
                # Without itself, so that a window that is built on itself comes to an end.
                others = [*level.windows[:place], *level.windows[place + 1 :]]
                inner = Scope(level.parent, level.ranges, level.tables, level.aliases, level.find_alias, (), others)
                base = window.window.base
                inputs = [(bind_window(binder, base, inner), Role.WINDOW)] if base else []
                return combined(inputs + collect_all(binder, window_keys(window.window), Role.WINDOW, inner))
    return combined(())


def _input_at(binder: Binder, position: Position, scope: Scope) -> Value:
    source = names.find_range(binder, (position.qualifier,), scope) if position.qualifier else None
    tables = [source.table] if source else scope.tables
    columns = [column for table in tables for column in visible(table.columns)]
    is_sure = bool(tables) and all(table.width is not None for table in tables)
    return column_at(binder, position, columns, is_sure)


def column_at(binder: Binder, position: Position, columns: Sequence[Value], is_sure: bool) -> Value:
    """The column with a number. Past a wildcard, that is some column of the wildcard."""
    before = columns[: position.number]
    binder.count_off(before)
    wildcard = next((column for column in before if column.is_wildcard), None)
    if wildcard is None and 0 < position.number <= len(columns):
        binder.use_all(position.start, position.end, before[-1:])
        from_there = [column for column in (*columns[position.number - 1 :], *before[:-1]) if not column.is_wildcard]
        binder.line_up((position.start, position.end), binder.clause, [Value(str(position.number), "")], from_there)
        return before[-1]
    if is_sure:
        binder.problems.append(messages.unknown_position((position.start, position.end), position.number, len(columns)))
    return combined([(wildcard, TRANSFORMATION)] if wildcard else ())


_EVALUATORS: dict[type, Callable[[Binder, Any, Scope], Value]] = {
    **dict.fromkeys(RUNS, _computed),
    ColumnRef: lambda binder, column, scope: resolve(binder, column.parts, scope),
    VariableRef: lambda binder, variable, scope: names.marked_variable(binder, variable.parts, scope) or combined(()),
    Literal: lambda binder, literal, _: Value("", "", type=literal_type(binder, literal)),
    Call: _called,
    Subquery: _subquery,
    StructValue: _struct,
    FieldAccess: _field,
    Lambda: lambda binder, function, scope: _lambda(binder, None, function, (), scope),
    Position: _input_at,
    Star: _star_value,
}
