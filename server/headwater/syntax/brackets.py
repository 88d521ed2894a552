"""Pairs brackets, and closes those that half-typed text leaves open."""

from headwater.dialects.reserved import word_set
from headwater.syntax.lexer import Lexeme
from headwater.syntax.words import NUMBER, STRING, is_word

MAX_DEPTH = 200
"""How deep brackets and operators may nest. The parser and the binder recurse."""

_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
_BRACKETS = word_set("( ) [ ] { }")
_GENERIC_TYPES = word_set("ARRAY MAP RANGE STRUCT")
_TYPE_SIGNS = frozenset({",", ":", "(", ".", NUMBER, STRING})
_QUERY_STARTS = word_set("DELETE FROM INSERT MERGE SELECT UPDATE WITH")
_CLAUSES = word_set("FROM GROUP HAVING JOIN QUALIFY UNION WHERE")
_BEFORE_SELECT = word_set("( ALL DISTINCT EXCEPT INTERSECT MINUS NAME UNION")
_TAKES_FROM = word_set("EXTRACT OVERLAY SUBSTR SUBSTRING TRIM")


class TooDeepError(Exception):
    """Its argument is the index of the token that passes the limit."""


def pair(words: list[str]) -> list[int] | None:
    """For each token, the index after it and all that it opens. None where the brackets do not pair."""
    after = list(range(1, len(words) + 1))
    stack: list[int] = []
    for at in [at for at, word in enumerate(words) if word in _BRACKETS]:
        if words[at] in _CLOSER_OF:
            stack.append(at)
            if len(stack) > MAX_DEPTH:
                raise TooDeepError(at)
        elif stack and _CLOSER_OF[words[stack[-1]]] == words[at]:
            after[stack.pop()] = at + 1
        else:
            return None
    return None if stack else after


def pair_angles(words: list[str], after: list[int]) -> None:
    """Pairs the signs of `STRUCT<…>`, whose commas separate nothing outside it."""
    stack: list[int] = []
    at = 0
    while at < len(words):
        word = words[at]
        if word == "<" and words[at - 1] in _GENERIC_TYPES:
            stack.append(at)
        elif stack and word == ">":
            after[stack.pop()] = at + 1
        elif stack and (word in ("AND", "OR", "FROM", "THEN") or not (is_word(word) or word in _TYPE_SIGNS)):
            stack.clear()
        at = after[at] if stack and word == "(" else at + 1


def balance(given: list[Lexeme]) -> tuple[list[Lexeme], Lexeme, str]:
    """The tokens, with closing brackets added and dropped until all pair. Also the first fault's token and message."""
    missing = sum(1 if word in _CLOSER_OF else -1 for word, _, _ in given if word in _BRACKETS)
    tokens: list[Lexeme] = []
    words: list[str] = []
    stack: list[int] = []
    faults: list[tuple[Lexeme, str]] = []

    def close() -> None:
        opener = stack.pop()
        faults.append((tokens[opener], "this bracket is never closed"))
        words.append(_CLOSER_OF[words[opener]])
        tokens.append((words[-1], tokens[-1][2], tokens[-1][2]))

    for token in given:
        word = token[0]
        while stack and missing > 0 and _must_close(words, stack[-1], word):
            close()
            missing -= 1
        if word in _CLOSER_OF:
            stack.append(len(words))
        elif word in _BRACKETS:
            if not stack or _CLOSER_OF[words[stack[-1]]] != word:
                faults.append((token, "this bracket closes nothing"))
                continue
            stack.pop()
        tokens.append(token)
        words.append(word)
    while stack:
        close()
    return tokens, *faults[0]


def _must_close(words: list[str], opener: int, word: str) -> bool:
    """Whether the word cannot stand inside the open bracket."""
    if word in (")", "]", "}"):
        return _CLOSER_OF[words[opener]] != word
    first = words[opener + 1] if opener + 1 < len(words) else ""
    if word == first == "SELECT":
        return words[-1] not in _BEFORE_SELECT
    if word not in _CLAUSES or first in _QUERY_STARTS or words[-1] in ("DISTINCT", "WITHIN", "."):
        return False
    owner = words[opener - 1] if opener else ""
    if word == "JOIN":
        return owner not in ("FROM", "JOIN", "(")
    return (
        owner != "FILTER" and not (word == "FROM" and owner in _TAKES_FROM) and not (word == "UNION" and first == "(")
    )
