"""SQL as it is shown to users."""

from collections.abc import Sequence

from headwater.dialects.operators import COMPOUND
from headwater.dialects.record import Dialect
from headwater.syntax.lexer import Token, tokens_in
from headwater.syntax.words import UNCLOSED, is_sign


def on_one_line(sql: str, dialect: Dialect) -> str:
    """An expression without its comments and line breaks. That of `qty -= sold` is `qty - sold`."""
    tokens = list(tokens_in(sql, 0, len(sql), dialect))
    outer = _outside_brackets(tokens) if dialect.compound_assignments else []
    for at in outer:
        if tokens[at].word in COMPOUND and [token.word for token in tokens[at + 1 : at + 2]] == ["="]:
            value = _joined(tokens[at + 2 :])
            is_loose = any(
                is_sign(tokens[later].word) and tokens[later].word != "." for later in outer if later > at + 1
            )
            return f"{_joined(tokens[:at])} {tokens[at].word} {f'({value})' if is_loose else value}"
    return _joined(tokens)


def _joined(tokens: Sequence[Token]) -> str:
    parts = []
    for at, token in enumerate(tokens):
        if at and token.start > tokens[at - 1].end and tokens[at - 1].word != "(" and token.word not in (")", ","):
            parts.append(" ")
        parts.append(" ".join(token.text.split()) if token.word == UNCLOSED else token.text)
    return "".join(parts)


def _outside_brackets(tokens: Sequence[Token]) -> list[int]:
    found, depth = [], 0
    for at, token in enumerate(tokens):
        depth += (token.word == "(") - (token.word == ")")
        if not depth and token.word != ")":
            found.append(at)
    return found
