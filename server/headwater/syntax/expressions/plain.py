"""The commonest operands by far, where nothing about them could make them more than they seem.

Of the words for tokens, only those that are spelt out start with a capital. So a plain name sorts from `A` to `[`.
"""

from headwater.model.names import Name
from headwater.model.queries import ColumnRef, Expression
from headwater.syntax.cursor import Cursor
from headwater.syntax.expressions.literals import constant
from headwater.syntax.expressions.operands import TYPE_WORDS, UNUSUAL_NAMES
from headwater.syntax.expressions.references import SEQUENCE_WORDS
from headwater.syntax.words import LITERALS, RESERVED, STRING

_NOT_FIRST = UNUSUAL_NAMES | TYPE_WORDS | LITERALS
_NOT_SECOND = RESERVED | SEQUENCE_WORDS
_NOT_NEXT = frozenset({"(", ".", "..", "=>", ":=", "::", "!", "%", STRING})
"""What `operands.named` looks for after a name."""
_NOT_CALLED = TYPE_WORDS | {"IDENTIFIER", "MATCH"}


def plain_operand(cursor: Cursor) -> Expression | None:
    """Takes `a`, `t.a` or a literal, if that is here."""
    context, words, at = cursor.context, cursor.words, cursor.at
    word = words[at] if at < cursor.end else ""
    if word in _NOT_FIRST or not "A" <= word < "[":
        if word not in LITERALS:
            return None
        cursor.at = at + 1
        return constant(context, at)
    is_qualified = words[at + 1] in _NOT_NEXT
    if is_qualified:
        if words[at + 1] != "." or at + 2 >= cursor.end:
            return None
        word = words[at + 2]
        if word in _NOT_SECOND or not "A" <= word < "[" or words[at + 3] in _NOT_NEXT:
            return None
    fold = context.fold
    _, start, end = context.tokens[at]
    text = context.text[start:end]
    name = Name(text, fold(text), start, end)
    if not is_qualified:
        cursor.at = at + 1
        return ColumnRef((name,))
    _, start, end = context.tokens[at + 2]
    text = context.text[start:end]
    cursor.at = at + 3
    return ColumnRef((name, Name(text, fold(text), start, end)))


def is_plain_call(cursor: Cursor) -> bool:
    """Whether the word here, which a bracket follows, can only name a function."""
    word, dialect = cursor.words[cursor.at], cursor.context.dialect
    is_name = "A" <= word < "[" and word not in _NOT_CALLED and cursor.at + 1 < cursor.end
    return is_name and not (dialect.bracketed_elements or dialect.column_phrases)
