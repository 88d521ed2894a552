"""Times, as databases write them and as spreadsheets write them again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from enum import Enum, auto
from operator import attrgetter, itemgetter
from typing import Any

from headwater.base.errors import InputError

NO_TIME = 0.0

_EPOCH = datetime(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
_SPREADSHEET_EPOCH = 25_569
"""The number that spreadsheets give to 1 January 1970."""
_LATEST = 4e9
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WRITTEN = re.compile(
    r"""(?:[a-z]+day,?\s+|(?:mon|tue|wed|thu|fri|sat|sun),?\s+)?
    (?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-/.\s])\s*(?P<b>\d{1,2}|[a-z]{3,9})[-/.,\s]+(?P<c>\d{1,4})
    (?:[\sT,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap]m)?)?
    \s*(?P<zone>[a-z]{1,5})?\s*(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?""",
    re.IGNORECASE | re.VERBOSE,
)


class _Order(Enum):
    MONTH_FIRST = auto()
    DAY_FIRST = auto()


class Clock:
    """Reads the times of one log as seconds. Whether `1/2/2024` is in January is only told by its other dates."""

    def __init__(self) -> None:
        self.was_ambiguous = False
        """Whether the last time may have its day and month swapped. Whoever notes it resets it."""
        self._orders: set[_Order] = set()
        self._has_zones = True

    def read(self, value: object) -> float | None:
        """None if it is no time."""
        try:
            if isinstance(value, str) and value[4:5] == "-":
                with suppress(ValueError):
                    return self._seconds(datetime.fromisoformat(_as_iso(value)))
            return self._read_written(str(value).strip())
        except (ValueError, OverflowError):
            return None

    def read_alike(self, values: Sequence[Any]) -> list[float] | None:
        """Many times at once, if all are in ISO's form or all are missing."""
        if not any(values):
            return [NO_TIME] * len(values)
        try:
            texts = _as_iso("\n".join(values)).split("\n")
            moments = list(map(datetime.fromisoformat, texts))
            if len(texts) != len(values) or set(map(itemgetter(4), texts)) != {"-"}:
                return None
            is_zoned = all(map(attrgetter("tzinfo"), moments))
            return list(map(datetime.timestamp if is_zoned else self._seconds, moments))
        except (TypeError, ValueError, OverflowError):
            return None

    def settled(self, seconds: float) -> float:
        """An ambiguous time, once the whole log has been read."""
        if len(self._orders) != 1:
            raise InputError("its dates may have the day or the month first: save them as 2024-01-31 10:00:00")
        if _Order.MONTH_FIRST in self._orders:
            return seconds
        moment = _EPOCH + timedelta(seconds=seconds)
        return (moment.replace(month=moment.day, day=moment.month) - _EPOCH).total_seconds()

    def text(self, seconds: float) -> str:
        """ISO 8601. It is marked as UTC only if the log gave the zone of every time."""
        if seconds == NO_TIME:
            return ""
        return (_EPOCH + timedelta(seconds=int(seconds))).isoformat() + ("Z" if self._has_zones else "")

    def _seconds(self, moment: datetime) -> float:
        if moment.tzinfo:
            return moment.timestamp()
        self._has_zones = False
        return (moment - _EPOCH).total_seconds()

    def _read_written(self, text: str) -> float | None:
        found = _WRITTEN.fullmatch(text)
        if found is None:
            return self._read_number(float(text.replace(",", ".")))
        hour = int(found["hour"] or 0)
        if half := found["half"]:
            hour = hour % 12 + 12 * (half.lower() == "pm")
        moment = datetime(*self._date(found), hour, int(found["minute"] or 0), tzinfo=_zone(found))
        return self._seconds(moment) + float((found["second"] or "0").replace(",", "."))

    def _read_number(self, number: float) -> float | None:
        if _SPREADSHEET_EPOCH < number < 100_000:
            self._has_zones = False
            return round((number - _SPREADSHEET_EPOCH) * _SECONDS_PER_DAY, 3)
        in_each_unit = (number / 1000**power for power in range(4))
        return next((seconds for seconds in in_each_unit if _LATEST / 10 < seconds < _LATEST), None)

    def _date(self, found: re.Match[str]) -> tuple[int, int, int]:
        a, b, c = (int(part) if part.isdigit() else _MONTHS.index(part[:3].lower()) + 1 for part in found.group(*"abc"))
        if a > 31:
            return a, b, c
        year = c + 2000 if c < 100 else c
        if found["a"].isalpha() or a == b:
            return year, a, b
        if found["b"].isalpha() or found["mark"] == ".":
            return year, b, a
        if max(a, b) > 12:
            self._orders.add(_Order.DAY_FIRST if a > 12 else _Order.MONTH_FIRST)
            return year, min(a, b), max(a, b)
        self.was_ambiguous = True
        return year, a, b


def _as_iso(text: str) -> str:
    """Snowflake and BigQuery put a space before the zone."""
    return text.replace(" -", "-").replace(" +", "+").replace(" UTC", "Z")


def _zone(found: re.Match[str]) -> timezone | None:
    """An abbreviation such as CST names several zones, so it counts as none."""
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    return UTC if (found["zone"] or "").upper() in ("Z", "UTC", "GMT") else None
