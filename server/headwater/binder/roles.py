"""What each operand of a computation does for its value."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from headwater.dialects import functions
from headwater.dialects.record import Dialect
from headwater.model.edges import Form, Role
from headwater.model.queries import (
    Array,
    Binary,
    Call,
    Case,
    Cast,
    Expression,
    Opaque,
    Row,
    Star,
    Subscript,
    Unary,
)
from headwater.model.trees import children, window_keys

Run = tuple[Sequence[Expression], Role]
"""Operands that follow each other, and have one role."""

# Module constants, because looking a member up on its enum is slow in a hot loop.
_TRANSFORMATION, _AGGREGATION = Role.TRANSFORMATION, Role.AGGREGATION
_CONDITIONAL, _WINDOW = Role.CONDITIONAL, Role.WINDOW


class Traits(Struct, frozen=True, gc=False):
    """What the name of a function and the number of its arguments tell of a call."""

    role: Role
    """That of its arguments, unless it has a clause that only aggregates take."""
    tests: tuple[int, ...]
    """The arguments that only pick the value."""
    form: Form
    keeps_fields: bool
    makes_rows: bool


@lru_cache(maxsize=2048)
def traits(function: str, count: int, dialect: Dialect) -> Traits:
    is_summary = function in functions.SUMMARIES or (
        dialect.combinators and functions.COMBINED_SUMMARY.fullmatch(function)
    )
    return Traits(
        _AGGREGATION if _is_aggregate(function, count, dialect) else _TRANSFORMATION,
        tuple(_tests(function, count, dialect)) if count else (),
        Form.AGGREGATED if is_summary else Form.HASHED if function in functions.HASHES else Form.READABLE,
        function in functions.KEEPS_FIELDS,
        function in dialect.set_returning_functions,
    )


def operands(node: Expression, dialect: Dialect) -> list[tuple[Expression, Role]]:
    if type(node) is Call:
        runs = call_runs(node, traits(node.function, len(node.arguments), dialect))
    else:
        runs = RUNS.get(type(node), _all_transformed)(node)
    return [(operand, role) for run, role in runs for operand in run]


def _all_transformed(node: Expression) -> Sequence[Run]:
    return ((children(node), _TRANSFORMATION),)


def _case_runs(case: Case) -> Sequence[Run]:
    tests = case.tests if case.subject is None else (case.subject, *case.tests)
    results = case.results if case.default is None else (*case.results, case.default)
    return (tests, _CONDITIONAL), (results, _TRANSFORMATION)


RUNS: dict[type, Callable[[Any], Sequence[Run]]] = {
    Unary: lambda node: (((node.operand,), _TRANSFORMATION),),
    Binary: lambda node: ((node.operands, _TRANSFORMATION),),
    Cast: lambda node: (((node.operand, *node.options), _TRANSFORMATION),),
    Case: _case_runs,
    # As one row, the indexes lend no fields.
    Subscript: lambda node: (((node.base, Row(node.indexes, node.start, node.end)), _TRANSFORMATION),),
    Opaque: _all_transformed,
    Row: _all_transformed,
    Array: _all_transformed,
}
"""The operands of each kind of node that is computed from them alone."""

KEEP_FIELDS = frozenset({Case, Subscript, Array})
"""Structs pass through these whole, as they do through `COALESCE` and `ARRAY_AGG`."""


def call_runs(call: Call, own: Traits) -> Sequence[Run]:
    arguments, role = call.arguments, role_of_arguments(call, own)
    runs: list[Run] = [(arguments, role)]
    if len(arguments) == 1 and type(arguments[0]) is Star and _counts_rows(call, arguments[0]):
        runs = []
    elif own.tests:
        runs = [((each,), _CONDITIONAL if place in own.tests else role) for place, each in enumerate(arguments)]
    if call.order_by:
        runs.append((call.order_by, Role.SORT))
    if call.within_group:
        runs.append(
            (call.within_group, Role.SORT if call.function in functions.ORDERED_CONCATENATIONS else _AGGREGATION)
        )
    if call.filter:
        runs.append(((call.filter,), _CONDITIONAL))
    if call.window:
        runs.append((window_keys(call.window), _WINDOW))
    return runs


def role_of_arguments(call: Call, own: Traits) -> Role:
    """A function that is not known is an aggregate if it has a clause that only those take."""
    if call.window or call.is_distinct or call.order_by or call.within_group or call.filter:
        return _TRANSFORMATION if call.function in functions.WINDOW_FUNCTIONS else _AGGREGATION
    return own.role


def form_of(call: Call, own: Traits) -> Form:
    """How much its result shows of its arguments. Whatever is not known to hide them may show them."""
    parts = call.name.parts
    if len(parts) > 1 and own.form is not Form.AGGREGATED and parts[-2].text.upper() in functions.HASH_SCHEMAS:
        return Form.HASHED if parts[-1].text.upper() in functions.HASHES else Form.READABLE
    return own.form


def _is_aggregate(function: str, count: int, dialect: Dialect) -> bool:
    if function in ("MAX", "MIN") and count > 1 and dialect.scalar_extremes:
        return False
    is_combined = dialect.combinators and functions.COMBINED_AGGREGATE.fullmatch(function) is not None
    return is_combined or function in functions.AGGREGATES or function in functions.SKETCH_AGGREGATES


def _counts_rows(call: Call, star: Star) -> bool:
    return call.function.startswith("COUNT") and not (star.qualifier or star.repeats)


def _tests(function: str, count: int, dialect: Dialect) -> Iterable[int]:
    combined = functions.COMBINED_AGGREGATE.fullmatch(function) if dialect.combinators else None
    if combined and combined["test"]:
        return (count - 1,)
    if function in functions.TESTS_FIRST:
        return (0,)
    if function == "DECODE" and count > 2:
        return (0, *range(1, count - 1, 2))
    return range(0, count - 1, 2) if function == "MULTIIF" else ()
