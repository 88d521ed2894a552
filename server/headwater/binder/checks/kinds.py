"""Tells aggregates, window functions and scalar functions apart, where that is sure."""

from functools import lru_cache

from headwater.binder.context import Binder
from headwater.dialects import functions
from headwater.dialects.signatures import Catalog, FunctionKind
from headwater.model.bindings import Resolution
from headwater.model.queries import Call

AGGREGATE, WINDOW = FunctionKind.AGGREGATE, FunctionKind.WINDOW
SCALAR, TABLE = FunctionKind.SCALAR, FunctionKind.TABLE
_QUANTIFIERS = ("ALL", "ANY", "SOME")


def kind_of(binder: Binder, call: Call) -> FunctionKind | None:
    """None for a function that may be anything: one that is unknown, only implied, or may be a user's aggregate."""
    parts, environment = call.name.parts, binder.environment
    name = parts[-1]
    if name.start == name.end or call.function in environment.extensions.functions or name.key in environment.variables:
        return None
    is_method = parts[0].start > call.start
    if is_method:
        return None
    if not call.is_built_in and (
        own := environment.routines.get(call.name.key) or environment.functions.get(call.name.key)
    ):
        return SCALAR if _is_plain_function(binder, call, own) else None
    return _built_in_kind(binder.types.catalog, call.function, len(call.arguments), bool(call.within_group))


def _is_plain_function(binder: Binder, call: Call, own: Resolution) -> bool:
    """The parameters of an aggregate are not read. A function may also share its name with one of the database's."""
    name = call.name.last.text.upper()
    if not binder.rules.checks.functions_are_scalar or call.window or has_aggregate_clause(call):
        return False
    if name in functions.AGGREGATES or binder.types.catalog.overloads(name):
        return False
    return all(each.parameters.keys and not each.has_foreign_types for each in own.relations)


@lru_cache(maxsize=2048)
def _built_in_kind(catalog: Catalog, name: str, count: int, is_ordered: bool) -> FunctionKind | None:
    if name in functions.GROUPINGS:
        return AGGREGATE
    overloads = catalog.overloads(name)
    if name in _QUANTIFIERS:
        return None if overloads else SCALAR
    if not overloads:
        return _common_kind(name, count)
    kinds = {each.kind for each in overloads}
    if len(kinds) > 1:
        kinds = {each.kind for each in overloads if each.takes(count)} or kinds
    if WINDOW in kinds and not count and not is_ordered:
        return WINDOW
    if AGGREGATE in kinds:
        return AGGREGATE if kinds <= {AGGREGATE, WINDOW} else None
    if WINDOW in kinds:
        return None if len(kinds) > 1 else AGGREGATE if is_ordered else WINDOW
    return TABLE if kinds == {TABLE} else SCALAR


def _common_kind(name: str, count: int) -> FunctionKind | None:
    if name in functions.SURE_AGGREGATES:
        return None if count > 1 and name in ("MAX", "MIN") else AGGREGATE
    if name in functions.WINDOW_FUNCTIONS and not count:
        return WINDOW
    return SCALAR if name in functions.SURE_SCALARS else None


def has_aggregate_clause(call: Call) -> bool:
    return bool(call.is_distinct or call.order_by or call.within_group or call.filter)
