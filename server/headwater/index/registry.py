"""What all the timelines define, filed by the last part of each name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from fnmatch import fnmatchcase
from typing import TypeVar, cast

from headwater.base.suggest import one_edit_away
from headwater.base.work import Work
from headwater.index.definitions import (
    Alias,
    Attachment,
    Definition,
    Fact,
    Load,
    Loan,
    Patch,
    Place,
    RowFunction,
    Timeline,
    routine_slot,
)
from headwater.index.extensions import ExtensionRegistry
from headwater.index.multimap import MultiMap
from headwater.index.scripts import Step
from headwater.model.names import Key
from headwater.model.statements import Handover

Entry = Patch | Attachment | tuple[str, Fact | Key]
"""What has no place of its own follows the name of its timeline. A key is of a table that is loaded and not defined."""
Subjects = dict[tuple[Key, Place], set[str]]
"""The ids of the definitions that a name means in a place."""
Subject = TypeVar("Subject", bound=Hashable)
Result = TypeVar("Result")

BARE_NAMES = "\0bare names"
"""The slot that changes with `Registry.bare_names`."""
_MAX_NEAR = 5000
"""Each half-typed name adds an entry to the cache of near names, so it needs a limit."""


class Registry:
    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        """By id, private and dropped ones included."""
        self.makers: dict[str, Step] = {}
        self.joins: dict[tuple[str, str], tuple[str, ...]] = {}
        """By timeline and id."""
        self.partial_series: set[str] = set()
        """As in `Timeline`."""
        self.extensions = ExtensionRegistry()
        self._named: MultiMap[str] = MultiMap()
        self._helpers: MultiMap[str] = MultiMap()
        self._bare: MultiMap[str] = MultiMap()
        """The timelines that declare each bare name."""
        self._bare_names: frozenset[str] | None = None
        self._near: dict[str, list[str]] = {}
        self._patterns: set[str] = set()
        """The slots with stars that were looked up. Each changes with any slot that fits it."""
        self._others: MultiMap[Entry] = MultiMap()
        self._subjects: dict[str, Subjects] = {}
        self._memo: dict[tuple[object, Hashable], object] = {}

    def copy(self) -> Registry:
        other = Registry()
        other.definitions, other.makers = self.definitions.copy(), self.makers.copy()
        other.joins, other.partial_series = self.joins.copy(), self.partial_series.copy()
        other._named, other._others = self._named.copy(), self._others.copy()
        other._bare, other._helpers = self._bare.copy(), self._helpers.copy()
        other._patterns, other.extensions = self._patterns.copy(), self.extensions.copy()
        return other

    def has(self, slot: str) -> bool:
        return slot in self._named

    def near(self, slot: str) -> list[str]:
        """The slots with definitions that are one typo away."""
        if slot not in self._near:
            if len(self._near) >= _MAX_NEAR:
                self._near.clear()
            self._near[slot] = sorted(self._named.keys() & one_edit_away(slot))
        return self._near[slot]

    def fitting(self, pattern: str) -> list[str]:
        self._patterns.add(pattern)
        start = pattern.partition("*")[0]
        slots = {slot for slots in (self._named, self._others) for slot in slots.keys() if slot.startswith(start)}  # noqa: SIM118
        return sorted(slot for slot in slots if "*" not in slot and fnmatchcase(slot, pattern))

    def named(self, slot: str) -> list[Definition]:
        """The definitions that other timelines can see."""
        return [self.definitions[relation] for relation in self._named.get(slot)]

    def helpers(self, slot: str) -> list[Definition]:
        """The routines of a slot that may do something to a table that they are given, dropped ones too."""
        return [self.definitions[relation] for relation in sorted(self._helpers.get(slot))]

    def patches(self, slot: str) -> list[Patch]:
        found = [entry for entry in self._others.get(slot) if isinstance(entry, Patch)]
        return sorted(found, key=lambda patch: (patch.place.timeline, patch.number))

    def subjects(self, slot: str) -> Subjects:
        """Where lookups remember what the patches of a slot apply to. It is emptied when the slot changes."""
        return self._subjects.setdefault(slot, {})

    def memoized(self, compute: Callable[[Registry, Subject], Result], subject: Subject) -> Result:
        """`work_out(self, subject)`, which many statements may ask for. It is kept until anything here changes."""
        if (compute, subject) not in self._memo:
            self._memo[compute, subject] = compute(self, subject)
        return cast(Result, self._memo[compute, subject])

    def attachments(self, function: str) -> list[Attachment]:
        found = [entry for entry in self._others.get(routine_slot(function)) if isinstance(entry, Attachment)]
        return sorted(found, key=lambda attachment: (attachment.table, attachment.place.path))

    def bare_names(self) -> frozenset[str]:
        if self._bare_names is None:
            self._bare_names = frozenset(self._bare.keys())
        return self._bare_names

    def handovers(self, slot: str) -> list[Handover]:
        return [fact for fact in self._facts(slot) if isinstance(fact, Handover)]

    def aliases(self, slot: str) -> list[Alias]:
        return [fact for fact in self._facts(slot) if isinstance(fact, Alias)]

    def loans(self, slot: str) -> list[Loan]:
        return [fact for fact in self._facts(slot) if isinstance(fact, Loan)]

    def row_functions(self, slot: str) -> list[str]:
        return [fact.name for fact in self._facts(slot) if isinstance(fact, RowFunction)]

    def loads_namesake(self, key: Key) -> bool:
        """Whether a table is loaded into one whose name is the same, but for a qualifier that it lacks."""
        return Load(key) in self._facts(key[-1])

    def loaded(self, slot: str) -> set[Key]:
        return {fact for fact in self._facts(slot) if isinstance(fact, tuple)}

    def _facts(self, slot: str) -> list[Fact | Key]:
        return [entry[1] for entry in self._others.get(slot) if isinstance(entry, tuple)]

    def replace(self, name: str, old: Timeline, new: Timeline) -> Work[set[str]]:
        """Takes a new outcome of a timeline, or of a part of it. Gives the slots that changed."""
        touched: set[str] = set()
        for relation, definition in old.definitions.items():
            # A file that has moved to another timeline keeps its ids, which may be that timeline's by now.
            if relation not in new.definitions and self.definitions.get(relation) == definition:
                self._withdraw(relation, touched)
                del self.makers[relation]
            yield
        for relation, definition in new.definitions.items():
            if self.definitions.get(relation) != definition:
                self._withdraw(relation, touched)
                self._enter(definition, touched)
            yield
        self.makers.update(new.makers)
        if touched and self._near:
            self._forget_near(touched)
        touched |= yield from self.extensions.replace(name, old, new)
        if old.has_more or new.has_more:
            self._replace_rest(name, old, new, touched)
        self._memo.clear()
        for slot in touched if self._subjects else ():
            self._subjects.pop(slot, None)
        if self._patterns:
            touched.update([each for each in self._patterns if any(fnmatchcase(slot, each) for slot in touched)])
        return touched

    def _replace_rest(self, name: str, old: Timeline, new: Timeline, touched: set[str]) -> None:
        for join in old.joins:
            del self.joins[name, join]
        self.joins.update(((name, join), members) for join, members in new.joins.items())
        self.partial_series.difference_update(old.partial_series)
        self.partial_series.update(new.partial_series)
        if old.bare_names != new.bare_names:
            self._bare.move(name, old.bare_names, new.bare_names)
            self._bare_names = None
            touched.add(BARE_NAMES)
        before, after = set(_other_entries(name, old)), set(_other_entries(name, new))
        for slot, entry in before - after:
            self._others.discard(slot, entry)
        for slot, entry in after - before:
            self._others.add(slot, entry)
        touched.update(slot for slot, _ in before ^ after)

    def _enter(self, definition: Definition, touched: set[str]) -> None:
        self.definitions[definition.id] = definition
        touched.add(slot := definition.slot)
        if definition.handover:
            self._helpers.add(slot, definition.id)
        if _is_public(definition):
            self._named.add(slot, definition.id)

    def _forget_near(self, slots: set[str]) -> None:
        if len(slots) > len(self._near):  # Computing them all again is then cheaper.
            self._near.clear()
        for slot in slots if self._near else ():
            for other in one_edit_away(slot):
                self._near.pop(other, None)

    def _withdraw(self, relation: str, touched: set[str]) -> None:
        if definition := self.definitions.pop(relation, None):
            self._named.discard(definition.slot, relation)
            self._helpers.discard(definition.slot, relation)
            touched.add(definition.slot)


def _is_public(definition: Definition) -> bool:
    return not definition.is_private and (not definition.is_dropped or bool(definition.edition))


def _other_entries(name: str, timeline: Timeline) -> Iterator[tuple[str, Entry]]:
    yield from ((patch.key[-1], patch) for patches in timeline.patches.values() for patch in patches)
    yield from ((routine_slot(attachment.function[-1]), attachment) for attachment in timeline.attachments)
    yield from ((slot, (name, fact)) for slot, fact in timeline.facts)
    yield from ((key[-1], (name, key)) for key in timeline.loaded)
