"""Turns the columns of a query's result into those of a shape."""

from collections.abc import Sequence
from functools import lru_cache
from sys import intern

from msgspec import structs

from headwater.binder.columns import Value
from headwater.binder.context import Binder
from headwater.datatypes.system import TypeSystem
from headwater.model.bindings import Written
from headwater.model.shapes import WILDCARD, ShapeColumn, fresh_id
from headwater.model.types import UNKNOWN, Type


def shape_columns(binder: Binder, values: Sequence[Value], entries: Sequence[Written]) -> list[ShapeColumn]:
    """`entries` give the values their ids. The first wildcard stands for all of them."""
    columns, types = [], binder.types
    wildcards: list[Value] = []
    for value, entry in zip(values, entries, strict=True):
        if not value.is_wildcard:
            column = _plain_column(types, entry.name, value.key, entry.id, value.type)
            is_plain = not (value.fields or value.is_scalar or value.is_hidden or value.logical_table)
            columns.append(column if is_plain else _detailed(binder, column, value))
        elif value is (wildcards := wildcards or [each for each in values if each.is_wildcard])[0]:
            excluded = frozenset.intersection(*(each.excluded for each in wildcards))
            columns.append(structs.replace(WILDCARD, excluded=excluded))
    return columns


def _detailed(binder: Binder, column: ShapeColumn, value: Value) -> ShapeColumn:
    """Being a scalar is left out where no reader asks, so that a new formula does not change the shape."""
    is_scalar = value.is_scalar and binder.rules.unnest_spreads_structs
    if not (value.fields or is_scalar or value.is_hidden or value.logical_table):
        return column
    taken: set[str] = set()
    fields = [
        WILDCARD
        if each.is_wildcard
        else _detailed(binder, ShapeColumn(each.name, each.key, fresh_id(each.key, taken)), each)
        for each in value.fields
    ]
    return structs.replace(
        column, fields=tuple(fields), is_scalar=is_scalar, is_hidden=value.is_hidden, logical_table=value.logical_table
    )


@lru_cache(maxsize=8192)
def _plain_column(types: TypeSystem, name: str, key: str, column_id: str, given: Type) -> ShapeColumn:
    """A column is passed on from view to view, and their shapes all share it."""
    return ShapeColumn(name, intern(key), column_id, type=_stored_type(types, given))


@lru_cache(maxsize=1024)
def _stored_type(types: TypeSystem, given: Type) -> Type:
    return UNKNOWN if given == UNKNOWN else types.stored(given)
