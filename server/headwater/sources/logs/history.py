"""Streams a log into its distinct statements, without literals, and a few numbers for each row."""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from sys import intern
from typing import cast

from headwater.base import paths
from headwater.base.errors import InputError
from headwater.dialects.detection import choose, clues
from headwater.sources.logs.executions import EXPECTED, Execution, Executions, query_name
from headwater.sources.logs.literals import LiteralMasker
from headwater.sources.logs.times import NO_TIME, TimeParser
from headwater.sources.tabular.opening import open_table
from headwater.sources.tabular.table import BadRows, text_of

_SAMPLE = 200
_BATCH_ROWS = 250
_UNSURE_QUOTING = re.compile(r'"|#\s|//')
"""What is a name or an operator in one dialect, and a string or a comment in another."""

_Key = tuple[str | None, str, str]
"""A statement without literals, its database and its schema."""


@dataclass(slots=True)
class StatementGroup:
    """The rows that differ only in literals, and that ran in the same schema."""

    sql: str
    database: str
    schema: str
    place: int
    """The line of the row that ran first. That row also gives the time and the name."""
    time: float
    who: tuple[object, object]
    run_id: object

    @property
    def name(self) -> str:
        return paths.encodable(query_name(self.who, self.run_id))


@dataclass
class History:
    dialect: str
    unit: str
    faults: BadRows
    states_schemas: bool
    is_summary: bool
    time_parser: TimeParser
    failed: int = 0
    groups: list[StatementGroup] = field(default_factory=list)
    # An entry for each row, in 28 bytes.
    group_numbers: "array[int]" = field(default_factory=lambda: array("I"))
    connections: "array[int]" = field(default_factory=lambda: array("q"))
    times: "array[float]" = field(default_factory=lambda: array("d"))
    counts: "array[int]" = field(default_factory=lambda: array("q"))


_OnBatch = Callable[[History, list[StatementGroup]], object]


def read_history(path: str, dialect: str | None, on_batch: _OnBatch) -> History:
    """`on_batch` is given the history so far, and the groups that are new in it."""
    history = _read(path, dialect, on_batch, TimeParser())
    if history.time_parser.has_misread:  # The times decide which row names each group, so they cannot be fixed later.
        history = _read(path, dialect, on_batch, TimeParser(is_day_first=True))
    return history


def _read(path: str, dialect: str | None, on_batch: _OnBatch, times: TimeParser) -> History:
    with open_table(path, EXPECTED) as table:
        source = Executions(table)
        executions = iter(source)
        sample = list(islice(executions, _SAMPLE))
        stated = dialect or source.dialect
        history = History(
            stated or _detected(sample), table.unit, table.faults, source.states_schemas, source.is_summary, times
        )
        recorder = _Recorder(history, is_guess=not stated)
        executions = chain(sample, executions)
        while not times.has_misread and (batch := list(islice(executions, _BATCH_ROWS))):
            known = len(history.groups)
            recorder.record(batch)
            on_batch(history, history.groups[known:])
        times.check_order()
        history.failed = source.failed
    return history


def _detected(sample: list[Execution]) -> str:
    found = {f"{number}.sql": clues(execution[1]) for number, execution in enumerate(sample)}
    return choose({**found, "all.sql": ()}, {})["all.sql"]


class _Recorder:
    """Adds rows to the history. This is the hot loop, so it works on whole columns where it can."""

    def __init__(self, history: History, *, is_guess: bool) -> None:
        self._history = history
        self._is_guess = is_guess
        self._mask = LiteralMasker(history.dialect).mask
        self._numbers: dict[_Key, int] = {}
        self._latest_first = NO_TIME
        """The latest of the times at which the groups first ran."""

    def record(self, executions: list[Execution]) -> None:
        history = self._history
        masked = [self._mask(execution[1]) for execution in executions]
        if None in masked:
            for execution, sql in zip(executions, masked, strict=True):
                if sql is None:
                    history.faults.add("skipped: the statement is cut off inside a quote or a comment", execution[0])
            executions = [execution for execution, sql in zip(executions, masked, strict=True) if sql is not None]
            masked = [sql for sql in masked if sql is not None]
        if not executions:
            return
        places, _, written, connections, databases, schemas, counts, _, _ = zip(*executions, strict=True)
        times = history.time_parser.read_iso(written) or self._times_one_by_one(written, places)
        keys = list(zip(masked, map(str, databases), map(str, schemas), strict=True))
        numbers = list(map(self._numbers.get, keys))
        if None in numbers or min(times) < self._latest_first:
            numbers = list(map(self._number_of, keys, executions, times))
        history.group_numbers.extend(cast(list[int], numbers))
        history.connections.extend(map(hash, connections))
        history.times.extend(times)
        history.counts.extend(counts)

    def _times_one_by_one(self, written: Sequence[object], places: Sequence[int]) -> list[float]:
        history, time_parser, times = self._history, self._history.time_parser, []
        for value, place in zip(written, places, strict=True):
            time = time_parser.read(value) if value else NO_TIME
            if time is None and text_of(value):
                history.faults.add("counted without a time: it is not a date and a time", place)
            times.append(time or NO_TIME)
        return times

    def _number_of(self, key: _Key, execution: Execution, time: float) -> int:
        """Adds the group if it is new, and keeps the row that ran first."""
        place, _, _, _, database, schema, _, who, run_id = execution
        groups, number = self._history.groups, self._numbers.get(key)
        if number is None:
            sql, database, schema = map(paths.encodable, (key[0] or "", text_of(database), text_of(schema)))
            if self._is_guess and _UNSURE_QUOTING.search(sql):
                raise InputError(f"give --dialect, as it decides what is a literal in {self._history.unit} {place}")
            number = self._numbers[key[0], intern(key[1]), intern(key[2])] = len(groups)
            groups.append(StatementGroup(sql, database, schema, place, time, who, run_id))
            self._latest_first = max(self._latest_first, time)
        elif time < (group := groups[number]).time:
            group.place, group.time, group.who, group.run_id = place, time, who, run_id
        return number
