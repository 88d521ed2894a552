"""Sends each kind of query to the module that binds it."""

from collections.abc import Callable
from typing import Any

from headwater.binder.checks import duplicates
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
    if check := duplicates.CHECKS.get(type(query)):
        check(binder, query)
    return _BINDERS[type(query)](binder, query, scope)


def _bind_with(binder: Binder, query: With, scope: Scope) -> Table:
    if query.values:
        scope = Scope(scope, named_expressions={item.alias.key: item for item in query.values if item.alias})
    return binder.query(query.query, bind_ctes(binder, query.ctes, scope))


def _bind_inserts(binder: Binder, query: MultiInsert, scope: Scope) -> Table:
    for insert in query.inserts:
        writes.bind_insert(binder, insert, scope)
    return Table([])


_BINDERS: dict[type, Callable[[Binder, Any, Scope], Table]] = {
    Select: bind_select,
    With: _bind_with,
    SetOperation: bind_set_operation,
    Values: bind_values,
    Insert: writes.bind_insert,
    Update: writes.bind_update,
    Delete: writes.bind_delete,
    Merge: writes.bind_merge,
    MultiInsert: _bind_inserts,
    ProcedureResult: routines.bind_procedure_result,
    ExternalScript: routines.bind_external_script,
    DynamicSql: lambda *_: unknown_table(),
    SemanticModel: lambda binder, model, _: bind_semantic_model(binder, model),
    CursorRows: lambda binder, rows, _: routines.bind_cursor_rows(binder, rows),
}
