"""Lowers the tokens of one expression."""

from __future__ import annotations

from typing import NamedTuple

from sqlglot import exp

from headwater.model.edges import Role
from headwater.model.queries import Condition, Expression
from headwater.syntax.lowering.cursor import Cursor
from headwater.syntax.lowering.failures import Unparsable, unanalysed
from headwater.syntax.lowering.outline import Outline
from headwater.syntax.lowering.outliner import outline, outline_window
from headwater.syntax.lowering.references import LITERAL, reference
from headwater.syntax.lowering.trees import Tree, operation
from headwater.syntax.lowering.words import LITERALS, is_name


class Parsed(NamedTuple):
    outline: Outline
    root: exp.Expr


def plain_value(cursor: Cursor) -> Expression | None:
    """A lone literal or column, which needs no parser."""
    context, words, at, end = cursor.context, cursor.words, cursor.at, cursor.end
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


def salvaged(cursor: Cursor, failure: Unparsable) -> Expression:
    """The qualified columns and the subqueries of an expression that could not be parsed. Bare names may be keywords."""
    context = cursor.context
    context.skipped(failure)
    values: list[Expression] = []
    ahead = cursor.copy()
    while ahead:
        start = ahead.at
        if ahead.opens_query() and start + 1 in context.subqueries:
            ahead.skip()
            values.append(value(Cursor(context, start, ahead.at)))
        elif is_name(ahead.word) and ahead.peek() == ".":
            parts = ahead.dotted()
            if len(parts) > 1 and ahead.word not in ("(", "."):
                values.append(reference(context, parts, start, ahead.at))
        else:
            ahead.at += 1
    return operation(Role.TRANSFORMATION, values)


def value(cursor: Cursor) -> Expression:
    if (plain := plain_value(cursor)) is not None:
        return plain
    if not cursor:
        cursor.context.missing(cursor.at, "an expression")
        return LITERAL
    try:
        outlined, root = parse(cursor)
    except Unparsable as failure:
        return salvaged(cursor, failure)
    return Tree(outlined).lower(root)


def values(cursor: Cursor) -> tuple[Expression, ...]:
    return tuple([value(entry) for entry in cursor.split()])


def condition(cursor: Cursor) -> Condition:
    return Condition(value(cursor), *cursor.span)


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
