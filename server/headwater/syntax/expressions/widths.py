"""Tells how many columns a subquery must have, where the expression around it leaves no doubt."""

from collections.abc import Sequence

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.queries import Binary, Call, Case, ColumnRef, Expression, Literal, Row, Star, Subquery, VariableRef
from headwater.model.trees import walk

_COMPARISONS = word_set("= < > <= >= <> != <=> IN") | {"NOT IN"}
_QUANTIFIERS = word_set("ALL ANY SOME")
_ARITHMETIC = word_set("+ - * / %")
_TAKE_VALUES = word_set("AVG COALESCE COUNT GREATEST IFNULL ISNULL LEAST MAX MIN NULLIF NVL ROUND SUM")
_SINGLE = (ColumnRef, VariableRef, Literal, Binary, Case)


def compared(left: Expression, operator: str, right: Expression) -> Expression:
    """The right operand, with the width that it must have."""
    if type(right) is Call and right.function in _QUANTIFIERS and len(right.arguments) == 1:
        return replace(right, arguments=(compared(left, operator, right.arguments[0]),))
    if type(right) is not Subquery:
        return right
    if operator in _ARITHMETIC or (operator in _COMPARISONS and type(left) in _SINGLE):
        return sized(right, 1)
    if operator in _COMPARISONS and type(left) is Row and not any(type(node) is Star for node in walk(left)):
        return sized(right, len(left.values))
    return right


def taken_by(function: str, values: Sequence[Expression]) -> tuple[Expression, ...]:
    return tuple([sized(value, 1) for value in values] if function in _TAKE_VALUES else values)


def sized(value: Expression, width: int) -> Expression:
    return replace(value, width=width) if type(value) is Subquery and not value.is_exists else value
