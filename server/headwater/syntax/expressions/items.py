"""The entries of select lists, and the values that are read like them."""

from headwater.dialects.operators import COMPOUND
from headwater.model.names import Name
from headwater.model.problems import Reach
from headwater.model.queries import (
    Binary,
    Call,
    ColumnRef,
    Expression,
    FieldAccess,
    Item,
    Opaque,
    Position,
    Star,
    Subquery,
    VariableRef,
)
from headwater.syntax.brackets import MAX_DEPTH
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions import naming, widths
from headwater.syntax.expressions.operators import FOLLOWERS
from headwater.syntax.expressions.parser import expression
from headwater.syntax.expressions.phrases import phrase_alias
from headwater.syntax.expressions.plain import plain_operand
from headwater.syntax.expressions.salvage import is_plain_name, salvaged
from headwater.syntax.faults import Unparsable
from headwater.syntax.words import (
    FRAGMENT,
    PLACEHOLDERS,
    QUOTED,
    STRING,
    TEMPLATED,
    VARIABLE,
    ends_operand,
    is_name,
    is_word,
    starts_operand,
)

_NAMED_BY_BINDER = frozenset({ColumnRef, Star, FieldAccess, Position})
_EXPLODES = {"EXPLODE": (), "EXPLODE_OUTER": (), "POSEXPLODE": ("pos",), "POSEXPLODE_OUTER": ("pos",)}
_SPREADS_FIELDS = ("INLINE", "INLINE_OUTER", "STACK")
_LONGEST_COLUMN_ITEM = 5
_UNKNOWN_NAMES = frozenset({*PLACEHOLDERS, TEMPLATED})


def item(cursor: Cursor) -> Item:
    try:
        return _item(cursor.copy(), False)
    except Unparsable as failure:
        return _salvaged_item(cursor, failure)


def select_items(cursor: Cursor) -> tuple[Item, ...]:
    context, words = cursor.context, cursor.words
    alias_sign = context.dialect.alias_sign
    items = []
    entries = cursor.split()
    entries.reverse()
    while entries:
        entry = entries.pop()
        if context.has_hidden_sql and (stop := _fragment_boundary(entry)):
            entries.append(entry.between(stop, entry.end))
            entry.end = stop
        at, end = entry.at, entry.end
        if end - at <= _LONGEST_COLUMN_ITEM and (found := _column_item(entry)) is not None:
            items.append(found)
            continue
        try:
            is_assigned = words[at] == VARIABLE or words[at + 1] == alias_sign
            items.append(_assigned_item(entry) if is_assigned else _item(entry, True))
        except Unparsable as failure:
            entry.at, entry.end = at, end
            if stop := _missing_comma(entry):
                entries += entry.between(stop, end), entry.between(at, stop)
            else:
                items.append(_salvaged_item(entry, failure))
    return tuple(items)


def _column_item(entry: Cursor) -> Item | None:
    """The commonest entry by far: a plain column, alone or with `AS` and a plain name."""
    context, words, start, end = entry.context, entry.words, entry.at, entry.end
    has_alias = words[end - 2] == "AS" and "A" <= words[end - 1] < "["
    stop = end - 2 if has_alias else end
    if not (stop == start + 1 or (stop == start + 3 and words[start + 1] == ".")):
        return None
    column = plain_operand(entry)
    is_whole, entry.at = entry.at == stop, start
    if type(column) is not ColumnRef or not is_whole or context.depth >= MAX_DEPTH:
        return None
    return Item(column, column.parts[0].start, column.parts[-1].end, context.name(end - 1) if has_alias else None)


def compound_assignment(entry: Cursor) -> Item | None:
    """The value of `@total += x`, if that is here."""
    if not (entry.word == VARIABLE and entry.peek(2) == "=" and (sign := entry.peek()) in COMPOUND):
        return None
    variable = VariableRef((entry.context.name(entry.at),))
    operand = item(entry.between(entry.at + 3, entry.end)).value
    start, end = entry.span
    return Item(Binary((sign,), (variable, operand), start, end), start, end)


def _assigned_item(entry: Cursor) -> Item:
    """One that may start with `alias =` or `@variable =`."""
    if compound := compound_assignment(entry):
        return compound
    sign, word, alias = entry.context.dialect.alias_sign, entry.word, None
    if sign and entry.peek() == sign and (is_name(word) or word == STRING):
        alias = None if word == VARIABLE else entry.context.name(entry.at)
        entry.at += 2
    return _item(entry, True, alias)


