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


class _RowPatterns:
    def __init__(self, lexicon: Dialect) -> None:
        string = quoting.string_pattern(lexicon, one_line=True)
        plain = rf"""[^'"`\[()$;/#-]++|{string}|\[\w++\]|-(?!-)|/(?!\*)"""
        row = "(?!)"
        for _ in range(_DEEPEST_BRACKET):
            row = rf"\((?!\s*+(?i:SELECT|WITH)\b)(?:{plain}|{row}|(?!))*+\)"
        self.first_row = re.compile(rf"\s*+({row})")
        self.next_row = re.compile(rf"\s*+,\s*+({row})")
        self.rows = re.compile(rf"\s*+{row}(?:\s*+,\s*+{row}|(?!))*+")
        self.literal = re.compile(rf"N?(?:{string})|(?<![\w@.:])-?\d[\w.]*+|\b(?i:NULL|TRUE|FALSE)\b|\s++")


_patterns = cache(_RowPatterns)


def rows_end(text: str, start: int, end: int, lexicon: Dialect) -> int:
    """The end of the rows at `start` that hold no subquery, comment or unusual quote."""
    rows = _patterns(lexicon).rows.match(text, start, end)
    return rows.end() if rows else start


def repeated_rows(text: str, start: int, end: int, lexicon: Dialect) -> list[Span]:
    """The rows of the `INSERT` at `start` that differ from an earlier one only in literals, with their commas."""
    patterns = _patterns(lexicon)
    head = ROWS_HEAD.match(text, start, end)
    row = patterns.first_row.match(text, head.end(), end) if head else None
    seen = set()
    spans: list[Span] = []
    while row:
        skeleton = patterns.literal.sub("", row[1])
        if skeleton not in seen:
            seen.add(skeleton)
        elif spans and spans[-1][1] == row.start():
            spans[-1] = (spans[-1][0], row.end())
        else:
            spans.append(row.span())
        row = patterns.next_row.match(text, row.end(), end)
    return spans
