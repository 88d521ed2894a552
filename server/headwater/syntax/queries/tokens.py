"""Text to tokens, by each dialect's own tokenizer in sqlglot."""

import logging
from bisect import bisect_right
from collections import Counter
from functools import cache

from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from headwater.dialects.table import get_dialect
from headwater.model.names import FRAGMENT_PREFIX
from headwater.syntax.queries.failures import Unparsable, syntax_error, unanalysed
from headwater.syntax.queries.masking import Mask, Masker
from headwater.syntax.queries.words import FRAGMENT, NUMBER, PLACEHOLDER, QUOTED, STRING, TEMPLATED, VARIABLE

MAX_LENGTH = 4_000_000
"""The characters of one statement, not counting the literal rows of an `INSERT`."""

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

_SIGNS = {
    "::": TokenType.DCOLON,
    ":=": TokenType.COLON_EQ,
    "=>": TokenType.FARROW,
    "->": TokenType.ARROW,
    "(+)": TokenType.JOIN_MARKER,
}
_WORD_OF_TYPE = {kind: STRING for kind in TokenType if kind.name.endswith("STRING")} | {
    TokenType.NUMBER: NUMBER,
    TokenType.IDENTIFIER: QUOTED,
}
_TOKENIZED_AS = {"athena": "trino", "dax": "", "prql": ""}


class Lexer:
    """Reads one dialect. It knows no keywords, since most of them are also valid names."""

    def __init__(self, dialect: str) -> None:
        self.dialect = (Dialect.get(_TOKENIZED_AS.get(dialect, dialect)) or Dialect)()
        if not self.dialect.IDENTIFIERS_CAN_START_WITH_DIGIT:
            self.dialect.NUMBERS_CAN_BE_UNDERSCORE_SEPARATED = True
        base = self.dialect.tokenizer_class
        settings = {
            "KEYWORDS": _SIGNS,
            "COMMANDS": set(),
            "IDENTIFIERS": [*base.IDENTIFIERS, "`"],
            "TOKENS_PRECEDING_HINT": set(),
            "VAR_SINGLE_TOKENS": base.VAR_SINGLE_TOKENS | {"$"},
        }
        self._tokenizer: type[Tokenizer] = type("PlainTokenizer", (base,), settings)
        self._masker = Masker(get_dialect(dialect), self._tokenizer)
        parser = self.dialect.parser_class
        self.functions = frozenset({*parser.FUNCTIONS, *parser.FUNCTION_PARSERS})
        self.keywords = frozenset(word for keyword in base.KEYWORDS for word in keyword.split())

    def tokenize(self, text: str, offset: int, colon_variables: bool) -> tuple[list[Token], list[str]]:
        """The tokens, and the word for each."""
        text = self._masker.without_literal_rows(text)
        if len(text) > MAX_LENGTH and len(text) - text.count(" ") > MAX_LENGTH:
            raise Unparsable(unanalysed(offset, offset + 1, f"the statement has over {MAX_LENGTH:,} characters"))
        masked, masks = self._masker.mask(text, colon_variables)
        tokenizer = self._tokenizer(self.dialect)
        try:
            tokens = tokenizer.tokenize(masked)
        except TokenError:
            raise _untokenizable(masked, tokenizer.tokens, offset) from None
        word_of_type = _WORD_OF_TYPE.get
        words = [word_of_type(token.token_type) or token.text.upper() for token in tokens]
        if masks:
            _name_masked(text, masked, tokens, words, masks)
        return tokens, words


@cache
def lexer_of(dialect: str) -> Lexer:
    return Lexer(dialect)


def _untokenizable(text: str, tokens: list[Token], offset: int) -> Unparsable:
    rest = text[tokens[-1].end + 1 if tokens else 0 :].lstrip()
    start = offset + len(text) - len(rest)
    # Settings decide what a backslash does, so with one the quotes may yet be paired.
    if rest[:1] in ("'", '"', "`") and "\\" not in text:
        return Unparsable(syntax_error(start, start + 1, "this quote is never closed"))
    return Unparsable(unanalysed(start, start + 1, "a string or a comment here could not be read"))


def _name_masked(text: str, masked: str, tokens: list[Token], words: list[str], masks: list[Mask]) -> None:
    """Tells the tokens that are only placeholders or variables from the names that hold one."""
    starts = [token.start for token in tokens]
    covered: Counter[int] = Counter()
    for mask in masks:
        at = bisect_right(starts, (mask.start + mask.end - 1) // 2) - 1
        if at < 0 or tokens[at].token_type != TokenType.VAR or tokens[at].end < mask.start:
            continue
        token = tokens[at]
        covered[at] += masked.count("_", mask.start, mask.end)
        if not mask.word:
            words[at] = "_" + text[token.start : token.end + 1].upper()
        elif mask.word == VARIABLE or words[at] == VARIABLE:
            words[at] = VARIABLE
        elif covered[at] <= token.end - token.start:
            words[at] = TEMPLATED
        else:
            token.start, token.end = min(token.start, mask.start), max(token.end, mask.end - 1)
            words[at] = FRAGMENT if FRAGMENT_PREFIX in text[token.start : token.end] else PLACEHOLDER
