"""Finds the tables that may be given, by name in a string, to SQL that adds columns to whichever table it gets."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from headwater.dialects.functions import BUILT_IN
from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.model.statements import Block, Create, Handover, statements_in
from headwater.syntax.lexer import Token, quoted_name, string_value
from headwater.syntax.searches import tokens_of_code
from headwater.syntax.words import QUOTED, RESERVED, STRING

_RUNS_TEXT = re.compile(r"\b(?:BEGIN|CALL|EXEC|EXECUTE|PREPARE)\b", re.IGNORECASE)
_ALTERS_IN_CODE = re.compile(r"\bALTER\s++TABLE\s++(?:IF\s++EXISTS\s++)?(?:ONLY\s++)?(?:%|IDENTIFIER\b)", re.IGNORECASE)
_ALTERS_UNNAMED = re.compile(
    r"\bALTER\s++TABLE\s++(?:IF\s++EXISTS\s++)?(?:ONLY\s++)?(?:[\w.`\"\[\]]*+\s*+\Z|[`'\"]++\s*+[+|]|\S*?[%{?]|IDENTIFIER\b)",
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


def handover_in(text: str, dialect: Dialect, blocks: Iterable[Block]) -> Handover | None:
    is_call = any(each.functions and not isinstance(each.effect, Create) for each in statements_in(blocks))
    if not (is_call or _RUNS_TEXT.search(text)):
        return None
    tokens = list(tokens_of_code(text, 0, len(text), dialect))
    strings = [string_value(token.text, dialect) for token in tokens if token.word == STRING]
    is_foreign = any(one.word == "LANGUAGE" and other.word in _OTHER_LANGUAGES for one, other in pairwise(tokens))
    # There, the dynamic SQL is in no plain string.
    added = _added_columns([text] if is_foreign or _ALTERS_IN_CODE.search(text) else strings, dialect)
    names = filter(None, (_TABLE_NAME.fullmatch(each) for each in strings if len(each) < _LONGEST_NAME))
    tables = {dialect.key(name[1], is_quoted) for name in names for is_quoted in (False, True)}
    callees = set(_callees(tokens, dialect))
    return Handover(tuple(sorted(tables)), tuple(sorted(callees)), tuple(sorted(added))) if callees or added else None


def _added_columns(pieces: list[str], dialect: Dialect) -> set[str]:
    if not any(map(_ALTERS_UNNAMED.search, pieces)):
        return set()
    additions = (found for each in pieces for found in _ADDS.finditer(each))
    return {dialect.key(each["name"] or "", bool(each["quote"])) for each in additions}


def _callees(tokens: list[Token], dialect: Dialect) -> Iterator[str]:
    """The key of each name that is not built in, and that a bracket follows or that `EXEC` runs."""
    is_executed = False
    for token, following in pairwise(tokens):
        is_last_part = token.is_name and following.word != "."
        is_call = is_last_part and (following.word == "(" or is_executed)
        if is_call and token.word not in BUILT_IN and token.word not in RESERVED:
            is_quoted = token.word == QUOTED
            yield dialect.key(quoted_name(token.text) if is_quoted else token.text, is_quoted).rpartition(".")[2]
        is_executed = token.word in ("EXEC", "EXECUTE") or (is_executed and not is_last_part)
