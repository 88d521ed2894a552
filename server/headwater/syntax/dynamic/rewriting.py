"""Copies any part of the IR with changes."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.model.statements import Statement, pack

Node = TypeVar("Node")
_Swap = Callable[[Struct], Struct | None]
_Move = Callable[[int, int], Span]

_PLAIN = frozenset({str, int, bool, bytes, type(None)})


def rewritten(node: Node, swap: _Swap, move: _Move | None = None) -> Node:
    """`swap` gives what is to stand for a struct, or None to go on inside it. `move` gives each span that is left."""
    kind: Any = type(node)
    if kind is tuple:
        return cast(Node, tuple(_each_rewritten(node, swap, move)))
    if not isinstance(node, Struct):
        return node
    if (other := swap(node)) is not None:
        return cast(Node, other)
    values, places = _each_rewritten(structs.astuple(node), swap, move), _places(kind)
    if move and "start" in places:
        start, end = places["start"], places["end"]
        values[start], values[end] = move(values[start], values[end])
    if isinstance(node, Statement):
        values[places["packed_body"]] = pack(rewritten(node.body(), swap, move))
    return cast(Node, kind(*values))


def _each_rewritten(values: Any, swap: _Swap, move: _Move | None) -> list[Any]:
    return [rewritten(value, swap, move) if value and type(value) not in _PLAIN else value for value in values]


@cache
def _places(kind: Any) -> dict[str, int]:
    return {field: place for place, field in enumerate(kind.__struct_fields__)}
