"""Gives each computation its type from those of its operands, and reports the types that do not meet."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVarTuple

from headwater.base.lines import Span
from headwater.binder.arguments import RETURN, routine_result
from headwater.binder.context import Binder
from headwater.datatypes.overloads import CallSite
from headwater.datatypes.rejections import RejectedError
from headwater.datatypes.system import TypeSystem
from headwater.datatypes.user_types import is_extended
from headwater.dialects.functions import QUANTIFIERS
from headwater.dialects.operators import POSTFIX, Precedence, precedence_of
from headwater.model.problems import Code, Doubt, Problem, Severity
from headwater.model.queries import (
    Array,
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    Condition,
    Expression,
    FieldAccess,
    Literal,
    LiteralKind,
    Opaque,
    Row,
    Star,
    Subquery,
    Subscript,
    Unary,
)
from headwater.model.trees import children, extent, reads_nothing, walk
from headwater.model.types import KEYWORD, TABLE, UNKNOWN, Type

_MOST_REPEATS = 64
"""In a longer list, a type counts only the first time, and at the end."""
Place = Span | Expression | Condition
"""Where a rejection is reported. The span of a node is only worked out if there is one."""

_Given = TypeVarTuple("_Given")
_COMPARISON = Precedence.COMPARISON
_Outcome = Type | RejectedError
_SAME_AS = {"==": "=", "!=": "<>", "^=": "<>", "IS DISTINCT FROM": "=", "IS NOT DISTINCT FROM": "="}
_MADE_OF = {"IN": "=", "BETWEEN": ">=", "LIKE": "~~", "ILIKE": "~~*"}
"""The operators that a workspace defines in order to change these."""
_LIKE_COMMAS = frozenset({"FOR", "FROM", "PLACING"})
_CHANGE_RESULT = frozenset({"AS", "RETURNING"})


def checked(binder: Binder, place: Place, rule: Callable[[*_Given], Type | None], *given: *_Given) -> Type:
    """What a rule of the type system gives. A rejection is reported at the place, and gives the unknown type."""
    outcome = outcome_of(rule, *given)
    if type(outcome) is Type:
        return outcome
    parts = [each for argument in given for each in (argument if isinstance(argument, tuple) else [argument])]
    operator = next((each for each in parts if isinstance(each, str)), "=")
    return report(binder, _span(place), outcome, "", [each for each in parts if isinstance(each, Type)], operator)


def _span(place: Place) -> Span:
    if isinstance(place, Condition):
        return place.start, place.end
    return place if isinstance(place, tuple) else extent(place)


def report(
    binder: Binder,
    span: Span,
    rejection: RejectedError,
    subject: str = "",
    operands: Sequence[Type] = (),
    operator: str = "",
) -> Type:
    """The database does not reject what the workspace's own operators and casts may allow."""
    is_about_types = rejection.code is Code.TYPE_MISMATCH
    is_allowed = is_about_types and is_extended(binder.types, binder.environment.extensions, operator, operands)
    if span[1] > span[0] and not is_allowed:
        message = f"{subject}: {rejection.message}" if subject else rejection.message
        problem = Problem(rejection.code, Severity.ERROR, *span, message, rejection.hint)
        problem = problem.doubted(Doubt.FUNCTION, rejection.doubt) if rejection.doubt else problem
        binder.problems.append(problem.doubted_for(binder.type_doubt if is_about_types else None))
    return UNKNOWN


def lined_up(
    binder: Binder, rule: Callable[[Sequence[Type]], Type], types: Sequence[Type], places: Sequence[Place], subject: str
) -> Type:
    """The one type of several values. A rejection is reported at the first that does not fit those before it."""
    outcome = outcome_of(rule, tuple(types) if len(types) <= _MOST_REPEATS else (*dict.fromkeys(types), types[-1]))
    if type(outcome) is Type:
        return outcome
    distinct = list(dict.fromkeys(types))
    culprit, so_far = distinct[-1], distinct[0]
    with suppress(RejectedError):
        for culprit in distinct[1:]:
            so_far = rule((so_far, culprit))
    return report(binder, _span(places[types.index(culprit)]), outcome, subject, distinct)


def literal_type(binder: Binder, literal: Literal, sign: str = "") -> Type:
    if binder.environment.options.masks_literals and literal.kind is not LiteralKind.KEYWORD:
        return UNKNOWN
    text = literal.text and sign + literal.text
    outcome = _literal(binder.types, literal.kind, text, literal.type or literal.prefix)
    return outcome if type(outcome) is Type else report(binder, extent(literal), outcome)


def _subscript(binder: Binder, node: Subscript, types: Sequence[Type]) -> Type:
    index = node.indexes[0] if node.indexes else None
    index_type = literal_type(binder, index) if type(index) is Literal else UNKNOWN
    # In a key, a name that an alias does not fit may fall back to the column.
    place = (0, 0) if binder.clause == "ORDER BY" else node
    return checked(binder, place, binder.types.subscript, types[0], node.form, index_type)


