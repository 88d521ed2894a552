"""Keeps a long timeline up to date, by walking only the chunks that an edit has changed or reaches."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from headwater.base.work import Work
from headwater.index import layout
from headwater.index.catalog import Catalog
from headwater.index.definitions import Timeline
from headwater.index.hindsight import apply_hindsight, conclude, may_need_hindsight
from headwater.index.journal import Journal, Position
from headwater.index.layout import Turn
from headwater.index.results import scans_results
from headwater.index.scripts import Script
from headwater.index.transactions import rolls_back
from headwater.index.walk import ScriptWalk

FEW_CHUNKS = 100
"""A timeline with no more is quickly walked again as a whole."""


class _Pass(IntEnum):
    WALK = 0
    HINDSIGHT = 1
    CONCLUSION = 2


class _Stage(IntEnum):
    """The tasks of one file, in order."""

    START = 0
    CHUNK = 1
    END = 2
    ROUTINES = 3
    OTHER_STEPS = 4


class _File(NamedTuple):
    turn: Turn
    setting: object
    """All that its walk depends on, beside its chunks and the catalog."""
    rank: float
    chunk_ranks: list[float]


def can_replay(script: Script) -> bool:
    """A log, a rollback and a scan of results keep state that is in no table of the catalog."""
    return not (script.file.logged or rolls_back(script) or scans_results(script))


def is_worth_replaying(scripts: Sequence[Script]) -> bool:
    return sum([len(script.steps) for script in scripts]) > FEW_CHUNKS and all(map(can_replay, scripts))


class Replay:
    """A task's position is its pass, its file's rank, its stage and its chunk's rank. Ranks outlast edits."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._journal = Journal()
        self._files: dict[str, _File] = {}
        """In the order in which they run."""
        self._paths: dict[float, str] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def copy(self) -> Replay:
        other = Replay(self._name)
        other._journal, other._files, other._paths = self._journal.copy(), self._files.copy(), self._paths.copy()
        return other

    def edited(self, scripts: Sequence[Script]) -> list[Script]:
        files = self._files
        return [each for each in scripts if (old := files.get(each.file.path)) is None or old.turn.script is not each]

    def whole(self) -> Timeline:
        timeline = self._catalog().timeline
        return Timeline(*(dict(getattr(timeline, name).items()) for name in Timeline.__struct_fields__))

    def advance(self, scripts: Sequence[Script]) -> Work[tuple[Timeline, Timeline]]:
        """Takes new scripts. Gives the parts of the outcome that differ, as they were and as they are."""
        due: set[Position] = set()
        edited = self.edited(scripts)
        known = [self._files.get(script.file.path) for script in edited]
        keeps_order = len(scripts) == len(self._files) and all(
            old and layout.keeps_turn(old.turn, script) for old, script in zip(known, edited, strict=True)
        )
        if keeps_order:
            for script in edited:
                old = self._files[script.file.path]
                yield from self._place(old.turn._replace(script=script), old.rank, old, due)
        else:
            yield from self._reorder(scripts, due)
        catalog, walks = self._catalog(), dict[str, ScriptWalk]()
        yield from self._journal.replay(due, lambda position: self._run(position, catalog, walks))
        was, now = Timeline(), Timeline()
        for name in Timeline.__struct_fields__:
            yield from self._journal.take_changes(f"timeline.{name}", getattr(was, name), getattr(now, name))
        self._journal.commit()
        return was, now

    def _catalog(self) -> Catalog:
        catalog = Catalog(Timeline())
        owners = {
            "timeline": (catalog.timeline, Timeline.__struct_fields__),
            "catalog": (catalog, vars(catalog)),
            "dependencies": (catalog.dependencies, vars(catalog.dependencies)),
            "notes": (catalog.notes, catalog.notes.__struct_fields__),
        }
        for prefix, (owner, names) in owners.items():
            for name in names:
                setattr(owner, name, self._journal.stand_in(f"{prefix}.{name}", getattr(owner, name)))
        return catalog

    def _reorder(self, scripts: Sequence[Script], due: set[Position]) -> Iterator[None]:
        turns = yield from layout.turns(scripts)
        old_files, self._files, self._paths = self._files, {}, {}
        known = [old_files.pop(turn.script.file.path, None) for turn in turns]
        for turn, old, rank in zip(turns, known, _ranks([each and each.rank for each in known]), strict=True):
            yield from self._place(turn, rank, old, due)
        for gone in old_files.values():
            yield from _add_all(gone, due)
        due.add((_Pass.CONCLUSION, 0, 0, 0))

    def _place(self, turn: Turn, rank: float, old: _File | None, due: set[Position]) -> Iterator[None]:
        """Notes a file's turn, and the tasks that are due for it."""
        script, path = turn.script, turn.script.file.path
        setting = old.setting if old and old.turn == turn else _setting(turn)
        self._paths[rank] = path
        if old is None or (old.rank, old.setting) != (rank, setting):
            self._files[path] = new = _File(turn, setting, rank, _ranks([None] * len(script.steps)))
            for file in filter(None, (old, new)):
                yield from _add_all(file, due)
        elif old.turn.script is script:
            self._files[path] = old
        else:
            chunk_ranks, gone, added = _aligned(old, script)
            self._files[path] = new = _File(turn, setting, rank, chunk_ranks)
            due.add((_Pass.WALK, rank, _Stage.START, 0))
            yield from _add_chunks(old, gone, due)
            yield from _add_chunks(new, added, due)
        yield

    def _run(self, position: Position, catalog: Catalog, walks: dict[str, ScriptWalk]) -> Iterator[None]:
        pass_, rank, stage, chunk = position
        if pass_ == _Pass.CONCLUSION:
            conclude(catalog, self._name, is_series=len(self._files) > 1)
        if pass_ == _Pass.CONCLUSION or rank not in self._paths:
            return
        file = self._files[path := self._paths[rank]]
        number = bisect_left(file.chunk_ranks, chunk)
        if chunk and file.chunk_ranks[number : number + 1] != [chunk]:
            return
        if pass_ == _Pass.HINDSIGHT:
            yield from apply_hindsight(catalog, file.turn.script.steps[number], is_series=file.turn.is_in_series)
            return
        if path not in walks:
            walks.clear()
            walks[path] = ScriptWalk(catalog, self._name, file.turn)
        yield from self._walk(walks[path], stage, (path, chunk), number)

    def _walk(self, walk: ScriptWalk, stage: float, chunk: tuple[str, float], number: int) -> Iterator[None]:
        """Between tasks, the walk's own state is kept in tables too."""
        sessions, routines = self._journal.stand_in("sessions", {}), self._journal.stand_in("routines", {})
        if stage == _Stage.CHUNK:
            walk.session = before = sessions.get(chunk[0], walk.first_session)
            if deferred := (yield from walk.chunk(number)):
                routines[chunk] = deferred
            if walk.session != before:
                sessions[chunk[0]] = walk.session
        elif stage == _Stage.ROUTINES:
            yield from walk.routines(routines.get(chunk, ()), number)
        elif stage == _Stage.START:
            walk.start()
        elif stage == _Stage.END:
            walk.end()
        else:
            walk.other_steps()


