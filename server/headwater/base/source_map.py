"""Maps positions in rendered SQL to the text that the user wrote, and back."""

from bisect import bisect_right
from enum import IntEnum
from operator import attrgetter

from msgspec import Struct

from headwater.base.lines import Span


class Origin(IntEnum):
    """How a piece of rendered SQL came from its source."""

    COPIED = 0
    """Character for character."""
    ARGUMENT = 1
    """Character for character, from inside a template tag: a string given to a macro."""
    GENERATED = 2
    """Made by the source span as a whole: a macro call, a variable or a rewrite."""


class Segment(Struct, frozen=True, array_like=True, gc=False):
    """A piece of rendered SQL. It ends where the next one starts."""

    start: int
    source_start: int
    source_end: int
    origin: Origin


_START = attrgetter("start")
_GENERATED = Origin.GENERATED


class SourceMap(Struct, frozen=True, array_like=True, gc=False):
    """Segments in the order of the rendered SQL, from offset 0. With none, the SQL is the source."""

    segments: tuple[Segment, ...] = ()

    def to_source(self, start: int, end: int) -> Span:
        if not self.segments:
            return start, end
        segments, place = self.segments, self._place_of(start)
        low = project(segments[place], start, end)
        if place + 1 == len(segments) or end <= segments[place + 1].start:
            return low
        high = project(self._segment_at(max(start, end - 1)), start, end)
        # A span that crosses two iterations of a loop can end, in the source, before it starts.
        return min(low[0], high[0]), max(low[1], high[1])

    def to_rendered(self, offset: int) -> list[Span]:
        """Each place that the source at `offset` became: a point if it was copied, else all that it generated."""
        if not self.segments:
            return [(offset, offset)]
        copied, generated = [], []
        for segment, following in zip(self.segments, [*self.segments[1:], None], strict=True):
            if not segment.source_start <= offset <= segment.source_end:
                continue
            if segment.origin is not Origin.GENERATED:
                point = segment.start + offset - segment.source_start
                copied.append((point, point))
            else:
                generated.append((segment.start, following.start if following else _END_OF_TEXT))
        return copied + generated

    def origin(self, start: int, end: int) -> Origin:
        """How a rendered span came about. One that crosses segments counts as generated."""
        if not self.segments:
            return Origin.COPIED
        first = self._segment_at(start)
        return first.origin if first is self._segment_at(max(start, end - 1)) else Origin.GENERATED

    def segments_over(self, start: int, end: int) -> tuple[Segment, ...]:
        return self.segments[self._place_of(start) : self._place_of(max(start, end - 1)) + 1]

    def _segment_at(self, offset: int) -> Segment:
        return self.segments[self._place_of(offset)]

    def _place_of(self, offset: int) -> int:
        return max(bisect_right(self.segments, offset, key=_START) - 1, 0)


_END_OF_TEXT = 2**62


def project(segment: Segment, start: int, end: int) -> Span:
    """Where in the source a span lies, as far as one segment has it."""
    if segment.origin is _GENERATED:
        return segment.source_start, segment.source_end
    shift = segment.source_start - segment.start
    low = min(max(start + shift, segment.source_start), segment.source_end)
    return low, max(low, min(end + shift, segment.source_end))
