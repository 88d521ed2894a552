"""Finds the tables that may be given, by name in a string, to SQL that adds columns to whichever table it gets."""

import re
from itertools import pairwise

from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.model.statements import Handover
from headwater.syntax.lexer import Token, quoted_name, string_value
from headwater.syntax.searches import tokens_of_code
from headwater.syntax.words import QUOTED, STRING

_MAY_CALL = re.compile(
    r"\b(?:CALL|EXEC|EXECUTE|PERFORM|PREPARE)\b|^\s*+(?:SELECT\s++[\w.\"]++\s*+\(|BEGIN\b)",
    re.IGNORECASE | re.MULTILINE,
)
_BEFORE_CALLS = word_set("; BEGIN CALL ELSE EXEC EXECUTE LOOP PERFORM SELECT THEN")
_ALTERS_UNNAMED = re.compile(
    r"\bALTER\s++TABLE\s++(?:IF\s++EXISTS\s++)?(?:ONLY\s++)?(?:[\w.`\"\[\]]*+\s*+\Z|[`'\"]\s*+\+|\S*?[%{?])",
    re.IGNORECASE,
)
_ADDS = re.compile(
    r"\bADD\b\s*+(?:COLUMN\b\s*+|(?!))?+(?:IF\s++NOT\s++EXISTS\s*+|(?!))?+"
    r"(?!(?:CHECK|CONSTRAINT|FOREIGN|INDEX|PARTITION|PRIMARY|UNIQUE)\b)"
    # A list without further `ADD`s, or a name with a hole in it, is not known.
    r"(?:(?P<quote>[\"`\[])?(?P<name>\w++)[\"`\]]?\s++(?=\w)(?!.*,(?!\s*+(?:ADD\b|\d))))?",
    re.IGNORECASE | re.DOTALL,
)
_TABLE_NAME = re.compile(r"(?:\S*\.)??[\"`\[]?((?:[\w$]|\{+[^{}\s]*+\}+)+)[\"`\]]?")
"""Its group is the last part, in which a placeholder may have dots of its own."""
_LONGEST_NAME = 200
_OTHER_LANGUAGES = word_set("JAVA JAVASCRIPT JS PLPYTHON3U PLV8 PYTHON SCALA")


def handover_in(text: str, dialect: Dialect) -> Handover | None:
    if not _MAY_CALL.search(text):
        return None
    tokens = list(tokens_of_code(text, 0, len(text), dialect))
    strings = [string_value(token.text, dialect) for token in tokens if token.word == STRING]
    if any(first.word == "LANGUAGE" and second.word in _OTHER_LANGUAGES for first, second in pairwise(tokens)):
        strings.append(text)  # Its quotes are not SQL's.
    additions = (
        [found for each in strings for found in _ADDS.finditer(each)]
        if any(map(_ALTERS_UNNAMED.search, strings))
        else []
    )
    added = {dialect.key(each["name"] or "", bool(each["quote"])) for each in additions}
    names = {
        match[1] for match in (_TABLE_NAME.fullmatch(each) for each in strings if len(each) < _LONGEST_NAME) if match
    }
    tables = {dialect.key(name, is_quoted) for name in names for is_quoted in (False, True)}
    callees = {_callee(tokens, at + 1, dialect) for at, token in enumerate(tokens) if token.word in _BEFORE_CALLS} - {
        ""
    }
    return Handover(*(tuple(sorted(each)) for each in (tables, callees, added))) if callees or added else None


def _callee(tokens: list[Token], start: int, dialect: Dialect) -> str:
    """The key of the routine whose call starts at a token, if one does."""
    at = start
    while at + 2 < len(tokens) and tokens[at + 1].word == ".":
        at += 2
    if at + 1 >= len(tokens) or not tokens[at].is_name:
        return ""
    token, is_quoted = tokens[at], tokens[at].word == QUOTED
    is_call = tokens[at + 1].word == "(" or tokens[start - 1].word in ("EXEC", "EXECUTE")
    return dialect.key(quoted_name(token.text) if is_quoted else token.text, is_quoted) if is_call else ""