def _setting(turn: Turn) -> object:
    file, steering = turn.script.file, turn.script.steering
    return file.relative_path, file.dialect, file.dbt_node, file.options, file.is_fallback, steering, turn[1:]


def _add_all(file: _File, due: set[Position]) -> Iterator[None]:
    due.update((_Pass.WALK, file.rank, stage, 0) for stage in (_Stage.START, _Stage.END, _Stage.OTHER_STEPS))
    yield from _add_chunks(file, range(len(file.chunk_ranks)), due)


def _add_chunks(file: _File, numbers: Iterable[int], due: set[Position]) -> Iterator[None]:
    for number in numbers:
        chunk = file.chunk_ranks[number]
        due.add((_Pass.WALK, file.rank, _Stage.CHUNK, chunk))
        if may_need_hindsight(file.turn.script.file.chunks[number].chunk):
            due.add((_Pass.WALK, file.rank, _Stage.ROUTINES, chunk))
            due.add((_Pass.HINDSIGHT, file.rank, _Stage.CHUNK, chunk))
        yield


def _aligned(old: _File, new: Script) -> tuple[list[float], list[int], list[int]]:
    """The ranks of a new version's chunks, with the numbers of those that are gone and of those that are new."""
    before, ranks = old.turn.script, old.chunk_ranks
    start, end = before.common_ends(new)
    # The neighbours of the edit give the bounds for new ranks.
    start, end = max(start - 1, 0), max(end - 1, 0)
    was = {(ranks[n], before.identity(n)): n for n in range(start, len(ranks) - end)}
    known = {identity: rank for rank, identity in was}
    identities = [new.identity(n) for n in range(start, len(new.steps) - end)]
    middle = _ranks(list(map(known.get, identities)))
    merged = [*ranks[:start], *middle, *ranks[len(ranks) - end :]]
    if not _rises(merged[max(start - 1, 0) : len(merged) - end + 1]):
        return _ranks([None] * len(merged)), list(range(len(ranks))), list(range(len(merged)))
    now = {key: n for n, key in enumerate(zip(middle, identities, strict=True), start)}
    return merged, [n for key, n in was.items() if key not in now], [n for key, n in now.items() if key not in was]


def _ranks(wanted: Sequence[float | None]) -> list[float]:
    """Rising positive numbers. It keeps those that are wanted, where they are in order and leave room."""
    ranks: list[float] = []
    last = 0.0
    for place, rank in enumerate(wanted):
        if rank is not None and rank > last:
            gap = place - len(ranks) + 1
            ranks += [last + (rank - last) * number / gap for number in range(1, gap)] + [last := rank]
    ranks += [last + number for number in range(1, len(wanted) - len(ranks) + 1)]
    return ranks if _rises(ranks) else _ranks([None] * len(wanted))


def _rises(ranks: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise([0.0, *ranks]))
