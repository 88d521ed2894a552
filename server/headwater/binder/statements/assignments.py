"""Binds the assignment of variables. Each assignment is a small relation that lineage later looks through."""

from msgspec import structs

from headwater.binder import names
from headwater.binder.columns import IDENTITY, Value, combined, merged, named_like, span_of, visible
from headwater.binder.context import Binder
from headwater.binder.scopes import Scope
from headwater.binder.statements.deliveries import by_position, deliver, target_column
from headwater.binder.statements.structures import define_from
from headwater.binder.tables import Table
from headwater.model.bindings import POSITION_PREFIX, Action, assignment_id
from headwater.model.edges import STAR
from headwater.model.names import TableName
from headwater.model.statements import Assign


def assign(binder: Binder, effect: Assign, table: Table) -> None:
    values = visible(table.columns)
    if not effect.is_cursor and table.rows.edges:
        # As with a subquery in an expression, what picks the row picks the value.
        values = [named_like(value, merged([(value, IDENTITY), (table.rows, IDENTITY)])) for value in values]
    rows = table.rows if effect.is_cursor else combined(())
    if len(effect.targets) == 1:
        _assign_one(binder, effect.targets[0], Table(values, rows))
        return
    slots = [Value(target.last.text, target.last.key) for target in effect.targets]
    binder.line_up((effect.targets[0].parts[0].start, effect.targets[-1].last.end), "INTO", slots, values)
    given = by_position(slots, values)
    for position, (target, slot) in enumerate(zip(effect.targets, slots, strict=True)):
        own = [(_at_position(binder, value, position), IDENTITY) for column, value in given if column is slot]
        _assign_one(binder, target, Table([named_like(slot, merged(own))], rows))


def _assign_one(binder: Binder, target: TableName, table: Table) -> None:
    variable = target.parts[0]
    if len(target.parts) > 1 and (row := names.trigger_row(binder, variable)):
        binder.clause = "SET"
        column = target_column(binder, row, target.parts[1], Scope())
        deliver(binder, Action.UPDATE, row, [(column, value) for value in table.columns], [])
        return
    if len(table.columns) == 1 and not table.columns[0].is_wildcard:
        # A field of a record is named by the assignment. A lone value keeps its name, since it may fill a record.
        last, value = target.last, table.columns[0]
        name, key = (last.text, last.key) if len(target.parts) > 1 or not value.name else (value.name, value.key)
        table = table.with_columns([structs.replace(value, name=name, key=key, span=value.span or span_of(last))])
    relation = assignment_id(binder.environment.created, variable.key)
    binder.relations[relation] = None
    define_from(binder, relation, table, Action.UPDATE if len(target.parts) > 1 else Action.ASSIGN)


def _at_position(binder: Binder, value: Value, position: int) -> Value:
    """Narrows all the columns of a cursor to the one that a `FETCH` takes."""
    assignments = {each for ids in binder.environment.variables.values() for each in ids} if value.is_wildcard else ()
    edges = tuple(
        structs.replace(edge, column=f"{POSITION_PREFIX}{position}")
        if edge.column == STAR and edge.relation in assignments
        else edge
        for edge in value.edges
    )
    return structs.replace(value, edges=edges, is_wildcard=False)
