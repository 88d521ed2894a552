"""Pairs brackets, and closes those that half-typed text leaves open."""

from itertools import compress, count

from headwater.dialects.reserved import word_set
from headwater.syntax.lexer import Lexeme
from headwater.syntax.words import NUMBER, STRING, is_word

MAX_DEPTH = 200
"""How deep brackets and operators may nest. The parser and the binder recurse."""

_CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
_BRACKETS = word_set("( ) [ ] { }")
GENERIC_TYPES = word_set("ARRAY MAP RANGE STRUCT")
DECLARED_GENERIC_TYPES = GENERIC_TYPES | word_set("MULTISET ROW TABLE UNIONTYPE")
"""In a query, these further words are more likely to be compared."""
_OPENER_OF = {closer: opener for opener, closer in _CLOSER_OF.items()}
_TYPE_SIGNS = frozenset({",", ":", "(", ".", "-", "#", "@", NUMBER, STRING})
_QUERY_STARTS = word_set("DELETE FROM INSERT MERGE SELECT UPDATE WITH")
_CLAUSES = word_set("FROM GROUP HAVING JOIN QUALIFY UNION WHERE")
_BEFORE_SELECT = word_set("( ALL DISTINCT EXCEPT INTERSECT MINUS NAME UNION")
_TAKES_FROM = word_set("EXTRACT OVERLAY SUBSTR SUBSTRING TRIM")


class TooDeepError(Exception):
    """Its argument is the index of the token that passes the limit."""


def places(words: list[str]) -> list[int]:
    return list(compress(count(), map(_BRACKETS.__contains__, words)))


def pair(words: list[str], brackets: list[int]) -> list[int] | None:
    """For each token, the index after it and all that it opens. None where the brackets do not pair."""
    after = list(range(1, len(words) + 1))
    stack: list[int] = []
    for at in brackets:
        if words[at] in _CLOSER_OF:
            stack.append(at)
            if len(stack) > MAX_DEPTH:
                raise TooDeepError(at)
        elif stack and _CLOSER_OF[words[stack[-1]]] == words[at]:
            after[stack.pop()] = at + 1
        else:
            return None
    return None if stack else after


def pair_loosely(words: list[str], brackets: list[int]) -> list[int]:
    """Like `pair`, for several statements. A bracket that is never closed leads past the end."""
    after = list(range(1, len(words) + 1))
    stacks: dict[str, list[int]] = {"(": [], "[": [], "{": []}
    for at in brackets:
        if words[at] in stacks:
            stacks[words[at]].append(at)
            after[at] = len(words) + 1
        elif stack := stacks[_OPENER_OF[words[at]]]:
            after[stack.pop()] = at + 1
    return after


def pair_angles(words: list[str], after: list[int], types: frozenset[str]) -> None:
    """Pairs the signs of `STRUCT<…>`, whose commas separate nothing outside it."""
    starts = [at for at, word in enumerate(words) if word == "<" and words[at - 1] in types]
    for start in reversed(starts):
        at = start + 1
        while at < len(words) and (_may_be_in_type(words, at) or (words[at] == "<" and after[at] > at + 1)):
            at = after[at]
        if at < len(words) and words[at] == ">":
            after[start] = at + 1


def _may_be_in_type(words: list[str], at: int) -> bool:
    if words[at] in ("AND", "OR", "FROM", "THEN"):
        return words[at + 1 : at + 2] == [":"]  # The name of a field.
    return is_word(words[at]) or words[at] in _TYPE_SIGNS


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
