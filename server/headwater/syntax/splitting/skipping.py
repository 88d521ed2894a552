"""Finds the next place where a statement may end, passing over quotes and comments without making tokens."""

import re
from enum import Enum, auto
from functools import cached_property, lru_cache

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
        self._patterns = _patterns(dialect, ";", True)
        self.terminator = ";"

    @property
    def has_read_ahead(self) -> bool:
        """Whether a search has gone past the place where it then stopped."""
        return self._failed_searches > 0

    def end_statements_with(self, terminator: str) -> None:
        self.terminator = terminator
        self._patterns = _patterns(self._dialect, terminator, self._failed_searches <= _MAX_FAILED_SEARCHES)

    def past_comments(self, offset: int, end: int) -> int:
        """The offset of the next thing that is neither a space, a closed comment nor a terminator."""
        while True:
            offset = _end_of(self._patterns.blank, self._sql, offset, end)
            is_comment = self._sql.startswith("/*", offset) and self._patterns.opener.match(self._sql, offset, end)
            if not is_comment or (closed := self._closing("/*", offset, end)) is None:
                return offset
            offset = closed

    def next_stop(self, offset: int, end: int) -> tuple[int, Stop]:
        return self._next_stop(self._patterns.code, offset, end)

    def next_end(self, offset: int, end: int) -> tuple[int, Stop]:
        """Like `next_stop`, where no line and no client's command is a stop."""
        return self._next_stop(self._patterns.statement, offset, end)

    def _next_stop(self, code: re.Pattern[str], offset: int, end: int) -> tuple[int, Stop]:
        sql, patterns = self._sql, self._patterns
        while True:
            offset = _end_of(code, sql, offset, end)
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
        self._note_search(has_failed=closed is None)
        return closed

    def _has_run_away(self, start: int, end: int) -> bool:
        """Whether a quote crosses a statement's end only to be closed by what opens another one."""
        if self._sql[start] not in "'\"" or self._sql[end : end + 1] in _AFTER_QUOTE:
            return False
        has_run_away = self._patterns.boundary.search(self._sql, start, end) is not None
        self._note_search(has_failed=has_run_away)
        return has_run_away

    def _note_search(self, *, has_failed: bool) -> None:
        self._failed_searches += has_failed
        if self._failed_searches > _MAX_FAILED_SEARCHES:
            self.end_statements_with(self.terminator)


class _Patterns:
    """Each is compiled when it is first used."""

    def __init__(self, dialect: Dialect, terminator: str, passes_comments: bool) -> None:
        self._dialect = dialect
        self._ending = re.escape(terminator)
        self._comment = quoting.line_comment_pattern(dialect)
        if dialect.backslash_commands:
            self._comment += f"|{quoting.PASSIVE_COMMAND}"
        self._block = quoting.PLAIN_COMMENT if passes_comments else "(?!)"
        separator = rf"(?:{dialect.separator_line or '(?!)'})(?:\n|\Z)|DELIMITER[ \t]++[^\s'\"\w]++[ \t]*+(?:\n|\Z)"
        self._separator_line = rf"[ \t]*+(?i:{separator})"
        self._stop_line = f"{self._separator_line}|(?i:{_NEW_STATEMENT})"
        self._backslash = r"\\[a-zA-Z]" if dialect.backslash_commands else "(?!)"
        self._marks = (
            dialect.string_quotes + dialect.name_quotes + "".join(dialect.line_comments) + terminator[0] + "/$"
        )

    @cached_property
    def opener(self) -> re.Pattern[str]:
        return re.compile(quoting.opener_pattern(self._dialect))

    @cached_property
    def blank(self) -> re.Pattern[str]:
        return re.compile(rf"(?:\s++|{self._ending}|;|{self._comment}|\{{\#[^{{}}]*?\#\}}|(?!))*+")

    @cached_property
    def code(self) -> re.Pattern[str]:
        """All up to a stop of any kind."""
        return self._passing("\\\n", rf"\n(?!{self._stop_line})|", self._backslash)

    @cached_property
    def statement(self) -> re.Pattern[str]:
        return self._passing("\\", "", "(?!)")

    @cached_property
    def separator(self) -> re.Pattern[str]:
        return re.compile(rf"\n{self._separator_line}|{self._backslash}")

    @cached_property
    def boundary(self) -> re.Pattern[str]:
        return re.compile(rf"{self._ending}[ \t]*+(?:\n|\Z)|\n(?:{self._stop_line})")

    def _passing(self, further_marks: str, line_end: str, command: str) -> re.Pattern[str]:
        dialect = self._dialect
        marks = re.escape("".join(sorted({*self._marks, *further_marks})))
        plain = f"[^{marks}]*+"
        quoted = f"{quoting.string_pattern(dialect, one_line=True)}|{quoting.name_pattern(dialect, one_line=True)}"
        other = rf"(?!{quoting.opener_pattern(dialect)}|{command})[^\n]"
        marked = f"{line_end}{_INNER_SEMICOLON}|(?!{self._ending})(?:{quoted}|{self._comment}|{self._block}|{other})"
        return re.compile(f"{plain}(?:(?:{marked}){plain}|(?!))*+")


_patterns = lru_cache(maxsize=64)(_Patterns)


def _end_of(pattern: re.Pattern[str], sql: str, start: int, end: int) -> int:
    match = pattern.match(sql, start, end)
    return match.end() if match else start
