"""Puts the rows of a log back in the order of their connections, and gathers them into scripts.

Statements that share temporary tables make one script. Each other statement is a script by itself. Equal scripts add
up, whichever connection ran them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from headwater.dialects.reserved import word_set
from headwater.model.names import Name
from headwater.model.statements import Drop, Rename, SetSearchPath
from headwater.sources.logs.history import History, StatementGroup
from headwater.sources.logs.statements import LoggedStatement

_WITHOUT_SCHEMAS = word_set("clickhouse doris hive mysql singlestore spark spark2 starrocks")
"""In these, a database holds tables."""
_ONE_DATABASE_AT_A_TIME = word_set("postgres")
"""In these, SQL does not name its database."""


class SessionState(NamedTuple):
    database: str = ""
    search_path: tuple[str, ...] = ()


class Replayed(NamedTuple):
    statement: LoggedStatement
    setting: SessionState


@dataclass(slots=True)
class RunCount:
    action: Replayed
    first: StatementGroup
    count: int
    last_seen: float

    def add(self, other: "RunCount") -> None:
        self.first = other.first if other.first.time < self.first.time else self.first
        self.count += other.count
        self.last_seen = max(self.last_seen, other.last_seen)


@dataclass(eq=False)
class _OpenScript:
    """A script whose temporary tables may still be used."""

    tallies: list[tuple[int, RunCount]] = field(default_factory=list)
    """Each with its position among the connection's statements."""
    recent: dict[Replayed, RunCount] = field(default_factory=dict)
    """Those since a table was last made or dropped."""


def replay(history: History, statements: Mapping[str, list[LoggedStatement]]) -> list[list[RunCount]]:
    """The scripts, in the order in which they were first seen."""
    scripts = _ScriptCollector(history, statements)
    of_group = [statements[group.sql] for group in history.groups]
    temporaries = {name for listed in of_group for statement in listed for name in statement.temporaries}
    renames = [statement.effect for listed in of_group for statement in listed if isinstance(statement.effect, Rename)]
    temporaries |= {rename.new_name.last.key for rename in renames if temporaries}
    sets_path = [any(statement.sets_path for statement in listed) for listed in of_group]
    is_ordered = [any(p.temporaries or not temporaries.isdisjoint(p.names) for p in listed) for listed in of_group]
    rows = zip(history.group_numbers, history.connections, strict=True)
    may_move = scripts.keeps_search_path and any(sets_path)
    moved = {connection for number, connection in rows if sets_path[number]} if may_move else set()

    counts, last_seen = [0] * len(of_group), [0.0] * len(of_group)
    by_connection: defaultdict[int, list[int]] = defaultdict(list)
    columns = zip(history.group_numbers, history.connections, history.counts, history.times, strict=True)
    for row, (number, connection, count, time) in enumerate(columns):
        if is_ordered[number] or connection in moved:
            by_connection[connection].append(row)
        else:
            counts[number] += count
            if time > last_seen[number]:
                last_seen[number] = time
    for group, count, time in zip(history.groups, counts, last_seen, strict=True):
        scripts.run([(group, count, time)] if count else [])
    for listed in by_connection.values():
        numbered = [(history.group_numbers[row], history.counts[row], history.times[row]) for row in listed]
        if history.is_summary:
            numbered.sort(key=lambda row: not any(statement.temporaries for statement in of_group[row[0]]))
        else:
            numbered = _in_order(numbered)
        scripts.run((history.groups[number], count, time) for number, count, time in numbered)
    return sorted(scripts.found.values(), key=_order)


def _in_order(rows: list[tuple[int, int, float]]) -> list[tuple[int, int, float]]:
    """Rows with the same time keep their order, which is backwards in a log that has the newest first."""
    times = [time for _, _, time in rows if time]
    if len(times) < len(rows):
        return rows[::-1] if times and times[0] > times[-1] else rows
    return sorted(rows[::-1] if times[0] > times[-1] else rows, key=lambda row: row[2])


def _order(script: list[RunCount]) -> list[tuple[float, str, SessionState]]:
    return [(tally.first.time, tally.action.statement.sql, tally.action.setting) for tally in script]


