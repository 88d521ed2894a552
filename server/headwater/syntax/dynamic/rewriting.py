"""Copies any part of the IR with changes."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from headwater.base.lines import Span
from headwater.model.statements import Statement, pack

Node = TypeVar("Node")
_Swap = Callable[[Struct], Struct | None]
_Move = Callable[[int, int], Span]

_PLAIN = frozenset({str, int, bool, bytes, type(None)})


def rewritten(node: Node, swap: _Swap, move: _Move | None = None) -> Node:
    """`swap` gives what is to stand for a struct, or None to go on inside it. `move` gives each span that is left."""
    return cast(Node, _rewritten(node, swap, move))


def _rewritten(node: Any, swap: _Swap, move: _Move | None) -> Any:
    kind: Any = type(node)
    if kind is tuple:
        return tuple([_rewritten(each, swap, move) for each in node])
    if (places := _places(kind)) is None:
        return node
    if (other := swap(node)) is not None:
        return other
    values = [_rewritten(each, swap, move) if each and type(each) not in _PLAIN else each for each in astuple(node)]
    if move and "start" in places:
        start, end = places["start"], places["end"]
        values[start], values[end] = move(values[start], values[end])
    if kind is Statement:
        values[places["packed_body"]] = pack(rewritten(node.body(), swap, move))
    return kind(*values)


@cache
def _places(kind: Any) -> dict[str, int] | None:
    """Those of a struct's fields."""
    return {field: place for place, field in enumerate(kind.__struct_fields__)} if issubclass(kind, Struct) else None
