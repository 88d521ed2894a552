"""The rows of `INSERT … VALUES`, passed over by pattern. Seed scripts and dumps hold little else."""

import re
from functools import cache

from headwater.base.lines import Span
from headwater.dialects.record import Dialect
from headwater.syntax import quoting

ROWS_HEAD = re.compile(r"(?:INSERT|REPLACE)\s[^;'()]{1,300}?(?:\([^;'()]{1,8000}+\)\s*+)?\bVALUES\b", re.IGNORECASE)
"""An `INSERT` up to its rows."""

FEWEST_CHARACTERS = 500
"""A shorter text is not worth a search for repeated rows."""
_DEEPEST_BRACKET = 4
_GAP = re.compile(r"[\s;]*+")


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
        self.literal = re.compile(rf"N?(?:{string})|(?<![\w@.:])-?\d[\w.]*+|\b(?i:NULL|TRUE|FALSE)\b|\s++")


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
    while row and (following := patterns.next_row.match(text, row.end(), end)):
        skeleton = patterns.literal.sub("", row[1])
        if skeleton not in seen:
            seen.add(skeleton)
        elif spans and spans[-1][1] == row.start():
            spans[-1] = (spans[-1][0], row.end())
        else:
            spans.append(row.span())
        row = following
    return spans
