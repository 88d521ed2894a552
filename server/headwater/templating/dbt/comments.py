"""Hides what is not code from the patterns that look at rendered SQL."""

import re
from functools import cache

from headwater.dialects.record import Dialect


def code_of(sql: str, rules: Dialect) -> str:
    """Of the same length, with spaces for each comment and for what each string holds."""
    return _prose(rules.line_comments, rules.backslash_escapes).sub(_blanked, sql)


@cache
def _prose(line_comments: tuple[str, ...], has_escapes: bool) -> re.Pattern[str]:
    # As in `quoted.py`, a stray quote affects only its line.
    string = r"'(?:[^'\\\n]|\\.|(?!))*+'" if has_escapes else r"'[^'\n]*+'"
    openers = "|".join(map(re.escape, line_comments))
    comment = rf"(?:{openers})[^\n]*+|/\*.*?(?:\*/|\Z)"
    return re.compile(rf"""(?P<name>"[^"\n]*+"|`[^`\n]*+`)|(?P<string>{string})|{comment}""", re.DOTALL)


def _blanked(found: re.Match[str]) -> str:
    size = len(found[0])
    return found["name"] or (f"'{' ' * (size - 2)}'" if found["string"] else " " * size)
