"""Has PostgreSQL plan each query, and reports where it and Headwater disagree about a name. Nothing is run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from headwater.base.lines import Span
from headwater.diagnostics.collect import Diagnostic
from headwater.dialects.reserved import word_set
from headwater.dialects.table import get_dialect
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.names import TableName
from headwater.model.problems import Code, Problem, Severity
from headwater.model.queries import Insert
from headwater.model.statements import Create, Kind, Output, Structure
from headwater.sources.catalogs.connection import connected
from headwater.sources.catalogs.pull import DIALECT
from headwater.syntax.lexer import Token, tokens_in

if TYPE_CHECKING:
    from psycopg import Connection

# After options in brackets, EXPLAIN cannot read the statement's first words as further options.
_EXPLAIN = "EXPLAIN (ANALYZE false, COSTS false) "
_VERBS = word_set("SELECT WITH VALUES TABLE INSERT UPDATE DELETE MERGE (")
_VIEW_ENDINGS = [
    ending.split()
    for ending in (
        "WITH DATA",
        "WITH NO DATA",
        "WITH CHECK OPTION",
        "WITH LOCAL CHECK OPTION",
        "WITH CASCADED CHECK OPTION",
    )
]
_UNDEFINED_TABLE = "42P01"
_NAME_STATES = frozenset({_UNDEFINED_TABLE, "42702", "42703", "42P09"})
_NAME_CODES = frozenset({Code.UNKNOWN_COLUMN, Code.AMBIGUOUS_COLUMN, Code.UNKNOWN_QUALIFIER})


class Verdict(StrEnum):
    AGREED = "agreed"
    DISAGREED = "disagreed"
    NOT_PLANNED = "not planned"


class DatabaseCheck(NamedTuple):
    diagnostics: dict[str, list[Diagnostic]]
    """By path."""
    verdicts: Counter[Verdict]


class _PlanError(NamedTuple):
    state: str
    message: str
    hint: str
    offset: int
    """In the statement's chunk."""


def compare(index: Index, paths: Iterable[str], dsn: str, timeout: float) -> DatabaseCheck:
    comparison = DatabaseCheck({}, Counter())
    with connected(dsn, timeout) as connection:
        for step in _queries(index, paths):
            span = _query_span(index, step)
            if span is None or not _can_stand_alone(index, step):
                comparison.verdicts[Verdict.NOT_PLANNED] += 1
                continue
            verdict, problems = _compare_verdicts(index, step, _plan(connection, index, step, span))
            comparison.verdicts[verdict] += 1
            comparison.diagnostics.setdefault(step.path, []).extend(
                Diagnostic(
                    index.locate(step, (each.start, each.end)), each.code, each.severity, each.message, each.hint
                )
                for each in problems
            )
    return comparison


def _queries(index: Index, paths: Iterable[str]) -> Iterator[Step]:
    for path in sorted(paths):
        script = index.script(path)
        for step in script.offsets if script and not script.file.is_fallback else ():
            body = step.statement.body()
            is_copy = isinstance(body, Insert) and body.is_copy
            if (body.query if isinstance(body, Structure) else body) and not is_copy:
                yield step


def _can_stand_alone(index: Index, step: Step) -> bool:
    """Whether it is meant for the database as it is now, with nothing that a routine or its script sets up."""
    context, file = index.context(step), index.file(step.path)
    if file is None or file.dialect != DIALECT or file.dbt_node or context.body or context.is_void:
        return False
    seen = [each for table in step.statement.tables for each in context.local.get(table.last.key, ())]
    is_altered = any(patch.alterations for patches in context.patches.values() for patch in patches)
    return not (context.place.is_migration or is_altered or any(each.is_private or each.is_dropped for each in seen))


def _query_span(index: Index, step: Step) -> Span | None:
    """The statement, or the query of one that creates something."""
    statement = step.statement
    tokens = [token for token in _tokens(index, step) if token.word != ";"]
    if isinstance(statement.effect, Create) and tokens and tokens[0].word == "CREATE":
        tokens = _after_as(tokens)
        ending = next((each for each in _VIEW_ENDINGS if [token.word for token in tokens[-len(each) :]] == each), [])
        tokens = tokens[: len(tokens) - len(ending)]
    elif not isinstance(statement.effect, Output | Create | None):
        return None
    return (tokens[0].start, tokens[-1].end) if tokens and tokens[0].word in _VERBS else None


