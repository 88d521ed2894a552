"""The functions and keywords that sqlglot knows for a dialect. It is slow to import, so that waits until needed."""

from functools import cache

_KNOWN_AS = {"athena": "trino", "dax": "", "prql": ""}


@cache
def function_names(dialect: str) -> frozenset[str]:
    import sqlglot

    parser = sqlglot.Dialect.get_or_raise(_KNOWN_AS.get(dialect, dialect)).parser_class
    return frozenset({*parser.FUNCTIONS, *parser.FUNCTION_PARSERS})


@cache
def keywords(dialect: str) -> frozenset[str]:
    import sqlglot

    tokenizer = sqlglot.Dialect.get_or_raise(_KNOWN_AS.get(dialect, dialect)).tokenizer_class
    return frozenset(word for keyword in tokenizer.KEYWORDS for word in keyword.split())
