"""Finds among the tokens of a text what the IR does not keep. Names come in lower case, without their qualifiers."""

from collections.abc import Iterator

from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.syntax.lexer import Token, quoted_name, string_interior, string_value, tokens_in
from headwater.syntax.words import QUOTED, STRING, UNCLOSED

_CALLS = word_set("CALL EXEC EXECUTE SELECT")
_OBJECTS = word_set("CONSTRAINT INDEX KEY POLICY")
_BEFORE_NAME = word_set("CONCURRENTLY EXISTS IF NOT")
_CATALOG_ENDINGS = ("_NAME", "_ID", "_LENGTH")
_CATALOG_WORDS = word_set("ATTNAME NAME REGCLASS RELNAME TO_REGCLASS")


def tokens_of_code(text: str, start: int, end: int, dialect: Dialect) -> Iterator[Token]:
    """The body of a routine is a string, but is code all the same."""
    for token in tokens_in(text, start, end, dialect):
        if token.word == STRING and token.text.startswith("$"):
            yield from tokens_of_code(text, *string_interior(text, token.start, token.end, dialect)[:2], dialect)
        elif token.word == UNCLOSED and token.text.startswith("$"):  # The text ends inside a body.
            yield from tokens_of_code(text, text.index("$", token.start + 1) + 1, token.end, dialect)
        else:
            yield token


def _tokens(sql: str, dialect: Dialect) -> list[Token]:
    """With room to look past the end."""
    return [*tokens_of_code(sql, 0, len(sql), dialect), *[Token("", "", len(sql), len(sql))] * 2]


def _name_at(tokens: list[Token], at: int) -> tuple[str, int]:
    """The name that starts at a token, if one does, and the index after it."""
    while tokens[at].word in _BEFORE_NAME:
        at += 1
    while tokens[at].is_name and tokens[at + 1].word == ".":
        at += 2
    token = tokens[at]
    name = quoted_name(token.text) if token.word == QUOTED else token.text if token.is_name else ""
    return name.lower(), at + bool(name)


def called_names(sql: str, dialect: Dialect) -> set[str]:
    """What follows each `CALL`, `EXEC` or `SELECT`."""
    tokens = _tokens(sql, dialect)
    return {_name_at(tokens, at + 1)[0] for at, token in enumerate(tokens) if token.word in _CALLS}


def dropped_objects(sql: str, dialect: Dialect) -> Iterator[tuple[str, int]]:
    """Each index, constraint or policy that is dropped, with the offset of its `DROP`."""
    tokens = _tokens(sql, dialect)
    for at, token in enumerate(tokens):
        if token.word == STRING and "drop" in token.text.lower():  # It may be dynamic SQL.
            yield from ((name, token.start) for name, _ in dropped_objects(string_value(token.text, dialect), dialect))
        elif token.word == "DROP" and tokens[noun := at + 1 + (tokens[at + 1].word == "FOREIGN")].word in _OBJECTS:
            name, after = _name_at(tokens, noun + 1)
            while name:
                yield name, token.start
                name, after = _name_at(tokens, after + 1) if tokens[after].word == "," else ("", after)


def object_being_defined(sql: str, dialect: Dialect) -> str:
    """The name of the index, constraint or policy in whose definition the text ends, if it has one."""
    tokens, names = _tokens(sql, dialect), [""]
    for at, token in enumerate(tokens):
        if token.word in _OBJECTS and tokens[at - 1].word not in ("PRIMARY", "FOREIGN"):
            names[-1] = _name_at(tokens, at + 1)[0] or names[-1]
        elif token.word == "(":
            names.append("")
        elif token.word == ")" and len(names) > 1:
            names.pop()
        elif token.word == ",":
            names[-1] = ""
    return next(filter(None, reversed(names)), "")


def names_tested_for(sql: str, dialect: Dialect) -> set[str]:
    """The names, in strings, that the tests of `IF` ask the catalog about."""
    found, is_in_test, asks_catalog = set(), False, False
    for token in _tokens(sql, dialect):
        name = quoted_name(token.text).upper() if token.word == QUOTED else token.word
        if token.word in ("IF", "ELSIF", "THEN", "BEGIN", ";"):
            is_in_test, asks_catalog = token.word.endswith("IF"), False
        elif is_in_test and (name in _CATALOG_WORDS or name.endswith(_CATALOG_ENDINGS)):
            asks_catalog = True
        elif asks_catalog and token.word == STRING:
            found.add(string_value(token.text, dialect).rpartition(".")[2].strip("[]").lower())
    return found