def _item(cursor: Cursor, is_listed: bool, alias: Name | None = None) -> Item:
    """It uses the cursor up. An item of a select list `is_listed`, and may have had its alias before it."""
    context, words, first, last = cursor.context, cursor.words, cursor.at, cursor.end - 1
    names: tuple[Name, ...] = ()
    if alias is None and (words[last - 1] == "AS" or words[last] in ("AS", ")")):
        alias, names = _cut_alias(cursor)
    stars, outer_naming = context.repeating_stars, context.star_naming
    context.star_naming = pattern = alias.text if alias is not None and "\\" in alias.text else ""
    try:
        if alias is None and not names and cursor.end - first > 1 and _may_be_alias(cursor):
            value, alias = _value_and_alias(cursor)
        else:
            value = expression(cursor)
            if cursor.at < cursor.end:
                cursor.finish()
    finally:
        context.star_naming = outer_naming
    cursor.at, may_repeat = first, context.repeating_stars > stars
    if pattern and (type(value) is Star or may_repeat):
        alias = None
    if alias is None and context.dialect.column_phrases:
        alias = phrase_alias(cursor)
    if is_listed and type(value) is Subquery:
        value = widths.sized(value, 1)
    if alias is None and not (type(value) in _NAMED_BY_BINDER or names or may_repeat):
        return _unnamed_item(cursor, value)
    if words[last] in _UNKNOWN_NAMES and alias:
        context.gap(last, Reach.NAMES, "a placeholder names this column")
    start, end = context.span(first, cursor.end)
    return Item(value, start, end, alias, "", names, cursor.word in _SPREADS_FIELDS if names else False, may_repeat)


def _value_and_alias(cursor: Cursor) -> tuple[Expression, Name | None]:
    """Reads all of the cursor, and takes an alias with no `AS` off its end."""
    context, last = cursor.context, cursor.end - 1
    context.aliases.add(last)
    try:
        value = expression(cursor)
    finally:
        context.aliases.discard(last)
    if cursor.at == last:
        cursor.end = last
        return value, context.name(last)
    cursor.finish()
    return value, None


def _may_be_alias(cursor: Cursor) -> bool:
    word = cursor.words[cursor.end - 1]
    if word == STRING:
        return cursor.context.dialect.string_aliases and cursor.words[cursor.end - 2] != STRING
    return is_name(word) and word not in ("ISNULL", "NOTNULL") and word not in PLACEHOLDERS


def _unnamed_item(cursor: Cursor, value: Expression) -> Item:
    start, end = cursor.context.span(cursor.at, cursor.end)
    dialect, word = cursor.context.dialect, cursor.word
    is_call = cursor.peek() == "(" and cursor.context.after[cursor.at + 1] == cursor.end
    if type(value) is Opaque and (cursor.last in _UNKNOWN_NAMES or cursor.last == QUOTED) and len(cursor) in (1, 3):
        return Item(value, start, end, is_open=True)
    if is_call and dialect.has_generators and word in _EXPLODES:
        return Item(value, start, end, names=_exploded_names(cursor))
    if is_call and dialect.has_generators and word == "JSON_TUPLE" and type(value) is Call:
        names = (cursor.context.implied_name(f"c{index}", cursor.end - 1) for index in range(len(value.arguments) - 1))
        return Item(value, start, end, names=tuple(names))
    if is_call and (word in dialect.open_functions or (word == "IDENTIFIER" and dialect.has_identifier_clause)):
        return Item(value, start, end, is_open=True)
    if type(value) is VariableRef and len(value.parts) > 1:
        return Item(value, start, end, implied_name=value.parts[-1].text)
    return Item(value, start, end, None, naming.implied_name(cursor, value))


def _exploded_names(call: Cursor) -> tuple[Name, ...]:
    """An array gives `col`, and a map `key` and `value`. Types are not known here, so the statement's words decide."""
    words = call.words
    is_map = "COL" not in words and ("KEY" in words or "VALUE" in words or "MAP" in call.peek(2).split("_"))
    names = (*_EXPLODES[call.word], *(("key", "value") if is_map else ("col",)))
    return tuple(call.context.implied_name(name, call.end - 1) for name in names)


