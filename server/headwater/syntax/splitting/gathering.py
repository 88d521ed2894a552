"""Keeps a statement that runs a text in one piece with the statements that build the text."""

import re

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.syntax.keyword_search import may_hold

_RUNS_TEXT = lazy_pattern(
    r"\b(?:PREPARE\s|EXECUTE\s++(?:IMMEDIATE\s|\w++\s++USING\b)|IDENTIFIER\((?!\$))", re.IGNORECASE
)
_SETS = lazy_pattern(
    r"(?:\b(?:SET|DECLARE|PREPARE)\s++(?:OR\s++REPLACE\s++)?(?:VAR(?:IABLE)?\s++)?[@(]?|\bINTO\s++@|@(?=\w++\s*+:=)"
    r"|,\s*+@(?=\w++\s*+=))(\w++)",
    re.IGNORECASE,
)
_WORD = lazy_pattern(r"\w+")
_LONGEST_PIECE = 200_000


def runs_text(sql: str) -> bool:
    return may_hold(sql, "PREPARE", "EXECUTE", "IDENTIFIER(") and _RUNS_TEXT.search(sql) is not None


class Gathering:
    """Is given each piece of a script in turn."""

    def __init__(self, sql: str) -> None:
        self.pieces: list[Span] = []
        self._sql = sql
        self._setters: dict[str, int] = {}
        """For each variable that may hold a text, the start of the first piece that has a part in it."""

    def interrupt(self) -> None:
        """Is told that what comes next cannot be in one piece with what came before."""
        self._setters = {}

    def add(self, start: int, end: int) -> None:
        text, setters = self._sql[start:end], self._setters
        used = setters.keys() & _WORD.findall(text.lower()) if setters else ()
        first = min((setters[name] for name in used if end - setters[name] < _LONGEST_PIECE), default=start)
        if runs_text(text):
            while self.pieces and self.pieces[-1][1] > first:
                start = self.pieces.pop()[0]
        self.pieces.append((start, end))
        if used or "'" in text or '"' in text:
            setters.update((name.lower(), first) for name in _SETS.findall(text))