def _array(binder: Binder, array: Array, types: Sequence[Type]) -> Type:
    if array.type:
        return binder.declared_type(array.type)
    return UNKNOWN if _has_star(array.elements) else checked(binder, array, binder.types.array, tuple(types))


def _row(binder: Binder, row: Row, types: Sequence[Type]) -> Type:
    if len(types) < 2 or _has_star(row.values):
        return UNKNOWN
    return binder.types.bracketed(list(map(_label, row.values)), types)


def call_type(binder: Binder, site: CallSite) -> Type:
    """The result of a built-in function whose arguments may be other than they seem, so that none is wrong."""
    outcome = UNKNOWN if site.name in binder.environment.redefined else _called(binder.types, *site)
    return outcome if isinstance(outcome, Type) else UNKNOWN


def column_types(result: Type, count: int) -> list[Type]:
    """Those of a function that gives rows, where it is known to give just so many."""
    types = list(result.parts) if result.name == TABLE else [result]
    return types if len(types) == count else [UNKNOWN] * count


def _is_spread(argument: Expression) -> bool:
    return type(argument) is Unary and argument.operator in ("VARIADIC", "?", "*")


def _cast(binder: Binder, cast: Cast, types: Sequence[Type]) -> Type:
    given = types[0]
    if type(cast.operand) is Array:  # Each element is cast, so they need no common type.
        arrays = {extent(each) for each in walk(cast.operand) if type(each) is Array} if binder.problems else set()
        binder.problems[:] = [each for each in binder.problems if (each.start, each.end) not in arrays]
        given = UNKNOWN
    return checked(binder, cast, binder.types.cast, given, binder.declared_type(cast.type), cast.function)


def _label(value: Expression) -> str:
    return value.parts[-1].text if type(value) is ColumnRef else value.field.text if type(value) is FieldAccess else ""


def _may_fold_to_null(operands: Sequence[Expression]) -> bool:
    """A NULL that stands alone is the type system's business."""
    nodes = (node for each in operands if type(each) is not Literal and reads_nothing(each) for node in walk(each))
    return any(
        (type(node) is Literal and node.kind is LiteralKind.NULL)
        or (type(node) is Case and node.default is None)
        or (type(node) is Call and node.function == "NULLIF")
        for node in nodes
    )


def _has_star(values: Sequence[Expression]) -> bool:
    return Star in map(type, values) and any(type(value) is Star and not value.repeats for value in values)


def infer_call(binder: Binder, call: Call, types: Sequence[Type]) -> Type:
    """`types` are those of its operands, in the order of `roles.call_runs`."""
    binder.trace.calls.append(call)
    function, arguments, system = call.function, call.arguments, binder.types
    is_folded = function in system.changed_by_nulls and _may_fold_to_null(arguments)
    if is_folded or (call.keywords and not _CHANGE_RESULT.isdisjoint(call.keywords)):
        return UNKNOWN
    if not call.is_built_in and (columns := routine_result(binder, call)) is not None:
        is_one_value = len(columns) == 1 or (columns and columns[0][0].key == RETURN)
        return columns[0][1] if is_one_value else UNKNOWN
    count = len(arguments)
    if count == 1 and type(arguments[0]) is Star and len(types) < len(children(call)):  # As in `count(*)`.
        types = [UNKNOWN, *types]
    ordered: tuple[Type, ...] = ()
    if call.is_distinct or len(types) > count:
        _check_clauses(binder, call, types)
        ordered = tuple(types[count + len(call.order_by) :][: len(call.within_group)]) if call.within_group else ()
        types = types[:count]
    if function in QUANTIFIERS and count == 1 and not _is_aggregate(binder, call):
        return types[0] if type(arguments[0]) is Subquery else system.element(types[0])
    name = function or call.name.text.upper()
    if name in binder.environment.extensions.functions:
        return UNKNOWN
    outcome = _called(system, name, tuple(types), call.parameters, ordered, False)
    if type(outcome) is Type:
        return outcome
    is_plain = _LIKE_COMMAS.issuperset(call.keywords) and call.keywords != ("FOR",)  # That form has rules of its own.
    # Where its arguments may be more or other than they seem, none is wrong.
    if not is_plain or any(type(each) in (Star, Opaque) or _is_spread(each) for each in arguments):
        return UNKNOWN
    return report(binder, (call.name.parts[0].start, call.name.last.end), outcome, "", types)


def _check_clauses(binder: Binder, call: Call, types: Sequence[Type]) -> None:
    system, start = binder.types, 0 if call.is_distinct else len(call.arguments)
    keys = (call.arguments + call.order_by + call.within_group)[start:]
    filters = (call.filter,) if call.filter else ()
    of_window = call.window.partition_by + call.window.order_by if call.window else ()
    for operand, given in zip(keys + filters + of_window, types[start:], strict=False):
        if operand is call.filter:
            checked(binder, operand, system.condition, given)
        elif given.name:
            checked(binder, operand, system.key, given)


def _is_aggregate(binder: Binder, call: Call) -> bool:
    """Some dialects have `any(flag)`, and no quantifier."""
    return bool(binder.types.catalog.overloads(call.function))


