"""Opens an export. Its first bytes tell its compression, its format and its encoding."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, cast

from headwater.base.decoding import NotTextError, decode_stream
from headwater.base.errors import InputError, missing_path
from headwater.sources.reading import reason_of
from headwater.sources.tabular.delimited import CsvReader
from headwater.sources.tabular.parquet import ParquetReader
from headwater.sources.tabular.records import JsonReader, is_json
from headwater.sources.tabular.table import ExpectedColumns, TableReader

_HEAD = 2**20
_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BARE_RETURN = re.compile(r"\r(?!\n)")


@contextmanager
def open_table(path: str, expected: ExpectedColumns) -> Iterator[TableReader]:
    """Whatever is wrong with the file, now or while its rows are read, is an `InputError` that names it."""
    if not os.path.exists(path):
        raise missing_path(path)
    try:
        if not os.path.isfile(path):
            raise InputError("it is not a regular file")
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(open(path, "rb"))
            if _peek(stream).startswith(_GZIP):
                stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
            yield _table(stream, expected)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: this gzip file is damaged or cut off") from None
    except OSError as error:
        raise InputError(f"{path}: {reason_of(error)}") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def has_header(path: str, expected: ExpectedColumns) -> bool:
    with suppress(InputError), open_table(path, expected) as table:
        return expected.score(table.columns) > 0
    return False


def _peek(stream: IO[bytes]) -> bytes:
    head = stream.read(_HEAD)
    stream.seek(0)
    return head


def _table(stream: IO[bytes], expected: ExpectedColumns) -> TableReader:
    data = _peek(stream)
    if data.startswith(_PARQUET):
        return ParquetReader(stream, expected)
    if data.startswith(_WORKBOOKS):
        raise InputError("it is a workbook or a zip archive: save it as CSV")
    try:
        text, charset = decode_stream(stream)
    except NotTextError:
        raise InputError("it is not CSV, JSON or Parquet, nor one of those in gzip") from None
    head = data.decode(charset.codec, "replace")
    if not head.strip("\ufeff \t\r\n"):
        raise InputError("it is empty")
    # Splitting lines at `\n` alone is twice as fast.
    text.reconfigure(newline="" if _BARE_RETURN.search(head) else "\n")
    text.read(len(head) - len(head := head.lstrip("\ufeff")))
    table = JsonReader(text, head, expected) if is_json(head) else CsvReader(text, head, expected)
    if charset.is_guess:
        table.faults.encoding = f"{charset.doubt()}: if names look wrong, save it as UTF-8"
    return table
