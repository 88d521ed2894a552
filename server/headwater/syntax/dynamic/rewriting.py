"""Copies any part of the IR with changes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from headwater.base.lines import Span
from headwater.model.statements import Statement, pack

Node = TypeVar("Node")


def rewritten(
    node: Node, swap: Callable[[Struct], Struct | None], move: Callable[[int, int], Span] | None = None
) -> Node:
    """`swap` gives what is to stand for a struct, or None to go on inside it. `move` gives each span that is left."""

    def copy(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(copy, value))
        if not isinstance(value, Struct):
            return value
        if (other := swap(value)) is not None:
            return other
        fields = dict(zip(value.__struct_fields__, map(copy, structs.astuple(value)), strict=True))
        if move and "start" in fields:
            fields["start"], fields["end"] = move(fields["start"], fields["end"])
        if type(value) is Statement:
            fields["packed_body"] = pack(copy(value.body()))
        return type(value)(*fields.values())

    return cast(Node, copy(node))
