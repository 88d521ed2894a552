"""Cuts a `SELECT` into its clauses, and reads those that list keys."""

from collections.abc import Callable
from itertools import pairwise

from headwater.dialects.forms import Form
from headwater.dialects.reserved import word_set
from headwater.model.names import has_placeholder
from headwater.model.queries import Expression, Literal, NamedWindow, Position
from headwater.model.trees import reads_nothing
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import values as expressions
from headwater.syntax.expressions.widths import sized
from headwater.syntax.expressions.windows import DIRECTIONS, window
from headwater.syntax.words import NUMBER, OPERATORS, PLACEHOLDERS, STRING, ends_operand, is_name, starts_operand

Clauses = list[tuple[str, Cursor]]
"""Each clause's first word, and what follows its keywords."""

SORTS = word_set("ORDER SORT CLUSTER DISTRIBUTE")
LIMITS = word_set("LIMIT OFFSET FETCH")

_COMES_BEFORE = {
    "WHERE": word_set("GROUP HAVING ORDER LIMIT"),
    "GROUP": word_set("ORDER LIMIT"),
    "HAVING": word_set("ORDER LIMIT"),
    "ORDER": word_set("LIMIT"),
}
"""The order on which the databases agree. Some take `HAVING` before `GROUP BY`."""
_SWAPS = {("HAVING", "GROUP"): Form.HAVING_BEFORE_GROUP, ("QUALIFY", "WINDOW"): Form.QUALIFY_BEFORE_WINDOW}
_JOIN_STARTS = word_set("CROSS FULL INNER LEFT NATURAL RIGHT")
_CLAUSE_WORDS = word_set("GROUP ORDER UNION")
_AFTER_WITH = word_set("CASCADED CHECK CS CUBE DATA LOCAL NO READ ROLLUP RR RS TOTALS UR")
_BEFORE_OTHER_FROM = word_set("AS DISTINCT FILL ROWS SYSTEM_TIME")
_AFTER_KEY = OPERATORS | word_set("( FILL OPERATOR")
_LIMIT_WORDS = word_set("ALL FIRST NEXT ONLY PERCENT ROW ROWS TIES WITH APPROX APPROXIMATE %")


def _reserved(at: Cursor) -> int:
    return at.words[at.at - 1] != "AS" or at.peek() not in ("", ",", "FROM")


def _from(at: Cursor) -> int:
    words = at.words
    if words[at.at - 1] not in _BEFORE_OTHER_FROM and words[at.at + 1] not in ("FIRST", "LAST"):
        return 1
    is_comparison = words[at.at - 1] == "DISTINCT" and words[at.at - 2] in ("IS", "NOT")
    is_window_option = at.peek() in ("FIRST", "LAST") and at.peek(2) in ("OVER", "IGNORE", "RESPECT")
    is_in_source = words[at.at - 1] in ("SYSTEM_TIME", "ROWS") and (at.peek() == "(" or words[at.at - 2] == "FOR")
    is_fill = words[at.at - 1] == "FILL" and words[at.at - 2] == "WITH"
    return not (is_comparison or is_window_option or is_in_source or is_fill) and _reserved(at)


def _by(at: Cursor) -> int:
    if at.previous == "FOR":  # An index hint.
        return 0
    return 2 if at.peek() == "BY" else 3 if at.sees("ORDER", "SIBLINGS", "BY") else 0


def _follows_operand(at: Cursor) -> bool:
    previous = at.previous
    if previous == "*":
        return not ends_operand(at.words[at.at - 2])
    if previous == "%":  # A limit in per cent.
        return at.word == "OFFSET" and at.context.dialect.percent_limits
    is_trailing_comma = previous == "," and at.peek() == NUMBER
    return (ends_operand(previous) and previous != "WITH") or is_trailing_comma


def _before_operand(at: Cursor) -> int:
    """A clause whose keyword may also be a column or an alias."""
    following = at.peek()
    is_operand = starts_operand(following) and following not in _JOIN_STARTS and following not in _CLAUSE_WORDS
    return is_operand and _follows_operand(at) and at.previous != "OVER"


