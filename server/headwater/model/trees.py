"""Walks the tree of an expression, in which a subquery is a leaf, and builds the trees that keywords imply."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from headwater.base.lines import Span
from headwater.model.names import Name
from headwater.model.queries import (
    Array,
    Binary,
    Call,
    Case,
    Cast,
    ColumnRef,
    Expression,
    FieldAccess,
    FromItem,
    Item,
    Lambda,
    Literal,
    Opaque,
    Row,
    Select,
    Star,
    StructValue,
    Subscript,
    Unary,
    VariableRef,
    Window,
)


def window_keys(window: Window | None) -> tuple[Expression, ...]:
    return window.partition_by + window.order_by + window.frame if window else ()


def _of_call(call: Call) -> Sequence[Expression]:
    condition = (call.filter,) if call.filter else ()
    return call.arguments + call.order_by + call.within_group + condition + window_keys(call.window)


def _of_case(case: Case) -> Sequence[Expression]:
    nodes = [case.subject] if case.subject else []
    for arm in zip(case.tests, case.results, strict=True):
        nodes += arm
    return [*nodes, case.default] if case.default else nodes


_CHILDREN: dict[type, Callable[[Any], Sequence[Expression]]] = {
    Opaque: lambda node: node.operands,
    Unary: lambda node: (node.operand,),
    Binary: lambda node: node.operands,
    Call: _of_call,
    Cast: lambda node: (node.operand, *node.options),
    Case: _of_case,
    Subscript: lambda node: (node.base, *node.indexes),
    Row: lambda node: node.values,
    Array: lambda node: node.elements,
    StructValue: lambda node: [field.value for field in node.fields],
    FieldAccess: lambda node: (node.base,),
    Lambda: lambda node: (node.body,),
    Star: lambda node: (node.base,) if node.base else (),
}
_WITHOUT_SPAN = frozenset({ColumnRef, VariableRef, FieldAccess, Lambda, StructValue})
_COMPUTED = frozenset({Literal, Opaque, Unary, Binary, Cast, Case, Subscript, Row, Array})


def children(node: Expression) -> Sequence[Expression]:
    """In the order of the text."""
    return get(node) if (get := _CHILDREN.get(type(node))) else ()


def walk(root: Expression) -> Iterator[Expression]:
    """Every node, each before its children."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if get := _CHILDREN.get(type(node)):
            stack += reversed(get(node))


def extent(node: Expression) -> Span:
    """Where it stands in the text. It is empty for one that is only implied."""
    if type(node) not in _WITHOUT_SPAN:
        return node.start, node.end  # type: ignore[union-attr]
    if isinstance(node, FieldAccess):
        return extent(node.base)[0] or node.field.start, node.field.end
    if isinstance(node, Lambda):
        return extent(node.body)
    parts = node.fields if isinstance(node, StructValue) else node.parts  # type: ignore[union-attr]
    return (parts[0].start, parts[-1].end) if parts else (0, 0)


def reads_nothing(root: Expression) -> bool:
    """Whether it is made of literals, placeholders and built-in functions alone."""
    return type(root) is Literal or all(
        type(node) in _COMPUTED or (type(node) is Call and node.is_built_in) for node in walk(root)
    )


def all_of(source: FromItem, offset: int) -> Select:
    """An implied `SELECT * FROM source`."""
    return Select((Item(Star(offset, offset), offset, offset),), source)


def column_item(parts: tuple[Name, ...]) -> Item:
    return Item(ColumnRef(parts), parts[0].start, parts[-1].end)
