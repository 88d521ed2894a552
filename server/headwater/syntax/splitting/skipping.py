"""Finds the next place where a statement may end, passing over quotes and comments without making tokens."""

import re
from enum import Enum, auto
from functools import lru_cache

from headwater.dialects.record import Dialect
from headwater.syntax import quoting

_MAX_FAILED_SEARCHES = 32
"""A search for a quote that never closes reads to the end. Past this many, none is made, so time stays linear."""

_AFTER_QUOTE = " \t\n;,)]+|:*"
"""What may follow a quote that truly closes a long string."""

_INNER_SEMICOLON = r";(?<=';)(?=\s*+N?')"
"""One between two strings, as `OPENROWSET` has."""

_NEW_STATEMENT = (
    r"(?:CREATE\s++(?:OR|TABLE|VIEW|TEMP|TEMPORARY|MATERIALIZED|EXTERNAL|INDEX|UNIQUE|PROC|PROCEDURE|FUNCTION|TRIGGER"
    r"|PACKAGE)|ALTER\s++(?:TABLE|VIEW|PROC|PROCEDURE|FUNCTION))\s"
)


class Stop(Enum):
    TERMINATOR = auto()
    SEPARATOR = auto()
    """A client's line, such as `GO`."""
    NEW_STATEMENT = auto()
    """A line that starts a statement, though nothing ended the one before."""
    UNCLOSED = auto()
    """Where to go on after a quote or a comment that is not closed."""
    END = auto()


class Skipper:
    def __init__(self, sql: str, dialect: Dialect) -> None:
        self._sql = sql
        self._dialect = dialect
        self._failed_searches = 0
        self._patterns = _patterns(dialect, ";")
        self.terminator = ";"

    def end_statements_with(self, terminator: str) -> None:
        self.terminator = terminator
        self._patterns = _patterns(self._dialect, terminator)

    def past_comments(self, offset: int, end: int) -> int:
        """The offset of the next thing that is neither a space, a closed comment nor a terminator."""
        while True:
            offset = _end_of(self._patterns.blank, self._sql, offset, end)
            is_comment = self._sql.startswith("/*", offset) and self._patterns.opener.match(self._sql, offset, end)
            if not is_comment or (closed := self._closing("/*", offset, end)) is None:
                return offset
            offset = closed

    def next_stop(self, offset: int, end: int) -> tuple[int, Stop]:
        sql, patterns = self._sql, self._patterns
        while True:
            offset = _end_of(patterns.code, sql, offset, end)
            if offset >= end:
                return end, Stop.END
            if sql.startswith(self.terminator, offset):
                return offset, Stop.TERMINATOR
            opener = patterns.opener.match(sql, offset, end)
            if not opener:
                return offset, Stop.SEPARATOR if patterns.separator.match(sql, offset, end) else Stop.NEW_STATEMENT
            closed = self._closing(opener[0], offset, end)
            if closed is None or self._has_run_away(offset, closed):
                boundary = patterns.boundary.search(sql, offset, end)
                return boundary.start() if boundary else end, Stop.UNCLOSED
            offset = closed

    def _closing(self, opener: str, start: int, end: int) -> int | None:
        if self._failed_searches > _MAX_FAILED_SEARCHES:
            return None
        closed = quoting.closing_offset(self._sql, opener, start, end, self._dialect)
        self._failed_searches += closed is None
        return closed

    def _has_run_away(self, start: int, end: int) -> bool:
        """Whether a quote crosses a statement's end only to be closed by what opens another one."""
        if self._sql[start] not in "'\"" or self._sql[end : end + 1] in _AFTER_QUOTE:
            return False
        has_run_away = self._patterns.boundary.search(self._sql, start, end) is not None
        self._failed_searches += has_run_away
        return has_run_away


class _Patterns:
    def __init__(self, dialect: Dialect, terminator: str) -> None:
        ending = re.escape(terminator)
        comment = quoting.line_comment_pattern(dialect)
        if dialect.backslash_commands:
            comment += f"|{quoting.PASSIVE_COMMAND}"
        opener = quoting.opener_pattern(dialect)
        separator = rf"(?:{dialect.separator_line or '(?!)'})(?:\n|\Z)|DELIMITER[ \t]++[^\s'\"\w]++[ \t]*+(?:\n|\Z)"
        stop_line = rf"\n[ \t]*+(?i:{separator})|\n(?i:{_NEW_STATEMENT})"
        backslash = r"\\[a-zA-Z]" if dialect.backslash_commands else "(?!)"
        marks = dialect.string_quotes + dialect.name_quotes + "".join(dialect.line_comments) + terminator[0]
        marks = re.escape("".join(sorted({*marks, *"/$\\\n"})))
        quoted = f"{quoting.string_pattern(dialect, one_line=True)}|{quoting.name_pattern(dialect, one_line=True)}"

        self.opener = re.compile(opener)
        self.blank = re.compile(rf"(?:\s++|{ending}|;|{comment}|\{{\#[^{{}}]*?\#\}}|(?!))*+")
        self.code = re.compile(
            rf"(?:[^{marks}]++|(?!{stop_line})\n|{_INNER_SEMICOLON}"
            rf"|(?!{ending})(?:{quoted}|{comment}|(?!{opener}|{backslash})[^\n])|(?!))*+"
        )
        self.separator = re.compile(rf"\n[ \t]*+(?i:{separator})|{backslash}")
        self.boundary = re.compile(rf"{ending}[ \t]*+(?:\n|\Z)|{stop_line}")


_patterns = lru_cache(maxsize=64)(_Patterns)


def _end_of(pattern: re.Pattern[str], sql: str, start: int, end: int) -> int:
    match = pattern.match(sql, start, end)
    return match.end() if match else start
