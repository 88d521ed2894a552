"""Cuts a statement that is too unfinished to parse down to what decides the scope of one name."""

from collections.abc import Container, Iterator

from headwater.dialects.table import get_dialect
from headwater.syntax.lexer import Token, tokens_in
from headwater.syntax.words import QUOTED, is_sign

_CLAUSE_STARTS = frozenset({"SELECT", "WHERE", "ON", "HAVING", "QUALIFY", "BY", "SET"})
_CLAUSE_ENDS = frozenset("FROM JOIN WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT UNION INTERSECT EXCEPT ;".split())
_BEFORE_NAMES = _CLAUSE_STARTS | frozenset(
    "ALL AND AT BETWEEN CASE DISTINCT ELSE FROM ILIKE IN INTERVAL LIKE NOT OR THEN WHEN ZONE".split()
)


def simpler_texts(text: str, at: int, dialect: str) -> Iterator[str]:
    """The name at `at` alone in its clause: first with the rest of the text, and then with only its `FROM`."""
    tokens = list(tokens_in(text, 0, len(text), get_dialect(dialect)))
    own = next(
        (place for place, token in enumerate(tokens) if token.start == at and token.is_name and token.word != QUOTED),
        None,
    )
    if own is None:
        return
    first = own
    while first >= 2 and tokens[first - 1].word == "." and tokens[first - 2].is_name:
        first -= 2
    keyword, opened = _clause_start(tokens[:first])
    if keyword is None or not _may_precede_name(tokens[first - 1]):
        return
    name = text[tokens[first].start : tokens[own].end]
    head = f"{text[: keyword.end]} {name}" + (f" = {name}" if keyword.word == "SET" else "")
    end = _clause_end(tokens[own + 1 :], opened, _CLAUSE_ENDS)
    yield f"{head} {text[end.start :] if end else ''}"
    source = ""
    if keyword.word in ("SELECT", "SET") and (start := _clause_end(tokens[own + 1 :], len(tokens), {"FROM"})):
        stop = _clause_end(tokens[tokens.index(start) + 1 :], 0, _CLAUSE_ENDS - {"JOIN"})
        source = text[start.start : stop.start if stop else None]
    yield f"{head} {source}\n{_closers(tokens[: tokens.index(keyword)])}"


def _may_precede_name(token: Token) -> bool:
    """After the end of an expression, a word is an alias or a keyword."""
    return token.word in _BEFORE_NAMES or (is_sign(token.word) and token.word not in (")", "]", "::"))


def _closers(before: list[Token]) -> str:
    """What ends the brackets and the `CASE` expressions that are open."""
    closers: list[str] = []
    for token in before:
        if token.word in ("(", "CASE"):
            closers.append(")" if token.word == "(" else "WHEN 1 THEN 1 END")
        elif closers and token.word == closers[-1].rpartition(" ")[2]:
            closers.pop()
        elif closers and closers[-1] != ")" and token.word in ("WHEN", "THEN"):
            closers[-1] = "THEN 1 END" if token.word == "WHEN" else "END"
    return " ".join(reversed(closers))


def _clause_start(before: list[Token]) -> tuple[Token | None, int]:
    """The keyword of the clause, and how many brackets have been opened since."""
    depth = opened = 0
    for place, token in reversed(list(enumerate(before))):
        if token.word == ")":
            depth += 1
        elif token.word == "(":
            depth, opened = max(depth - 1, 0), opened + (depth == 0)
        elif depth == 0 and token.word in _CLAUSE_STARTS and not _is_in_window(before[:place], token):
            return token, opened
        elif depth == opened == 0 and token.word in ("FROM", "JOIN") and before[place - 1].word != "DISTINCT":
            break
    return None, 0


def _is_in_window(before: list[Token], keyword: Token) -> bool:
    """Whether a `BY` is that of a window or an aggregate, and not of a query."""
    depth = 0
    for token in reversed(before) if keyword.word == "BY" else ():
        depth += (token.word == ")") - (token.word == "(")
        if depth < 0 or (depth == 0 and token.word == "SELECT"):
            return depth < 0
    return False


def _clause_end(after: list[Token], opened: int, ends: Container[str]) -> Token | None:
    depth = 0
    for token in after:
        if token.word == "(":
            depth += 1
        elif token.word == ")" and depth:
            depth -= 1
        elif token.word == ")" and opened:
            opened -= 1
        elif depth == 0 and (token.word == ")" or token.word in ends):
            return token
    return None
