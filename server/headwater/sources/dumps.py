"""Streams a large file and drops its rows of data, so that a dump gives its definitions in bounded memory.

What stays keeps its line and column.
"""

import io
import os
import re
from collections.abc import Iterable, Iterator

from headwater.base.decoding import NotTextError, decode_stream
from headwater.base.patterns import lazy_pattern
from headwater.sources.reading import BINARY, LARGE_FILE, MAX_TEXT, MEGABYTE, TOO_LONG, Content, reason_of, refused

_BLOCK = MEGABYTE
_LOOKAHEAD = 2**16
_MAX_LINES = 50_000_000

_HEAD = r"[^;'()]{1,400}"
_COLUMNS = r"\([^;'()]{1,60000}+\)\s*+(?:OVERRIDING \w+ VALUE\s*+)?"
_INSERT = rf"(?:INSERT|REPLACE)\s(?:{_HEAD}+{_COLUMNS}|{_HEAD})VALUES\s*+\("
_COPY = r"COPY\s[^;\n]{1,60000}?\sFROM\s+stdin\b[^;\n]{0,400};"
_DATA_START = lazy_pattern(rf"(?:\n|; *+)(?:(?P<insert>{_INSERT})|{_COPY})", re.IGNORECASE)
_COPY_END = lazy_pattern(r"\n(?=\\\.)")
# A run of INSERTs ends at a comment, or at a statement of another kind.
_OTHER_LINE = rf"(?<=\n)(?=[a-z\\]|--|/\*)(?!{_INSERT}|(?:VALUES|GO|ON|RETURNING)\b)"
_OTHER_VERB = r"(?:CREATE|ALTER|DROP)\s"
_OTHER_AFTER_END = rf"(?<=;)(?=[ \t]*+(?:(?:SELECT|WITH|UPDATE|DELETE|MERGE|COMMENT|SET|USE)\s|(?!{_INSERT})INSERT\s))"
_INSERTS_END = lazy_pattern(rf"[\n;](?:{_OTHER_LINE}|(?=[ \t]*+{_OTHER_VERB})|{_OTHER_AFTER_END})", re.IGNORECASE)
ROWS_SKIPPED = f"this file is larger than {LARGE_FILE // MEGABYTE} MB, so its rows of data were skipped"


def read_large_file(path: bytes, encoding: str | None = None) -> Content:
    try:
        with open(os.fsdecode(path), "rb") as file:
            text, charset = decode_stream(file, encoding)
            kept = without_rows(iter(lambda: text.read(_BLOCK), ""))
            return Content(kept.text, kept.warning, charset.doubt(kept.text))
    except OSError as error:
        return refused(reason_of(error))
    except NotTextError:
        return BINARY


def without_rows(blocks: Iterable[str]) -> Content:
    rows = _RowFilter()
    for window, limit in _windows(blocks):
        rows.feed(window, limit)
        if rows.kept_size > MAX_TEXT:
            return TOO_LONG
        if rows.dropped_lines > _MAX_LINES:
            return refused(f"it has more than {_MAX_LINES:,} lines")
    return Content(rows.kept.getvalue()[1:], ROWS_SKIPPED if rows.has_dropped else "")


def _windows(blocks: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Overlapping stretches of text, each with the offset at which the next starts."""
    # The line end in front lets the first line match as any other does.
    rest, is_first = "\n", True
    for block in blocks:
        window = rest + (block.lstrip("\ufeff") if is_first else block)
        limit, is_first = max(len(window) - _LOOKAHEAD, 0), False
        yield window, limit
        rest = window[limit:]
    yield rest, len(rest)


class _RowFilter:
    def __init__(self) -> None:
        self.kept = io.StringIO(newline="")
        self.kept_size = 0
        self.dropped_lines = 0
        self.has_dropped = False
        self._data_end: re.Pattern[str] | None = None
        """What ends the data that is being dropped. None while SQL is being kept."""
        self._position = 0
        self._quotes = 0
        self._escaped_quotes = 0
        self._open_escape = ""
        self._dropped_columns = 0

    def feed(self, window: str, limit: int) -> None:
        while self._position < limit:
            if self._data_end:
                self._drop_data(window, limit, self._data_end)
            else:
                self._keep_sql(window, limit)
        self._position -= limit

    def _keep_sql(self, window: str, limit: int) -> None:
        match = _DATA_START.search(window, self._position)
        end = limit
        if match and match.start() < limit:
            end = match.start("insert") if match["insert"] else match.end()
            self._data_end = _INSERTS_END if match["insert"] else _COPY_END
            self._quotes = self._escaped_quotes = self._dropped_columns = 0
            self.has_dropped = True
        self._keep(window[self._position : end])
        self._position = end

    def _drop_data(self, window: str, limit: int, data_end: re.Pattern[str]) -> None:
        match = data_end.search(window, self._position)
        if not match or match.start() >= limit:
            self._drop(window, limit)
            return
        self._drop(window, match.end())
        # Only some databases escape a quote with a backslash.
        is_in_string = self._quotes % 2 and (self._quotes - self._escaped_quotes) % 2
        if data_end is _COPY_END or not is_in_string:
            self._data_end = None
            # The rest of a line that is too long to pad keeps its line but not its columns.
            self._keep(" " * min(self._dropped_columns, _LOOKAHEAD))

    def _keep(self, text: str) -> None:
        self.kept_size += self.kept.write(text)

    def _drop(self, window: str, end: int) -> None:
        data = window[self._position : end]
        lines = data.count("\n")
        self.kept.write("\n" * lines)
        self.dropped_lines += lines
        self._dropped_columns = len(data) - data.rfind("\n") - 1 if lines else self._dropped_columns + len(data)
        self._quotes += data.count("'")
        if self._open_escape or "\\" in data:
            escapes = (self._open_escape + data).replace("\\\\", "")
            self._escaped_quotes += escapes.count("\\'")
            self._open_escape = "\\" if escapes.endswith("\\") else ""
        self._position = end
