"""Binds the assignment of variables. Each assignment is a small relation that lineage later looks through."""

from collections.abc import Sequence

from msgspec import structs

from headwater.binder import names
from headwater.binder.arguments import overloads
from headwater.binder.columns import (
    IDENTITY,
    NOTHING,
    Value,
    combined,
    merged,
    named_like,
    span_of,
    visible,
    weakened_edges,
)
from headwater.binder.context import Binder
from headwater.binder.renaming import distinguished
from headwater.binder.scopes import Scope
from headwater.binder.statements.deliveries import by_position, by_record, deliver, fill, target_column
from headwater.binder.stored import stored_relation
from headwater.binder.tables import Table
from headwater.model.bindings import Action, Write
from headwater.model.edges import Certainty, Edge
from headwater.model.names import Name, TableName
from headwater.model.queries import ProcedureResult
from headwater.model.statements import RESULT, Assign, HandBack, Invoke, Kind
from headwater.model.variables import (
    WHOLE_VALUE,
    assignment_id,
    is_session_key,
    is_variable,
    output_stem,
    session_id,
    shared_id,
)

_ASSIGN = Action.ASSIGN


def assign(binder: Binder, effect: Assign, table: Table) -> None:
    values = visible(table.columns)
    if not effect.is_cursor and table.rows.edges:
        # As with a subquery in an expression, what picks the row picks the value.
        values = [named_like(value, merged([(value, IDENTITY), (table.rows, IDENTITY)])) for value in values]
    rows = table.rows if effect.is_cursor else combined(())
    if len(effect.targets) == 1:
        target = effect.targets[0]
        if effect.row_type and (fields := _as_fields(binder, effect, values)):
            _keep(binder, target.parts[0], Table(fields, rows), Action.ASSIGN)
        else:
            _assign_one(binder, target, Table(values, rows))
        return
    slots = [Value(target.last.text, target.last.key) for target in effect.targets]
    binder.line_up((effect.targets[0].parts[0].start, effect.targets[-1].last.end), "INTO", slots, values)
    for target, value in zip(effect.targets, _filled(slots, values), strict=True):
        _assign_one(binder, target, Table([value], rows))


def hand_back(binder: Binder, effect: HandBack, table: Table) -> None:
    slots = [Value(key, key) for key in effect.parameters]
    for slot, value in zip(slots, _filled(slots, visible(table.columns)), strict=True):
        output = _noted(binder, assignment_id(binder.environment.created, slot.key))
        fill(binder, output, [value], table.rows, _ASSIGN)


def receive(binder: Binder, effect: Invoke, call: ProcedureResult) -> None:
    """Gives variables what the procedure hands back."""
    resolution = binder.environment.functions.get(call.name.key)
    fitting = overloads(resolution, len(call.arguments), call.parameters) if resolution else []
    certainty = Certainty.AMBIGUOUS if len(fitting) > 1 else Certainty.PROVEN
    for receiver in effect.receivers:
        keys = ((each, each.parameters.key_of(receiver.position, receiver.parameter)) for each in fitting)
        outputs = [
            assignment_id(output_stem(each.id), key) for each, key in keys if key in {RESULT, *each.parameters.outputs}
        ]
        if outputs:
            edges = tuple([Edge(_noted(binder, output), WHOLE_VALUE, IDENTITY, certainty) for output in outputs])
            _assign_one(binder, receiver.variable, Table([Value("", "", edges)]))


def _filled(slots: Sequence[Value], values: Sequence[Value]) -> list[Value]:
    given = by_position(slots, values)
    return [
        named_like(slot, merged([(value, IDENTITY) for column, value in given if column is slot])) for slot in slots
    ]


def _as_fields(binder: Binder, effect: Assign, values: Sequence[Value]) -> list[Value]:
    """The fields of a record whose type is known, in order, each with what the assignment gives it."""
    resolution = binder.environment.tables.get(effect.row_type.key) if effect.row_type else None
    if not (resolution and resolution.relations and values) or resolution.relations[0].kind is Kind.EXTERNAL:
        return []
    # Its type lends the names alone, so the statement does not read it.
    stored = stored_relation(resolution, (), binder.rules, binder.types, binder.environment.user_types).table
    fields = [Value(column.name, column.key) for column in visible(stored.columns)]
    parts, first = effect.targets[0].parts, values[0]
    if stored.wildcards or (len(parts) > 1 and not stored.find(parts[1])):
        return []
    if len(parts) > 1:
        return [_as_field(field, first if field.key == parts[1].key else NOTHING) for field in fields]
    if len(values) == 1 < len(fields) and not first.is_wildcard:
        is_record = len(first.fields) == len(fields) or all(is_variable(edge.relation) for edge in first.edges)
        return [_as_field(*pair) for pair in by_record(fields, first)] if is_record and not effect.keeps_value else []
    if any(value.is_wildcard and not all(is_variable(edge.relation) for edge in value.edges) for value in values):
        return []
    binder.count_off(stored.columns)
    binder.line_up((parts[0].start, parts[0].end), "INTO", fields, values)
    given = dict(by_position(fields, values))
    return [_as_field(field, given.get(field, NOTHING)) for field in fields]


def _as_field(field: Value, value: Value) -> Value:
    return value if value.key == field.key else named_like(field, merged([(value, IDENTITY)]))


def _assign_one(binder: Binder, target: TableName, table: Table) -> None:
    environment, parts = binder.environment, target.parts
    if len(parts) > 1 and (row := names.trigger_row(binder, parts[0])):
        binder.clause = "SET"
        column = target_column(binder, row, parts[1], Scope())
        deliver(binder, Action.UPDATE, row, [(column, value) for value in table.columns], [])
        return
    package = ""
    if len(parts) > 1 and parts[1].key in environment.bare_names and names.assignments_of(binder, parts[0]) is None:
        package, parts = parts[0].key, parts[1:]
    if len(table.columns) == 1 and not table.columns[0].is_wildcard:
        # A field of a record is named by the assignment. A lone value keeps its name, since it may fill a record.
        last, value = parts[-1], table.columns[0]
        name, key = (last.text, last.key) if len(parts) > 1 or not value.name else (value.name, value.key)
        table = table.with_columns([structs.replace(value, name=name, key=key, span=value.span or span_of(last))])
    _keep(binder, parts[0], table, Action.UPDATE if len(parts) > 1 else _ASSIGN, package)


def _keep(binder: Binder, variable: Name, table: Table, action: Action, package: str = "") -> None:
    """Other routines see a variable of a package too."""
    environment, key = binder.environment, variable.key
    assignment = _noted(binder, assignment_id(environment.cursor_stem or environment.created, key))
    fill(binder, assignment, distinguished(binder, table).columns, table.rows, action)
    if binder.rules.session_variables and is_session_key(key):
        # Only the name says that another routine means this value: it may run on another connection.
        write, shared_by = binder.writes[-1], session_id(key, in_routines=environment.is_in_routine)
        entries = [
            structs.replace(each, edges=weakened_edges(each.edges, Certainty.INFERRED)) for each in write.columns
        ]
        binder.writes.append(
            Write(_noted(binder, shared_by), action, tuple(entries), weakened_edges(write.rows, Certainty.INFERRED))
        )
        return
    package = package or ("" if key in environment.variables else environment.package)
    if shared := shared_id(package, key) if package else environment.shared.get(key):
        binder.writes.append(structs.replace(binder.writes[-1], relation=_noted(binder, shared)))


def _noted(binder: Binder, variable: str) -> str:
    binder.relations[variable] = None
    return variable
