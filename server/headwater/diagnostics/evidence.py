"""What the rest of the workspace says of a column, or a width, that a definition lacks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from headwater.base import paths
from headwater.dialects.table import get_dialect
from headwater.index import matching
from headwater.index.definitions import DBT_KINDS, Definition
from headwater.index.index import Index
from headwater.index.registry import Registry
from headwater.index.scripts import Step
from headwater.model.bindings import Action
from headwater.model.problems import Doubt, Lack, Problem, Reason, Severity
from headwater.model.statements import ChangeColumn, DropColumn, Kind

Witness = tuple[Step, Problem]


class Cause(Struct, frozen=True, array_like=True, gc=False):
    """One thing that one definition lacks."""

    relation: str
    key: str
    extra_values: int


_Causes = dict[Cause, dict[str, list[Witness]]]
"""The witnesses of each, by file."""


class Evidence:
    """Valid only while the index does not change."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._by_slot: dict[str, dict[str, _Causes]] = {}
        self._agreed: dict[str, dict[Cause, int]] = {}
        """For each table, what outvotes its definition, and by how many files."""

    def cause_of(self, problem: Problem) -> Cause | None:
        """Of several tables that lack a column, the one at fault is that in which another statement misses it too."""
        definitions = self._index.registry.definitions
        if problem.lack is None or not problem.related or any(each not in definitions for each in problem.related):
            return None
        causes = [_cause(relation, problem.lack) for relation in problem.related]
        if self._names_one_table(problem):
            return causes[0]  # Of definitions that tie, the first stands for all.
        return next((cause for cause in causes if self._is_named_alone(cause)), None)

    def _names_one_table(self, problem: Problem) -> bool:
        definitions = map(self._index.registry.definitions.get, problem.related)
        return len({each and each.key for each in definitions}) == 1

    def _is_named_alone(self, cause: Cause) -> bool:
        return any(self._names_one_table(problem) for own in self.witnesses(cause).values() for _, problem in own)

    def witnesses(self, cause: Cause) -> dict[str, list[Witness]]:
        """By file, the places that miss the same thing."""
        return self._causes_in(self._index.registry.definitions[cause.relation]).get(cause, {})

    def _causes_in(self, table: Definition) -> _Causes:
        index, slot = self._index, table.slot
        if slot not in self._by_slot:
            found = self._by_slot[slot] = defaultdict(dict)
            for step in sorted(index.lackers(slot), key=index.position):
                bound, context = index.bound(step), index.context(step)
                for problem in bound.binding.problems if bound and not context.is_void else ():
                    for each in (_cause(relation, problem.lack) for relation in problem.related if problem.lack):
                        found[each.relation].setdefault(each, {}).setdefault(step.path, []).append((step, problem))
        return self._by_slot[slot].get(table.id, {})

    def doubt_about(self, step: Step, problem: Problem) -> Reason | None:
        if problem.lack is None or problem.severity is not Severity.ERROR:
            return None
        for definition in filter(None, map(self._index.registry.definitions.get, problem.related)):
            misfit = _Misfit(self._index, step, definition)
            reason = self._outvoted(definition, problem, problem.lack)
            if reason := reason or (misfit.reason() if problem.lack.key else None):
                return reason
        return None

    def _outvoted(self, table: Definition, problem: Problem, lack: Lack) -> Reason | None:
        if table.id not in self._agreed:
            self._agreed[table.id] = dict(self._agreements(table))
        agreed, own = self._agreed[table.id], _cause(table.id, lack)
        others = (cause for cause in agreed if not cause.key or not lack.key)
        cause = own if own in agreed else next((each for each in others if _explains(each, problem, lack)), None)
        if cause is None:
            return None
        text = f'{agreed[cause]} files agree on what "{table.name}" lacks, so its definition may be out of date'
        return Reason(Doubt.OTHER_TIME if cause.extra_values < 0 else Doubt.MORE_COLUMNS, text)

    def _agreements(self, table: Definition) -> Iterator[tuple[Cause, int]]:
        """`IF NOT EXISTS` changes no table that is there, and `AS SELECT` is often only the first of several loads."""
        maker = self._index.bound(self._index.registry.makers[table.id])
        is_selected = maker and any(write.action is Action.SELECT for write in maker.binding.writes)
        if table.kind is not Kind.TABLE or not (table.is_optional or is_selected):
            return
        # What the SQL is seen to take away was not overlooked.
        removed = {change.name.key for change, _ in table.alterations if isinstance(change, DropColumn | ChangeColumn)}
        for cause, witnesses in self._causes_in(table).items():
            files = [own for path, own in witnesses.items() if path != table.place.path]
            is_written = any(each.lack and each.lack.is_written for own in files for _, each in own)
            if len(files) > 1 and is_written and cause.key not in removed:
                yield cause, len(files)


