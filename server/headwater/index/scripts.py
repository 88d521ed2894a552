"""The statements of a file, each with an identity that outlasts edits around it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count
from operator import is_not

from msgspec import Struct

from headwater.index.steering import has_branches, unseen_changes
from headwater.model.files import SourceFile
from headwater.model.statements import Assign, Block, Create, Effect, Invoke, Kind, Output, Statement, statements_in
from headwater.model.variables import short_digest

_DATA_KINDS = frozenset({Kind.TABLE, Kind.VIEW})


class Step(Struct, frozen=True, eq=False, gc=False):
    """One statement of one file: the unit of binding. It holds no position, since edits move it."""

    path: str
    statement: Statement
    name: str = ""
    """For the ids of its variables, if it may have any. It is a digest of its path and content, the same in any run."""


class Script(Struct, frozen=True, eq=False, dict=True):
    file: SourceFile
    steps: tuple[tuple[Step, ...], ...]
    """For each chunk of the file."""
    offsets: dict[Step, int]
    """Where the chunk of each step starts in the file's SQL. In the order of the text."""

    def identity(self, number: int) -> int:
        """It is the same in two versions of a script for a chunk that has kept its steps."""
        return id(self.steps[number] or self.file.chunks[number].chunk)

    def common_ends(self, other: Script) -> tuple[int, int]:
        """How many chunks have the same `identity` in both at the start, and how many more at the end."""
        by_chunks, by_steps = _common_chunks(self.file, other.file), _common_ends(self.steps, other.steps)
        return min(by_chunks[0], by_steps[0]), min(by_chunks[1], by_steps[1])

    @cached_property
    def steering(self) -> tuple[bool, bool, bool]:
        """`has_branches` and `unseen_changes`, which search all its text."""
        return has_branches(self.file), *unseen_changes(self.file)

    # A search asks these of every file, and a script outlasts edits of the others.

    @cached_property
    def lowered_text(self) -> str:
        return self.file.text.lower()

    @cached_property
    def lowered_sql(self) -> str:
        return self.lowered_text if self.file.sql == self.file.text else self.file.sql.lower()

    @cached_property
    def may_be_unread(self) -> bool:
        statements = (step.statement for step in self.offsets)
        return bool(self.file.problems) or any(each.problems or each.is_partial for each in statements)


def script_of(file: SourceFile, previous: Script | None) -> Script:
    """A chunk that `previous` also has, by identity, keeps its steps."""
    kept = _kept_steps(file, previous) if previous else [None] * len(file.chunks)
    namer = _Namer(file.path, kept)
    all_steps, offsets = [], {}
    for placed, steps in zip(file.chunks, kept, strict=True):
        if steps is None:
            steps = tuple(map(namer.step, _distinct_statements(placed.chunk.blocks)))
        all_steps.append(steps)
        for step in steps:
            offsets[step] = placed.start
    return Script(file, tuple(all_steps), offsets)


def _distinct_statements(blocks: Sequence[Block]) -> Iterable[Statement]:
    if len(blocks) == 1 and type(only := blocks[0]) is Statement:
        return (only,)
    return {id(statement): statement for statement in statements_in(blocks)}.values()


def _kept_steps(file: SourceFile, previous: Script) -> list[tuple[Step, ...] | None]:
    old, steps = previous.file.chunks, previous.steps
    start, end = _common_chunks(previous.file, file)
    reusable: dict[int, list[tuple[Step, ...]]] = {}
    for number in reversed(range(start, len(old) - end)):
        reusable.setdefault(id(old[number].chunk), []).append(steps[number])
    edited = file.chunks[start : len(file.chunks) - end]
    between = [spare.pop() if (spare := reusable.get(id(placed.chunk))) else None for placed in edited]
    return [*steps[:start], *between, *steps[len(steps) - end :]]


def _common_chunks(old: SourceFile, new: SourceFile) -> tuple[int, int]:
    return _common_ends([placed.chunk for placed in old.chunks], [placed.chunk for placed in new.chunks])


def _common_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many objects two sequences share at the start, and how many more at the end."""
    shorter = min(len(old), len(new))
    start = next(compress(count(), map(is_not, old, new)), shorter)
    end = next(compress(count(), map(is_not, reversed(old), reversed(new))), shorter)
    return start, min(end, shorter - start)


class _Namer:
    """Makes the new steps of a file. Statements that are alike get a number after their digest."""

    def __init__(self, path: str, kept: Sequence[tuple[Step, ...] | None]) -> None:
        self._path = path
        self._kept = kept
        self._counts: dict[str, int] = {}

    @cached_property
    def _taken(self) -> set[str]:
        return {step.name for steps in self._kept if steps for step in steps}

    def step(self, statement: Statement) -> Step:
        if not _may_have_variables(statement.effect):
            return Step(self._path, statement)
        digest = short_digest(f"{self._path}:{statement.start}:", statement.packed_body)
        while True:
            self._counts[digest] = number = self._counts.get(digest, 0) + 1
            if (name := f"{digest}.{number}") not in self._taken:
                return Step(self._path, statement, name)


def _may_have_variables(effect: Effect | None) -> bool:
    """The first routine in a block names the variables that they all share."""
    if type(effect) is Create:
        return effect.kind not in _DATA_KINDS
    return effect.cursor is not None if type(effect) is Output else type(effect) in (Assign, Invoke)