def _before(words: str, width: int = 1) -> Callable[[Cursor], int]:
    expected = word_set(words)
    return lambda at: width if at.peek() in expected else 0


def _script(at: Cursor) -> int:
    """Hive's `MAP a, b USING 'script'`, which stands for a select list."""
    return ends_operand(at.previous) and at.find(("USING",), lambda using: using.peek() == STRING) < at.end


def _if_known(at: Cursor) -> int:
    return at.word in at.context.dialect.extra_clauses and _before_operand(at)


_CLAUSES: dict[str, Callable[[Cursor], int]] = {
    **dict.fromkeys(("SELECT", "WHERE", "HAVING", "INTO"), _reserved),
    **dict.fromkeys(("GROUP", "CONNECT", *SORTS), _by),
    **dict.fromkeys(("LIMIT", "OFFSET", "QUALIFY", "PREWHERE"), _before_operand),
    **dict.fromkeys(("FORMAT", "MODEL"), _if_known),
    **dict.fromkeys(("MAP", "REDUCE"), _script),
    "OPTIONS": lambda at: (
        at.peek() == "(" and at.peek(3) == "=" and at.words[at.at - 2] != "WITH" and _follows_operand(at)
    ),
    "FROM": _from,
    "START": _before("WITH", 2),
    "FETCH": _before(f"FIRST NEXT APPROX APPROXIMATE {NUMBER}"),
    "FOR": _before("UPDATE SHARE NO KEY READ XML JSON BROWSE"),
    "LOCK": lambda at: at.sees("LOCK", "IN", "SHARE"),
    "USING": _before("SAMPLE"),
    "EMIT": _before("CHANGES ON"),
    "WITH": lambda at: at.peek() in _AFTER_WITH and not at.sees("WITH", "LOCAL", "TIME"),
    "GROUPING": lambda at: 2 * (at.peek() == "SETS" and ends_operand(at.previous) and at.previous != "ALL"),
    "OPTION": lambda at: at.peek() == "(" and _follows_operand(at),
    "SETTINGS": lambda at: at.peek(2) == "=" and _before_operand(at),
    "WINDOW": lambda at: (
        is_name(at.peek()) and at.peek(5 if at.peek() == "IDENTIFIER" else 2) == "AS" and _follows_operand(at)
    ),
}
"""For each first word, how many keywords start the clause here. None do where the word means something else."""


def find_clause(cursor: Cursor) -> int:
    return cursor.find(_CLAUSES, starts_clause)


def starts_clause(at: Cursor) -> int:
    """How many keywords start a clause here."""
    return _CLAUSES[at.words[at.at]](at)


def cut_clauses(cursor: Cursor) -> Clauses:
    context, words, end = cursor.context, cursor.words, cursor.end
    clauses: Clauses = []
    count = starts_clause(cursor) if cursor.at < end and words[cursor.at] in _CLAUSES else 0
    while cursor.at < end:
        if not count:
            raise cursor.unreadable()
        word = words[cursor.at]
        cursor.at = first = cursor.at + count
        count = _seek_clause(cursor)
        clauses.append((word, Cursor(context, words, first, cursor.at)))
    return clauses


def _seek_clause(cursor: Cursor) -> int:
    """Moves to the next clause, or to the end. Tells how many keywords start it."""
    while (at := cursor.find(_CLAUSES)) < cursor.end:
        cursor.at = at
        if count := starts_clause(cursor):
            return count
        cursor.at += 1
    cursor.at = at
    return 0


