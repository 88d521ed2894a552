"""Reads a query log, or a saved one, into an index."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.dialects.names import dialect_named
from headwater.index.index import Index
from headwater.lineage.graph import graph_of
from headwater.lineage.listing import Listing
from headwater.lineage.report import relations_at, summary
from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.lineage import FORMAT_VERSION, Detail, Lineage, PlacedDiagnostic, Summary
from headwater.model.problems import Code, Severity
from headwater.sources.logs import saved
from headwater.sources.logs.cluster import cluster_lanes
from headwater.sources.logs.files import holds_saved_log, read_saved
from headwater.sources.logs.history import History, StatementGroup, read_history
from headwater.sources.logs.replay import RunCount, replay
from headwater.sources.logs.saved import LoggedRun, SavedLog
from headwater.sources.logs.source import as_log
from headwater.sources.logs.statements import LoggedStatement, RowParser, parse_statements, reading_of
from headwater.sources.tabular.table import BadRows
from headwater.workers.lanes import Lanes

BAD_ROW = "bad-row"


@dataclass
class LogAnalysis:
    path: str
    log: SavedLog
    parsed: Mapping[str, LoggedStatement]
    """By their SQL."""
    statements: int
    """How many succeeded, those that move no data included."""
    failed: int = 0
    unanalysed: int = 0
    warnings: list[PlacedDiagnostic] = field(default_factory=list)

    @cached_property
    def index(self) -> Index:
        statements = [run.sql for run in self.log.runs]
        reading = reading_of(statements, self.log.dialect)
        chunks = (
            PlacedChunk(*span, self.parsed[sql].chunk) for span, sql in zip(reading.spans, statements, strict=True)
        )
        name = paths.encodable(paths.name_of(path := paths.normal(self.path)))
        file = SourceFile(path, name, reading.text, reading.text, reading.dialect, tuple(chunks))
        return Index().with_changes([as_log(file, self.log, saved.encode(self.log).decode(), defines_tables=True)])

    @property
    def summary(self) -> Summary:
        return replace(summary(self.index), statements=self.statements, unanalysed=self.unanalysed)

    def lineage(self, detail: Detail = Detail.RELATIONS) -> Lineage:
        relations = relations_at(Listing(graph_of(self.index)), detail)
        return Lineage(FORMAT_VERSION, detail.value, self.summary, relations, self.warnings)


def analyse_log(
    path: str,
    dialect: str | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> LogAnalysis:
    """Nothing is cached. `on_progress` is told how many rows have been read."""
    dialect = dialect and dialect_named(dialect)
    with cluster_lanes(scheduler) if scheduler else closing(Lanes.for_batch()) as lanes:
        if holds_saved_log(path):
            return _of_saved(path, lanes)
        parser = RowParser(lanes)

        def on_batch(history: History, new: list[StatementGroup]) -> None:
            parser.start((group.sql for group in new), history.dialect)
            if on_progress:
                on_progress(len(history.times))

        history = read_history(path, dialect, on_batch)
        statements = parser.finish(history.dialect)
    return _of_history(path, history, statements)


def _of_saved(path: str, lanes: Lanes) -> LogAnalysis:
    content = read_saved(path)
    try:
        if content.warning:
            raise InputError(content.warning)
        log = saved.decode(content.text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    statements = parse_statements(dict.fromkeys(run.sql for run in log.runs), log.dialect, lanes)
    return LogAnalysis(path, log, statements, sum(run.count for run in log.runs))


def _of_history(path: str, history: History, of_row: dict[str, list[LoggedStatement]]) -> LogAnalysis:
    readable = {sql: [each for each in listed if not each.is_unreadable] for sql, listed in of_row.items()}
    log = SavedLog(saved.FORMAT, saved.FORMAT_VERSION, history.dialect, _runs(replay(history, readable), history))
    statements = {statement.sql: statement for listed in readable.values() for statement in listed}
    unread, unanalysed = BadRows(), 0
    for number, rows in Counter(history.group_numbers).items():
        group = history.groups[number]
        if any(statement.has_problems for statement in of_row[group.sql]):
            unread.add("not analysed, or only in part", group.place, rows)
            unanalysed += rows
    warnings = [*_warnings(path, history.faults, BAD_ROW, history), *_warnings(path, unread, Code.UNANALYSED, history)]
    return LogAnalysis(path, log, statements, sum(history.counts), history.failed, unanalysed, warnings)


def _runs(scripts: list[list[RunCount]], history: History) -> tuple[tuple[LoggedRun, ...], ...]:
    taken: Counter[str] = Counter()

    def run(tally: RunCount) -> LoggedRun:
        name, (statement, setting) = tally.first.name, tally.action
        taken[name] += statement.gives_rows
        name += f"#{taken[name]}" if statement.gives_rows and taken[name] > 1 else ""
        return LoggedRun(statement.sql, name, tally.count, history.time_parser.text(tally.last_seen), *setting)

    return tuple(tuple(map(run, script)) for script in scripts)


def _warnings(path: str, faults: BadRows, code: str, history: History) -> Iterator[PlacedDiagnostic]:
    name = paths.encodable(paths.name_of(paths.normal(path)))
    if faults.encoding:
        yield PlacedDiagnostic(name, 1, 1, 1, 1, Severity.WARNING.value, str(Code.ENCODING), faults.encoding)
    for place, message in faults.messages(history.unit):
        yield PlacedDiagnostic(name, place, 1, place, 1, Severity.WARNING.value, str(code), message)
