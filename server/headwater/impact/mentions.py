"""Finds a column beside its table in a file of any language."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from headwater.base.lines import Span
from headwater.model.files import Location, SourceFile

_FRAME_LIBRARY = re.compile(r"spark|pandas|polars|bigquery|awsglue|awswrangler|\bibis\b|\bdask\b")
_OPENS_NAME = re.compile(r"""[(,=]\s*+\[?f?\\?["'](?:[\w{}-]++[.:]|(?!))*+\Z""")
"""Not as a subscript."""
_CLOSES_NAME = re.compile(r"""\\?["'](?!\s*+:)""")


class SearchTerms(NamedTuple):
    subject: str
    """The full name of a column or a relation."""
    tables: frozenset[str]
    """In lower case, without qualifiers: its relation, and those that pass it on by `*`."""
    column: str
    """In lower case. Empty for a relation."""

    @classmethod
    def of(cls, subject: str, relations: Iterable[str], column: str) -> "SearchTerms":
        return cls(
            subject, frozenset(filter(None, (_lowered(r.rpartition(".")[2]) for r in relations))), _lowered(column)
        )


class Mention(NamedTuple):
    file: SourceFile
    location: Location
    detail: str
    distance: int = 0
    """How many characters lie between the two names."""


def mention_in(file: SourceFile, terms: SearchTerms) -> Mention | None:
    """The column's name that is nearest to a table's. No line is quoted, as its secrets could not be masked."""
    lowered = _lowered(file.text)
    tables = sorted(span for table in terms.tables for span in _spans(table, lowered))
    if not tables:
        return None
    if not terms.column:
        table = next(_outside_sql(file, tables), None)
        return table and Mention(file, Location(file.path, *table), f'not analysed: names "{file.text[slice(*table)]}"')
    pairs = (
        (abs(column[0] - table[0]), column, table)
        for column in _outside_sql(file, _spans(terms.column, lowered))
        for table in _around(tables, column)
        if table != column
    )
    if (nearest := min(pairs, default=None)) is None:
        return _named_for_frame(file, lowered, tables)
    distance, column, table = nearest
    detail = f'not analysed: names "{file.text[slice(*table)]}" and "{file.text[slice(*column)]}"'
    return Mention(file, Location(file.path, *column), detail, distance)


def may_make_frames(path: str) -> bool:
    """Whether a file may use all of a table's columns by naming only the table."""
    return path.endswith((".py", ".ipynb"))


def _named_for_frame(file: SourceFile, lowered: str, tables: Iterable[Span]) -> Mention | None:
    """A string that is only a table's name, in a program that works with data frames."""
    if not (may_make_frames(file.path) and _FRAME_LIBRARY.search(lowered)):
        return None
    for start, end in _outside_sql(file, tables):
        if _OPENS_NAME.search(lowered, max(start - 200, 0), start) and _CLOSES_NAME.match(lowered, end):
            detail = f'data-frame code is not traced, and names "{file.text[start:end]}"'
            return Mention(file, Location(file.path, start, end), detail, len(lowered))
    return None


def _outside_sql(file: SourceFile, words: Iterable[Span]) -> Iterator[Span]:
    return (word for word in words if not any(start <= word[0] < end for start, end in file.sql_spans or ()))


def _lowered(text: str) -> str:
    """As long as the text. Only the dotted capital I becomes two characters in lower case."""
    return text.replace("İ", "i").lower()


def _spans(word: str, lowered: str) -> list[Span]:
    """The word comes first in the pattern, which makes the search far faster. In a string, it may follow `\\n`."""
    patterns = (rf"{each}(?!\w)(?:(?<!\w{each})|(?<=\\[nrt]{each}))" for each in map(re.escape, _spellings(word)))
    return [match.span() for pattern in patterns for match in re.finditer(pattern, lowered)]


def _spellings(word: str) -> set[str]:
    """An accent may be a character of its own, or be escaped as in JSON."""
    return {word, normalize("NFC", word), normalize("NFD", word), json.dumps(word)[1:-1]}


def _around(spans: list[Span], place: Span) -> list[Span]:
    after = bisect_left(spans, place)
    return spans[max(after - 1, 0) : after + 2]