def _cut_alias(cursor: Cursor) -> tuple[Name | None, tuple[Name, ...]]:
    """Takes `AS name` or `AS (a, b)` off the end."""
    context, words, end = cursor.context, cursor.words, cursor.end
    last = words[end - 1]
    if words[end - 2] == "AS" and end - cursor.at > 1 and (is_word(last) or last == STRING):
        if "*" in (words[cursor.at], words[cursor.at + 2]) and cursor.find(("RENAME", "REPLACE"), _is_bare) < end:
            return None, ()
        cursor.end -= 2
        return context.name(end - 1), ()
    if last == "AS" and cursor and not context.follows_dot(end - 1):
        context.missing(end, "a name")
        cursor.end -= 1
    elif last == ")" and len(cursor) > 5 and words[end - 5 : end - 1] == ["AS", "IDENTIFIER", "(", STRING]:
        cursor.end -= 5
        return cursor.between(end - 4, end).name(), ()
    elif last == ")" and context.dialect.has_generators:
        if (stop := cursor.find(("AS",))) < end:
            cursor.end = stop
            return None, cursor.between(stop + 1, end).names()
        is_generator = cursor.word in _EXPLODES or cursor.word in context.dialect.open_functions
        if is_generator and (listed := cursor.between(context.after[cursor.at + 1], end)).is_group:
            cursor.end = listed.at
            return None, listed.names()
    return None, ()


def _is_bare(modifier: Cursor) -> bool:
    """Whether it is a star's `RENAME a AS b`, which has no brackets to keep its `AS`."""
    return is_word(modifier.peek()) and modifier.peek() != "AS"


def _salvaged_item(cursor: Cursor, failure: Unparsable) -> Item:
    has_alias = len(cursor) > 2 and cursor.words[cursor.end - 2] == "AS" and is_word(cursor.last)
    alias = cursor.context.name(cursor.end - 1) if has_alias else None
    text = cursor.between(cursor.at, cursor.end - 2 * has_alias)
    is_contained = has_alias and not cursor.context.dialect.named_expressions
    value = salvaged(text, failure, Reach.ITSELF if is_contained else Reach.ANYTHING)
    return Item(value, *text.span, alias, is_open=alias is None)


def _fragment_boundary(entry: Cursor) -> int:
    """Where a fragment that brings its own commas meets an item, or 0."""
    words = entry.words
    if entry.word == FRAGMENT and len(entry) > 1:
        is_alias = len(entry) == 2 and entry.last not in ("*", *PLACEHOLDERS)
        is_item = entry.peek() not in (*FOLLOWERS, "(", "[", "+", "-") and starts_operand(entry.peek())
        return entry.at + 1 if (is_item and not is_alias) or (entry.last == "*" and len(entry) == 2) else 0
    if entry.word == FRAGMENT:
        return 0
    stop = entry.find((FRAGMENT,), lambda at: ends_operand(words[at.at - 1]) or words[at.at - 1] == "*")
    cases = [word for word in words[entry.at : stop] if word in ("CASE", "END")]
    is_inside = cases.count("CASE") > cases.count("END") or words[stop + 1] == "AS" or words[stop - 1] == "OVER"
    return 0 if stop == entry.end or is_inside else stop


def _missing_comma(entry: Cursor) -> int:
    """Where a second item surely starts, or 0. It is reported."""
    context, words = entry.context, entry.words
    if not context.dialect.operators_are_known:
        return 0
    at, stop = context.after[entry.at], 0
    while at < entry.end and not stop:
        previous, following = words[at - 1], words[at + 1] if at + 1 < entry.end else ""
        if words[at] == "AS" and is_word(following) and at + 2 < entry.end:
            stop = at + 2 if is_plain_name(context, at + 2) or words[at + 2] in ("CASE", *PLACEHOLDERS) else 0
        elif is_plain_name(context, at) and (is_plain_name(context, at - 1) or previous in (")", "END")):
            if following in (".", "AS"):
                stop = at
            elif following and is_plain_name(context, at + 1) and previous != ")":
                stop = at + 1
        at = context.after[at]
    if stop and any(word in PLACEHOLDERS for word in words[stop - 2 : stop + 1]):
        context.hides_sql(stop)
    elif stop:
        context.broken(stop, f"a comma is missing before {context.shown(stop)}")
    return stop
