"""Tells how many columns a subquery must have, where the expression around it leaves no doubt."""

from msgspec.structs import replace

from headwater.dialects.functions import QUANTIFIERS
from headwater.dialects.reserved import word_set
from headwater.model.queries import (
    Binary,
    Call,
    Case,
    ColumnRef,
    Expression,
    Literal,
    LiteralKind,
    Row,
    Star,
    Subquery,
    VariableRef,
)
from headwater.model.trees import walk

_COMPARISONS = word_set("= < > <= >= <> != <=> IN") | {"NOT IN"}
_ARITHMETIC = word_set("+ - * / %")
_TAKE_VALUES = word_set("AVG COALESCE COUNT GREATEST IFNULL ISNULL LEAST MAX MIN NULLIF NVL ROUND SUM")
_TAKE_ROWS = QUANTIFIERS | word_set("CURSOR EXISTS MULTISET TABLE")
_NUMBER = LiteralKind.NUMBER
_SINGLE = (ColumnRef, VariableRef, Literal, Binary, Case)


def compared(left: Expression, operator: str, right: Expression) -> Expression:
    """The right operand, with the width that it must have."""
    if type(right) is Call and is_quantified(right):
        return replace(right, arguments=(compared(left, operator, right.arguments[0]),))
    if type(right) is not Subquery:
        return right
    if operator in _ARITHMETIC or (operator in _COMPARISONS and type(left) in _SINGLE):
        return sized(right, 1)
    if operator in _COMPARISONS and type(left) is Row and not any(type(node) is Star for node in walk(left)):
        return sized(right, len(left.values))
    return right


def before(left: Expression, operator: str, right: Expression) -> Expression:
    """The left operand, with the width that it must have."""
    is_single = operator in _ARITHMETIC or (
        operator in _COMPARISONS and type(right) is Literal and right.kind is _NUMBER
    )
    return sized(left, 1) if is_single else left


def is_quantified(value: Expression) -> bool:
    return type(value) is Call and value.function in QUANTIFIERS and len(value.arguments) == 1


def taken_by(function: str, values: list[Expression], takes_scalars: bool) -> list[Expression]:
    is_sure = function in _TAKE_VALUES or (takes_scalars and function not in _TAKE_ROWS)
    return [sized(value, 1) for value in values] if is_sure else values


def sized(value: Expression, width: int) -> Expression:
    return replace(value, width=width) if type(value) is Subquery and not value.is_exists else value