def _unary(binder: Binder, node: Unary, types: Sequence[Type]) -> Type:
    system, operator = binder.types, node.operator
    if operator == "NOT":
        checked(binder, node.operand, system.condition, types[0])
        return system.boolean
    if POSTFIX.get(operator) is _COMPARISON:
        return system.boolean
    if operator == "INTERVAL":
        return system.interval(None)
    if operator == "-" and type(node.operand) is Literal and node.operand.kind is LiteralKind.NUMBER:
        return literal_type(binder, node.operand, "-")
    return checked(binder, node, system.unary, operator, types[0])


def _chain(binder: Binder, node: Binary, types: Sequence[Type]) -> Type:
    system, operators = binder.types, node.operators
    first = operators[0]
    if first in ("AND", "OR") and ":" not in operators:
        for place, given in enumerate(types):
            if given is not system.boolean and given.name:
                checked(binder, node.operands[place], system.condition, given)
        return system.boolean
    if precedence_of(first, binder.rules.precedences) is _COMPARISON:
        if types[0].name and types[1].name:
            _compare(binder, node, types)
        return UNKNOWN if "AGAINST" in operators else system.boolean
    if first in system.changed_by_nulls and _may_fold_to_null(node.operands):
        return UNKNOWN
    result = types[0]
    for place, operator in enumerate(operators, 1):
        operand, right = node.operands[place], types[place]
        outcome = outcome_of(system.binary, operator, result, right)
        if type(operand) is Call and operand.function in QUANTIFIERS:
            result = system.boolean
        elif type(outcome) is Type:
            result = outcome
        else:
            result = report(binder, (node.start, extent(operand)[1]), outcome, "", (result, right), operator)
    return result


def _compare(binder: Binder, node: Binary, types: Sequence[Type]) -> None:
    """Databases group a run of comparisons in different ways, so only one that stands alone is checked."""
    system, first, rest = binder.types, node.operators[0], node.operators[1:]
    operator = _SAME_AS.get(first) or first.removeprefix("NOT ")
    left, right = types[0], types[1]
    if operator == "IN" and not rest:
        listed = node.operands[1]
        is_list = type(listed) is Row and (type(node.operands[0]) is not Row or type(listed.values[0]) is Row)
        outcome = outcome_of(system.among, left, tuple(dict.fromkeys(right.parts)) if is_list else (right,))
    elif not rest or rest == ("ESCAPE",):
        outcome = outcome_of(system.compare, operator, left, right)
    elif rest == ("AND",) and operator.startswith("BETWEEN"):
        outcome = outcome_of(system.compare, ">=", left, right)
        outcome = outcome_of(system.compare, "<=", left, types[2]) if type(outcome) is Type else outcome
    else:
        return
    if type(outcome) is not Type:
        report(binder, extent(node), outcome, "", types, _MADE_OF.get(operator.partition(" ")[0], operator))


def _case(binder: Binder, case: Case, types: Sequence[Type]) -> Type:
    system, start = binder.types, case.subject is not None
    for place, test in enumerate(case.tests, start):
        if case.subject is None:
            checked(binder, test, system.condition, types[place])
        else:
            checked(binder, test, system.compare, "=", types[0], types[place])
    results = types[start + len(case.tests) :]
    results = results if case.default else [*results, system.null()]
    return lined_up(binder, system.case, results, (*case.results, case.default or case), "CASE")


INFERENCES: dict[type, Callable[[Binder, Any, Sequence[Type]], Type]] = {
    Unary: _unary,
    Binary: _chain,
    Cast: _cast,
    Case: _case,
    Subscript: _subscript,
    Opaque: lambda *_: UNKNOWN,
    Row: _row,
    Array: _array,
}
"""Each gives a node's type from those of its operands, which are in the order of `roles.RUNS`."""


# The same few operations come up again and again. A rejection is given back, so that it is remembered too.


@lru_cache(maxsize=8192)
def outcome_of(rule: Callable[..., Type | None], *given: Any) -> _Outcome:
    try:
        return rule(*given) or UNKNOWN
    except RejectedError as rejection:
        return rejection.with_traceback(None)


@lru_cache(maxsize=8192)
def _called(system: TypeSystem, *site: Any) -> _Outcome:
    """It takes the fields of a `CallSite`, which is slow to make."""
    try:
        return system.call(CallSite(*site))
    except RejectedError as rejection:
        return rejection.with_traceback(None)


@lru_cache(maxsize=4096)
def _literal(system: TypeSystem, kind: LiteralKind, text: str | None, written: str) -> _Outcome:
    try:
        match kind:
            case LiteralKind.NUMBER:
                return system.number(text) if text else UNKNOWN
            case LiteralKind.STRING:
                return system.string(text, written)
            case LiteralKind.TYPED:
                return system.typed_string(written, text)
            case LiteralKind.INTERVAL:
                return system.interval(text)
            case LiteralKind.BOOLEAN:
                return system.truth(text or "")
            case LiteralKind.NULL:
                return system.null()
    except RejectedError as rejection:
        return rejection.with_traceback(None)
    return Type(KEYWORD, value=text)
