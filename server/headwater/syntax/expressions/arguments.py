"""Tells the arguments of a call that are values from those that are date parts, types, tags or lambdas."""

from headwater.dialects import functions
from headwater.dialects.grammar import DateParts
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.syntax.cursor import Cursor
from headwater.syntax.words import QUOTED, is_name, is_word

_CONVERSIONS = ("CONVERT", "TRY_CONVERT")
_LATE_PARTS = {"LAST_DAY": 1, "TRUNC": 1}

SEPARATORS = word_set("FOR FROM PASSING PLACING SEPARATOR SIMILAR VALUE")
"""They do what a comma does."""
OPTIONS = word_set("""
    ABSENT ALLOW AS ASCII BY DEFAULT EMPTY ENCODING ERROR FALSE FORMAT INDENT KEEP LEVEL LIMIT NO NULL OMIT ON
    PRESERVE PRETTY RETURNING STRICT STRIP TO TRUE TRUNCATE UNKNOWN USING WELLFORMED WITH WITHOUT
""")
"""After an argument, they start text that names no column."""
CASTS = frozenset({*functions.CASTS, *_CONVERSIONS})
HAS_KEYWORD_ARGUMENT = frozenset(
    {
        "XMLROOT",
        *_CONVERSIONS,
        *_LATE_PARTS,
        *functions.DATE_ARITHMETIC,
        *functions.TAKES_PART_FIRST,
        *functions.PART_POSITIONS,
        *functions.KEYWORD_POSITIONS,
    }
)


def keyword_argument(function: str, inside: Cursor) -> Cursor | None:
    """The tokens among the arguments that only look like a value."""
    dialect = inside.context.dialect
    if function == "EXTRACT" and (stop := inside.find(("FROM",))) < inside.end:
        return inside.between(inside.at, stop + 1)
    if function == "XMLROOT":
        return inside.between(inside.find((",",)) + 1, inside.end)
    entries = inside.split()
    position = dialect.convert_type if function in _CONVERSIONS else functions.KEYWORD_POSITIONS.get(function)
    if position is not None:
        return entries[position] if position < len(entries) else None
    position = _part_position(function, len(entries), dialect)
    if position == 0 and function == "DATE_TRUNC" and entries and not _may_be_part(entries[0]):
        position = 1  # Only BigQuery's order can be meant, as in a template for several databases.
    if position is None or position >= len(entries):
        return None
    part = entries[position]
    if len(part) == 1 and part.word == QUOTED and not position and dialect.date_parts is DateParts.FIRST:
        return part if part.text[1:-1].upper() in functions.DATE_PARTS else None
    is_alone = len(part) == 1 or (part.sees("WEEK", "(") and dialect.date_parts is DateParts.LAST)
    return part if is_alone and part.word in functions.DATE_PARTS else None


def _may_be_part(entry: Cursor) -> bool:
    return len(entry) == 1 and (not entry.word.isupper() or entry.word in functions.DATE_PARTS)


def _part_position(function: str, count: int, dialect: Dialect) -> int | None:
    if dialect.date_parts is DateParts.NOWHERE:
        return None
    if dialect.date_parts is DateParts.LAST and function in functions.PART_POSITIONS:
        return functions.PART_POSITIONS[function]
    if dialect.date_parts is DateParts.LAST and function == "DATE_BUCKET":
        return None
    if function in functions.DATE_ARITHMETIC and count >= 3:
        return 0
    if dialect.date_parts is DateParts.FIRST:
        return 0 if function in functions.TAKES_PART_FIRST else _LATE_PARTS.get(function)
    return None


def cast_type(function: str, inside: Cursor, keyword: Cursor | None) -> str:
    """The type as written, in a call of one of the `CASTS`."""
    if function in functions.CASTS:
        return inside.context.source(inside.find(("AS",)) + 1, inside.end)
    return keyword.text if keyword else ""


def lambda_parameters(cursor: Cursor, function: str) -> tuple[Name, ...]:
    """Takes the `x ->`, `(x, i) ->`, `x INT ->` or `lambda x:` that starts an argument, if any."""
    context = cursor.context
    if "->" not in (cursor.peek(), cursor.peek(2)) and cursor.word not in ("(", "LAMBDA"):
        return ()
    if cursor.word == "LAMBDA" and is_name(cursor.peek()) and cursor.peek(2) in (":", ","):
        cursor.at += 1
        parameters = tuple(entry.name() for entry in cursor.until((":",)).split())
        cursor.expect(":")
        return parameters
    ahead = cursor.copy()
    ahead.skip()
    if is_name(cursor.word) and is_name(ahead.word) and not context.dialect.json_arrows:
        ahead.skip()
    if ahead.word != "->" or ahead.peek() == ">" or not _takes_lambda(function, context.dialect):
        return ()
    entries = cursor.copy().group().split() if cursor.word == "(" else [cursor.copy()]
    if not all(is_word(entry.word) for entry in entries):
        return ()
    cursor.at = ahead.at + 1
    return tuple(entry.name() for entry in entries)


def _takes_lambda(function: str, dialect: Dialect) -> bool:
    return dialect.lambdas or functions.TAKES_LAMBDA.fullmatch(function) is not None