class _ScriptCollector:
    def __init__(self, history: History, statements: Mapping[str, list[LoggedStatement]]) -> None:
        self.found: dict[tuple[Replayed, ...], list[RunCount]] = {}
        self.keeps_search_path = not history.states_schemas and not history.is_summary
        """Whether `USE` holds for the rows after it."""
        self._statements = statements
        self._dialect = history.dialect
        databases = {group.database for group in history.groups if statements[group.sql]}
        self._names_database = len(databases) > 1 or history.dialect not in _ONE_DATABASE_AT_A_TIME

    def run(self, rows: Iterable[tuple[StatementGroup, int, float]]) -> None:
        """Takes the rows of one connection."""
        live: dict[str, _OpenScript] = {}
        scripts: dict[_OpenScript, None] = {}
        chosen, turn = SessionState(), 0
        for group, count, time in rows:
            chosen = chosen if self.keeps_search_path else SessionState()
            for statement in self._statements[group.sql]:
                if isinstance(statement.effect, SetSearchPath):
                    chosen = _changed(chosen, statement.effect)
                    continue
                tally, turn = RunCount(Replayed(statement, self._setting(group, chosen)), group, count, time), turn + 1
                used = {live[name] for name in statement.names if name in live}
                if used or statement.temporaries:
                    _extend(_joined(used, live, scripts), turn, tally, live)
                elif not isinstance(statement.effect, Drop):
                    self._add([tally])
        for script in scripts:
            self._add(_without_repeats([tally for _, tally in sorted(script.tallies, key=lambda entry: entry[0])]))

    def _setting(self, group: StatementGroup, chosen: SessionState) -> SessionState:
        database, schema = group.database if self._names_database else "", group.schema
        if self._dialect in _WITHOUT_SCHEMAS and not schema:
            database, schema = "", database
        return SessionState(chosen.database or database, chosen.search_path or ((schema,) if schema else ()))

    def _add(self, script: list[RunCount]) -> None:
        known = self.found.setdefault(tuple([tally.action for tally in script]), script)
        for own, other in zip(known, script, strict=True) if known is not script else ():
            own.add(other)


def _changed(setting: SessionState, effect: SetSearchPath) -> SessionState:
    entries = [[_spelling(part) for part in entry.parts] for entry in effect.path]
    if effect.is_database:
        return SessionState(entries[0][-1] if entries else "")
    database = entries[0][0] if entries and len(entries[0]) > 1 else setting.database
    return SessionState(database, tuple(entry[-1] for entry in entries))


def _spelling(name: Name) -> str:
    """As a catalog has it: in mixed case only if that tells it from others."""
    return name.text if name.key != name.text.lower() or name.text.isupper() else name.key


def _joined(used: set[_OpenScript], live: dict[str, _OpenScript], scripts: dict[_OpenScript, None]) -> _OpenScript:
    script = max(used, key=lambda each: len(each.tallies)) if used else _OpenScript()
    for other in used - {script}:
        script.tallies += other.tallies
        live.update({name: script for name, owner in live.items() if owner is other})
        del scripts[other]
    scripts[script] = None
    return script


def _extend(script: _OpenScript, turn: int, tally: RunCount, live: dict[str, _OpenScript]) -> None:
    statement = tally.action.statement
    if earlier := script.recent.get(tally.action):
        earlier.add(tally)
        return
    script.tallies.append((turn, tally))
    made = set(statement.temporaries)
    if isinstance(statement.effect, Drop):
        for name in statement.names:
            live.pop(name, None)
    elif isinstance(statement.effect, Rename) and not statement.effect.is_swap:
        live.pop(statement.effect.name.last.key, None)
        made.add(statement.effect.new_name.last.key)
    live.update(dict.fromkeys(made, script))
    if made or isinstance(statement.effect, Drop):
        script.recent.clear()
    else:
        script.recent[tally.action] = tally


def _without_repeats(tallies: list[RunCount]) -> list[RunCount]:
    """Folds the iterations of a loop into the first."""
    kept: list[RunCount] = []
    positions: dict[Replayed, int] = {}
    index = 0
    while index < len(tallies):
        start = positions.get(tallies[index].action, len(kept))
        length = len(kept) - start
        if 0 < length <= len(tallies) - index and all(
            kept[start + step].action == tallies[index + step].action for step in range(length)
        ):
            for step in range(length):
                kept[start + step].add(tallies[index + step])
            index += length
        else:
            positions[tallies[index].action] = len(kept)
            kept.append(tallies[index])
            index += 1
    return kept
