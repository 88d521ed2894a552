"""Sends each kind of query to the module that binds it."""

from headwater.binder.context import Binder
from headwater.binder.ctes import bind_ctes
from headwater.binder.scopes import Scope
from headwater.binder.select import bind_select
from headwater.binder.semantic_models import bind_semantic_model
from headwater.binder.set_operations import bind_set_operation, bind_values
from headwater.binder.statements import routines, writes
from headwater.binder.tables import Table, unknown_table
from headwater.model.queries import (
    CursorRows,
    Delete,
    DynamicSql,
    ExternalScript,
    Insert,
    Merge,
    MultiInsert,
    ProcedureResult,
    Query,
    Select,
    SemanticModel,
    SetOperation,
    Update,
    Values,
    With,
)


def bind_query(binder: Binder, query: Query, scope: Scope) -> Table:
    match query:
        case Select():
            return bind_select(binder, query, scope)
        case With():
            if query.values:
                scope = Scope(scope, named_expressions={item.alias.key: item for item in query.values if item.alias})
            return binder.query(query.query, bind_ctes(binder, query.ctes, scope))
        case SetOperation():
            return bind_set_operation(binder, query, scope)
        case Values():
            return bind_values(binder, query, scope)
        case Insert():
            return writes.bind_insert(binder, query, scope)
        case Update():
            return writes.bind_update(binder, query, scope)
        case Delete():
            return writes.bind_delete(binder, query, scope)
        case Merge():
            return writes.bind_merge(binder, query, scope)
        case MultiInsert():
            for insert in query.inserts:
                writes.bind_insert(binder, insert, scope)
            return Table([])
        case ProcedureResult():
            return routines.bind_procedure_result(binder, query, scope)
        case ExternalScript():
            return routines.bind_external_script(binder, query, scope)
        case DynamicSql():
            return unknown_table()
        case SemanticModel():
            return bind_semantic_model(binder, query)
        case CursorRows():
            return routines.bind_cursor_rows(binder, query)
