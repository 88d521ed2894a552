"""Splits a file into top-level pieces, each of which can be read from its own text alone.

A piece is a statement, a routine, a block, statements that share variables, or a run of like `INSERT`s.
What only the client reads is in no piece: terminators, its commands, `COPY` data, YAML front matter and the down half
of a migration.
"""

import re
from collections.abc import Iterator
from functools import cache

from headwater.base.lines import Span
from headwater.base.patterns import lazy_pattern
from headwater.dialects.record import Dialect
from headwater.dialects.table import get_dialect
from headwater.syntax.lexer import tokens_in
from headwater.syntax.quoting import plain_spaces
from headwater.syntax.rows import ROWS_HEAD
from headwater.syntax.splitting.gathering import Gathering, runs_text
from headwater.syntax.splitting.nesting import block_end
from headwater.syntax.splitting.skipping import Skipper, Stop

_LONGEST_RUN = 200_000
"""How many characters of `INSERT`s may share a piece."""

_LONGEST_INDENT = 8
_TERMINATOR = Stop.TERMINATOR
_JOINABLE = (None, "block", "host", "insert")

_MARKER = lazy_pattern(
    r"--[ \t]*+(?:(?P<down>(?:\+goose |\+migrate |migrate:)(?i:down)\b|//[ \t]*@UNDO\b|-? ?!Downs\b"
    r"|-- create above / drop below -|Down Migration[ \t]*+\n)"
    r"|(?:\+goose |\+migrate |migrate:)(?i:up)\b|-? ?!Ups\b"
    r"|COMMAND -{5}|changeset \S+:|\#SET TERMINATOR (?P<terminator>\S+))"
)
_FRONT_MATTER = lazy_pattern(r"---[ \t]*+\n\w++:.*?\n---[ \t]*+$", re.DOTALL | re.MULTILINE)
_GAP = r"(?:\s|/\*M?!\d*|\*/|(?!))++"
_ROUTINE = (
    rf"(?:/\*M?!\d*\s*)?(?:CREATE|REPLACE|ALTER(?!\s++\w++\s++\S++\s++(?:ENABLE|DISABLE|COMPILE|RENAME)\b)){_GAP}"
    r"(?:(?:OR|REPLACE|ALTER|TEMP|TEMPORARY|SECURE|(?:NON)?EDITIONABLE|CONSTRAINT|AGGREGATE|AND|COMPILE|RESOLVE"
    rf"|DEFINER\s*=\s*[^\s*]+){_GAP}|(?!))*+"
    r"(?:PROC|PROCEDURE|FUNCTION|TRIGGER|PACKAGE|TYPE\s++BODY|EVENT|TASK|ALERT|RULE|JAVA|MACRO)\b"
)
_HOST = r"(?:WITH|GRANT|REVOKE|DENY|EXPLAIN|SHOW|(?:NO)?AUDIT|CREATE\s++SCHEMA)\b"
_CLIENT_COPY = r"\\copy\b(?:\s*+\([ \t]*+\n[^\\]{0,9000}?\)\s*+TO\b)?[^\n]*+"
_CLIENT_USE = r"USE[ \t]++[\w`]++(?=[ \t]*+\n\s*+(?:SELECT|INSERT|UPDATE|DELETE|DROP|CREATE|ALTER|SET|LOAD)\b)"
_FROM_STDIN = lazy_pattern(r"\bFROM\s++STDIN\b", re.IGNORECASE)
_END_OF_DATA = lazy_pattern(r"\n\\\.[ \t]*+(?:\n|\Z)")
_BATCH_WORDS = [
    lazy_pattern(rf"{word}(?<!\w{word})\b{condition}")
    for word, condition in (
        ("declare", ""),
        ("while", ""),
        ("begin", r"(?!\s++tran)"),
        ("if", r"(?!\s++exists\s++[^(])"),
    )
]
_BLOCK_AFTER_GAP = lazy_pattern(r"\n[ \t]*+\n(?:DECLARE|BEGIN)\s", re.IGNORECASE)
_STARTS_BATCH = lazy_pattern(r"\n\w+\s++(?:OR|VIEW|PROC|FUNCTION|TRIGGER)", re.IGNORECASE)


