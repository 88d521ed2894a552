"""The statements of a file, each with an identity that outlasts edits around it."""

from __future__ import annotations

from functools import cached_property

from msgspec import Struct

from headwater.index.steering import has_branches, may_run_drops, unseen_changes
from headwater.model.files import SourceFile
from headwater.model.statements import Assign, Create, Effect, Invoke, Kind, Output, Statement, statements_in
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
    reusable: dict[int, list[tuple[Step, ...]]] = {}
    if previous is not None:
        for placed, own in zip(reversed(previous.file.chunks), reversed(previous.steps), strict=True):
            reusable.setdefault(id(placed.chunk), []).append(own)
    kept = [spare.pop() if (spare := reusable.get(id(placed.chunk))) else None for placed in file.chunks]
    namer = _Namer(file.path, kept)
    all_steps, offsets = [], {}
    for placed, steps in zip(file.chunks, kept, strict=True):
        if steps is None:
            statements = {id(statement): statement for statement in statements_in(placed.chunk.blocks)}
            steps = tuple([Step(file.path, statement, namer.name(statement)) for statement in statements.values()])
        all_steps.append(steps)
        for step in steps:
            offsets[step] = placed.start
    return Script(file, tuple(all_steps), offsets)


class _Namer:
    """Statements that are alike get a number too."""

    def __init__(self, path: str, kept: list[tuple[Step, ...] | None]) -> None:
        self._path = path
        self._kept = kept
        self._counts: dict[str, int] = {}

    @cached_property
    def _taken(self) -> set[str]:
        return {step.name for steps in self._kept if steps for step in steps}

    def name(self, statement: Statement) -> str:
        if not _may_have_variables(statement.effect):
            return ""
        digest = short_digest(f"{self._path}:{statement.start}:", statement.packed_body)
        while True:
            self._counts[digest] = number = self._counts.get(digest, 0) + 1
            if (name := f"{digest}.{number}") not in self._taken:
                return name


def _may_have_variables(effect: Effect | None) -> bool:
    """The first routine in a block names the variables that they all share."""
    if type(effect) is Create:
        return effect.kind not in _DATA_KINDS
    return effect.cursor is not None if type(effect) is Output else type(effect) in (Assign, Invoke)


def counterparts(old: Script, new: Script) -> list[tuple[Step, Step]] | None:
    """Pairs each step that is gone with its successor, where the edit has changed nothing that a timeline looks at.

    That is so for most keystrokes, which then need not walk a long script or a series of migrations again.
    """
    one, other = old.file, new.file
    if len(old.steps) != len(new.steps) or _setting(one) != _setting(other):
        return None
    pairs = []
    for place, (before, after) in enumerate(zip(old.steps, new.steps, strict=True)):
        if before is after:
            chunks = one.chunks[place], other.chunks[place]
            is_new = not before and chunks[0].chunk is not chunks[1].chunk
            if is_new and may_run_drops(one, chunks[0]) != may_run_drops(other, chunks[1]):
                return None
            continue
        blocks = (*one.chunks[place].chunk.blocks, *other.chunks[place].chunk.blocks)
        if len(before) != 1 or len(after) != 1 or not all(isinstance(block, Statement) for block in blocks):
            return None
        if one.chunks[place].chunk.handover != other.chunks[place].chunk.handover:
            return None
        outline = _outline(before[0].statement)
        if outline is None or outline != _outline(after[0].statement) or after[0] in old.offsets:
            return None
        pairs.append((before[0], after[0]))
    return pairs if not any(before in new.offsets for before, _ in pairs) else None


def _setting(file: SourceFile) -> object:
    steering = has_branches(file), unseen_changes(file)
    return file.relative_path, file.dialect, file.dbt_node, file.options, file.is_fallback, file.logged, steering


def _outline(statement: Statement) -> object:
    """The names of a statement without their places. None for an effect that holds more than names."""
    effect = statement.effect
    if isinstance(effect, Create) and not effect.follows_source:  # A child's list tells its parents.
        flags = effect.is_temporary, effect.if_not_exists, effect.is_alter
        made: object = effect.name.text, effect.name.key, effect.kind, flags
    elif effect is None or isinstance(effect, Output):
        made = effect, bool(statement.problems and not statement.packed_body)
    else:
        return None
    return made, [[name.key for name in names] for names in (statement.tables, statement.targets, statement.functions)]
