"""What all the formats share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any

from headwater.base.errors import InputError

Fields = Sequence[Sequence[str]]
"""The values that a reader wants, each with the plain names that its column may have, best first."""

Row = tuple[int, tuple[Any, ...]]
"""Its line, or its number in a format without lines, and a value for each field. A missing one is empty or None."""

_MAX_PLACES = 5


@lru_cache(maxsize=4096)
def plain_name(header: str) -> str:
    """`QUERY_TEXT`, `queryText` and `Query Text` are one name."""
    return re.sub(r"[\W_]+", "", header).lower()


@dataclass(frozen=True)
class ExpectedColumns:
    """The columns by which a header is recognised."""

    fields: Fields
    required: Fields
    missing: str
    """What to say of a file that has no such header."""
    names_for_data: Callable[[list[str]], Sequence[str] | None] = lambda _: None
    """The names of the columns, given the first row of a format that has no header."""

    def score(self, names: Collection[str]) -> int:
        """How many fields these columns supply, or 0 if a required one is missing."""
        is_enough = all(any(name in names for name in field) for field in self.required)
        return sum(any(name in names for name in field) for field in self.fields) if is_enough else 0


class BadRows:
    """Counts the rows that had each fault. No value of a row is kept."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[int, list[tuple[int, int]]]] = {}
        self.encoding = ""
        """A sentence, if the encoding of the file was guessed."""

    def add(self, fault: str, place: int, times: int = 1, last: int = 0) -> None:
        """`fault` completes a sentence that starts "3 rows". `last` is the last line of a row that has several."""
        count, places = self._found.get(fault, (0, []))
        self._found[fault] = count + times, sorted([*places, (place, max(place, last))])[: _MAX_PLACES + 1]

    def messages(self, unit: str) -> list[tuple[int, str]]:
        """For each fault, its first place and a sentence."""
        messages = []
        for fault, (count, places) in self._found.items():
            ranges = [f"{first}-{last}" if last > first else str(first) for first, last in places[:_MAX_PLACES]]
            listed = ", ".join(ranges) + (", …" if len(places) > _MAX_PLACES else "")
            where = f"{unit}{'' if listed.isdigit() else 's'} {listed}"
            messages.append((places[0][0], f"{count:,} row{'' if count == 1 else 's'} {fault} ({where})"))
        return sorted(messages)


class TableReader(ABC):
    unit = "line"
    """What the number of a row counts, in messages."""

    def __init__(self, columns: Collection[str]) -> None:
        self.columns = columns
        """Their plain names."""
        self.faults = BadRows()

    @abstractmethod
    def rows(self, fields: Fields) -> Iterator[Row]:
        """Streams the rows, once. Empty ones are passed over, and bad ones go to `faults`."""


def positions(names: Sequence[str], fields: Fields) -> list[int]:
    """Where each field is among the columns, or -1."""
    chosen = [next((name for name in field if name in names), None) for field in fields]
    if twice := next((name for name in chosen if name and names.count(name) > 1), None):
        raise InputError(f'it has two columns called "{twice}": remove one')
    return [names.index(name) if name else -1 for name in chosen]


def picker(names: Sequence[str], fields: Fields) -> Callable[[list[Any]], tuple[Any, ...]]:
    """Takes two or more fields from a row's values, which must end with an extra, empty one."""
    return itemgetter(*positions(names, fields))


def text_of(value: object) -> str:
    """A cell as text. Exports spell a missing value in several ways."""
    text = "" if value is None else str(value).strip()
    return "" if text in ("NULL", "null", "\\N") else text
