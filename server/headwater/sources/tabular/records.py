"""JSON objects: one on each line, or in an array."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any

import msgspec

from headwater.base.errors import InputError
from headwater.sources.tabular.table import ExpectedColumns, Fields, Row, TableReader, picker, plain_name

_SAMPLE = 200
_BLOCK = 2**20
_LONGEST_VALUE = 2**26
_BETWEEN = re.compile(r"[\s,\]\ufeff]*+")
_OBJECT_LINE = re.compile(r"^\{.*\}[ \t\r]*$", re.MULTILINE)

_Records = Iterator[tuple[int, object]]


def is_json(head: str) -> bool:
    return re.match(r"\s*(?:\{|\[\s*[{\]])", head) is not None or _OBJECT_LINE.search(head[:4096]) is not None


class JsonReader(TableReader):
    def __init__(self, stream: IO[str], head: str, expected: ExpectedColumns) -> None:
        is_array = head.lstrip().startswith("[")
        has_lines = not is_array and _OBJECT_LINE.search(head) is not None
        self.unit = "line" if has_lines else "item"
        records = _lines(stream) if has_lines else _values(stream, is_array)
        sample = list(islice(records, _SAMPLE))
        if len(sample) == 1 and not expected.score(_keys(sample)):
            sample = _unwrapped(sample[0][1])
        if sample and not expected.score(_keys(sample)):
            raise InputError(expected.missing)
        self._records = chain(sample, records)
        super().__init__(_keys(sample))

    def rows(self, fields: Fields) -> Iterator[Row]:
        @lru_cache(maxsize=1024)
        def picker_for(keys: tuple[str, ...]) -> Callable[[list[Any]], tuple[Any, ...]]:
            return picker([plain_name(key) for key in keys], fields)

        for place, record in self._records:
            if not isinstance(record, dict):
                self.faults.add("skipped: not a JSON object", place)
            elif record:
                yield place, picker_for(tuple(record))([*record.values(), None])


def _keys(sample: list[tuple[int, object]]) -> set[str]:
    return {plain_name(key) for _, record in sample if isinstance(record, dict) for key in record}


def _unwrapped(record: object) -> list[tuple[int, object]]:
    """Database clients export `{"rows": [...]}`, with a key of their own."""
    lists = [value for value in record.values() if isinstance(value, list)] if isinstance(record, dict) else []
    return list(enumerate(lists[0] if len(lists) == 1 else [record], 1))


def _lines(stream: IO[str]) -> _Records:
    decode = msgspec.json.Decoder().decode
    for number, line in enumerate(stream, 1):
        try:
            record = decode(line)
        except (msgspec.DecodeError, RecursionError):
            if not line.strip():
                continue
            record = _leniently(line)
        yield number, record


def _leniently(line: str) -> object:
    """Accepts `NaN`, raw tabs, a comma at the end, and the byte order mark of a concatenated file."""
    with suppress(ValueError, RecursionError):
        return json.loads(line.strip("\ufeff, \t\r\n"), strict=False)
    return None


def _values(stream: IO[str], is_array: bool) -> _Records:
    decode = json.JSONDecoder(strict=False).raw_decode
    text, number = stream.read(_BLOCK), 1
    start = text.index("[") + 1 if is_array else 0
    while True:
        gap = _BETWEEN.match(text, start)
        start = gap.end() if gap else start
        try:
            value, start = decode(text, start)
        except (ValueError, RecursionError):
            rest = text[start:]
            more = stream.read(max(_BLOCK, len(rest))) if len(rest) < _LONGEST_VALUE else ""
            if not more and rest:
                raise InputError(f"item {number} is not valid JSON") from None
            if not more:
                return
            text, start = rest + more, 0
        else:
            yield number, value
            number += 1
