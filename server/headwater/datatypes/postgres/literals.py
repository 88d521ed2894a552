"""Tells the strings that no version of PostgreSQL reads as a value of a type, whatever its settings."""

import json
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial

from headwater.base.patterns import lazy_pattern
from headwater.datatypes.postgres.casts import CONTENTS
from headwater.model.types import ARRAY, Type

INTEGER_BITS = {"smallint": 16, "integer": 32, "bigint": 64}

_HOLE = lazy_pattern(
    r"%[(\w]|\{([{%]|\d*}| *[A-Za-z_][^{}]*})|[$?&\\^~]|[@#]\w|(?<![\w\"]):\w|<\w.*>|\[[A-Za-z_ ]+]|__|\b[A-Z]+_[A-Z]"
)
"""What a program may replace before the SQL runs, in one notation or another, or an escape."""
_INTEGER = lazy_pattern(r"[+-]?(0x[\da-f_]+|0o[0-7_]+|0b[01_]+|\d[\d_]*)")
_DECIMAL = lazy_pattern(r"[+-]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(e *[+-]?\d[\d_]*)?")
_OTHER_NUMBER = lazy_pattern(r"[+-]?(nan(\(.*)?|inf|infinity|0[xob][\da-f_.p+-]+)")
_TRUTHS = ("true", "false", "yes", "no", "on", "off", "1", "0")
_UUID = lazy_pattern(r"(\{)?([\da-f]{4}-?){7}[\da-f]{4}(?(1)})")
_NAMED_TIME = lazy_pattern(r"\d|now|today|tomorrow|yesterday|epoch|infinity|allballs")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAYS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DATES = (
    lazy_pattern(r"(?P<year>\d{4})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?:[ t][\d:.+-]+z?)?"),
    lazy_pattern(r"(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?),? (?:[\d:]{5,} )?(?P<year>\d{4})"),
    lazy_pattern(r"(?P<day>\d\d?)[ -](?P<month>[a-z]{3})[a-z]*[ -](?P<year>\d{4})"),
)
_CLOCK = lazy_pattern(r"(?:^|[ t])(\d\d):(\d\d):(\d\d)")
_UNITS = lazy_pattern(
    r"[cdehmstwy]|cent|centur(y|ies)|days?|decs?|decades?|hours?|hrs?|(micro|milli)secon\w*|mils?|millenni(a|ums?)"
    r"|mm|mins?|minutes?|mons?|months?|[mu]s|[mu]?sec(ond)?s?|qtr|quarter|timezone\w*|weeks?|years?|yrs?|ago|at|on"
)
_MOST_UNITS = {"day": 2**31, "month": 2**31, "year": 2**31 // 12 + 1}
_COORDINATE = lazy_pattern(r"[+-]?(?:0x[\da-f.p+-]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|infinity|inf)")
_COORDINATE_COUNTS = {"point": (2,), "line": (3, 4), "lseg": (4,), "box": (4,), "circle": (3,)}
_WIDE = Context(prec=2000, rounding=ROUND_HALF_UP)


def is_invalid(text: str, wanted: Type) -> bool:
    if not text.isascii() or _HOLE.search(text):
        return False
    text = text.strip().lower()
    if wanted.name == ARRAY:
        return not _is_array(text, wanted.parts[0])
    if wanted.name in CONTENTS:
        return not (text == "empty" or text[:1] + text[-1:] in ("[]", "[)", "(]", "()", "{}"))
    return wanted.name in _READERS and not _READERS[wanted.name](text)


def is_too_long(text: str, wanted: Type) -> bool:
    """Spaces at the end are cut off without a word."""
    is_limited = wanted.name in ("character", "character varying") and wanted.sizes
    return bool(is_limited and len(text.rstrip(" ")) > wanted.sizes[0] > 0 and not _HOLE.search(text))


def has_other_length(bits: str, wanted: Type) -> bool:
    """Whether a string of bits does not fit a column. A `bit(n)` is never padded."""
    if wanted.name not in ("bit", "bit varying") or not wanted.sizes or not re.fullmatch("[01]+", bits):
        return False
    return len(bits) != wanted.sizes[0] if wanted.name == "bit" else len(bits) > wanted.sizes[0]


def overflows(text: str, wanted: Type) -> bool:
    """Whether the number, once it is rounded, is too large for a column."""
    if not re.fullmatch(r"-?\d+(\.\d*)?", text):
        return False
    if bits := INTEGER_BITS.get(wanted.name):
        return not _has_bits(int(Decimal(text).to_integral_value(ROUND_HALF_UP)), bits)
    if wanted.name != "numeric" or not wanted.sizes or max(wanted.sizes) > 1000:
        return False
    precision, scale = wanted.sizes
    return _WIDE.quantize(Decimal(text), Decimal(1).scaleb(-scale)).copy_abs() >= Decimal(1).scaleb(precision - scale)


def integer_type(text: str) -> str:
    """That of a constant in lower case. Empty where it is no integer, or too large for one."""
    number = _integer(text)
    fitting = (name for name in ("integer", "bigint") if number is not None and _has_bits(number, INTEGER_BITS[name]))
    return next(fitting, "")


def _integer(text: str) -> int | None:
    if not _INTEGER.fullmatch(text):
        return None
    digits = text.replace("_", "")
    try:
        return int(digits, 10 if digits.lstrip("+-").isdecimal() else 0)
    except ValueError:
        return None


def _has_bits(number: int, bits: int) -> bool:
    return -(1 << bits - 1) <= number < 1 << bits - 1


def _is_integer(bits: int, text: str) -> bool:
    return (number := _integer(text)) is not None and _has_bits(number, bits)


def is_number(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text) or _OTHER_NUMBER.fullmatch(text))


