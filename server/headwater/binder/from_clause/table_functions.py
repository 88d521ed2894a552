"""Binds `UNNEST` and the functions that stand in `FROM`."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder import names
from headwater.binder.arguments import pass_arguments, routine_result
from headwater.binder.columns import TRANSFORMATION, Value, combined, merged, span_of, typed, visible, wildcard_of
from headwater.binder.context import Binder
from headwater.binder.expressions import bind_item, evaluate
from headwater.binder.inference import call_type, column_types
from headwater.binder.renaming import check_all_named, renamed
from headwater.binder.scopes import Range, Scope
from headwater.binder.tables import Table
from headwater.binder.trace import TableUse
from headwater.datatypes.overloads import CallSite
from headwater.dialects.table_functions import ValueFunction
from headwater.model.edges import Role
from headwater.model.names import Name, TableName
from headwater.model.problems import Code
from headwater.model.queries import (
    Alias,
    ArrayJoin,
    Call,
    Cast,
    ColumnRef,
    ColumnSpec,
    Expression,
    FunctionSource,
    Subquery,
    Unnest,
    VariableRef,
)
from headwater.model.shapes import NO_CAVEATS, OPEN, UNEVEN, Caveats
from headwater.model.trees import walk
from headwater.model.types import ARRAY, STRUCT, TABLE, UNKNOWN, Type

_UNKNOWN = ValueFunction()
_MISSES = (Code.UNKNOWN_COLUMN, Code.UNKNOWN_QUALIFIER)


def bind_unnest(binder: Binder, unnest: Unnest, scope: Scope) -> Range:
    arrays = [evaluate(binder, array, scope) for array in unnest.arrays]
    source = unnested(binder, arrays, unnest.alias, unnest.offset)
    source.table.rows = _rows_made_of(arrays)
    if binder.rules.unnest_may_spread and len(arrays) == 1 and _may_be_composite(binder, unnest.arrays[0], arrays[0]):
        source.table.elements = [source.value or source.table.columns[0]]
    return source


def _may_be_composite(binder: Binder, expression: Expression, array: Value) -> bool:
    """Whether its elements may be rows of which the fields are not known."""
    if array.is_scalar or array.fields or binder.types.element(array.type).name:
        return False
    if type(expression) in (ColumnRef, VariableRef) or array.type.name not in ("", ARRAY):
        return True
    return any(
        type(node) in (Cast, Subquery) or (type(node) is Call and not node.is_built_in) for node in walk(expression)
    )


def unnested(binder: Binder, arrays: Sequence[Value], alias: Alias | None, offset: Name | None) -> Range:
    name = alias.name if alias else None
    label = name.text if name else "unnest"
    elements = [_element(binder, array) for array in arrays]
    value = None
    if alias and alias.columns:
        table = Table(_listed_elements(binder, elements, alias.columns, label))
    elif len(elements) == 1:
        value = _named(binder, elements[0], name or Name(label, label, 0, 0), label)
        table = _element_table(binder, value)
        if (own := binder.rules.unnest_column) and value.key != own:
            table.columns = [*table.columns, structs.replace(value, name=own, key=own, span=None, is_hidden=True)]
    else:
        default = Name("unnest", "unnest", 0, 0)
        tables = [_element_table(binder, _named(binder, element, default, label)) for element in elements]
        table = Table([c for each in tables for c in each.columns], elements=[e for t in tables for e in t.elements])
    return _range(binder, _with_offset(binder, table, offset, label), name, label, value)


def bind_array_join(binder: Binder, join: ArrayJoin, scope: Scope) -> Range:
    arrays = [column for item in join.items for column in bind_item(binder, item, scope)[0]]
    columns = [_named(binder, _element(binder, array), Name(array.name, array.key, 0, 0), "") for array in arrays]
    return Range("", "", Table(columns, _rows_made_of(arrays)), "the ARRAY JOIN")


def bind_function(binder: Binder, call: FunctionSource, scope: Scope) -> Range:
    call = _bare_call(binder, call, scope) or call
    alias = call.alias or Alias(None)
    name = alias.name or call.name.last
    if resolution := binder.environment.functions.get(call.name.key):
        source = binder.table(call.name, resolution)
        if source.table.columns:
            given = _arguments(binder, call, scope)
            pass_arguments(binder, resolution, given, call.parameters)
            return _workspace_function(binder, call, source, name, given)
    inputs = [(argument, TRANSFORMATION) for argument in _arguments(binder, call, scope)]
    if len(call.name.parts) > 1 and (receiver := names.try_resolve(binder, call.name.parts[:-1], scope)):
        inputs.append((receiver, TRANSFORMATION))
    value = merged(inputs) if len(inputs) == 1 else combined(inputs)
    if declared := _declared_result(binder, call):
        result, function = declared
    else:
        result = _result_type(binder, call, [argument for argument, _ in inputs])
        function = _function(binder, call, result)
    if call.columns:
        table = Table([_named(binder, combined(inputs), spec.name, name.text, spec.type) for spec in call.columns])
        table = renamed(binder, table, alias.columns, name.text) if alias.columns else table
    elif alias.columns and not function.is_fixed:
        is_spread = function.spreads_fields and len(value.fields) == len(alias.columns)
        values = value.fields if is_spread else [value] * len(alias.columns)
        pairs = zip(values, alias.columns, strict=True)
        table = Table([_named(binder, each, spec.name, name.text, spec.type) for each, spec in pairs])
    else:
        table = _builtin_table(binder, function, value, name)
        if binder.rules.has_generators and function.is_fixed:
            check_all_named(binder, table, alias.columns)
        if alias.columns:  # A listed name may repeat a later one of the function's own.
            table = renamed(binder, table, alias.columns, name.text)
            table.caveats |= (
                UNEVEN if len({column.key for column in table.columns}) < len(table.columns) else NO_CAVEATS
            )
    if declared and (routine := binder.environment.routines.get(call.name.key)):
        table.caveats |= Caveats(doubt=routine.doubt)
    if not call.columns and not any(spec.type for spec in alias.columns):
        table = _with_types(table, result)
    table = _with_offset(binder, table, call.offset, name.text)
    table.rows = _rows_made_of([argument for argument, _ in inputs])
    # PostgreSQL lets the alias of a function stand for its result.
    whole = _named(binder, value, name, name.text) if len(table.columns) == 1 or function.is_single else None
    if whole and result.name != TABLE:
        whole.type = result
    source = _range(binder, table, alias.name, name.text, whole)
    source.name, source.key = name.text, name.key
    return source


def _arguments(binder: Binder, call: FunctionSource, scope: Scope) -> list[Value]:
    earlier = len(binder.problems)
    values = [evaluate(binder, argument, scope) for argument in call.arguments]
    if binder.rules.arguments_may_be_names and call.name.last.key not in binder.rules.value_functions:
        binder.problems[earlier:] = [problem for problem in binder.problems[earlier:] if problem.code not in _MISSES]
    return values


def _declared_result(binder: Binder, call: FunctionSource) -> tuple[Type, ValueFunction] | None:
    """Of a function of the workspace that reads no table."""
    columns = routine_result(binder, call) or []
    labels, types = tuple([column.key for column, _ in columns]), tuple([own for _, own in columns])
    if labels == ("return",):
        if not binder.rules.row_functions or types[0].name in ("", "record"):
            return None
        if types[0].name != STRUCT:
            return types[0], ValueFunction(is_single=True, is_named_by_alias=True)
        labels, types = types[0].labels, types[0].parts
    if not labels or not all(map(str.isidentifier, labels)):
        return None
    return Type(TABLE, parts=types, labels=labels), ValueFunction(" ".join(labels), is_fixed=True)


def _function(binder: Binder, call: FunctionSource, result: Type) -> ValueFunction:
    """The type of its result may tell its columns, as it tells those of a map's `explode` from an array's."""
    function = binder.rules.value_functions.get(call.name.last.key.lower(), _UNKNOWN)
    if function.numbered:
        columns = (function.numbered.format(index=index) for index in range(len(call.arguments) - 1))
        return ValueFunction(" ".join(columns), is_fixed=True)
    labels = result.labels if result.name == TABLE and all(map(str.isidentifier, result.labels)) else ()
    if labels and function is _UNKNOWN:  # Other versions of the database may give others.
        return ValueFunction(" ".join(labels).lower(), width=len(labels), is_open=True)
    if labels and binder.rules.has_generators and not function.spreads_fields:
        return ValueFunction(" ".join(labels), is_fixed=True)
    if binder.rules.has_generators and function.columns.startswith("col ") and result.name not in ("", TABLE):
        return ValueFunction("col", is_fixed=True)
    return function


def _result_type(binder: Binder, call: FunctionSource, arguments: Sequence[Value]) -> Type:
    types = tuple([argument.type for argument in arguments])
    site = CallSite(call.name.text.upper(), types, call.parameters, is_in_from=True)
    # Its clauses and options are not kept, so nothing shows that a call is wrong.
    result = call_type(binder, site)
    return result if result.name == TABLE else binder.types.settled(result)


def _with_types(table: Table, result: Type) -> Table:
    columns = [] if table.wildcards else visible(table.columns)
    types = dict(zip(map(id, columns), column_types(result, len(columns)), strict=True))
    for column in columns:
        if column.span and not column.formula:  # The alias names it, and the trace already has it.
            column.type = types[id(column)]
    return table.with_columns([typed(column, types.get(id(column), UNKNOWN)) for column in table.columns])


def _bare_call(binder: Binder, call: FunctionSource, scope: Scope) -> FunctionSource | None:
    """`TABLE(f)` calls a function, unless a column or a variable has that name."""
    match call.arguments:
        case [ColumnRef(parts=parts)] if call.name.text.upper() == "TABLE":
            name = TableName(parts)
            if name.key in binder.environment.functions and names.try_resolve(binder, parts, scope) is None:
                return structs.replace(call, name=name, arguments=())
    return None


def _workspace_function(
    binder: Binder, call: FunctionSource, source: Range, name: Name, values: Sequence[Value]
) -> Range:
    """Its body says where its columns come from. The arguments pick the rows."""
    table = source.table.with_columns(source.table.columns)
    table.rows = combined([(value, Role.FILTER) for value in values])
    is_scalar = [column.key for column in table.columns] == ["return"]
    if call.alias and call.alias.columns:
        table = renamed(binder, table, call.alias.columns, name.text)
    elif is_scalar:
        # The result may be of a composite type that is not known.
        result = table.columns[0]
        table = renamed(binder, table, [ColumnSpec(name)], name.text)
        table.elements = [result]
    table = _with_offset(binder, table, call.offset, name.text)
    result_range = _range(binder, table, call.alias.name if call.alias else None, name.text, None)
    result_range.name, result_range.key = name.text, name.key
    result_range.description, result_range.relations = source.description, source.relations
    return result_range


def _builtin_table(binder: Binder, function: ValueFunction, value: Value, name: Name) -> Table:
    columns = [_named(binder, value, Name(text, text, 0, 0), name.text) for text in function.columns.split()]
    if function.is_fixed:
        return Table(columns, ignores_case=True)
    if function.spreads_fields and value.fields:
        return Table(value.fields)
    if function.is_named_by_alias:
        own = _named(binder, value, name, name.text)
        columns = [own, *(other for other in columns if other.key != own.key)]
    for hidden in columns[function.width :]:
        hidden.is_hidden = True
    caveats = NO_CAVEATS if function.is_single else UNEVEN | OPEN if function.is_open else UNEVEN
    return Table(columns or [wildcard_of(value, name.text)], caveats=caveats, ignores_case=True)


def _rows_made_of(arguments: Sequence[Value]) -> Value:
    return combined([(argument, Role.JOIN) for argument in arguments])


def _element(binder: Binder, array: Value) -> Value:
    element = merged([(array, TRANSFORMATION)])
    element.is_scalar, element.type = array.is_scalar, binder.types.settled(binder.types.element(array.type))
    if element.type.name == STRUCT and _spreads(binder, element) and not element.fields and all(element.type.labels):
        labels = (Name(label, binder.rules.key(label, True), 0, 0) for label in element.type.labels)
        element.fields = tuple([binder.field(element, label) for label in labels])
    return element


def _spreads(binder: Binder, element: Value) -> bool:
    """Whether its fields would become columns."""
    is_composite = bool(element.fields or (element.type.name == STRUCT and element.type.alias))
    return binder.rules.unnest_spreads_structs or (binder.rules.unnest_may_spread and is_composite)


def _element_table(binder: Binder, element: Value) -> Table:
    if element.is_scalar or not _spreads(binder, element):
        return Table([element])
    if element.fields:
        return Table(binder.fields(element), ignores_case=True)
    return Table([element], elements=[] if element.type.name not in ("", STRUCT) else [element])


def _listed_elements(binder: Binder, elements: Sequence[Value], specs: Sequence[ColumnSpec], label: str) -> list[Value]:
    """Gives each listed name its own array. A map gives two columns, and an array of rows one for each field."""
    spread = [part for element in elements for part in binder.fields(element) or [element]]
    fits = len(specs) == len(spread) or (binder.rules.unnest_may_spread and len(specs) < len(spread))
    if fits and any(_spreads(binder, element) for element in elements):
        values = spread
    elif len(specs) <= len(elements):
        values = list(elements)
    else:
        maps = [element for element in elements if not element.is_scalar]
        values = [part for each in elements for part in ([typed(each, UNKNOWN)] * 2 if each in maps else [each])]
        if len(values) != len(specs):
            values = [combined([(element, TRANSFORMATION) for element in elements])] * len(specs)
    unlisted = (Name(value.name or "unnest", value.key or "unnest", 0, 0) for value in values[len(specs) :])
    listed = [*(spec.name for spec in specs), *unlisted]
    return [_named(binder, value, name, label) for value, name in zip(values, listed, strict=False)]


def _with_offset(binder: Binder, table: Table, offset: Name | None, label: str) -> Table:
    if offset is None:
        return table
    number = typed(combined(()), binder.types.ordinality)
    return table.with_columns([*table.columns, _named(binder, number, offset, label)])


def _named(binder: Binder, value: Value, name: Name, owner: str, type_name: str = "") -> Value:
    column = Value(name.text, name.key, value.edges, value.inputs, value.fields, span_of(name), None, owner)
    column.is_scalar, column.type = value.is_scalar, binder.declared_type(type_name) if type_name else value.type
    if column.span:
        binder.trace.outputs.append(column)
    return column


def _range(binder: Binder, table: Table, alias: Name | None, label: str, value: Value | None) -> Range:
    if alias is None:
        return Range(label, label, table, f'"{label}"', value=value)
    source = Range(alias.text, alias.key, table, f'"{label}"', span_of(alias), True, value=value)
    binder.trace.tables.append(TableUse(alias.start, alias.end, source, is_qualifier=True))
    return source
