"""The rows of `INSERT … VALUES`, passed over by pattern. Seed scripts and dumps hold little else."""

import re
from functools import cache

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.syntax import quoting

ROWS_HEAD = lazy_pattern(r"(?:INSERT|REPLACE)\s[^;'()]{1,300}?(?:\([^;'()]{1,8000}+\)\s*+)?\bVALUES\b", re.IGNORECASE)
"""An `INSERT` up to its rows."""

FEWEST_CHARACTERS = 500
"""A shorter text is not worth a search for repeated rows."""
_DEEPEST_BRACKET = 4
_REPEATS_BEFORE_PATTERN = 50
"""A pattern made from one row finds its like several times faster, but takes long to compile."""
_LONGEST_PATTERN = 1000
_MAX_PATTERNS = 100
_GAP = lazy_pattern(r"[\s;]*+")


class _RowPatterns:
    def __init__(self, dialect: Dialect) -> None:
        string = quoting.string_pattern(dialect, one_line=True)
        plain = rf"""[^'"`\[()$;/#-]++|{string}|\[\w++\]|-(?!-)|/(?!\*)"""
        row = "(?!)"
        for _ in range(_DEEPEST_BRACKET):
            row = rf"\((?!\s*+(?i:SELECT|WITH)\b)(?:{plain}|{row}|(?!))*+\)"
        self.first_row = re.compile(rf"\s*+({row})")
        self.next_row = re.compile(rf"\s*+,\s*+({row})")
        self.rows = re.compile(rf"\s*+{row}(?:\s*+,\s*+{row}|(?!))*+")
        self._likes: dict[str, re.Pattern[str]] = {}
        """By the skeleton of its rows, each pattern that has proved worth making."""
        # Blobs are long, and a class of ASCII characters is several times quicker than `\w`.
        self._value = rf"N?(?:{string})|(?<![\w@.:])-?\d[0-9A-Fa-fx]*+[\w.]*+|\b(?i:NULL|TRUE|FALSE)\b"
        self.literal = re.compile(rf"{self._value}|\s++")

    def like(self, skeleton: str, row: str, *, may_make: bool) -> re.Pattern[str] | None:
        if may_make and skeleton not in self._likes and len(row) < _LONGEST_PATTERN:
            if len(self._likes) >= _MAX_PATTERNS:
                self._likes.clear()
            self._likes[skeleton] = self._next_row_like(row)
        return self._likes.get(skeleton)

    def _next_row_like(self, row: str) -> re.Pattern[str]:
        """Like `next_row`, for only those that are this one with other literals between its commas and spaces."""
        parts: list[str] = []
        done = 0
        for literal in self.literal.finditer(row):
            start, end = literal.span()
            if row[start - 1] in "(, " and row[end] in "), " and not literal[0].isspace():
                parts += re.escape(row[done:start]), f"(?>{self._value})"
                done = end
        return re.compile(rf"\s*+,\s*+({''.join(parts)}{re.escape(row[done:])})")


_patterns = cache(_RowPatterns)


def _rows_end(text: str, start: int, end: int, dialect: Dialect) -> int:
    """The end of the rows at `start` that hold no subquery, comment or unusual quote."""
    rows = _patterns(dialect).rows.match(text, start, end)
    return rows.end() if rows else start


def repeated_inserts(text: str, start: int, end: int, dialect: Dialect) -> list[int]:
    """Where each of the `INSERT`s at `start` begins that have one head. All but the last hold only plain rows."""
    head, starts = ROWS_HEAD.match(text, start, end), [start]
    while head:
        stop = _rows_end(text, starts[-1] + len(head[0]), end, dialect)
        gap = _GAP.match(text, stop, end)
        if not gap or text.find("@", starts[-1], stop) >= 0 or not text.startswith(head[0], gap.end(), end):
            break
        starts.append(gap.end())
    return starts


def repeated_rows(text: str, start: int, end: int, dialect: Dialect) -> list[Span]:
    """The rows at `start` that differ from an earlier one only in literals, with their commas.

    The last row is never among them, since it shows where the statement ends.
    """
    patterns = _patterns(dialect)
    row = patterns.first_row.match(text, start, end)
    seen = set()
    spans: list[Span] = []
    like, skeleton, repeats = None, "", 0
    while row:
        following = (like and like.match(text, row.end(), end)) or patterns.next_row.match(text, row.end(), end)
        if not following:
            break
        if row.re is not like and (skeleton := patterns.literal.sub("", row[1])) not in seen:
            seen.add(skeleton)
        else:
            is_joined = spans and spans[-1][1] == row.start()
            spans.append((spans.pop()[0] if is_joined else row.start(), row.end()))
            repeats += 1
            if like is None:
                like = patterns.like(skeleton, row[1], may_make=repeats >= _REPEATS_BEFORE_PATTERN)
        row = following
    return spans
