"""CSV with any common separator. A broken row costs no other, though its quote may run on into them."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple

from headwater.base.errors import InputError
from headwater.sources.tabular.table import Expected, Fields, Row, TableReader, picker, plain_name, positions

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MAX_TITLE_LINES = 50
_BLOCK = 2**16
"""Small enough to stay in the processor's cache."""
_LONGEST_ROW = 2**24
_BROKEN = "skipped: the quotes or the number of fields are wrong"


class _HeaderRow(NamedTuple):
    score: int
    lines: int
    """How many lines come before the data."""
    separator: str
    cells: list[str]
    names: Sequence[str]


class Delimited(TableReader):
    def __init__(self, stream: IO[str], head: str, expected: Expected) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
        candidates = [header for separator in _SEPARATORS for header in _headers(head, separator, expected)]
        if not candidates:
            raise InputError(expected.missing)
        self._header = max(candidates, key=lambda header: (header.score, -header.lines, len(header.cells)))
        self._stream = stream
        super().__init__(self._header.names)

    def rows(self, fields: Fields) -> Iterator[Row]:
        header = self._header
        pick, width, titles = picker(header.names, fields), len(header.names), header.cells
        least = max(positions(header.names, fields)) + 1
        for line, cells in self._records(range(least, width + 1)):
            if cells != titles:  # Exports that were joined repeat it.
                cells.append("")
                yield line, pick(cells)

    def _records(self, widths: range) -> Iterator[tuple[int, list[str]]]:
        """Reads a block of lines at a time, so that it can go back to the second line of a broken row."""
        header = self._header
        separator = header.separator if len(header.cells) != 1 else _NO_SEPARATOR
        first = 1 + sum(1 for _ in islice(self._stream, header.lines))
        lines: list[str] = []
        excused = 0  # The lines up to this one may be the remains of a row that has been counted.
        while True:
            more = self._stream.readlines(max(_BLOCK, sum(map(len, lines))))
            lines += more
            start = 0
            while start < len(lines):
                reader, base = _reader(islice(lines, start, None), separator), start
                with suppress(csv.Error):
                    for cells in reader:
                        if any(cells):
                            if len(cells) not in widths and not _is_padded(cells, widths):
                                break
                            yield first + start, cells
                        start = base + reader.line_num
                end = base + reader.line_num
                if start == len(lines) or (more and end == len(lines) and _may_go_on(lines[start:])):
                    break
                if first + start > excused and lines[start].strip():
                    self.faults.add(_BROKEN, first + start)
                    excused = first + end - 1
                start += 1
            if not more:
                return
            first += start
            del lines[:start]


def _reader(lines: Iterator[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _is_padded(cells: list[str], widths: range) -> bool:
    return len(cells) >= widths.stop and not any(cells[widths.stop - 1 :])


def _may_go_on(lines: list[str]) -> bool:
    return sum(map(len, lines)) < _LONGEST_ROW


def _headers(head: str, separator: str, expected: Expected) -> Iterator[_HeaderRow]:
    """The lines near the top that may be the header."""
    lines = io.StringIO(head, newline="").readlines()
    for number in range(min(len(lines), _MAX_TITLE_LINES)):
        try:
            cells = next(_reader(islice(lines, number, None), separator), [])
        except csv.Error:
            continue
        if implied := expected.names_for_data(cells):
            yield _HeaderRow(expected.score(implied), number, separator, [], implied)
        elif score := expected.score(names := [plain_name(cell) for cell in cells]):
            yield _HeaderRow(score, number + 1, separator, cells, names)
