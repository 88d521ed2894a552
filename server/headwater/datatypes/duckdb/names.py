"""DuckDB's types, as `DESCRIBE` spells them, and the types of its numbers."""

import re
from collections.abc import Sequence

from headwater.datatypes.duckdb.keywords import KEYWORDS
from headwater.datatypes.system import literal_of, spellings
from headwater.model.types import ARRAY, MAP, STRUCT, UNKNOWN, Type

NAMES = spellings("""
    BOOLEAN, bool, logical; TINYINT, int1; SMALLINT, int2, int16, short; INTEGER, int, int4, int32, integral, signed;
    BIGINT, int8, int64, long, oid; HUGEINT, int128; UTINYINT, uint8; USMALLINT, uint16; UINTEGER, uint32;
    UBIGINT, uint64; UHUGEINT, uint128; DECIMAL, dec, numeric; FLOAT, float4, real; DOUBLE, float8, double precision;
    VARCHAR, bpchar, char, character, char varying, character varying, nchar, nvarchar, string, text; JSON;
    BLOB, binary, bytea, varbinary; BIT, bitstring, bit varying; UUID, guid; DATE; INTERVAL;
    TIME, time without time zone; TIME_NS; TIME WITH TIME ZONE, timetz; TIMESTAMP_S; TIMESTAMP_MS; TIMESTAMP_NS;
    TIMESTAMP, datetime, timestamp_us, timestamp without time zone; TIMESTAMP WITH TIME ZONE, timestamptz
""")
BOOLEAN, BIGINT, DOUBLE = Type("BOOLEAN"), Type("BIGINT"), Type("DOUBLE")
VARCHAR, JSON, BLOB, UBIGINT = Type("VARCHAR"), Type("JSON"), Type("BLOB"), Type("UBIGINT")
DATE, TIMESTAMP = Type("DATE"), Type("TIMESTAMP")
DECIMAL = "DECIMAL"
ZONED = "TIMESTAMP WITH TIME ZONE"

WIDEST = 38
UNSURE = -1
"""The width of a decimal on which versions differ. Its scale still tells what a sum of it is."""
BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
RANGES = {
    **{name: range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for name, bits in BITS.items()},
    **{f"U{name}": range(2**bits) for name, bits in BITS.items()},
}

_BY_PRECISION = ("TIMESTAMP_S", *["TIMESTAMP_MS"] * 3, *["TIMESTAMP"] * 3, *["TIMESTAMP_NS"] * 3)
_SINGLE_PRECISION = 24
_PLAIN_LABEL = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NUMBER = re.compile(r"-?([0-9]{0,60})(\.[0-9]*)?(e[-+]?[0-9]+)?")


def named(name: str, sizes: tuple[int, ...]) -> Type | None:
    if (own := NAMES.get(name)) is None:
        return None
    if own == DECIMAL:
        return Type(own, (*sizes, 0)[:2] if sizes else (18, 3))
    if sizes and name == "float":
        return Type(own) if sizes[0] <= _SINGLE_PRECISION else DOUBLE
    if sizes and own == TIMESTAMP.name:
        return Type(_BY_PRECISION[min(sizes[0], 9)])
    return Type(own)


def spelt(given: Type, parts: Sequence[str]) -> str:
    """Empty where versions differ, as they do on a struct without names."""
    if given.name == ARRAY:
        return f"{parts[0]}[{''.join(map(str, given.sizes))}]"
    if given.name == MAP:
        return f"MAP({', '.join(parts)})"
    if given.name == STRUCT:
        fields = [f"{_quoted(label)} {part}" for label, part in zip(given.labels, parts, strict=True)]
        return f"STRUCT({', '.join(fields)})" if fields and all(given.labels) else ""
    if given.name == DECIMAL:
        return "DECIMAL({},{})".format(*given.sizes) if given.sizes and UNSURE not in given.sizes else ""
    return given.name


def _quoted(label: str) -> str:
    is_plain = _PLAIN_LABEL.fullmatch(label) and label.lower() not in KEYWORDS
    return label if is_plain else '"{}"'.format(label.replace('"', '""'))


def number(text: str) -> Type:
    text = text.lower().replace("_", "")
    if not (match := _NUMBER.fullmatch(text)):
        return UNKNOWN
    whole, fraction, exponent = match.groups("")
    if fraction or exponent:
        sizes = len(whole + fraction) - 1, len(fraction) - 1
        return literal_of(DOUBLE if exponent or sizes[0] > WIDEST else Type(DECIMAL, sizes), text)
    for name in ("INTEGER", "BIGINT", "HUGEINT"):
        if whole and int(text) in RANGES[name]:
            # Whether the sign is read with the digits depends on the version.
            return literal_of(Type(name), text) if int(text) != RANGES[name].start else UNKNOWN
    return UNKNOWN