def split(sql: str, dialect_name: str) -> list[Span]:
    """The spans of the pieces, without the spaces and terminators around them or the comments before them."""
    return list(Scanner(sql, dialect_name).pieces())


@cache
def client_command(dialect: Dialect) -> re.Pattern[str]:
    """Matches what only the client reads, where a statement could start."""
    separator = dialect.separator_line and rf"(?:{dialect.separator_line})(?=\n|\Z)"
    starts = filter(None, [r"\\(?!copy\b)|\#|//", dialect.client_line, separator])
    return re.compile(rf"(?:{'|'.join(starts)})[^\n]*+|(?:{dialect.path_statement or '(?!)'})[^;]*+", re.IGNORECASE)


@cache
def _head_pattern(dialect: Dialect) -> re.Pattern[str]:
    """Tells by its first words how to find the end of a piece."""
    blocks = r"BEGIN(?!\s++TRAN)|IF|WHILE|LOOP|REPEAT|FOR|CASE" + ("|DECLARE" if dialect.declare_sections else "")
    block = rf"<<|(?:\w++\s*+:\s*+)?(?:{blocks})\b" if dialect.top_level_blocks else "(?!)"
    return re.compile(
        rf"DELIMITER[ \t]++(?P<delimiter>\S++)|(?P<line>{_CLIENT_COPY}|{_CLIENT_USE})"
        rf"|(?P<client>{client_command(dialect).pattern})"
        rf"|(?P<block>{_ROUTINE}|{block}|WITH\s++(?:FUNCTION|PROCEDURE)\s++\w++\s*+\()|(?P<host>{_HOST})"
        r"|(?P<copy>COPY\b)|(?P<insert>INSERT\b)",
        re.IGNORECASE,
    )


def _needs_batch(statement: str) -> bool:
    """Whether a statement may start something that its semicolon does not end."""
    lowered = statement.lower()
    return any(word.search(lowered) for word in _BATCH_WORDS)


