"""Streams a log into its distinct statements, without literals, and a few numbers for each row."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice

from headwater.project import paths
from headwater.project.errors import InputError
from headwater.project.logs.executions import EXPECTED, Execution, Executions, query_name
from headwater.project.logs.masking import Masked, with_masks
from headwater.project.logs.times import NO_TIME, Clock
from headwater.project.tabular.opening import open_table
from headwater.project.tabular.table import Faults, text_of
from headwater.syntax.detection import choose, clues

_SAMPLE = 200
_BATCH_SIZE = 500_000
"""In characters of SQL."""
_ROWS_PER_STEP = 50
_UNSURE_QUOTING = re.compile(r'"|#\s|//')
"""What is a name or an operator in one dialect, and a string or a comment in another."""


@dataclass(slots=True)
class Shape:
    """The rows that differ only in literals, and that ran in the same schema."""

    sql: str
    database: str
    schema: str
    place: int
    """Of the row that ran first, which also gives the name."""
    time: float
    name: str


@dataclass
class History:
    dialect: str
    unit: str
    faults: Faults
    states_schemas: bool
    is_summary: bool
    failed: int = 0
    clock: Clock = field(default_factory=Clock)
    shapes: list[Shape] = field(default_factory=list)
    # An entry for each row, in 28 bytes.
    shape_numbers: "array[int]" = field(default_factory=lambda: array("I"))
    connections: "array[int]" = field(default_factory=lambda: array("q"))
    times: "array[float]" = field(default_factory=lambda: array("d"))
    counts: "array[int]" = field(default_factory=lambda: array("q"))


def read_history(path: str, dialect: str | None, on_batch: Callable[[History, list[Shape]], object]) -> History:
    """`on_batch` is given the history so far, and the shapes that are new in it."""
    with open_table(path, EXPECTED) as table:
        source = Executions(table)
        executions = iter(source)
        sample = list(islice(executions, _SAMPLE))
        stated = dialect or source.dialect
        history = History(
            stated or _detected(sample), table.unit, table.faults, source.states_schemas, source.is_summary
        )
        recorder = _Recorder(history, is_guess=not stated)
        with closing(with_masks(_in_batches(chain(sample, executions)), history.dialect)) as batches:
            for batch, masked in batches:
                known = len(history.shapes)
                recorder.record(batch, masked)
                on_batch(history, history.shapes[known:])
        for row in recorder.ambiguous_rows:
            history.times[row] = history.clock.settled(history.times[row])
        history.failed = source.failed
    return history


def _in_batches(executions: Iterator[Execution]) -> Iterator[tuple[list[Execution], list[str]]]:
    """Each with its statements."""
    while True:
        batch: list[Execution] = []
        texts: list[str] = []
        size = 0
        while size < _BATCH_SIZE and (step := list(islice(executions, _ROWS_PER_STEP))):
            batch += step
            texts += (new := [execution[1] for execution in step])
            size += sum(map(len, new))
        if not batch:
            return
        yield batch, texts


def _detected(sample: list[Execution]) -> str:
    found = {f"{number}.sql": clues(execution[1]) for number, execution in enumerate(sample)}
    return choose({**found, "all.sql": ()}, {})["all.sql"]


class _Recorder:
    def __init__(self, history: History, *, is_guess: bool) -> None:
        self.ambiguous_rows = array("q")
        self._history = history
        self._is_guess = is_guess
        self._numbers: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        """Of the shapes, by their database and schema and then their SQL."""
        self._latest_first = NO_TIME
        """No shape first ran later than this."""

    def record(self, executions: list[Execution], masked: Masked) -> None:
        """This loop is where the time goes."""
        history, clock = self._history, self._history.clock
        for execution, sql in zip(executions, masked, strict=True):
            place, _, written_time, connection, database, schema, count, who, run_id = execution
            if sql is None:
                history.faults.add("skipped: the statement is cut off inside a quote or a comment", place)
                continue
            time = clock.read(written_time) if written_time else NO_TIME
            if time is None or clock.was_ambiguous:
                time = self._doubtful(time, written_time, place)
            setting = str(database or ""), str(schema or "")
            number = self._numbers[setting].get(sql)
            if number is None:
                number = self._numbers[setting][sql] = self._add((sql, *setting), place, time, query_name(who, run_id))
            elif time < self._latest_first and time < (shape := history.shapes[number]).time:
                shape.place, shape.time, shape.name = place, time, paths.encodable(query_name(who, run_id))
            history.shape_numbers.append(number)
            history.connections.append(hash(connection))
            history.times.append(time)
            history.counts.append(count)

    def _doubtful(self, time: float | None, written: object, place: int) -> float:
        history = self._history
        history.clock.was_ambiguous = False
        if time is not None:
            self.ambiguous_rows.append(len(history.times))
        elif text_of(written):
            history.faults.add("counted without a time: it is not a date and a time", place)
        return time or NO_TIME

    def _add(self, key: tuple[str, str, str], place: int, time: float, name: str) -> int:
        sql, database, schema = map(paths.encodable, key)
        if self._is_guess and _UNSURE_QUOTING.search(sql):
            raise InputError(f"give --dialect, as it decides what is a literal in {self._history.unit} {place}")
        self._latest_first = max(self._latest_first, time)
        shapes = self._history.shapes
        shapes.append(Shape(sql, text_of(database), text_of(schema), place, time, paths.encodable(name)))
        return len(shapes) - 1