def _tokens(index: Index, step: Step) -> Iterator[Token]:
    start, end = step.statement.start, step.statement.end
    return tokens_in(index.sql(step, (0, end)), start, end, get_dialect(DIALECT))


def _after_as(tokens: list[Token]) -> list[Token]:
    depth = 0
    for number, token in enumerate(tokens):
        depth += (token.word == "(") - (token.word == ")")
        if token.word == "RECURSIVE":  # The query reads the view that it defines.
            break
        if token.word == "AS" and not depth:
            return tokens[number + 1 :]
    return []


def _plan(connection: Connection[Any], index: Index, step: Step, span: Span) -> _PlanError | None:
    import psycopg

    rules = get_dialect(DIALECT)
    path = ", ".join(rules.spell(entry[-1], entry[-1]) for entry in index.context(step).place.search_path)
    try:
        if path:
            connection.execute("SELECT set_config('search_path', %s, true)", [path])
        # Binary results need the extended protocol, in which the server refuses a second statement.
        connection.execute((_EXPLAIN + index.sql(step, span).replace("\0", " ")).encode(), binary=True)
    except psycopg.Error as error:
        if connection.closed:
            raise
        found = error.diag
        offset = span[0] + max(int(found.statement_position or 0) - 1 - len(_EXPLAIN), 0)
        return _PlanError(found.sqlstate or "", found.message_primary or "", found.message_hint or "", offset)
    finally:
        if not connection.closed:
            connection.rollback()
    return None


def _compare_verdicts(index: Index, step: Step, failure: _PlanError | None) -> tuple[Verdict, list[Problem]]:
    bound = index.bound(step)
    problems = bound.binding.problems if bound else ()
    ours = [problem for problem in problems if problem.code in _NAME_CODES]
    if failure is None:
        hint = "The database and the files differ, or Headwater is wrong."
        accepted = [
            Problem(
                Code.DATABASE,
                Severity.WARNING,
                each.start,
                each.end,
                f"PostgreSQL accepts this, though {each.message}",
                hint,
            )
            for each in ours
        ]
        return Verdict.DISAGREED if ours else Verdict.AGREED, accepted
    start, end = _name_at(index, step, failure.offset)
    if failure.state not in _NAME_STATES:
        message = f"PostgreSQL could not plan this: {failure.message}"
        return Verdict.NOT_PLANNED, [Problem(Code.DATABASE, Severity.INFORMATION, start, end, message)]
    if any(each.severity is Severity.ERROR and each.start < end and start < each.end for each in ours):
        return Verdict.AGREED, []
    severity, hint = Severity.ERROR, failure.hint
    if failure.state == _UNDEFINED_TABLE and any(
        _is_defined_at(index, step, name, start) for name in step.statement.tables
    ):
        severity, hint = Severity.WARNING, "A file defines it, so it may not have been deployed yet."
    return Verdict.DISAGREED, [Problem(Code.DATABASE, severity, start, end, f"PostgreSQL: {failure.message}", hint)]


def _name_at(index: Index, step: Step, offset: int) -> Span:
    """The dotted name, or else the token, that starts there."""
    tokens = (token for token in _tokens(index, step) if token.end > offset)
    last = next(tokens, None)
    while last and (dot := next(tokens, None)) and dot.word == ".":
        last = next(tokens, dot)
    return offset, last.end if last else offset


def _is_defined_at(index: Index, step: Step, name: TableName, offset: int) -> bool:
    bound = index.bound(step)
    resolution = bound.environment.tables.get(name.key) if bound and name.parts[0].start == offset else None
    relations = (each for each in resolution.relations if each.kind is not Kind.EXTERNAL) if resolution else ()
    return any(not index.registry.definitions[each.id].is_fallback for each in relations)
