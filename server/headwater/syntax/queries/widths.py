"""Tells how many columns a subquery must have, where the tokens around it leave no doubt."""

from headwater.dialects.reserved import word_set
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.words import NUMBER, STRING, is_name

_COMPARISONS = word_set("= < > ! IN NOT")
_QUANTIFIERS = word_set("ALL ANY SOME")
_ARITHMETIC = word_set("+ - * / %")
_TAKE_VALUES = word_set("AVG COALESCE COUNT GREATEST IFNULL ISNULL LEAST MAX MIN NULLIF NVL ROUND SUM")
_BEFORE_ROW = word_set("( , AND ELSE HAVING NOT ON OR SELECT THEN WHEN WHERE")


def expected_width(inside: Cursor, start: int, function: str) -> int:
    """For a bracketed subquery in an expression, or a function's arguments, that begin at `start`. 0 if any may do."""
    words, opener = inside.words, inside.at - 1
    if words[opener] != "(":
        return 0
    if function in _TAKE_VALUES and words[opener - 1] in ("(", ",") and words[inside.end + 1] in (")", ","):
        return 1
    if opener <= start:
        return 0
    if words[opener - 1] in _ARITHMETIC and words[inside.end + 1] != ".":
        return 1
    sign = opener - 2 if words[opener - 1] in _QUANTIFIERS else opener - 1
    left = sign
    while left > start and words[left] in _COMPARISONS:
        left -= 1
    if left == sign or words[sign] == "NOT":
        return 0
    if words[left] == ")":
        return _row_width(inside, start, left)
    return int(words[left] in (NUMBER, STRING) or is_name(words[left]))


def _row_width(inside: Cursor, start: int, closer: int) -> int:
    context, words = inside.context, inside.words
    opener = next((at for at in range(closer, start - 1, -1) if context.after[at] == closer + 1 != at + 1), None)
    if opener is None or (opener > start and words[opener - 1] not in _BEFORE_ROW):
        return 0
    row = Cursor(context, opener + 1, closer)
    entries = [] if row.starts_query() else row.split()
    return len(entries) if len(entries) > 1 and "*" not in words[opener:closer] else 0