def _explains(cause: Cause, problem: Problem, lack: Lack) -> bool:
    """Extra values may fill any column that is no mere slip, and a column that is missing makes the table wider."""
    if lack.key:
        return cause.extra_values > 0 and not problem.replacements
    return bool(cause.key) and lack.extra_values > 0


def _cause(relation: str, lack: Lack) -> Cause:
    return Cause(relation, lack.key, lack.extra_values)


def _by_file_name(registry: Registry, slot: str) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for definition in registry.named(slot):
        found.setdefault(paths.name_of(definition.place.path), []).append(definition)
    return found


class _Misfit:
    """A statement, and a definition that lacks some of the columns that it names."""

    def __init__(self, index: Index, step: Step, definition: Definition) -> None:
        self._index = index
        self._definition = definition
        self._place = index.context(step).place
        bound = index.bound(step)
        assert bound is not None, "only a bound statement misses a column"
        self._binding = bound.binding
        tables = index.links(step).tables.items()
        self._keys = [key for key, match in tables if any(each.id == definition.id for each in match.definitions)]

    @cached_property
    def _problems(self) -> list[Problem]:
        return [each for each in self._binding.problems if each.lack and self._definition.id in each.related]

    @cached_property
    def _missing(self) -> set[str]:
        return {each.lack.column.lower() for each in self._problems if each.lack and each.lack.key}

    def reason(self) -> Reason | None:
        definition = self._definition
        if definition.place.path == self._place.path or definition.kind in DBT_KINDS or not self._keys:
            return None  # The statement's own script made it, or a `ref` names it.
        # A copy of the same file, for another database or version, is no rival.
        files, own = self._index.registry.of_slot(_by_file_name, definition.slot), paths.name_of(definition.place.path)
        rivals = sorted((each for name in files if name != own for each in files[name]), key=lambda each: each.id)
        if file := next((self._index.file(each.place.path) for each in rivals if self._fits_better(each)), None):
            return Reason(Doubt.OTHER_TABLE, f"the one that {file.relative_path} defines fits")
        if definition.place.timeline != self._place.timeline and self._fits_nowhere():
            return Reason(Doubt.OTHER_TABLE, f'"{definition.name}" has none of the columns that are named')
        return None

    def _fits_better(self, rival: Definition) -> bool:
        """For a program, a test's definition may be a rival."""
        own, place = self._definition, rival.place
        is_foreign = get_dialect(place.dialect).family != get_dialect(self._place.dialect).family
        is_apart = (
            rival.is_fallback
            or place.timeline == own.place.timeline
            or not (self._place.is_program or self._place.path.startswith(rival.test_folder))
        )
        if is_foreign or is_apart or rival.kind in (Kind.QUERY, Kind.TYPE) or rival.is_dropped:
            return False
        ranks = (matching.rank(key, self._place, rival) for key in self._keys)
        shape = self._index.final_shape(rival) if any(rank is not None for rank in ranks) else None
        return shape is not None and self._missing <= {column.name.lower() for column in shape.columns}

    def _fits_nowhere(self) -> bool:
        """Whether several columns are named, none is there, and they are more than slips of the pen."""
        relation, binding = self._definition.id, self._binding
        own = [each for each in self._problems if each.related == (relation,)]
        if len({each.lack.key for each in own if each.lack}) < 2 or all(each.replacements for each in own):
            return False
        is_written = any(write.columns for write in binding.writes if write.relation == relation)
        return not is_written and all(edge.relation != relation for edge in binding.reads)
