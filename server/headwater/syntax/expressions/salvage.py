"""What can still be told of an expression that the parser could not read."""

import logging

from headwater.dialects import vocabulary
from headwater.dialects.operators import PREFIX_WORDS
from headwater.model.problems import Gap, Reach
from headwater.model.queries import Expression, Opaque, Subquery
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions.operators import FOLLOWERS
from headwater.syntax.expressions.references import reference
from headwater.syntax.faults import Unparsable
from headwater.syntax.words import NUMBER, STRING, is_name

_MOST_TOKENS = 100
"""What sqlglot is given. Its time can grow fast with nesting, and deep enough its compiled parser ends the process."""


def is_plain_name(context: ParseContext, at: int) -> bool:
    """Whether a word is a name, and no keyword that is known."""
    word = context.words[at]
    is_keyword = word in PREFIX_WORDS or word in FOLLOWERS or word in vocabulary.keywords(context.script.dialect_name)
    return is_name(word) and not is_keyword


def salvaged(cursor: Cursor, failure: Unparsable, reach: Reach = Reach.ANYTHING) -> Opaque:
    """Its columns and subqueries.

    In valid text a bare name may be a keyword, so it counts only where sqlglot takes it for a column.
    """
    context = cursor.context
    _report_fault(cursor)
    context.skipped(failure, reach)
    context.gaps.append(Gap(*cursor.span, reach, failure.problem.message))
    columns = set() if context.error else _columns_by_sqlglot(cursor)
    values: list[Expression] = []
    ahead = cursor.copy()
    while ahead:
        start = ahead.at
        if ahead.word == "(" and (query := context.subqueries.get(start + 1)):
            ahead.skip()
            values.append(Subquery(query))
        elif is_name(ahead.word) and context.words[start - 1] not in (".", "::", "AS"):
            parts = ahead.dotted()
            is_column = is_plain_name(context, start) if context.error else parts[0].start in columns
            if (is_column or len(parts) > 1) and ahead.word not in ("(", ".", "=>"):
                values.append(reference(context, parts, start, ahead.at))
        else:
            ahead.at += 1
    return Opaque(*cursor.span, tuple(values))


def _columns_by_sqlglot(cursor: Cursor) -> set[int]:
    """Where the columns start, if sqlglot reads all the text as one expression with no query in it."""
    if len(cursor) > _MOST_TOKENS:
        return set()
    import sqlglot
    from sqlglot import exp

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    try:
        tree = sqlglot.parse_one(cursor.text, read=cursor.context.script.dialect_name, into=exp.Condition)
    except Exception:  # Besides ParseError, sqlglot meets odd input with TypeError, IndexError and others.
        return set()
    columns = () if tree.find(exp.Query) else tree.find_all(exp.Column)
    return {cursor.span[0] + column.this.meta["start"] for column in columns if "start" in column.this.meta}


def _report_fault(cursor: Cursor) -> None:
    """Reports what is surely wrong with the expression, if anything is."""
    context, words = cursor.context, cursor.words
    if not context.dialect.operators_are_known:
        return
    inside = [word for at, word in enumerate(words[cursor.at : cursor.end], cursor.at) if words[at - 1] != "."]
    for opening, closing in (("BETWEEN", "AND"), ("WHEN", "THEN")):
        if inside.count(opening) > inside.count(closing):
            context.missing(cursor.end, closing)
    for at in range(cursor.at + 1, cursor.end - 1):
        follows_value = words[at - 1] in (NUMBER, STRING, ")") or (words[at - 2] == "." and is_name(words[at - 1]))
        if follows_value and words[at + 1] in ("=", ".") and is_plain_name(context, at):
            context.broken(at, f"an operator or a comma is missing before {context.shown(at)}")
