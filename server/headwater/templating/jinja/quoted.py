"""Finds the tags whose output lies inside a string or a comment of the SQL, where it cannot change the columns."""

import re
from bisect import bisect_right

_COMMENT = r"--[^\n]*\n?|/\*.*?(?:\*/|\Z)"


def quoted_positions(parts: list[tuple[int, str]], quotes: str) -> set[int]:
    """`parts` has each piece of SQL after the position that made it. `quotes` are those that make a string."""
    # A string is taken to end with its line, so that a stray quote affects only that line.
    strings = (rf"{quote}(?:[^{quote}\\\n]|\\[^\n]|(?!))*+{quote}" for quote in quotes)
    pattern = re.compile("|".join((_COMMENT, *strings)), re.DOTALL)
    spans = [match.span() for match in pattern.finditer("".join(sql for _, sql in parts))]
    inside: set[int] = set()
    outside: set[int] = set()
    start = 0
    for position, sql in parts:
        number = bisect_right(spans, (start, 0)) - 1
        is_inside = number >= 0 and start + len(sql) < spans[number][1]
        (inside if is_inside else outside).add(position)
        start += len(sql)
    return inside - outside
