"""Times, as databases write them and as spreadsheets write them again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any, cast

from headwater.base.errors import InputError

NO_TIME = 0.0

_EPOCH = datetime(1970, 1, 1)
_SECONDS_PER_DAY = 86_400
_SPREADSHEET_EPOCH = 25_569
"""The number that spreadsheets give to 1 January 1970."""
_LATEST = 4e9
_MINUTES = re.compile(r":([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))?")
_YEAR_LAST = re.compile(r"(?:[a-z]+,?\s+)?([0-3]?\d)([-/.\s])\s*\d\d?[-/.,\s]+\d", re.IGNORECASE)
"""A date in digits that starts with its day or its month."""


class _Order(Enum):
    MONTH_FIRST = auto()
    DAY_FIRST = auto()


class TimeParser:
    """Reads the times of one log as seconds. Only its other dates can tell whether `1/2/2024` is in January."""

    def __init__(self, *, is_day_first: bool = False) -> None:
        self._orders = {_Order.DAY_FIRST} if is_day_first else set()
        """Those that the dates so far have shown."""
        self._has_ambiguous = False
        self._has_put_month_first = False
        self._has_zones = True

    @property
    def has_misread(self) -> bool:
        """Whether an ambiguous date was read month first, and a later one has shown that the day is first."""
        return self._has_put_month_first and self._orders == {_Order.DAY_FIRST}

    def read(self, value: object) -> float | None:
        """None if it is not a time."""
        try:
            if isinstance(value, str) and value[4:5] == "-":
                with suppress(ValueError):
                    return self._seconds(datetime.fromisoformat(_as_iso(value)))
            return self._read_written(str(value).strip())
        except (ValueError, OverflowError):
            return None

    def read_iso(self, values: Sequence[Any]) -> list[float] | None:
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

    def check_order(self) -> None:
        """Call it once the whole log has been read."""
        if self._has_ambiguous and len(self._orders) != 1:
            raise InputError("its dates may have the day or the month first: save them as 2024-01-31 10:00:00")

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
        with suppress(ValueError):
            return self._read_number(float(text.replace(",", ".")))
        # dateutil is slow, so it is asked once for each hour of the log.
        past = _MINUTES.search(text)
        hour = _parse(f"{text[: past.start()]}:00{text[past.end() :]}" if past else text)
        if hour is None:
            return None
        if hour.day != hour.month and (date := _YEAR_LAST.match(text)):
            hour = self._in_order_of_log(hour, int(date[1]), date[2])
        return self._seconds(hour) + (int(past[1]) * 60 + float((past[2] or "0").replace(",", ".")) if past else 0)

    def _in_order_of_log(self, moment: datetime, first_number: int, separator: str) -> datetime:
        if moment.day > 12:
            self._orders.add(_Order.DAY_FIRST if first_number == moment.day else _Order.MONTH_FIRST)
            return moment
        self._has_ambiguous = True
        if separator == ".":
            self._orders.add(_Order.DAY_FIRST)
        if _Order.DAY_FIRST in self._orders:
            return moment.replace(month=moment.day, day=moment.month)
        self._has_put_month_first = True
        return moment

    def _read_number(self, number: float) -> float | None:
        if _SPREADSHEET_EPOCH < number < 100_000:
            self._has_zones = False
            return round((number - _SPREADSHEET_EPOCH) * _SECONDS_PER_DAY, 3)
        in_each_unit = (number / 1000**power for power in range(4))
        return next((seconds for seconds in in_each_unit if _LATEST / 10 < seconds < _LATEST), None)


@lru_cache(maxsize=2**15)
def _parse(text: str) -> datetime | None:
    """Takes the month first where it could be either. None unless the text has a whole date."""
    from dateutil.parser import parse

    text = re.sub("(?:GMT|UTC)(?=[-+])", "", text)  # dateutil would reverse the sign, as POSIX does.
    try:
        # It fills a missing part from the default, so two defaults show whether one is missing.
        one, other = (parse(text, default=datetime(n, n, n), tzinfos=_zone) for n in (1, 3))
    except (ValueError, ArithmeticError):
        return None
    return cast(datetime, one) if one == other else None


def _zone(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones, so only an offset counts."""
    return offset


def _as_iso(text: str) -> str:
    """Snowflake and BigQuery put a space before the zone."""
    return text.replace(" -", "-").replace(" +", "+").replace(" UTC", "Z")
