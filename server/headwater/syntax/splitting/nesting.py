"""Finds the end of a statement that holds others, where no client separator marks it."""

from collections.abc import Iterable
from itertools import chain, pairwise

from headwater.dialects.record import Dialect
from headwater.dialects.reserved import word_set
from headwater.syntax.lexer import Token

TRANSACTION_WORDS = word_set(
    "; DEFERRED DISTRIBUTED EXCLUSIVE IMMEDIATE ISOLATION NAME READ TRAN TRANSACTION WORK CONVERSATION DIALOG"
)
"""What follows a `BEGIN` that opens no block."""

_BEFORE_STATEMENT = word_set("; : ATOMIC BEGIN DO ELSE LOOP REPEAT ROW THEN")
_COMPOUND = word_set("CASE FOR IF LOOP REPEAT WHILE")
_AROUND_COLUMN = word_set(". , = ) ( FROM")
_VALUE_CASE = "a CASE that is a value"


def block_end(tokens: Iterable[Token], dialect: Dialect) -> int | None:
    """The offset of the first semicolon outside all blocks and brackets, if there is one."""
    blocks: list[str] = []
    previous = ";"
    brackets = 0
    is_declaring = False
    for token, following in pairwise(chain(tokens, [Token(";", "", 0, 0)])):
        word = token.word
        if word == ";" and not (blocks or is_declaring or (brackets > 0 and _holds_statements(following))):
            return token.start
        if word in ("(", ")"):
            brackets += 1 if word == "(" else -1
        elif word == "DECLARE" and not blocks:
            is_declaring = dialect.declare_sections
        elif word == "END":
            if blocks and previous != "." and _closes(blocks[-1], previous, following.word):
                blocks.pop()
        elif opened := _opened(word, previous, following.word, blocks):
            blocks.append(opened)
            is_declaring = is_declaring and opened != "BEGIN"
        previous = word
    return None


def _holds_statements(following: Token) -> bool:
    """Whether a bracket goes on past a semicolon, as the actions of a rule do, and was not just left open."""
    return following.word in (")", "INSERT", "UPDATE", "DELETE", "SELECT", "NOTIFY")


def _closes(block: str, previous: str, following: str) -> bool:
    return block == _VALUE_CASE or previous in (";", "BEGIN", "ATOMIC") or following == block


def _opened(word: str, previous: str, following: str, blocks: list[str]) -> str | None:
    if word == "BEGIN":
        is_column = previous in (".", ",", "(") or following in _AROUND_COLUMN
        return None if is_column or following in TRANSACTION_WORDS else word
    if word not in _COMPOUND or previous == "END":
        return None
    if previous in _BEFORE_STATEMENT and blocks[-1:] != [_VALUE_CASE]:
        return word
    return _VALUE_CASE if word == "CASE" and previous != "." else None
