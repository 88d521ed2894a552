"""Lowers the tokens of one expression."""

from __future__ import annotations

from typing import NamedTuple

from sqlglot import exp

from headwater.model.edges import Role
from headwater.model.problems import Gap, Reach
from headwater.model.queries import Condition, Expression, Subquery
from headwater.syntax.queries.context import Context
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.failures import Unparsable, unanalysed
from headwater.syntax.queries.outline import Outline
from headwater.syntax.queries.outliner import outline, outline_window
from headwater.syntax.queries.phrases import FOLLOWERS, PREFIXES
from headwater.syntax.queries.references import LITERAL, reference
from headwater.syntax.queries.trees import Tree, operation
from headwater.syntax.queries.words import LITERALS, NUMBER, STRING, is_name


class Parsed(NamedTuple):
    outline: Outline
    root: exp.Expr


def plain_value(cursor: Cursor) -> Expression | None:
    """A lone literal or column, or nothing at all, which need no parser."""
    context, words, at, end = cursor.context, cursor.words, cursor.at, cursor.end
    if at >= end:
        context.missing(at, "an expression")
        return LITERAL
    if end - at == 1:
        if words[at] in LITERALS:
            return LITERAL
        return reference(context, context.name_parts(at), at, end) if is_name(words[at]) else None
    if end - at == 3 and words[at + 1] == "." and is_name(words[at]) and is_name(words[at + 2]):
        return reference(context, context.name_parts(at) + context.name_parts(at + 2), at, end)
    return None


def parse(cursor: Cursor, allows_alias: bool = False) -> Parsed:
    return _parsed(outline(cursor.copy(), allows_alias), cursor)


def _parsed(outlined: Outline, cursor: Cursor) -> Parsed:
    try:
        root = cursor.context.parser.parse_into(exp.Condition, outlined.tokens)[0]
    except RecursionError:
        raise
    except Exception:  # Besides ParseError, sqlglot meets odd input with TypeError, IndexError and others.
        root = None
    if root is None:
        raise Unparsable(unanalysed(*cursor.span, "this expression could not be read"))
    return Parsed(outlined, root)


def is_plain_name(context: Context, at: int) -> bool:
    """Whether a word is a name, and no keyword that is known."""
    word = context.words[at]
    return is_name(word) and word not in context.lexer.keywords and word not in PREFIXES and word not in FOLLOWERS


def salvaged(cursor: Cursor, failure: Unparsable, reach: Reach = Reach.ANYTHING) -> Expression:
    """The columns and subqueries of what could not be parsed.

    A bare name counts only in broken text. In valid text that is not understood, it may be a keyword.
    """
    context = cursor.context
    _report_fault(cursor)
    context.skipped(failure, reach)
    context.gaps.append(Gap(*cursor.span, reach, failure.problem.message))
    values: list[Expression] = []
    ahead = cursor.copy()
    while ahead:
        start = ahead.at
        if ahead.word == "(" and (query := context.subqueries.get(start + 1)):
            ahead.skip()
            values.append(Subquery(query))
        elif is_name(ahead.word) and context.words[start - 1] not in (".", "::", "AS"):
            parts = ahead.dotted()
            is_column = len(parts) > 1 or (context.error is not None and is_plain_name(context, start))
            if is_column and ahead.word not in ("(", ".", "=>"):
                values.append(reference(context, parts, start, ahead.at))
        else:
            ahead.at += 1
    return operation(Role.TRANSFORMATION, values)


def _report_fault(cursor: Cursor) -> None:
    """Reports what is surely wrong with an expression that could not be parsed, if anything is."""
    context, words = cursor.context, cursor.words
    if not context.grammar.operators_are_known:
        return
    inside = [word for at, word in enumerate(words[cursor.at : cursor.end], cursor.at) if words[at - 1] != "."]
    for opening, closing in (("BETWEEN", "AND"), ("WHEN", "THEN")):
        if inside.count(opening) > inside.count(closing):
            context.missing(cursor.end, closing)
    for at in range(cursor.at + 1, cursor.end - 1):
        follows_value = words[at - 1] in (NUMBER, STRING, ")") or (words[at - 2] == "." and is_name(words[at - 1]))
        if follows_value and words[at + 1] in ("=", ".") and is_plain_name(context, at):
            context.broken(at, f"an operator or a comma is missing before {context.shown(at)}")


def value(cursor: Cursor) -> Expression:
    if (plain := plain_value(cursor)) is not None:
        return plain
    try:
        outlined, root = parse(cursor)
        return Tree(outlined).lower(root)
    except Unparsable as failure:
        return salvaged(cursor, failure)


def values(cursor: Cursor) -> tuple[Expression, ...]:
    return tuple([value(entry) for entry in cursor.split()])


def condition(cursor: Cursor) -> Condition:
    return Condition(value(cursor), *cursor.span)


def both(first: Condition | None, second: Condition | None) -> Condition | None:
    if first and second:
        return Condition(operation(Role.TRANSFORMATION, (first.value, second.value)), first.start, second.end)
    return first or second


def call_arguments(call: Cursor) -> tuple[Expression, ...]:
    """The arguments of `name(…)`."""
    try:
        outlined, root = parse(call)
    except Unparsable as failure:
        return (salvaged(call, failure),)
    tree = Tree(outlined)
    if not isinstance(root, exp.Anonymous):
        return (tree.lower(root),)
    arguments, order, _ = tree.arguments(root)
    return (*arguments, *order)


def window_keys(specification: Cursor) -> tuple[Expression, ...]:
    """The keys in the brackets of `WINDOW w AS (…)`."""
    outlined = outline_window(specification)
    return tuple(Tree(outlined).window_keys(_parsed(outlined, specification).root))
