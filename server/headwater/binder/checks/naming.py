"""Mistakes in names that only show once a statement is bound, from where the name stands."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import structs

from headwater.base.suggest import closest
from headwater.binder import messages
from headwater.binder.checks.clauses import clauses_of
from headwater.binder.context import Binder
from headwater.dialects import functions
from headwater.dialects.grammar import DateParts
from headwater.model.problems import Code, Problem, Severity
from headwater.model.queries import (
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    DerivedTable,
    Expression,
    FromItem,
    Joined,
    Literal,
    Opaque,
    Select,
    SetOperation,
    Subquery,
)
from headwater.model.trees import children, extent, walk
from headwater.model.types import ARRAY

_NAMELESS = (Binary, Call, Case, Cast, Literal, Subquery)
_COMMON_PARTS = ("year", "quarter", "month", "week", "weekday", "day", "dayofyear", "hour", "minute", "second")


def check_naming(binder: Binder) -> None:
    checks = binder.rules.checks
    if binder.problems and binder.rules.date_parts is DateParts.FIRST:
        _reword_date_parts(binder)
    if checks.subqueries_need_names and not binder.environment.options.expands_aliases:
        for selection in binder.trace.selects:
            if type(selection.select.source) in (Joined, DerivedTable):
                binder.problems += _unnamed_columns(selection.select.source)
    if checks.arrays_hide_fields:
        binder.problems += _fields_of_arrays(binder)


def _reword_date_parts(binder: Binder) -> None:
    """A word that is no date part was read as a column."""
    calls = (call for call in binder.trace.calls if _starts_with_part(call))
    names = {extent(node): node.parts[-1] for call in calls if type(node := call.arguments[0]) is ColumnRef}
    for place, problem in enumerate(binder.problems):
        if problem.code is Code.UNKNOWN_COLUMN and (name := names.get((problem.start, problem.end))):
            slips = tuple(closest(name.text, _COMMON_PARTS))
            message, hint = f'"{name.text}" is no date part', f'Did you mean "{slips[0]}"?' if slips else ""
            binder.problems[place] = structs.replace(problem, message=message, hint=hint, replacements=slips, lack=None)


def _starts_with_part(call: Call) -> bool:
    """`DATE_TRUNC` may have its part last."""
    if call.function in functions.DATE_ARITHMETIC:
        return len(call.arguments) >= 3
    return call.function in functions.TAKES_PART_FIRST and call.function != "DATE_TRUNC" and len(call.arguments) > 1


def _unnamed_columns(source: FromItem | None) -> Iterator[Problem]:
    if type(source) is Joined:
        for each in (source.first, *(join.source for join in source.joins)):
            yield from _unnamed_columns(each)
    elif type(source) is DerivedTable and source.alias and source.alias.name and not source.alias.columns:
        query = source.query
        while type(query) is SetOperation:
            query = query.first
        for item in query.items if type(query) is Select else ():
            is_nameless = type(item.value) in _NAMELESS and not (item.alias or item.implied_name or item.is_open)
            if is_nameless and item.end > item.start and not any(type(node) is Opaque for node in walk(item.value)):
                yield messages.unnamed_column((item.start, item.end), source.alias.name)


def _fields_of_arrays(binder: Binder) -> Iterator[Problem]:
    arrays = {use.start for use in binder.trace.uses if use.is_prefix and use.column.type.name == ARRAY}
    for selection in binder.trace.selects if arrays else ():
        values = (node for _, node in clauses_of(selection.select) if isinstance(node, Expression))
        for parts in (column.parts for value in values for column in _not_unnested(value)):
            for array, field in pairwise(parts):
                if array.start in arrays:
                    message, hint = f'"{array.text}" is an array, and has no field "{field.text}"', "Unnest it first."
                    problem = Problem(Code.TYPE_MISMATCH, Severity.ERROR, field.start, field.end, message, hint)
                    yield problem.doubted_for(binder.type_doubt)


def _not_unnested(root: Expression) -> Iterator[ColumnRef]:
    todo = [root]
    for node in todo:
        if type(node) is ColumnRef:
            yield node
        elif type(node) is not Opaque and not (type(node) is Call and node.function in ("FLATTEN", "UNNEST")):
            todo += children(node)
