"""CSV with any common separator. The header is the line near the top that has the most known column names."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple

from headwater.base.errors import InputError
from headwater.sources.tabular.table import ExpectedColumns, Fields, Row, TableReader, picker, plain_name, positions

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_LINES = 50
_MAX_FIELD_LENGTH = 2**24
_BROKEN = "skipped: the quotes or the number of fields are wrong"


class _HeaderRow(NamedTuple):
    score: int
    lines: int
    """How many lines come before the data."""
    separator: str
    cells: list[str]
    names: Sequence[str]


class CsvReader(TableReader):
    def __init__(self, stream: IO[str], head: str, expected: ExpectedColumns) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _MAX_FIELD_LENGTH))
        candidates = list(_headers(head, expected))
        if not candidates:
            raise InputError(expected.missing)
        self._header = max(candidates, key=lambda header: (header.score, -header.lines, len(header.cells)))
        self._stream = stream
        super().__init__(self._header.names)

    def rows(self, fields: Fields) -> Iterator[Row]:
        _, skipped, separator, titles, names = self._header
        pick, least, width = picker(names, fields), max(positions(names, fields)) + 1, len(names)
        reader = _reader(islice(self._stream, skipped, None), separator if len(titles) != 1 else _NO_SEPARATOR)
        while True:
            line = skipped + reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                self.faults.add(_BROKEN, line, last=skipped + reader.line_num)
                continue
            if not any(cells) or cells == titles:  # Exports that were joined repeat the header.
                continue
            if len(cells) < least or any(cells[width:]):
                self.faults.add(_BROKEN, line, last=skipped + reader.line_num)
            else:
                cells.append("")
                yield line, pick(cells)


def first_rows(lines: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """The first row, as split by each separator with which it is valid CSV."""
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            yield separator, next(_reader(lines, separator), [])


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _headers(head: str, expected: ExpectedColumns) -> Iterator[_HeaderRow]:
    """The lines near the top that may be the header."""
    lines = io.StringIO(head, newline="").readlines()
    for number in range(min(len(lines), _MAX_TITLE_LINES)):
        for separator, cells in first_rows(lines[number:]):
            if implied := expected.names_for_data(cells):
                yield _HeaderRow(expected.score(implied), number, separator, [], implied)
            elif score := expected.score(names := [plain_name(cell) for cell in cells]):
                yield _HeaderRow(score, number + 1, separator, cells, names)
