"""Parses each distinct statement of a log once, and notes what it means for its connection."""

from collections.abc import Collection, Iterable
from concurrent.futures import wait
from dataclasses import dataclass
from itertools import accumulate

from headwater.index.effects import is_private_name
from headwater.model.problems import Code
from headwater.model.statements import (
    Alter,
    Chunk,
    Create,
    Drop,
    Effect,
    Output,
    Rename,
    SetSearchPath,
    Statement,
    statements_in,
)
from headwater.sources.incremental import IncrementalParse
from headwater.sources.logs.literals import without_bare_values
from headwater.sources.parsing import ParseInput
from headwater.syntax.splitting.splitter import split
from headwater.templating.render import RenderOptions
from headwater.workers.lanes import Lanes

_BETWEEN = ";\n"


@dataclass(frozen=True, eq=False)
class LoggedStatement:
    """One statement, or one block. A row may hold several."""

    sql: str
    chunk: Chunk
    names: frozenset[str]
    """The last parts of the names of the tables that it mentions."""
    temporaries: frozenset[str]
    """Those that it makes for its connection alone."""
    effect: Effect | None
    """None unless it is a single statement."""
    has_problems: bool

    @property
    def is_unreadable(self) -> bool:
        """If so, its quotes may have been misread and hide a literal, so none of its text is kept."""
        problems = (problem for statement in statements_in(self.chunk.blocks) for problem in statement.problems)
        is_simple = all(isinstance(block, Statement) for block in self.chunk.blocks)
        return self.has_problems and (is_simple or any(problem.code is Code.SYNTAX for problem in problems))

    @property
    def gives_rows(self) -> bool:
        return any(isinstance(statement.effect, Output) for statement in statements_in(self.chunk.blocks))

    @property
    def sets_path(self) -> bool:
        return isinstance(self.effect, SetSearchPath)


class RowParser:
    """Has the workers parse what has been found, while the rest of the log is still being read."""

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._parts: dict[str, list[str]] = {}
        self._started: set[str] = set()
        self._batches: list[_Batch] = []

    def start(self, texts: Iterable[str], dialect: str) -> None:
        new = dict.fromkeys(text for text in texts if text not in self._parts)
        self._parts.update((text, _statements_of(text, dialect)) for text in new)
        if statements := dict.fromkeys(sql for text in new for sql in self._parts[text] if sql not in self._started):
            self._started.update(statements)
            self._batches.append(_Batch(statements, dialect, self._lanes))

    def finish(self, dialect: str) -> dict[str, list[LoggedStatement]]:
        """The statements of each text, less those that neither move data nor name a table."""
        parsed = {sql: logged for batch in self._batches for sql, logged in batch.parsed().items()}
        # Only the parser can tell a name from a value without quotes.
        kept = {sql: logged for sql, logged in parsed.items() if logged.chunk.blocks and not logged.is_unreadable}
        redacted = {sql: without_bare_values(sql, dialect, logged.chunk) for sql, logged in kept.items()}
        parsed |= parse_statements({*redacted.values()} - parsed.keys(), dialect, self._lanes)
        parsed |= {sql: parsed[new] for sql, new in redacted.items()}
        return {text: [parsed[sql] for sql in parts if parsed[sql].chunk.blocks] for text, parts in self._parts.items()}


class _Batch:
    """Statements that the workers are parsing."""

    def __init__(self, statements: Collection[str], dialect: str, lanes: Lanes) -> None:
        self._statements = statements
        self._task = IncrementalParse(reading_of(statements, dialect), lanes, is_urgent=False).run({})
        self._first = next(self._task)

    def parsed(self) -> dict[str, LoggedStatement]:
        wait([self._first])
        try:
            while True:
                wait([next(self._task)])
        except StopIteration as end:
            placed = zip(self._statements, end.value.chunks, strict=True)
            return {sql: _logged_statement(sql, each.chunk) for sql, each in placed}


def parse_statements(statements: Collection[str], dialect: str, lanes: Lanes) -> dict[str, LoggedStatement]:
    return _Batch(statements, dialect, lanes).parsed() if statements else {}


def _statements_of(text: str, dialect: str) -> list[str]:
    return [sql for start, end in split(text, dialect) if (sql := text[start:end].strip("; "))]


def reading_of(statements: Collection[str], dialect: str) -> ParseInput:
    starts = accumulate((len(sql) + len(_BETWEEN) for sql in statements), initial=0)
    spans = tuple((start, start + len(sql)) for start, sql in zip(starts, statements, strict=False))
    return ParseInput(_BETWEEN.join(statements), RenderOptions(dialect), spans)


def temporaries_in(chunk: Chunk) -> frozenset[str]:
    made = (each.effect for each in statements_in(chunk.blocks) if isinstance(each.effect, Create))
    return frozenset(each.name.last.key for each in made if each.is_temporary or is_private_name(each.name.key))


def _logged_statement(sql: str, chunk: Chunk) -> LoggedStatement:
    statements = list(statements_in(chunk.blocks))
    names = frozenset(name for statement in statements for name in _names_in(statement))
    effect = statements[0].effect if len(statements) == 1 else None
    return LoggedStatement(sql, chunk, names, temporaries_in(chunk), effect, any(each.problems for each in statements))


def _names_in(statement: Statement) -> Iterable[str]:
    effect = statement.effect
    subjects = (
        effect.names if isinstance(effect, Drop) else (effect.name,) if isinstance(effect, Alter | Rename) else ()
    )
    return (table.last.key for table in (*statement.tables, *subjects))
