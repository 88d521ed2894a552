"""Constants, with as much of their text as tells their type."""

from headwater.base.patterns import lazy_pattern
from headwater.model.names import has_placeholder
from headwater.model.queries import Literal, LiteralKind
from headwater.syntax.context import ParseContext
from headwater.syntax.cursor import Cursor
from headwater.syntax.lexer import string_value
from headwater.syntax.words import NUMBER, STRING

_LONGEST = 80
_PREFIX = lazy_pattern(r"""[^'"$]*""")
_KINDS = {
    STRING: LiteralKind.STRING,
    NUMBER: LiteralKind.NUMBER,
    "NULL": LiteralKind.NULL,
    "TRUE": LiteralKind.BOOLEAN,
    "FALSE": LiteralKind.BOOLEAN,
}
_DIGIT = lazy_pattern(r"\d")


def constant(context: ParseContext, at: int, written_type: str = "", first: int | None = None) -> Literal:
    """The literal at a token. `first` is the first token of the type before it."""
    word, start, end = context.tokens[at]
    text = context.text[start:end]
    if word != STRING and not written_type:
        return Literal(start, end, _KINDS[word], text if len(text) <= _LONGEST else None)
    # A string that goes on in the next token is not whole here.
    is_whole = word == STRING != context.words[at + 1] and kept(text)
    value = string_value(text, context.dialect) if is_whole else None
    if written_type:
        return Literal(
            start if first is None else context.tokens[first][1], end, LiteralKind.TYPED, value, written_type
        )
    prefix = text[0] != "'" and _PREFIX.match(text)
    return Literal(start, end, _KINDS[STRING], value, "", prefix[0].lower() if prefix else "")


def spanning(context: ParseContext, at: int, end: int, kind: LiteralKind, skipped: int = 0) -> Literal:
    """One of several tokens. The first `skipped` of them are no part of its text."""
    return Literal(*context.span(at, end), kind, kept(context.source(at + skipped, end)))


def kept(text: str) -> str | None:
    return text if len(text) <= _LONGEST and not has_placeholder(text) else None


def outline(cell: Cursor) -> tuple[object, ...]:
    """What is left of a constant expression without the details that have no bearing on its type."""
    context = cell.context
    return tuple([_outlined(word, context.text[start:end]) for word, start, end in context.tokens[cell.at : cell.end]])


def _outlined(word: str, text: str) -> object:
    if word == NUMBER:
        return _DIGIT.sub("0", text), text[0] == "0", text.isdecimal() and int(text[:40]).bit_length() // 32
    return text[0] if word == STRING else word
