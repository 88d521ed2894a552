"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from itertools import repeat
from typing import IO, Any

from headwater.base import extras
from headwater.base.errors import InputError
from headwater.sources.tabular.table import ExpectedColumns, Fields, Row, TableReader, plain_name, positions

_BATCH = 4096
_DAMAGED = "it is damaged, or is not a Parquet file"


class ParquetReader(TableReader):
    unit = "row"

    def __init__(self, stream: IO[bytes], expected: ExpectedColumns) -> None:
        extras.require("pyarrow", "parquet", "reading Parquet")
        from pyarrow import ArrowException, parquet

        try:
            self._file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (ArrowException, OSError):
            raise InputError(_DAMAGED) from None
        self._names = [plain_name(name) for name in self._file.schema_arrow.names]
        if not expected.score(self._names):
            raise InputError(expected.missing)
        super().__init__(self._names)

    def rows(self, fields: Fields) -> Iterator[Row]:
        from pyarrow import ArrowException

        titles = self._file.schema_arrow.names
        chosen = [titles[position] if position >= 0 else "" for position in positions(self._names, fields)]
        first = 1
        try:
            for batch in self._file.iter_batches(_BATCH, columns=sorted(set(chosen) - {""}), use_threads=False):
                columns = [_values(batch.column(title)) if title else repeat(None) for title in chosen]
                yield from enumerate(zip(*columns, strict=False), first)
                first += batch.num_rows
        except (ArrowException, OSError):
            raise InputError(_DAMAGED) from None


def _values(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):
        # As text, nanoseconds need no pandas, and zones no database of them. The values are in UTC.
        texts = column.cast(pyarrow.timestamp(column.type.unit)).cast(pyarrow.string()).to_pylist()
        return [text and f"{text}Z" for text in texts] if column.type.tz else list(texts)
    is_binary = pyarrow.types.is_binary(column.type) or pyarrow.types.is_large_binary(column.type)
    return list((column.cast(pyarrow.large_string()) if is_binary else column).to_pylist())
