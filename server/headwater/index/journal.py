"""Records what each task of a sequence reads and writes, so that after a change only those that it reaches run again.

The tasks keep their state in tables, whose values are never changed in place. A journal has a stand-in for each table,
which gives a task the values as they were at its position. It knows no SQL.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Collection, Generator, Hashable, Iterable, Iterator, MutableMapping
from heapq import heappop, heappush
from typing import Any

from headwater.index.multimap import MultiMap

Position = tuple[float, ...]
"""Identifies a task, and orders it among the others."""
_Cell = tuple[str, Hashable]
"""The name of a table, and a key in it."""
_Writes = list[tuple[Position, Any]]

_ABSENT = object()
_ALL_KEYS = object()
"""Is read by a task that goes through a whole table."""
_END = (float("inf"),) * 4


class Journal:
    def __init__(self) -> None:
        self.position: Position = _END
        self.reads: dict[_Cell, None] = {}
        self.writes: dict[_Cell, Any] = {}
        """Those of the task that is running."""
        self._tables: dict[str, _History] = {}
        self._runs: dict[Position, tuple[tuple[_Cell, ...], tuple[_Cell, ...]]] = {}
        """What each task read and wrote."""

    def copy(self) -> Journal:
        other = Journal()
        other._tables = {name: table.copy_for(other) for name, table in self._tables.items()}
        other._runs = self._runs.copy()
        return other

    def stand_in(self, name: str, table: object) -> Any:
        """For an empty `dict` or `MultiMap`. Anything else is given back."""
        kind = _Mapping if type(table) is dict else _Groups if type(table) is MultiMap else None
        if kind and name not in self._tables:
            self._tables[name] = kind(self, name)
        return self._tables[name] if kind else table

    def replay(self, due: Collection[Position], run: Callable[[Position], Iterable[None]]) -> Iterator[None]:
        """Runs the tasks that are due, and each later one that then reads another value. One that is gone is due too.

        A change goes from each reader of its cell to the next, and stops where the value is as it was.
        """
        queue, suspects = sorted(due), dict[Position, set[_Cell]]()
        while queue:
            position = heappop(queue)
            changed = [cell for cell in suspects.pop(position, ()) if self._tables[cell[0]].differs(cell[1], position)]
            if changed or position in due:
                self.position, self.reads, self.writes = position, {}, {}
                yield from run(position)
                changed += yield from self._record()
            for cell in changed:
                if reader := self._tables[cell[0]].next_reader(cell[1], position):
                    if reader not in suspects and reader not in due:
                        heappush(queue, reader)
                    suspects.setdefault(reader, set()).add(cell)
            yield
        self.position, self.reads, self.writes = _END, {}, {}

    def take_changes(self, name: str, old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[None]:
        """Fills in the final values of a mapping before and after the replay, for the keys at which they differ."""
        table = self._tables[name]
        for key, writes in table.before.items():
            was, now = table.at(writes, _END), table.at(table.history.get(key), _END)
            if was != now:
                if was is not _ABSENT:
                    old[key] = was
                if now is not _ABSENT:
                    new[key] = now
            yield

    def written_by(self, position: Position, table: str) -> list[Hashable]:
        """The keys, in the order in which the task first wrote them."""
        return [key for name, key in self._runs[position][1] if name == table]

    def commit(self) -> None:
        """Ends a replay, whose changes can then no longer be taken."""
        for table in self._tables.values():
            table.commit()

    def _record(self) -> Generator[None, None, list[_Cell]]:
        """Gives the cells that the task has written otherwise than before."""
        position, tables, reads, writes = self.position, self._tables, self.reads, self.writes
        old_reads, old_writes = self._runs.pop(position, ((), ()))
        if reads or writes:
            self._runs[position] = tuple(reads), tuple(writes)
        for name, key in reads.keys() ^ old_reads:
            tables[name].toggle_reader(key, position)
            yield
        changed: list[_Cell] = []
        is_reordered = tuple(writes) != old_writes
        for cell in {**writes, **dict.fromkeys(old_writes)} if old_writes else writes:
            table = tables[cell[0]]
            if is_changed := table.rewrite(cell[1], position, (writes[cell],) if cell in writes else ()):
                changed.append(cell)
            if (is_changed or is_reordered) and _ALL_KEYS in table.readers:
                changed.append((cell[0], _ALL_KEYS))
            yield
        return changed


class _History:
    """The writes and the readers of each key, by position. A replay copies a list before it changes it."""

    def __init__(self, journal: Journal, name: str) -> None:
        self.history: dict[Hashable, _Writes] = {}
        self.readers: dict[Hashable, list[Position]] = {}
        self.before: dict[Hashable, _Writes | None] = {}
        """The writes as they were, for the keys that this replay has changed."""
        self._own_readers: set[Hashable] = set()
        self._journal = journal
        self._name = name

    def at(self, writes: _Writes | None, position: Position) -> Any:
        """The value that a task finds."""
        raise NotImplementedError

    def copy_for(self, journal: Journal) -> _History:
        other = type(self)(journal, self._name)
        other.history, other.readers = self.history.copy(), self.readers.copy()
        return other

    def commit(self) -> None:
        self.before, self._own_readers = {}, set()

    def differs(self, key: Hashable, position: Position) -> bool:
        if key is _ALL_KEYS:
            return True
        return bool(self.at(self.before[key], position) != self.at(self.history.get(key), position))

    def next_reader(self, key: Hashable, position: Position) -> Position | None:
        readers = self.readers.get(key)
        return readers[bisect_right(readers, position)] if readers and readers[-1] > position else None

    def toggle_reader(self, key: Hashable, position: Position) -> None:
        readers = self.readers.get(key)
        if readers is None or key not in self._own_readers:
            self._own_readers.add(key)
            readers = self.readers[key] = list(readers or ())
        if not readers or readers[-1] < position:
            readers.append(position)
        elif readers[place := bisect_left(readers, position)] != position:
            insort(readers, position)
        elif len(readers) > 1:
            del readers[place]
        else:
            del self.readers[key]

    def rewrite(self, key: Hashable, position: Position, values: tuple[Any, ...]) -> bool:
        """Sets the one value, or none, that a task writes. Says whether that is a change."""
        writes, new = self.history.get(key) or [], [(position, value) for value in values]
        start = bisect_left(writes, (position,))
        end = start + (start < len(writes) and writes[start][0] == position)
        if writes[start:end] == new:
            return False
        if key not in self.before:
            self.before[key], writes = writes or None, writes.copy()
        writes[start:end] = new
        self.history[key] = writes
        if not writes:
            del self.history[key]
        return True


class _Mapping(_History, MutableMapping[Any, Any]):
    """Stands in for a `dict`. Its keys come in the order in which they were first written."""

    def at(self, writes: _Writes | None, position: Position) -> Any:
        if not writes:
            return _ABSENT
        place = len(writes) if writes[-1][0] < position else bisect_left(writes, (position,))
        return writes[place - 1][1] if place else _ABSENT

    def get(self, key: Any, default: Any = None) -> Any:
        journal, cell = self._journal, (self._name, key)
        if cell in journal.writes:
            value = journal.writes[cell]
        else:
            journal.reads[cell] = None
            value = self.at(self.history.get(key), journal.position)
        return default if value is _ABSENT else value

    def __getitem__(self, key: Any) -> Any:
        if (value := self.get(key, _ABSENT)) is _ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _ABSENT) is not _ABSENT

    def __setitem__(self, key: Any, value: Any) -> None:
        self._journal.writes[self._name, key] = value

    def __delitem__(self, key: Any) -> None:
        self._journal.writes[self._name, key] = _ABSENT

    def items(self) -> Any:
        journal = self._journal
        journal.reads[self._name, _ALL_KEYS] = None
        firsts = {writes[0][0] for writes in self.history.values() if writes[0][0] < journal.position}
        keys = (key for task in sorted(firsts) for key in journal.written_by(task, self._name))
        found = {key: self.at(self.history[key], journal.position) for key in keys}
        found.update((key, value) for (name, key), value in journal.writes.items() if name == self._name)
        return [(key, value) for key, value in found.items() if value is not _ABSENT]

    def values(self) -> Any:
        return [value for _, value in self.items()]

    def __iter__(self) -> Iterator[Any]:
        return (key for key, _ in self.items())

    def __len__(self) -> int:
        return len(self.items())


class _Groups(_History):
    """Stands in for a `MultiMap`. A task that only adds to a group does not depend on what others have added."""

    def at(self, writes: _Writes | None, position: Position) -> list[Any]:
        return _members(changes for _, changes in writes[: bisect_left(writes, (position,))]) if writes else []

    def get(self, key: str) -> list[Any]:
        journal, cell = self._journal, (self._name, key)
        journal.reads[cell] = None
        earlier = [(member, True) for member in self.at(self.history.get(key), journal.position)]
        return _members([earlier, journal.writes.get(cell, ())])

    def add(self, key: str, value: Hashable) -> None:
        self._journal.writes.setdefault((self._name, key), []).append((value, True))

    def discard(self, key: str, value: Hashable) -> None:
        self._journal.writes.setdefault((self._name, key), []).append((value, False))


def _members(writes: Iterable[Iterable[tuple[Any, bool]]]) -> list[Any]:
    members: dict[Any, None] = {}
    for changes in writes:
        for member, is_added in changes:
            if is_added:
                members[member] = None
            else:
                members.pop(member, None)
    return list(members)
