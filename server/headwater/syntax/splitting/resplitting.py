"""Splits an edited text from the pieces that it had before, by looking only around the edit."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import itemgetter

from headwater.base.lines import Span
from headwater.syntax.splitting.splitter import Scanner

_MARGIN = 3
"""How many unchanged pieces on each side of an edit are split again. They must come out as they were."""
_LONGEST_STEP = 32_000


class Resplitter:
    """Remembers the last text. Its answers are always those of `split`."""

    def __init__(self) -> None:
        self._sql = self._dialect = ""
        self._spans: list[Span] = []
        """Empty where an edit might change a piece far from it."""

    def split(self, sql: str, dialect: str) -> list[Span]:
        spans = self._around_edit(sql) if self._spans and dialect == self._dialect else None
        is_local = True
        if spans is None:
            scanner = Scanner(sql, dialect)
            spans, is_local = list(scanner.pieces()), scanner.is_local
        self._sql, self._dialect, self._spans = sql, dialect, spans if is_local else []
        return spans

    def _around_edit(self, sql: str) -> list[Span] | None:
        old, spans = self._sql, self._spans
        head, tail = common_ends(old, sql)
        if 2 * (head + tail) < len(sql):
            return None
        shift = len(sql) - len(old)
        first = bisect_left(spans, head, key=itemgetter(1)) - _MARGIN
        stop = bisect_right(spans, len(old) - tail, key=itemgetter(0)) + _MARGIN
        before, after = spans[first : first + 1] if first > 0 else [], spans[stop - _MARGIN : stop]
        start = before[0][0] if before else 0
        # Some patterns look as far as the end of their line.
        if before and sql.find("\n", start, head) < 0:
            return None
        end = sql.find("\n", spans[stop][1] + shift) + 1 if stop < len(spans) else 0
        window = sql[start : end or len(sql)]
        # An opening brace starts a search for a template's tag, which goes on to the next brace.
        if any(brace in text for text in (window, old[head : len(old) - tail]) for brace in "{}"):
            return None
        scanner = Scanner(window, self._dialect)
        found = [(low + start, high + start) for low, high in scanner.pieces()]
        if not scanner.is_local or found[: len(before)] != before:
            return None
        if not end:
            return spans[: max(first, 0)] + found
        moved = [(low + shift, high + shift) for low, high in after]
        count = bisect_left(found, moved[0])
        if found[count : count + _MARGIN] != moved:
            return None
        later = [(low + shift, high + shift) for low, high in spans[stop - _MARGIN :]]
        return spans[: max(first, 0)] + found[:count] + later


def common_ends(one: str, other: str) -> tuple[int, int]:
    """How many characters two texts share at their starts, and how many more at their ends."""
    shorter = min(len(one), len(other))
    head = _shared(shorter, lambda low, high: one[low:high] == other[low:high])
    return head, _shared(shorter - head, lambda low, high: one[-high : -low or None] == other[-high : -low or None])


def _shared(most: int, agree: Callable[[int, int], bool]) -> int:
    low, high = 0, most
    while low < high:
        middle = min((low + high + 1) // 2, low + _LONGEST_STEP)
        low, high = (middle, high) if agree(low, middle) else (low, middle - 1)
    return low
