"""Builds SQL piece by piece, remembering where each piece came from."""

from typing import NamedTuple

from msgspec.structs import replace

from headwater.base.source_map import Origin, Segment, SourceMap, project
from headwater.model.files import Included

MAX_SQL_LENGTH = 10_000_000
"""The most characters that expanding a file may add to it."""


class ExpansionLimitError(Exception):
    """Expansion went past a limit. The message says which."""


class MappedSql(NamedTuple):
    sql: str
    source_map: SourceMap = SourceMap()

    def after(self, earlier: SourceMap) -> "MappedSql":
        """The same SQL, mapped on through the step that made its source."""
        if not earlier.segments:
            return self
        if not self.source_map.segments:
            return MappedSql(self.sql, earlier)
        segments: list[Segment] = []
        for segment in self.source_map.segments:
            if segment.origin is Origin.GENERATED:
                span = earlier.to_source(segment.source_start, segment.source_end)
                segments.append(Segment(segment.start, *span, Origin.GENERATED))
            else:
                segments += _split_copy(segment, earlier)
        return MappedSql(self.sql, SourceMap(tuple(segments)))

    def included_after(self, earlier: Included) -> Included:
        return replace(earlier, source_map=self.after(earlier.source_map).source_map) if earlier.files else earlier


def _split_copy(copy: Segment, earlier: SourceMap) -> list[Segment]:
    """One segment for each of the earlier step's that a copy covers."""
    covered = earlier.segments_over(copy.source_start, copy.source_end)
    edges = [copy.source_start, *[each.start for each in covered[1:]], copy.source_end]
    shift, origin = copy.start - copy.source_start, copy.origin
    return [
        Segment(low + shift, *project(below, low, high), below.origin if below.origin > origin else origin)
        for low, high, below in zip(edges, edges[1:], covered, strict=False)
    ]


class SqlBuilder:
    """Collects the pieces of one rendering of `source`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._pieces: list[str] = []
        self._segments: list[Segment] = []
        self.length = 0

    def copy(self, start: int, end: int) -> None:
        self.add(self._source[start:end], start, end, Origin.COPIED)

    def add(self, sql: str, start: int, end: int, origin: Origin = Origin.GENERATED) -> None:
        if not sql:
            return
        self._segments.append(Segment(self.length, start, end, origin))
        self._pieces.append(sql)
        self.length += len(sql)
        if self.length > len(self._source) + MAX_SQL_LENGTH:
            raise ExpansionLimitError(f"it expands by more than {MAX_SQL_LENGTH:,} characters")

    def extend(self, mapped: MappedSql) -> None:
        """Adds SQL that is already mapped to the source."""
        segments = mapped.source_map.segments
        ends = [*(segment.start for segment in segments[1:]), len(mapped.sql)]
        for segment, end in zip(segments, ends, strict=False):
            self.add(mapped.sql[segment.start : end], segment.source_start, segment.source_end, segment.origin)

    def finish(self) -> MappedSql:
        return MappedSql("".join(self._pieces), SourceMap(tuple(self._segments)))
