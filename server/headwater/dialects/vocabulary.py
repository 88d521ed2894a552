"""The functions and keywords that sqlglot knows for a dialect. It is slow to import, so that waits until needed."""

from functools import cache
from pathlib import Path

FUNCTION_NAMES = Path(__file__).with_name("function_names.txt")
"""Ordinary SQL asks for these, so they are kept here. Each line has the dialects that share some names, and those."""

_KNOWN_AS = {"athena": "trino", "dax": "", "prql": ""}


@cache
def function_names(dialect: str) -> frozenset[str]:
    groups = (line.partition(": ") for line in FUNCTION_NAMES.read_text("utf-8").splitlines()[1:])
    own = (names.split() for dialects, _, names in groups if (dialect or "standard") in dialects.split())
    return frozenset().union(*own)


def function_names_in_sqlglot(dialect: str) -> frozenset[str]:
    import sqlglot

    parser = sqlglot.Dialect.get_or_raise(_KNOWN_AS.get(dialect, dialect)).parser_class
    return frozenset({*parser.FUNCTIONS, *parser.FUNCTION_PARSERS})


@cache
def keywords(dialect: str) -> frozenset[str]:
    import sqlglot

    tokenizer = sqlglot.Dialect.get_or_raise(_KNOWN_AS.get(dialect, dialect)).tokenizer_class
    return frozenset(word for keyword in tokenizer.KEYWORDS for word in keyword.split())
