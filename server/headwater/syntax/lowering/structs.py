"""Structs that are built in an expression."""

from msgspec.structs import replace

from headwater.model.queries import Item, StructValue
from headwater.syntax.lowering.cursor import Cursor
from headwater.syntax.lowering.words import STRING, is_word


def struct_value(cursor: Cursor) -> StructValue | None:
    """Takes `STRUCT(…)` or one of its kin. Takes nothing where the names of the fields are not constant."""
    ahead = cursor.copy()
    function = ahead.word
    ahead.at += 1
    declared = ahead.group().split() if ahead.word == "<" else []
    entries = ahead.group().split()
    if function == "NAMED_STRUCT":
        if len(entries) % 2 or any(len(key) > 1 or key.word != STRING for key in entries[::2]):
            return None
        fields = [_named(key, value) for key, value in zip(entries[::2], entries[1::2], strict=True)]
    elif len(declared) == len(entries):
        fields = [_declared(field, value) for field, value in zip(declared, entries, strict=True)]
    else:
        fields = [_field(entry, (":=", "=>")) for entry in entries]
    cursor.at = ahead.at
    return StructValue(tuple(fields))


def braced_struct(inside: Cursor) -> StructValue:
    """`{'name': value}`."""
    return StructValue(tuple(_field(entry, (":",)) for entry in inside.split()))


def _field(entry: Cursor, signs: tuple[str, ...]) -> Item:
    if entry.peek() in signs:
        return _named(entry, Cursor(entry.context, entry.at + 2, entry.end))
    return entry.context.read_item(entry)


def _named(key: Cursor, value: Cursor) -> Item:
    return replace(value.context.read_item(value), alias=key.name(), implied_name="")


def _declared(field: Cursor, value: Cursor) -> Item:
    has_name = is_word(field.peek()) or field.peek() == ":"
    return _named(field, value) if has_name else value.context.read_item(value)
