"""Puts one expression inside another, with brackets only where they are needed."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

from headwater.dialects.record import Dialect
from headwater.syntax.lexer import Token, tokens_in


class Strength(IntEnum):
    """How tightly an operator binds."""

    NONE = 0
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    OTHER = 5
    """Databases disagree on these, so they always get brackets beside arithmetic."""
    SUM = 6
    PRODUCT = 7
    POSTFIX = 8
    ATOM = 9


_OPERATORS = {
    Strength.OR: "OR XOR",
    Strength.AND: "AND",
    Strength.NOT: "NOT",
    Strength.COMPARISON: "= < > ! IS IN LIKE ILIKE RLIKE REGEXP SIMILAR BETWEEN ISNULL NOTNULL OVERLAPS",
    Strength.OTHER: "|| | & # @ ~ ^ ? AT COLLATE",
    Strength.SUM: "+ -",
    Strength.PRODUCT: "* / % DIV MOD",
    Strength.POSTFIX: ":: . : [ INTERVAL",
}
_STRENGTHS = {word: strength for strength, words in _OPERATORS.items() for word in words.split()}
_ASSOCIATIVE = frozenset({"OR", "AND", "+", "||", "*"})
_OPENERS, _CLOSERS = frozenset({"(", "[", "{", "CASE"}), frozenset({")", "]", "}", "END"})


def words_of(text: str, lexicon: Dialect) -> list[Token]:
    return list(tokens_in(text, 0, len(text), lexicon))


def loosest_operators(tokens: Sequence[Token]) -> frozenset[str]:
    """Those that bind least, outside all brackets. Empty for a name, a call or the like."""
    found, depth = [], 0
    for token in tokens:
        if depth == 0 and _STRENGTHS.get(token.word, Strength.POSTFIX) < Strength.POSTFIX:
            found.append(token.word)
        depth += (token.word in _OPENERS) - (token.word in _CLOSERS)
    least = min((_STRENGTHS[word] for word in found), default=Strength.ATOM)
    return frozenset(word for word in found if _STRENGTHS[word] is least)


def needs_brackets(inner: frozenset[str], before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Whether an expression with those loosest operators would fall apart between some tokens."""
    if not inner:
        return False
    own = _STRENGTHS[next(iter(inner))]
    left_word, right_word = before[-1].word if before else "", after[0].word if after else ""
    left, right = (_STRENGTHS.get(word, Strength.NONE) for word in (left_word, right_word))
    if left_word == "AND" and any(token.word == "BETWEEN" for token in before):
        left = Strength.COMPARISON
    if right_word == "NOT":  # As in `NOT IN`.
        right = Strength.COMPARISON
    if left_word in (">", "<") and len(before) > 1 and before[-2].word in ("-", "#", ">", "<", "@"):
        left = Strength.COMPARISON if before[-2].word + left_word == "<>" else Strength.OTHER
    if left_word == "[":
        left = Strength.NONE
    if Strength.OTHER in (left, right):
        return inner != {"||"} or not {left_word, right_word} & _STRENGTHS.keys() <= {"||"}
    if own < max(left, right) or own is right is Strength.COMPARISON:
        return True
    return own is left and not (left_word in _ASSOCIATIVE and (own is Strength.SUM or inner == {left_word}))
