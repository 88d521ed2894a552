"""The statements of a file, each with an identity that outlasts edits around it."""

from __future__ import annotations

from itertools import count

from msgspec import Struct

from headwater.model.files import SourceFile
from headwater.model.statements import Statement, statements_in

_SERIALS = count()


class Step(Struct, frozen=True, eq=False, gc=False):
    """One statement of one file: the unit of binding. It holds no position, since edits move it."""

    path: str
    statement: Statement
    serial: int


class Script(Struct, frozen=True, eq=False):
    file: SourceFile
    steps: tuple[tuple[Step, ...], ...]
    """For each chunk of the file."""
    offsets: dict[Step, int]
    """Where the chunk of each step starts in the file's SQL. In the order of the text."""


def script_of(file: SourceFile, previous: Script | None) -> Script:
    """Chunks that are the very objects that `previous` had keep their steps."""
    reusable: dict[int, list[tuple[Step, ...]]] = {}
    if previous is not None:
        for placed, steps in zip(reversed(previous.file.chunks), reversed(previous.steps), strict=True):
            reusable.setdefault(id(placed.chunk), []).append(steps)
    all_steps, offsets = [], {}
    for placed in file.chunks:
        if spare := reusable.get(id(placed.chunk)):
            steps = spare.pop()
        else:
            statements = {id(statement): statement for statement in statements_in(placed.chunk.blocks)}
            steps = tuple([Step(file.path, statement, next(_SERIALS)) for statement in statements.values()])
        all_steps.append(steps)
        for step in steps:
            offsets[step] = placed.start
    return Script(file, tuple(all_steps), offsets)
