"""Structs that are built in an expression."""

from itertools import cycle
from math import ceil

from msgspec.structs import replace

from headwater.model.queries import Array, Expression, Item, StructValue
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions.calls import implied_call
from headwater.syntax.words import NUMBER, STRING, is_word


def struct_value(cursor: Cursor) -> StructValue | None:
    """Takes `STRUCT(…)` or one of its kin. Takes nothing where the names of the fields are not constant."""
    ahead = cursor.copy()
    function = ahead.word
    ahead.at += 1
    declared = ahead.group().split() if ahead.word == "<" else []
    written = cursor.context.source(cursor.at, ahead.at) if declared else ""
    entries = ahead.group().split()
    if function == "NAMED_STRUCT":
        if len(entries) % 2 or any(len(key) > 1 or key.word != STRING for key in entries[::2]):
            return None
        fields = [_named(key, value) for key, value in zip(entries[::2], entries[1::2], strict=True)]
    elif len(declared) == len(entries):
        fields = [_declared(field, value) for field, value in zip(declared, entries, strict=True)]
    else:
        fields = [_field(entry, (":=", "=>")) for entry in entries]
        if cursor.context.dialect.has_generators:
            fields = [_numbered(field, number) for number, field in enumerate(fields, 1)]
    cursor.at = ahead.at
    return StructValue(tuple(fields), written)


def _numbered(field: Item, number: int) -> Item:
    return replace(field, implied_name=f"col{number}") if field.implied_name else field


def typed_array(cursor: Cursor) -> Expression | None:
    """Takes `ARRAY<STRUCT<x INT64, y INT64>>[(a, b), …]`."""
    if not cursor.sees("ARRAY", "<", "STRUCT", "<"):
        return None
    declared = cursor.between(cursor.at + 3, cursor.end).group().split()
    ahead = cursor.between(cursor.context.after[cursor.at + 1], cursor.end)
    rows = [_typed_row(declared, row) for row in ahead.group().split()] if ahead.word == "[" else []
    if not rows or None in rows:
        return None
    written = cursor.context.source(cursor.at, cursor.context.after[cursor.at + 1])
    return Array(tuple(filter(None, rows)), *cursor.cut(ahead.at).span, written)


def cast_row(cursor: Cursor) -> Expression | None:
    """Takes `CAST(ROW(a, b) AS ROW(x int, y int))`."""
    if cursor.peek(2) not in ("ROW", "(") or cursor.peek() != "(":
        return None
    ahead = cursor.between(cursor.at + 1, cursor.end)
    inside = ahead.group()
    row = inside.until(("AS",))
    if not inside.take("AS", "ROW") or not inside.is_group:
        return None
    written = f"ROW{inside.text}"
    if (value := _typed_row(inside.group().split(), row)) is None:
        return None
    cursor.at = ahead.at
    return replace(value, type=written)


def stacked_rows(cursor: Cursor) -> Expression | None:
    """Takes `stack(2, a, b, c, d)`, which deals its values out into that many rows."""
    context = cursor.context
    if not (context.dialect.has_generators and cursor.sees("STACK", "(", NUMBER, ",")):
        return None
    ahead = cursor.between(cursor.at + 1, cursor.end)
    count, *entries = ahead.group().split()
    if not (count.text.isdecimal() and 0 < int(count.text[:9]) <= len(entries)):
        return None
    width = ceil(len(entries) / int(count.text))
    names = [context.implied_name(f"col{index}", ahead.at - 1) for index in range(width)]
    cells = [replace(context.read_item(entry), alias=name) for entry, name in zip(entries, cycle(names))]
    rows = (StructValue(tuple(cells[start : start + width])) for start in range(0, len(cells), width))
    span = cursor.cut(ahead.at).span
    return implied_call(context, "STACK", (Array(tuple(rows), *span),), *span)


def _typed_row(declared: list[Cursor], row: Cursor) -> StructValue | None:
    row.take_any(("ROW", "STRUCT"))
    cells = row.group().split() if row.is_group and not row.opens_query() else []
    if not cells or len(cells) != len(declared):
        return None
    return StructValue(tuple(_declared(field.copy(), cell) for field, cell in zip(declared, cells, strict=True)))


def braced_struct(inside: Cursor) -> StructValue:
    """`{'name': value}`."""
    return StructValue(tuple(_field(entry, (":",)) for entry in inside.split()))


def _field(entry: Cursor, signs: tuple[str, ...]) -> Item:
    if entry.peek() in signs:
        return _named(entry, entry.between(entry.at + 2, entry.end))
    return entry.context.read_item(entry)


def _named(key: Cursor, value: Cursor) -> Item:
    return replace(value.context.read_item(value), alias=key.name(), implied_name="")


def _declared(field: Cursor, value: Cursor) -> Item:
    has_name = is_word(field.peek()) or field.peek() == ":"
    return _named(field, value) if has_name else value.context.read_item(value)
