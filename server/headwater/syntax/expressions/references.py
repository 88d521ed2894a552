"""Names in expressions: columns, variables, positions and stars."""

import re

from headwater.base.patterns import lazy_pattern
from headwater.dialects.forms import Form
from headwater.model.names import PLACEHOLDER as PLACEHOLDER_PATTERN
from headwater.model.names import Name
from headwater.model.problems import Reach
from headwater.model.queries import ColumnRef, Expression, LiteralKind, Opaque, Position, Renaming, Star, VariableRef
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import literals
from headwater.syntax.words import FRAGMENT, PLACEHOLDER, QUOTED, STRING, TEMPLATED, VARIABLE, is_name

SEQUENCE_WORDS = frozenset({"NEXTVAL", "CURRVAL"})

_NOT_PLAIN = frozenset({FRAGMENT, PLACEHOLDER, QUOTED, TEMPLATED, VARIABLE})
_SUFFIXED_NUMBER = lazy_pattern(r"\d[\d.]*(?:E[+-]?\d+)?(?:[LSYDF]|BD)")
_NAME_PATTERN = lazy_pattern(r"\.[+*]")
_WILDCARDS = {"%": ".*", "_": ".", "*": ".*", "?": "."}


def reference(context: ParseContext, parts: list[Name], at: int, end: int) -> Expression:
    """What the dotted name in a run of tokens stands for."""
    first, last = context.words[at], context.words[end - 1]
    if first in _NOT_PLAIN or last in _NOT_PLAIN:
        return _unusual_reference(context, parts, first, last)
    if is_suffixed_number(first):
        return literals.spanning(context, at, end, LiteralKind.NUMBER)
    if last in SEQUENCE_WORDS and len(parts) > 1 and context.dialect.has_sequences:
        return Opaque(*context.span(at, end))
    return ColumnRef(tuple(parts))


def is_suffixed_number(word: str) -> bool:
    return word[:1].isdigit() and _SUFFIXED_NUMBER.fullmatch(word) is not None


def _unusual_reference(context: ParseContext, parts: list[Name], first: str, last: str) -> Expression:
    name = parts[-1]
    if last == VARIABLE and name.text[:1] == context.dialect.position_sign and name.text[1:].isdecimal():
        qualifier = parts[-2] if len(parts) > 1 else None
        return Position(int(name.text[1:10]), name.start, name.end, qualifier, is_input=True)
    if first == VARIABLE:
        variable = parts[0]
        if variable.text[:1] in (":", context.dialect.session_sign):
            parts[0] = Name(variable.text[1:], variable.key[1:], variable.start + 1, variable.end)
        return VariableRef((context.script.unaliased(parts[0]), *parts[1:]))
    if last == QUOTED and context.dialect.quotes_hold_patterns and _NAME_PATTERN.search(name.text):
        return Star(name.start, name.end, tuple(parts[:-1]), pattern=f"(?i)^(?:{name.text})$")
    unknown = Opaque(parts[0].start, name.end)
    if last == QUOTED:
        return unknown if PLACEHOLDER_PATTERN.search(name.text) else ColumnRef(tuple(parts))
    if last in _NOT_PLAIN or (last in SEQUENCE_WORDS and context.dialect.has_sequences):
        return unknown
    # Only an alias or a table that is written with the same placeholder could match, and `:new.id` has none.
    return unknown if first == FRAGMENT or parts[0].text[:1] == ":" else ColumnRef(tuple(parts))


def column_ref(cursor: Cursor) -> ColumnRef:
    return ColumnRef((cursor.name(),) if cursor.word == STRING else tuple(cursor.dotted()))


def star(cursor: Cursor, qualifier: tuple[Name, ...] = ()) -> Star:
    """Takes a `*` with whatever narrows it."""
    cursor.at += 1
    start, end = cursor.context.span(cursor.at - 1, cursor.at)
    plain = Star(start, end, qualifier)
    return _modified(cursor, plain) if cursor.at < cursor.end or cursor.context.star_naming else plain


def columns_star(cursor: Cursor, repeats: bool) -> Star:
    """Takes `COLUMNS(…)`."""
    context = cursor.context
    start, end = context.span(cursor.at, cursor.at + 1)
    cursor.at += 1
    inside = cursor.group()
    context.repeating_stars += repeats
    picked = Star(start, end, repeats=repeats)
    if inside.word == STRING and len(inside) == 1:
        picked = Star(start, end, pattern=inside.name().text, repeats=repeats)
    elif inside.sees("[", STRING):
        names = "|".join(re.escape(entry.name().text) for entry in inside.group().split())
        picked = Star(start, end, pattern=f"(?i)^(?:{names})$", repeats=repeats)
    elif inside.word == "*" or (is_name(inside.word) and inside.peek() == "."):
        qualifier = () if inside.word == "*" else tuple(inside.dotted())
        inside.skip_all((".", "*"))
        picked = _modified(inside, Star(start, end, qualifier, repeats=repeats))
    else:
        context.gap(inside.at, Reach.NAMES, "a function picks the columns")
    return _modified(cursor, picked)


def _entries(cursor: Cursor) -> list[Cursor]:
    """A bracketed list, or one entry with no brackets."""
    cursor.at += 1
    cursor.take("STRICT")
    return cursor.group().split() if cursor.word == "(" else [cursor.until(("REPLACE", "RENAME", "APPLY", ","))]


def _modified(cursor: Cursor, plain: Star) -> Star:
    context = cursor.context
    exclude, replace, rename, pattern = plain.exclude, plain.replace, plain.rename, plain.pattern
    while cursor.peek():
        word = cursor.word
        if word in ("EXCEPT", "EXCLUDE"):
            exclude += tuple(column_ref(entry) for entry in _entries(cursor) if not entry.skip_placeholders())
        elif word == "REPLACE":
            replace += tuple(item for item in map(context.read_item, _entries(cursor)) if item.alias)
        elif word == "RENAME":
            rename += tuple(Renaming(entry.dotted()[-1], context.name(entry.end - 1)) for entry in _entries(cursor))
        elif word == "APPLY":
            context.gap(cursor.at - 1, Reach.NAMES, "APPLY gives the columns names that are not known")
            _entries(cursor)
        elif picked := _name_pattern(cursor):
            pattern = picked
        else:
            break
    left_out = {each.parts[0].key for each in exclude if len(each.parts) == 1}
    if any(item.alias and item.alias.key in left_out for item in replace):
        context.uses(Form.EXCLUDED_AND_REPLACED, cursor.at - 1 - (cursor.previous == ")"))
    changes = exclude, replace, rename, pattern
    return Star(plain.start, plain.end, plain.qualifier, None, *changes, plain.repeats, context.star_naming)


def _name_pattern(cursor: Cursor) -> str:
    """Takes the `LIKE 'x%'` after a star, as a regular expression."""
    ahead = cursor.copy()
    is_negated = ahead.take("NOT")
    operator = ahead.take_any(("LIKE", "ILIKE", "GLOB", "SIMILAR"))
    ahead.take("TO")
    if not operator or ahead.word != STRING:
        return ""
    pattern = ahead.name().text
    cursor.at = ahead.at
    if operator != "SIMILAR":
        signs = "*?" if operator == "GLOB" else "%_"
        pattern = "".join(_WILDCARDS[char] if char in signs else re.escape(char) for char in pattern)
    flags = "(?i)" if operator == "ILIKE" else ""
    return f"{flags}^(?!(?:{pattern})$)" if is_negated else f"{flags}^(?:{pattern})$"
