"""Makes the value of a select item a column, under the name that it gets."""

from headwater.binder.columns import IDENTITY, TRANSFORMATION, Value, copied, merged, typed
from headwater.binder.context import Binder
from headwater.binder.inference import column_types
from headwater.model.names import Name
from headwater.model.queries import ColumnRef, FieldAccess, Item, Position, VariableRef
from headwater.model.trees import walk

NAMES = frozenset({ColumnRef, VariableRef, Position})
"""The expressions that only name a value."""


def output_of(binder: Binder, item: Item, value: Value, name: Name | None) -> Value:
    formula = (item.start, item.end) if item.end > item.start else None
    if type(item.value) in NAMES and not item.names:
        column = copied(value, binder.owner, name, formula)
    else:
        if value.edges:
            binder.budget.spend(len(value.edges))
        if name is not None:
            text, key, span = name.text, name.key, (name.start, name.end) if name.end > name.start else None
        else:
            text, span = item.implied_name, None
            key = text.lower() if text and binder.rules.key(text, is_quoted=True) != text else text
        inputs = ((value, IDENTITY),) if value.name else value.inputs
        column = Value(text, key, value.edges, inputs, value.fields, span, formula, binder.owner, value.type)
        column.expression = item.value
    binder.trace.outputs.append(column)
    return column


def own_name(item: Item) -> Name | None:
    expression = item.value
    if type(expression) is FieldAccess:
        return expression.field
    if not item.implied_name:
        return None
    # A cast keeps the name of its column in some databases, and that name is then where the column is defined.
    columns = [node for node in walk(expression) if type(node) is ColumnRef]
    if len(columns) == 1 and columns[0].parts[-1].text.lower() == item.implied_name.lower():
        return columns[0].parts[-1]
    return None


def listed_outputs(binder: Binder, item: Item, value: Value) -> list[Value]:
    types, value = column_types(value.type, len(item.names)), merged([(value, TRANSFORMATION)])
    values = value.fields if item.is_open and len(value.fields) == len(item.names) else [value] * len(item.names)
    values = [typed(each, own) for each, own in zip(values, types, strict=True)]
    return [output_of(binder, item, each, name) for each, name in zip(values, item.names, strict=True)]
