"""The fields of the struct that `from_json` and its kin give, from the schema in their second argument."""

import json

from msgspec.structs import replace

from headwater.dialects.reserved import word_set
from headwater.model.queries import ColumnSpec
from headwater.syntax.cursor import Cursor
from headwater.syntax.ddl.types import read_field, read_fields
from headwater.syntax.faults import Unparsable

TAKE_SCHEMA = word_set("FROM_CSV FROM_JSON FROM_JSON_STRICT FROM_XML JSON_TRANSFORM JSON_TRANSFORM_STRICT")


def schema_fields(arguments: Cursor) -> tuple[ColumnSpec, ...]:
    """None are known unless it is a constant. Their names have no spans: to rename one would read other data."""
    arguments.seek(",")
    schema = arguments.until((",",))
    is_sample = schema.sees("SCHEMA_OF_JSON", "(") and schema.take("SCHEMA_OF_JSON")
    schema = schema.group() if is_sample else schema
    at, text = schema.start, schema.string()
    if text is None or (schema and not is_sample):
        return ()
    try:
        if not text.lstrip().startswith(("{", "[")):
            return _placed(_declared(Cursor.over(replace(schema.script, text=text), 0, len(text))), at)
        return _keys(json.loads(text), schema, at, is_sample)
    except (Unparsable, ValueError):
        return ()


def _declared(schema: Cursor) -> tuple[ColumnSpec, ...]:
    """`a INT, b STRING`, or one type such as `ARRAY<STRUCT<a: INT>>`."""
    if schema.peek() in ("<", ""):
        return read_fields(schema)
    return tuple(map(read_field, schema.take_entries()))


def _placed(fields: tuple[ColumnSpec, ...], at: int) -> tuple[ColumnSpec, ...]:
    return tuple([ColumnSpec(replace(f.name, start=at, end=at), f.type, fields=_placed(f.fields, at)) for f in fields])


def _keys(value: object, schema: Cursor, at: int, is_sample: bool) -> tuple[ColumnSpec, ...]:
    """Spark sorts the keys of a sample, and its own schemas in JSON list their fields by name."""
    while isinstance(value, list) and value:
        value = value[0]
    if not isinstance(value, dict):
        return ()
    entries = sorted(value.items()) if is_sample else list(value.items())
    if not is_sample and value.get("type") in ("array", "map", "struct"):
        if not isinstance(listed := value.get("fields"), list):
            return _keys(value.get("elementType"), schema, at, is_sample)
        entries = [(str(each.get("name")), each.get("type")) for each in listed if isinstance(each, dict)]
    return tuple(
        [ColumnSpec(schema.script.implied(key, at), fields=_keys(own, schema, at, is_sample)) for key, own in entries]
    )
