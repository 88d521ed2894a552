"""Tokens, made only as they are asked for. They serve DDL and blocks: queries go to sqlglot as text."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache

from msgspec import Struct

from headwater.dialects.record import Dialect
from headwater.model.names import PLACEHOLDER, UNQUOTED_PLACEHOLDER
from headwater.syntax import quoting

NAME_PLACEHOLDER = rf"{PLACEHOLDER.pattern}|{UNQUOTED_PLACEHOLDER}|\{{[\w.]*+\}}|&&?[^\W\d]\w*+(?:\.(?=[\w.]))?|&\d"
"""The placeholders that may be part of a name."""


class Sort(Enum):
    WORD = auto()
    QUOTED = auto()
    """A name in quotes."""
    VARIABLE = auto()
    """`@name` or `:name`."""
    STRING = auto()
    NUMBER = auto()
    SYMBOL = auto()
    UNCLOSED = auto()
    """A quote or a comment that runs to the end."""
    END = auto()


class Token(Struct, frozen=True, gc=False):
    sort: Sort
    word: str
    """A word in upper case, or a symbol. Empty for everything else, so that quoted text is never a keyword."""
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.sort is Sort.WORD or self.sort is Sort.QUOTED


def tokens_in(text: str, start: int, end: int, lexicon: Dialect) -> Iterator[Token]:
    next_match = _token_pattern(lexicon).match
    while (match := next_match(text, start, end)) and (group := match.lastgroup):
        first, start = match.span(group)
        written = match[group]
        if group == "word":
            yield Token(Sort.WORD, written.upper(), written, first, start)
        elif group == "symbol":
            yield Token(Sort.SYMBOL, written, written, first, start)
        elif group != "opener":
            yield Token(_SORTS[group], "", written, first, start)
        elif (closed := quoting.closing_offset(text, written, first, end, lexicon)) is None:
            yield Token(Sort.UNCLOSED, "", written, first, end)
            return
        else:
            start = closed
            if written != "/*":
                yield Token(Sort.STRING, "", text[first:closed], first, closed)


def string_interior(token: Token, lexicon: Dialect) -> tuple[int, int, str]:
    """The span inside a string's quotes, and the quote that is escaped there, if one is."""
    text = token.text
    if text[0] == "$":
        width = text.index("$", 1) + 1
        return token.start + width, token.end - width, ""
    quote = text[-1]
    prefix = text.index(quote)
    if text[:prefix].endswith(("q", "Q")):
        return token.start + prefix + 2, token.end - 2, ""
    width = 3 if lexicon.triple_quotes and text.startswith(quote * 3, prefix) else 1
    return token.start + prefix + width, token.end - width, quote


def string_value(token: Token, lexicon: Dialect) -> str:
    start, end, quote = string_interior(token, lexicon)
    value = token.text[start - token.start : end - token.start]
    if not quote:
        return value
    if lexicon.backslash_escapes or token.text[0] in "eE":
        return re.sub(rf"\\(.)|{quote}({quote})", lambda match: _ESCAPES.get(match[0], match[1] or quote), value)
    return value.replace(quote * 2, quote)


_ESCAPES = {r"\n": "\n", r"\t": "\t", r"\r": ""}
_SORTS = {"quoted": Sort.QUOTED, "string": Sort.STRING, "number": Sort.NUMBER, "variable": Sort.VARIABLE}


@cache
def _token_pattern(lexicon: Dialect) -> re.Pattern[str]:
    # To a database any character beyond ASCII may be part of a name. `\w` would leave out combining marks.
    letter = rf"(?:[\w{'#' * lexicon.hash_names}]|[^\x00-\x7f\s])"
    return re.compile(
        rf"""(?:\s++|{quoting.line_comment_pattern(lexicon)}|\{{%[^{{}}]*?%\}}|\{{\#[^{{}}]*?\#\}}|(?!))*+(?:"""
        rf"(?P<string>(?:[nN]?[qQ]|[eEnNxX]|[rRbB]{{1,2}}|[uU]&|_utf8\w*+)?(?:{quoting.string_pattern(lexicon)}))"
        r"|(?P<number>(?:0x[\da-fA-F]*+|\d++(?:\.(?!\.)\d*+)?)(?![\w$]))"
        rf"|(?P<word>(?:{letter}|{NAME_PLACEHOLDER})(?:{letter}++|{NAME_PLACEHOLDER}|\$(?!\$)|(?!))*+)"
        rf"|(?P<quoted>{quoting.name_pattern(lexicon)})"
        r"""|(?P<variable>@++[\w$#@]++|(?<![\w:\])"`]):(?:\w++|"\w++")|(?<![\w$])\$\w++(?!\$))"""
        rf"|(?P<opener>{quoting.opener_pattern(lexicon)})"
        r"|(?P<symbol>:=|::|=>|\|\||\.\.|\S))?",
        re.DOTALL,
    )