class Scanner:
    def __init__(self, sql: str, dialect_name: str) -> None:
        self._sql = plain_spaces(sql)
        self._dialect = get_dialect(dialect_name)
        self._skipper = Skipper(self._sql, self._dialect)
        self._end = 0
        self._may_hold_data = True
        self._is_local = True

    @property
    def is_local(self) -> bool:
        """Whether the end of each piece so far followed from its own text and that of the next alone."""
        is_unusual = self._sql.startswith("---") or self._skipper.has_read_ahead
        return self._is_local and self._may_hold_data and not is_unusual

    def pieces(self) -> Iterator[Span]:
        start, is_down = front.end() if (front := _FRONT_MATTER.match(self._sql)) else 0, False
        for marker in _MARKER.finditer(self._sql, start):
            self._is_local = False
            line = self._sql.rfind("\n", max(marker.start() - _LONGEST_INDENT, 0), marker.start()) + 1
            if marker.start() - line > _LONGEST_INDENT or self._sql[line : marker.start()].strip() not in ("", "#"):
                continue
            if not is_down:
                yield from self._pieces_in(start, line)
            start, is_down = line, marker["down"] is not None
            if marker["terminator"]:
                self._skipper.end_statements_with(marker["terminator"])
        if not is_down:
            yield from self._pieces_in(start, len(self._sql))

    def _pieces_in(self, offset: int, end: int) -> Iterator[Span]:
        sql, skipper, heads = self._sql, self._skipper, _head_pattern(self._dialect)
        self._end = end
        gathering = Gathering(sql) if not self._dialect.has_batches and runs_text(sql[offset:end]) else None
        self._is_local &= gathering is None
        while (start := skipper.past_comments(offset, end)) < end:
            head = heads.match(sql, start, end)
            sort = head.lastgroup if head else None
            offset = head.end() if head and sort in ("delimiter", "client", "line") else self._piece_end(start, sort)
            if head and sort == "delimiter":
                skipper.end_statements_with(head["delimiter"])
                self._is_local = False
            elif gathering and sort != "client":
                gathering.add(start, self._trimmed(start, offset))
            elif sort != "client":
                yield start, self._trimmed(start, offset)
            if gathering and not (sort in _JOINABLE and skipper.terminator == ";" and sql.startswith(";", offset)):
                gathering.interrupt()
            self._is_local &= sort != "line"
            if sort in ("copy", "line") and _FROM_STDIN.search(sql, start, offset):
                offset = self._past_data(offset)
        yield from gathering.pieces if gathering else ()

    def _piece_end(self, start: int, sort: str | None) -> int:
        if self._dialect.has_batches and sort == "block":
            return self._separator_after(start, is_one_statement=True)
        if sort == "block" and self._skipper.terminator == ";":
            return self._block_end(start)
        end = self._statement_end(start, is_host=sort in ("host", "block"))
        if self._dialect.has_batches and _needs_batch(self._sql[start:end]):
            is_first_stop = sort != "host" and self._skipper.terminator == ";" and not self._skipper.has_read_ahead
            return self._separator_after(start, end if is_first_stop else start)
        block = _BLOCK_AFTER_GAP.search(self._sql, start, end) if self._dialect.slash_ends_blocks else None
        if block and self._skipper.next_stop(start, block.start())[1] is Stop.END:  # In a worksheet.
            return block.start()
        return self._run_end(start, end) if sort == "insert" else end

    def _statement_end(self, start: int, *, is_host: bool = False) -> int:
        """A host is a statement that may hold the words of another, as `EXPLAIN` does."""
        offset, stop = self._skipper.next_stop(start, self._end)
        if stop is _TERMINATOR and offset > start:
            return offset
        is_delimited = self._skipper.terminator != ";"
        while (stop is Stop.NEW_STATEMENT and (is_host or is_delimited)) or (
            stop is Stop.UNCLOSED
            and is_host
            and is_delimited
            and not self._sql.startswith(self._skipper.terminator, offset)
        ):
            offset, stop = self._skipper.next_stop(offset + 1, self._end)
        return max(offset, start + 1)

    def _block_end(self, start: int) -> int:
        if self._dialect.slash_ends_blocks:
            return self._separator_after(start, is_one_statement=True)
        end = block_end(tokens_in(self._sql, start, self._end, self._dialect), self._dialect)
        if end is None:
            self._is_local = False
            return self._separator_after(start, is_one_statement=True)
        first_end, stop = self._skipper.next_stop(start, end)
        self._is_local &= stop is not Stop.SEPARATOR
        return max(first_end, start + 1) if stop is Stop.SEPARATOR else end

    def _separator_after(self, start: int, offset: int = 0, *, is_one_statement: bool = False) -> int:
        """The end of a batch, searched for from `offset` on.

        Where the separator was left out, a statement that cannot be in a block ends it.
        """
        offset = max(start, offset)
        while True:
            offset, stop = self._skipper.next_stop(offset, self._end)
            if stop in (Stop.SEPARATOR, Stop.END):
                return max(offset, start + 1)
            if stop is Stop.UNCLOSED and not is_one_statement:  # The rest of a block still needs its variables.
                return offset
            if stop is Stop.NEW_STATEMENT and (
                self._dialect.slash_ends_blocks or _STARTS_BATCH.match(self._sql, offset)
            ):
                return offset
            offset += 1

    def _run_end(self, start: int, end: int) -> int:
        """Takes in the `INSERT`s that follow with the same table and columns."""
        sql, skipper = self._sql, self._skipper
        head = ROWS_HEAD.match(sql, start, end)
        while head and end - start < _LONGEST_RUN and sql.startswith(";", end) and skipper.terminator == ";":
            following = skipper.past_comments(end, self._end)
            if not sql.startswith(head[0], following):
                break
            following_end, stop = skipper.next_stop(following, self._end)
            if stop is not Stop.TERMINATOR:
                break
            end = following_end
        return end

    def _past_data(self, offset: int) -> int:
        found = _END_OF_DATA.search(self._sql, offset, self._end) if self._may_hold_data else None
        self._may_hold_data = found is not None
        return found.end() if found else offset

    def _trimmed(self, start: int, end: int) -> int:
        while end > start + 1 and self._sql[end - 1] in " \n\t;\\":
            end -= 1
        return end