def _is_float(smallest: float, largest: float, text: str) -> bool:
    if not re.fullmatch(r"[+-]?[\d.]+(e[+-]?\d+)?", text) or not is_number(text):
        return is_number(text)
    return smallest <= abs(float(text)) <= largest or not text.partition("e")[0].strip("+-0.")


def _is_moment(text: str) -> bool:
    """Dates have many forms, so this only knows those with no digit, and days and hours that do not exist."""
    if (clock := _CLOCK.search(text)) and (int(clock[1]) > 24 or int(clock[2]) > 59 or int(clock[3]) > 60):
        return False
    if not (date := next(filter(None, (form.fullmatch(text) for form in _DATES)), None)):
        return bool(_NAMED_TIME.search(text))
    if not (date["month"].isdecimal() or date["month"] in _MONTHS):
        return True
    month = int(date["month"]) if date["month"].isdecimal() else _MONTHS.index(date["month"]) + 1
    year, day = int(date["year"]), int(date["day"])
    has_leap_day = month == 2 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return year > 0 and 1 <= month <= 12 and 1 <= day <= _DAYS[month - 1] + has_leap_day


def _is_dated(text: str) -> bool:
    """A year, a month or a time of day alone is no date."""
    return not re.fullmatch(r"\d{1,4}|\d{4}-\d\d?|\d\d?:[\d:]+", text) and _is_moment(text)


def _is_interval(text: str) -> bool:
    if text.startswith("p") or "infinity" in text:
        return True
    amount = re.fullmatch(r"-?(\d+) (day|month|year)s?", text)
    if amount and int(amount[1]) >= _MOST_UNITS[amount[2]] + text.startswith("-"):
        return False
    return bool(re.search(r"[\d.]", text)) and all(map(_UNITS.fullmatch, re.findall(r"[a-z]+", text)))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _is_array(text: str, element: Type) -> bool:
    if not (text.startswith(("{", "[")) and text.endswith("}")):
        return False
    if element.name == "box" or not re.fullmatch(r'\{[^{}"]*\w[^{}"]*}', text):
        return True
    return not any(each.strip() != "null" and is_invalid(each, element) for each in text[1:-1].split(","))


def _is_shape(name: str, text: str) -> bool:
    rest, count = _COORDINATE.subn("", text)
    is_closed = sum(map(rest.count, "([{<")) == sum(map(rest.count, ")]}>"))
    is_whole = count in _COORDINATE_COUNTS[name] if name in _COORDINATE_COUNTS else count > 0 and count % 2 == 0
    return is_whole and is_closed and not re.search(r"[^\s,()[\]{}<>]", rest)


def _matches(pattern: str) -> Callable[[str], object]:
    return partial(re.fullmatch, pattern)


_READERS: dict[str, Callable[[str], object]] = {
    **{name: partial(_is_integer, bits) for name, bits in INTEGER_BITS.items()},
    "numeric": is_number,
    "real": partial(_is_float, 1e-46, 3.5e38),
    "double precision": partial(_is_float, 5e-324, 1.7976931348623157e308),
    "boolean": lambda text: text not in ("", "o") and any(truth.startswith(text) for truth in _TRUTHS),
    "uuid": _UUID.fullmatch,
    **dict.fromkeys(("time with time zone", "time without time zone"), _is_moment),
    **dict.fromkeys(("date", "timestamp with time zone", "timestamp without time zone"), _is_dated),
    "oid": partial(_is_integer, 33),
    "pg_lsn": _matches(r"[\da-f]{1,8}/[\da-f]{1,8}"),
    "interval": _is_interval,
    **dict.fromkeys(("json", "jsonb"), _is_json),
    **dict.fromkeys(("inet", "cidr"), _matches(r"[\da-fx:./]+")),
    **dict.fromkeys(("macaddr", "macaddr8"), _matches(r"[\da-fx:.+\s-]{11,}")),
    **dict.fromkeys(("bit", "bit varying"), _matches(r"b?[01]*|x[\da-f]*")),
    **{name: partial(_is_shape, name) for name in (*_COORDINATE_COUNTS, "path", "polygon")},
}
"""Each is given text in lower case, and says whether it may be a value."""
