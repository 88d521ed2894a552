"""Hides from the tokenizer what it would misread, or need not read. The text keeps its length."""

import re
from functools import cache
from typing import NamedTuple

from sqlglot.tokens import Tokenizer

from headwater.dialects.record import Dialect
from headwater.model import names
from headwater.syntax.queries.words import FRAGMENT, PLACEHOLDER, RESERVED, VARIABLE

MIN_SKIPPED_ROWS_LENGTH = 500
"""Literal rows of a shorter statement are not worth a search."""

_MAY_NEED_MASK = re.compile(r"[$@#&{%:](?<!::)(?!:)|<[^\W\d]|\?[A-Z]")
_LAST_WORD = re.compile(r"(\w+|\S)\s*$")
_WORD = re.compile(r"((?:ORDER|GROUP|PARTITION)\s+BY\b)|\w*", re.IGNORECASE)
_LOOK_BEHIND = 40


class Mask(NamedTuple):
    start: int
    end: int
    word: str
    """What a token that is only this mask stands for. Empty for a plain name."""


class Masker:
    """Turns placeholders and variables into plain names, so that each is one token or a part of one."""

    def __init__(self, grammar: Dialect, tokenizer: type[Tokenizer]) -> None:
        self._grammar = grammar
        self._escapes = "\\" in tokenizer.STRING_ESCAPES
        ampersand = r"&&?\w+\.?" if grammar.dot_ends_placeholder else r"&&?[^\W\d]\w*"
        self._pattern = re.compile(
            rf"(?P<oracle_string>\b[nN]?[qQ]'(?:\[.*?\]|\(.*?\)|\{{.*?\}}|<.*?>|(?P<quote>[^\w\s']).*?(?P=quote))')"
            rf"|(?P<unicode_prefix>\b[uU]&(?=\"))"
            rf"|(?P<skipped>{_opaque_pattern(tokenizer, self._escapes)})"
            rf"|(?P<placeholder>{names.PLACEHOLDER.pattern}|\$\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|[#]\{{\w+\}}"
            rf"|{names.UNQUOTED_PLACEHOLDER}|\{{[\w.]*{r'(?::[^{}]+)?' if grammar.named_expressions else ''}\}}"
            rf"|(?<![^\W_])(?<!\))%[sd](?![^\W_]))"
            rf"|(?P<ampersand>{ampersand})"
            rf"|(?P<colon>(?<![\w:)\]\['\"`}}]):(?:\w+|'\w+'|\"\w+\"))"
            rf"|(?P<variable>(?<![\w$#])(?:{grammar.sigils}))"
            rf"|(?P<name>(?<![\w$#])(?:{grammar.signed_names or '(?!)'}))"
            r"|(?P<shell_variable>(?<![\w$#])\$[^\W\d]\w*)",
            re.DOTALL,
        )

    def mask(self, text: str, colon_variables: bool) -> tuple[str, list[Mask]]:
        masks: list[Mask] = []
        if not _MAY_NEED_MASK.search(text) and not (self._grammar.dot_ends_placeholder and "q'" in text.lower()):
            return text, masks

        def cover(match: re.Match[str]) -> str:
            kind, found = match.lastgroup, match.group()
            if kind == "oracle_string":
                return "'" + " " * (len(found) - 2) + "'"
            if kind == "unicode_prefix":
                return "  "
            if kind == "skipped" or (kind == "ampersand" and self._is_operator(match)):
                return found
            start, end = match.span()
            masks.append(Mask(start, end, _word_of(kind, found, colon_variables)))
            return _filler(text, start, end) if kind == "placeholder" else "_" * len(found)

        return self._pattern.sub(cover, text), masks

    def _is_operator(self, match: re.Match[str]) -> bool:
        if not self._grammar.has_bitwise_and:
            return False
        before = _word_before(match.string, match.start())
        is_operand = before[-1:].isalnum() or before in (")", "]", "'", '"', "`")
        return is_operand and before not in RESERVED and before not in ("BY", "LIMIT", "TABLE", "UPDATE")

    def without_literal_rows(self, text: str) -> str:
        """The text with only the first of the literal rows that an `INSERT … VALUES` starts with."""
        found = _rows_pattern(self._escapes).match(text) if len(text) > MIN_SKIPPED_ROWS_LENGTH else None
        if found is None:
            return text
        start, end = found.span(1)
        rest = text[end:].rstrip()
        return text[:start] + " " * (end - start) + rest if rest else text[:start]


def _word_of(kind: str | None, found: str, colon_variables: bool) -> str:
    if kind == "name":
        return ""
    if kind == "variable" or (kind == "colon" and colon_variables and found[1] not in "'\""):
        return VARIABLE
    return FRAGMENT if found.startswith(names.FRAGMENT_PREFIX) else PLACEHOLDER


def _word_before(text: str, position: int) -> str:
    found = _LAST_WORD.search(text, max(0, position - _LOOK_BEHIND), position)
    return found.group(1).upper() if found else ""


def _filler(text: str, start: int, end: int) -> str:
    """Underscores, which join the names that they touch. A space keeps a keyword apart."""
    following = _WORD.match(text, end)
    before = " " if text[start - 1 : start].isalpha() and _word_before(text, start) in RESERVED else "_"
    after = " " if following and (following.group(1) or following.group().upper() in RESERVED) else "_"
    return before + "_" * (end - start - 2) + after


def _quoted_pattern(opening: str, closing: str, escapes: bool) -> str:
    inside = rf"(?:[^{re.escape(closing)}\\]++|\\.|(?!))*+" if escapes else rf"[^{re.escape(closing)}]*+"
    return re.escape(opening) + inside + re.escape(closing)


def _opaque_pattern(tokenizer: type[Tokenizer], escapes: bool) -> str:
    """Comments, strings and quoted names."""
    patterns = [r"/\*.*?\*/"]
    patterns += [re.escape(start) + r"[^\r\n]*" for start in tokenizer.COMMENTS if isinstance(start, str)]
    if tokenizer.HEREDOC_STRINGS or "$$" in tokenizer.RAW_STRINGS:
        patterns.append(r"(?<!\w)\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$")
    patterns += [rf"{quote}.*?{quote}" for quote in tokenizer.QUOTES if quote in ("'''", '"""')]
    patterns.append(r"\b[eE]" + _quoted_pattern("'", "'", True))
    patterns += [_quoted_pattern(quote, quote, escapes) for quote in ("'", '"') if quote in tokenizer.QUOTES]
    for quote in tokenizer.IDENTIFIERS:
        opening, closing = (quote, quote) if isinstance(quote, str) else quote
        patterns.append(_quoted_pattern(opening, closing, False))
    return "|".join(patterns)


@cache
def _rows_pattern(escapes: bool) -> re.Pattern[str]:
    string = _quoted_pattern("'", "'", escapes)
    row = rf"\((?:[\s,.+-]++|\d\w*+|(?:[NXB]|_\w+\s*)?{string}|(?:NULL|TRUE|FALSE|DEFAULT)\b|(?!))*+\)"
    return re.compile(
        rf"\s*(?:INSERT|REPLACE)\b[^']*?\bVALUES\s*{row}((?:\s*,\s*{row}|(?!))++)", re.IGNORECASE | re.DOTALL
    )
