"""Remembers how simple expressions were lowered, apart from their columns.

SQL says the same few things about many columns: `a = b`, `COALESCE(a, 0)`, `CASE WHEN a > 1 THEN b END`. Only the first
of each needs the parser. A pattern is kept only if every name in it came out as a column, and only for words whose
meaning does not depend on what stands beside them, so a result never depends on what was lowered before.
"""

from __future__ import annotations

from collections.abc import Callable

from headwater.dialects import functions
from headwater.dialects.reserved import word_set
from headwater.model.edges import Role
from headwater.model.names import Name
from headwater.model.queries import ColumnRef, Expression, Operation
from headwater.syntax.queries import arguments
from headwater.syntax.queries.context import Context
from headwater.syntax.queries.cursor import Cursor
from headwater.syntax.queries.operand_steps import SPECIAL_NAMES
from headwater.syntax.queries.references import LITERAL
from headwater.syntax.queries.words import LITERALS

Pattern = int | tuple[Role, bool, tuple["Pattern", ...]]
"""The number of a column, or an operation."""

_MAX_TOKENS = 60
_MAX_PATTERNS = 20_000
_COLUMN = "column"
_SIGNS = word_set("+ - * / < > = ! |")
_STRUCTURE = LITERALS | word_set(
    "( ) , AND ASC BETWEEN BY CASE DESC DISTINCT ELSE END IN IS LIKE NOT OR ORDER OVER PARTITION THEN WHEN"
)
_SPECIAL = SPECIAL_NAMES | word_set("CURRVAL NEXTVAL SELECT TABLE VALUES WITH")
_SPECIAL_CALLS = frozenset({*arguments.HAS_KEYWORD_ARGUMENT, *functions.CASTS, *functions.LEADING_KEYWORDS, *_SPECIAL})

_patterns: dict[tuple[object, ...], Pattern | None] = {}


def remembered(cursor: Cursor, lower: Callable[[Cursor], Expression]) -> Expression | None:
    """The expression's value, from its pattern or else from `lower`. None if it is not a simple one."""
    context = cursor.context
    found = _abstracted(context, cursor.at, cursor.end)
    if found is None:
        return None
    key, columns = found
    if key in _patterns:
        pattern = _patterns[key]
        return None if pattern is None else _filled(pattern, columns)
    value = lower(cursor)
    if not (context.is_partial or context.error or context.warning):
        if len(_patterns) >= _MAX_PATTERNS:
            _patterns.clear()
        unused = {column: number for number, column in enumerate(columns)}
        pattern = _pattern_of(value, unused)
        _patterns[key] = None if unused else pattern
    return value


def _abstracted(context: Context, at: int, end: int) -> tuple[tuple[object, ...], list[ColumnRef]] | None:
    """The words with each column taken out, and those columns."""
    if end - at > _MAX_TOKENS:
        return None
    words, name, start = context.words, context.name, at
    key: list[object] = [context.lexer]
    columns = []
    while at < end:
        word = words[at]
        if word in _STRUCTURE:
            key.append(word)
        elif word in _SIGNS:
            if at > start and words[at - 1] in _SIGNS and not context.touches(at):
                return None
            key.append(word)
        elif not "A" <= word[0] <= "Z":
            return None
        elif words[at + 1] == "(":
            if word in _SPECIAL_CALLS:
                return None
            key.append(word)
        else:
            parts: tuple[Name, ...] = (name(at),)
            if words[at + 1] == "." and at + 2 < end and "A" <= words[at + 2][0] <= "Z" and word not in _SPECIAL:
                at += 2
                parts += (name(at),)
            if words[at] in _SPECIAL or words[at] in _STRUCTURE or words[at + 1] == "(":
                return None
            key.append(_COLUMN)
            columns.append(ColumnRef(parts))
        at += 1
    return tuple(key), columns


def _pattern_of(value: Expression, unused: dict[ColumnRef, int]) -> Pattern | None:
    if type(value) is ColumnRef:
        return unused.pop(value, None)
    if type(value) is not Operation:
        return None
    operands = [_pattern_of(operand, unused) for operand in value.operands]
    known = tuple(operand for operand in operands if operand is not None)
    return (value.role, value.keeps_fields, known) if len(known) == len(operands) else None


def _filled(pattern: Pattern, columns: list[ColumnRef]) -> Expression:
    if isinstance(pattern, int):
        return columns[pattern]
    role, keeps_fields, operands = pattern
    if not operands and role is Role.TRANSFORMATION:
        return LITERAL
    return Operation(role, tuple([_filled(operand, columns) for operand in operands]), keeps_fields)
