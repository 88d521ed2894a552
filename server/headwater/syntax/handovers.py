"""Finds the tables that may be given, by name in a string, to SQL that adds columns to whichever table it gets."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from headwater.base.patterns import lazy_pattern
from headwater.dialects.functions import BUILT_IN
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.model.statements import Block, Create, Handover, statements_in
from headwater.syntax.keyword_search import may_hold
from headwater.syntax.lexer import Lexeme, quoted_name, scan, string_interior, string_value, words_of
from headwater.syntax.tokens import Tokens
from headwater.syntax.words import QUOTED, RESERVED, STRING, is_identifier

_RUNS_TEXT = lazy_pattern(r"\b(?:BEGIN|CALL|EXEC|EXECUTE|PREPARE)\b", re.IGNORECASE)
_ALTERS_IN_CODE = lazy_pattern(
    r"\bALTER\s++TABLE\s++(?:IF\s++EXISTS\s++)?(?:ONLY\s++)?(?:%|IDENTIFIER\b)", re.IGNORECASE
)
_ALTERS_UNNAMED = lazy_pattern(
    r"\bALTER\s++TABLE\s++(?:IF\s++EXISTS\s++)?(?:ONLY\s++)?(?:[\w.`\"\[\]]*+\s*+\Z|[`'\"]++\s*+[+|]|\S*?[%{?]|IDENTIFIER\b)",
    re.IGNORECASE,
)
_ADDS = lazy_pattern(
    r"\bADD\b\s*+(?:COLUMN\b\s*+|(?!))?+(?:IF\s++NOT\s++EXISTS\s*+|(?!))?+"
    r"(?!(?:CHECK|CONSTRAINT|FOREIGN|INDEX|PARTITION|PRIMARY|UNIQUE)\b)"
    # A list without further `ADD`s, or a name with a hole in it, is not known.
    r"(?:(?P<quote>[\"`\[])?(?P<name>\w++)[\"`\]]?\s++(?=\w)(?!.*,(?!\s*+(?:ADD\b|\d))))?",
    re.IGNORECASE | re.DOTALL,
)
_TABLE_NAME = lazy_pattern(r"(?:\S*\.)??[\"`\[]?((?:[\w$]|\{+[^{}\s]*+\}+)+)[\"`\]]?")
"""Its group is the last part, in which a placeholder may have dots of its own."""
_LONGEST_NAME = 200
_OTHER_LANGUAGES = word_set("JAVA JAVASCRIPT JS PLPYTHON3U PLV8 PYTHON SCALA")


def handover_in(chunk: Tokens, blocks: Iterable[Block]) -> Handover | None:
    text, dialect = chunk.text, chunk.dialect
    is_call = any(each.functions and not isinstance(each.effect, Create) for each in statements_in(blocks))
    if not (is_call or (may_hold(text, "BEGIN", "CALL", "EXEC", "PREPARE") and _RUNS_TEXT.search(text))):
        return None
    tokens = list(_with_bodies(chunk.tokens, text, dialect)) if dialect.dollar_quotes and "$" in text else chunk.tokens
    callees = set(_callees(tokens, text, dialect))
    strings = {text[start:end] for word, start, end in tokens if word == STRING}
    added = _added_columns(tokens, strings, text, dialect) if may_hold(text, "ALTER") else set()
    if not (callees or added):
        return None
    names = (_TABLE_NAME.fullmatch(string_value(each, dialect)) for each in strings if _may_be_name(each))
    tables = {dialect.key(name[1], is_quoted) for name in names if name for is_quoted in (False, True)}
    return Handover(tuple(sorted(tables)), tuple(sorted(callees)), tuple(sorted(added)))


def _with_bodies(tokens: Iterable[Lexeme], text: str, dialect: Dialect) -> Iterator[Lexeme]:
    for token in tokens:
        if token[0] == STRING and text[token[1]] == "$":
            start, end, _ = string_interior(text, *token[1:], dialect)
            yield from _with_bodies(scan(text, start, end, dialect), text, dialect)
        else:
            yield token


def _may_be_name(string: str) -> bool:
    return len(string) < _LONGEST_NAME and " " not in string


def _added_columns(tokens: list[Lexeme], strings: set[str], text: str, dialect: Dialect) -> set[str]:
    is_foreign = any(other[0] in _OTHER_LANGUAGES for one, other in pairwise(tokens) if one[0] == "LANGUAGE")
    # There, the dynamic SQL is in no plain string.
    is_in_code = is_foreign or (may_hold(text, "%", "IDENTIFIER") and _ALTERS_IN_CODE.search(text))
    pieces = [text] if is_in_code else [string_value(each, dialect) for each in strings]
    if not any(map(_ALTERS_UNNAMED.search, pieces)):
        return set()
    additions = (found for each in pieces for found in _ADDS.finditer(each))
    return {dialect.key(each["name"] or "", bool(each["quote"])) for each in additions}


def _callees(tokens: list[Lexeme], text: str, dialect: Dialect) -> Iterator[str]:
    """The key of each name that is not built in, and that a bracket follows or that `EXEC` runs."""
    is_executed, words = False, words_of(tokens)
    for (word, start, end), following in zip(tokens, words[1:], strict=False):
        if word in ("EXEC", "EXECUTE"):
            is_executed = True
        elif (following == "(" or is_executed) and is_identifier(word) and following != ".":
            is_executed, written = False, text[start:end]
            if word not in BUILT_IN and word not in RESERVED:
                key = dialect.key(quoted_name(written), True) if word == QUOTED else dialect.key(written)
                yield key.rpartition(".")[2]
