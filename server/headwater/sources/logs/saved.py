"""A saved log: the distinct statements of a query log, without literals, in JSON."""

import re
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from headwater.base.errors import InputError
from headwater.base.lines import Span
from headwater.base.source_map import Origin, Segment, SourceMap
from headwater.dialects.marks import DIALECT_ORDER
from headwater.dialects.table import DIALECTS

FORMAT = "headwater-query-log"
FORMAT_VERSION = 1

_MARK = re.compile(rf'"format"\s*:\s*"{FORMAT}"')
_SQL_STRING = re.compile(r'"sql"\s*:\s*"((?:[^"\\]++|\\.|(?!))*+)"')
_ESCAPE = re.compile(r"\\ud[89ab]..\\u....|\\u....|\\.", re.IGNORECASE)
_NOT_SAVED = "this is not a saved query log: make one with `headwater lineage LOG --save FILE`"


class LoggedRun(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    sql: Annotated[str, Meta(min_length=1)]
    name: Annotated[str, Meta(min_length=1)]
    count: Annotated[int, Meta(gt=0)]
    last_seen: str = ""
    database: str = ""
    search_path: tuple[str, ...] = ()


class SavedLog(Struct, frozen=True, forbid_unknown_fields=True):
    format: str
    version: int
    dialect: str
    scripts: tuple[tuple[LoggedRun, ...], ...]
    """The statements of one script share temporary tables."""

    @property
    def runs(self) -> list[LoggedRun]:
        return [run for script in self.scripts for run in script]


class _Versioned(Struct):
    version: int


def is_saved_log(text: str) -> bool:
    return _MARK.search(text) is not None


def dialect_in(text: str) -> str:
    """Without decoding it. Any will do for a damaged one, which has no SQL."""
    found = re.search(r'"dialect"\s*:\s*"(\w+)"', text)
    return found[1] if found and found[1] in DIALECTS else DIALECT_ORDER[0]


def encode(log: SavedLog) -> bytes:
    return msgspec.json.format(msgspec.json.encode(log), indent=2) + b"\n"


def decode(text: str) -> SavedLog:
    """Raises `InputError`, which does not name the file."""
    if not is_saved_log(text):
        raise InputError(_NOT_SAVED)
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != FORMAT_VERSION:
            raise InputError(f"this saved log has version {version}, and this Headwater reads {FORMAT_VERSION}")
        log = msgspec.json.decode(text, type=SavedLog)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"this saved log is damaged: {error}") from None
    if log.dialect not in DIALECTS or len(_SQL_STRING.findall(text)) != len(log.runs):
        raise InputError("this saved log is damaged: save it again")
    return log


def source_map(text: str, spans: tuple[Span, ...]) -> SourceMap:
    """From each statement's span in the SQL to its string in the JSON."""
    strings = zip(spans, _SQL_STRING.finditer(text), strict=True)
    return SourceMap(tuple(segment for span, found in strings for segment in _segments(text, span[0], *found.span(1))))


def _segments(text: str, start: int, source_start: int, source_end: int) -> Iterator[Segment]:
    for escape in _ESCAPE.finditer(text, source_start, source_end):
        if escape.start() > source_start:
            yield Segment(start, source_start, escape.start(), Origin.COPIED)
        start += escape.start() - source_start
        yield Segment(start, *escape.span(), Origin.GENERATED)
        start, source_start = start + 1, escape.end()
    yield Segment(start, source_start, source_end, Origin.COPIED)