def check_order(clauses: Clauses) -> None:
    for (previous, earlier), (word, body) in pairwise(clauses):
        if previous in ("SELECT", "FROM") and word != "FETCH":
            continue
        context = body.context
        is_swapped = previous in _COMES_BEFORE.get(word, ()) and not context.dialect.clauses_in_any_order
        if is_swapped and not any(each in PLACEHOLDERS for each in earlier.words[earlier.at : earlier.end]):
            context.broken(earlier.end, f"{_title(word)} must come before {_title(previous)}")
        elif form := _SWAPS.get((previous, word)):
            context.uses(form, earlier.end)
        if word == "FETCH" and body.last == "TIES" and all(each != "ORDER" for each, _ in clauses):
            context.uses(Form.TIES_WITHOUT_ORDER, body.end - 1)


def _title(word: str) -> str:
    return f"{word} BY" if word in ("GROUP", "ORDER") else word


def key(cursor: Cursor) -> Expression:
    """An entry of `GROUP BY` or `ORDER BY`."""
    if cursor.end - cursor.at > 1:
        _cut_direction(cursor)
    word, length = cursor.word, cursor.end - cursor.at
    if word == NUMBER and length == 1 and cursor.text.isdecimal():
        return Position(int(cursor.text[:9]), *cursor.span)
    is_negative = word == "-" and length == 2 and cursor.text[1:].isdecimal()
    if is_negative and cursor.context.dialect.signed_positions:
        return Position(int(cursor.text[:9]), *cursor.span)
    if word == STRING and length == 1 and not has_placeholder(cursor.text):
        cursor.context.uses(Form.STRING_KEY, cursor.at)
    return sized(expressions.value(cursor), 1)


def _cut_direction(cursor: Cursor) -> None:
    words = cursor.words
    cursor.end = cursor.find(("WITH", "USING", "INTERPOLATE"), lambda at: at.at > cursor.at and at.peek() in _AFTER_KEY)
    if words[cursor.end - 2] == "NULLS" and len(cursor) > 2:
        cursor.end -= 2
    if words[cursor.end - 1] in DIRECTIONS and len(cursor) > 1 and words[cursor.end - 2] != ".":
        cursor.end -= 1


def sort_keys(cursor: Cursor, width: int = 0) -> tuple[Expression, ...]:
    if not cursor:
        cursor.context.missing(cursor.at, "an expression")
    if cursor.word == "ALL" and cursor.peek() in ("", "ASC", "DESC", "NULLS"):
        return tuple(Position(number + 1, *cursor.context.span(cursor.at, cursor.at + 1)) for number in range(width))
    return tuple([key(entry) for entry in cursor.split()])


def group_keys(cursor: Cursor) -> tuple[Expression, ...]:
    """The keys, with grouping sets flattened."""
    if not cursor:
        cursor.context.missing(cursor.at, "an expression")
    keys: list[Expression] = []
    entries = cursor.split()
    entries.reverse()
    while entries:
        entry = entries.pop()
        if not entry.take("GROUPING", "SETS") and entry.peek() == "(":
            entry.take_any(("ROLLUP", "CUBE"))
        if entry.is_group and not entry.opens_query():
            entries += reversed(entry.group().split())
        elif entry.word == NUMBER and len(entry) == 1 and not entry.context.dialect.groups_by_position:
            keys.append(Literal(*entry.span))
        else:
            keys.append(key(entry))
    return tuple(keys)


def limit_values(cursor: Cursor) -> tuple[Expression, ...]:
    """What `LIMIT`, `OFFSET`, `FETCH` or `TOP` counts by, where that is more than a literal."""
    cursor.skip_all(_LIMIT_WORDS)
    while cursor.last in _LIMIT_WORDS:
        cursor.end -= 1
    return tuple(value for value in expressions.values(cursor) if not reads_nothing(value))


def named_windows(cursor: Cursor) -> tuple[NamedWindow, ...]:
    windows = []
    for entry in cursor.split():
        if entry.word in PLACEHOLDERS and len(entry) == 1:
            continue
        name = entry.name()
        entry.expect("AS")
        windows.append(NamedWindow(name, window(entry.group() if entry.word == "(" else entry.rest())))
        entry.finish()
    return tuple(windows)
