"""Puts one expression inside another, with brackets only where they are needed."""

from __future__ import annotations

from msgspec import Struct

from headwater.dialects.operators import ASSOCIATIVE, POSTFIX, Precedence, precedence_of
from headwater.model.queries import Binary, Call, Cast, ColumnRef, Expression, FieldAccess, Subscript, Unary
from headwater.model.trees import children, walk


class Outermost(Struct, frozen=True):
    """The operators of an expression that bind least. A name, a call or the like has none."""

    precedence: Precedence = Precedence.ATOM
    operators: frozenset[str] = frozenset()


class Slot(Struct, frozen=True):
    """Where a column stands in a tree."""

    parent: Expression
    place: int
    start: int


def outermost(node: Expression) -> Outermost:
    if isinstance(node, Binary):
        return Outermost(precedence_of(node.operators[0]), frozenset(node.operators))
    if not isinstance(node, Unary) or node.operator == "INTERVAL":
        return Outermost()
    # A sign counts as a subtraction, since after another it would start a comment.
    is_not = node.operator == "NOT"
    return Outermost(Precedence.NOT if is_not else precedence_of(node.operator), frozenset({node.operator}))


def slots(root: Expression) -> dict[int, Slot]:
    """By the end of each part of each column's name."""
    found: dict[int, Slot] = {}
    for parent in walk(root):
        if isinstance(parent, Call):  # What qualifies a method may be a column.
            found.update((part.end, Slot(parent, 0, parent.start)) for part in parent.name.parts[:-1])
        for place, child in enumerate(children(parent)):
            if isinstance(child, ColumnRef):
                found.update((part.end, Slot(parent, place, child.parts[0].start)) for part in child.parts)
    return found


def needs_brackets(inner: Outermost, slot: Slot) -> bool:
    """Whether an expression would fall apart in the place of a column."""
    parent = slot.parent
    if not inner.operators:
        return False
    if isinstance(parent, Cast | Subscript | Call):  # Not in the brackets of `CAST(a AS …)` or `f(a)`.
        return parent.start == slot.start
    if isinstance(parent, Unary):
        is_sign = parent.operator != "NOT" and parent.operator not in POSTFIX
        return is_sign or inner.precedence <= outermost(parent).precedence
    if not isinstance(parent, Binary):
        return isinstance(parent, FieldAccess)
    outer = outermost(parent)
    if outer.precedence is Precedence.OTHER:
        return not inner.operators == outer.operators == {"||"}
    if inner.precedence is not outer.precedence:
        return inner.precedence < outer.precedence
    if outer.precedence is Precedence.COMPARISON:
        return True
    left = parent.operators[slot.place - 1]
    return slot.place > 0 and not (left in ASSOCIATIVE and (left == "+" or inner.operators == {left}))
