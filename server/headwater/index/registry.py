"""What all the timelines define, filed by the last part of each name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from fnmatch import fnmatchcase
from typing import Any, TypeVar, cast

from msgspec import structs

from headwater.base.suggest import one_edit_away
from headwater.base.work import Work
from headwater.index.components import reachable
from headwater.index.definitions import (
    Alias,
    Attachment,
    Definition,
    Fact,
    Load,
    Loan,
    Patch,
    RowFunction,
    Timeline,
    routine_slot,
)
from headwater.index.extensions import ExtensionRegistry
from headwater.index.multimap import MultiMap
from headwater.index.namesakes import Namesakes
from headwater.index.scripts import Step
from headwater.model.names import Key
from headwater.model.statements import Handover

Entry = Patch | Attachment | Fact | Key
"""A key is of a table that is loaded and not defined."""
_Entry = TypeVar("_Entry", bound=Entry)
Subject = TypeVar("Subject", bound=Hashable)
Result = TypeVar("Result")

BARE_NAMES = "\0bare names"
"""The slot that changes with `Registry.bare_names`."""
FEW_NAMESAKES = 16
"""A lookup weighs up to so many one by one."""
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
        self._successors: MultiMap[str] = MultiMap()
        self._helpers: MultiMap[str] = MultiMap()
        self._bare: MultiMap[str] = MultiMap()
        """The timelines that declare each bare name."""
        self._bare_names: frozenset[str] | None = None
        self._near: dict[str, list[str]] = {}
        self._patterns: set[str] = set()
        """The slots with stars that were looked up. Each changes with any slot that fits it."""
        self._others: dict[type, MultiMap[tuple[str, Any]]] = {}
        """The entries of each class, each after the name of its timeline."""
        self._takers: MultiMap[str] = MultiMap()
        """For the slot of a routine, those of the tables that were found to be given to it."""
        self._namesakes: dict[str, Namesakes] = {}
        self._by_slot: dict[str, dict[object, Any]] = {}
        self._memo: dict[tuple[object, Hashable], object] = {}

    def copy(self) -> Registry:
        other = Registry()
        other.definitions, other.makers = self.definitions.copy(), self.makers.copy()
        other.joins, other.partial_series = self.joins.copy(), self.partial_series.copy()
        other._named, other._takers = self._named.copy(), self._takers.copy()
        other._successors = self._successors.copy()
        other._others = {kind: entries.copy() for kind, entries in self._others.items()}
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
        maps: list[MultiMap[Any]] = [self._named, *self._others.values()]
        slots = {slot for slots in maps for slot in slots.keys() if slot.startswith(start)}  # noqa: SIM118
        return sorted(slot for slot in slots if "*" not in slot and fnmatchcase(slot, pattern))

    def named(self, slot: str) -> list[Definition]:
        """The definitions that other timelines can see."""
        return [self.definitions[relation] for relation in self._named.get(slot)]

    def successors(self, slot: str) -> list[Definition]:
        """Those of `named` that have a predecessor."""
        return (
            [self.definitions[relation] for relation in self._successors.get(slot)] if slot in self._successors else []
        )

    def namesakes(self, slot: str) -> Namesakes | None:
        """None where they are few."""
        if slot not in self._namesakes and len(self._named.get(slot)) > FEW_NAMESAKES:
            self._namesakes[slot] = Namesakes(self.named(slot))
        return self._namesakes.get(slot)

    def helpers(self, routine: str) -> list[Definition]:
        """The routines of a name that may do something to a table that they are given, dropped ones too."""
        return [self.definitions[relation] for relation in sorted(self._helpers.get(routine_slot(routine)))]

    def takers(self, slot: str) -> list[str]:
        """The names of the routines that a table may be given to. From now on its slot changes with theirs."""

        def callees(name: str) -> list[str]:
            return [callee for each in self.helpers(name) if each.handover for callee in each.handover.callees]

        names = list(reachable(sorted({name for each in self.handovers(slot) for name in each.callees}), callees))
        self._takers.add_under(list(map(routine_slot, names)), slot)
        return names

    def patches(self, slot: str) -> Sequence[Patch]:
        return self.of_slot(_sorted_patches, slot) if self.has_entries(Patch, slot) else ()

    def of_slot(self, compute: Callable[[Registry, str], Result], slot: str) -> Result:
        """`compute(self, slot)`, which is kept until the slot changes."""
        known = self._by_slot.setdefault(slot, {})
        if compute not in known:
            known[compute] = compute(self, slot)
        return cast(Result, known[compute])

    def memoized(self, compute: Callable[[Registry, Subject], Result], subject: Subject) -> Result:
        """`compute(self, subject)`, which many statements may ask for. It is kept until anything here changes."""
        if (compute, subject) not in self._memo:
            self._memo[compute, subject] = compute(self, subject)
        return cast(Result, self._memo[compute, subject])

    def attachments(self, function: str) -> list[Attachment]:
        found = self.entries(Attachment, routine_slot(function))
        return sorted(found, key=lambda attachment: (attachment.table, attachment.place.path))

    def bare_names(self) -> frozenset[str]:
        if self._bare_names is None:
            self._bare_names = frozenset(self._bare.keys())
        return self._bare_names

    def handovers(self, slot: str) -> list[Handover]:
        return self.entries(Handover, slot)

    def aliases(self, slot: str) -> list[Alias]:
        return self.entries(Alias, slot)

    def loans(self, slot: str) -> list[Loan]:
        return self.entries(Loan, slot)

    def row_functions(self, slots: Iterable[str]) -> list[str]:
        if RowFunction not in self._others:
            return []
        return [each.name for slot in slots for each in self.entries(RowFunction, slot)]

    def loads_namesake(self, key: Key) -> bool:
        """Whether a table is loaded into one whose name is the same, but for a qualifier that it lacks."""
        return self.has_entries(Load, key[-1]) and Load(key) in self.entries(Load, key[-1])

    def loaded(self, slot: str) -> Set[Key]:
        return self.of_slot(_loaded, slot) if self.has_entries(tuple, slot) else frozenset()

    def has_entries(self, kind: type[Entry], slot: str) -> bool:
        return kind in self._others and slot in self._others[kind]

    def entries(self, kind: type[_Entry], slot: str) -> list[_Entry]:
        return [entry for _, entry in self._others[kind].get(slot)] if kind in self._others else []

    def replace(self, name: str, old: Timeline, new: Timeline) -> Work[tuple[set[str], set[str]]]:
        """Takes a new outcome of a timeline, or of a part of it.

        Gives the slots that changed, and those among them in which only the alterations of definitions did.
        """
        touched: set[str] = set()
        altered: set[str] = set()
        for relation, definition in old.definitions.items():
            # A file that has moved to another timeline keeps its ids, which may be that timeline's by now.
            if relation not in new.definitions and self.definitions.get(relation) == definition:
                self._withdraw(definition, touched)
                del self.makers[relation]
            yield
        for relation, definition in new.definitions.items():
            if (known := self.definitions.get(relation)) != definition:
                is_altered = known and structs.replace(known, alterations=definition.alterations) == definition
                if known:
                    self._withdraw(known, altered if is_altered else touched)
                self._enter(definition, altered if is_altered else touched)
            yield
        self.makers.update(new.makers)
        if touched and self._near:
            self._forget_near(touched)
        touched |= yield from self.extensions.replace(name, old, new)
        if old.has_more or new.has_more:
            self._replace_rest(name, old, new, touched)
        self._memo.clear()
        for slot in self._takers.keys() & touched:
            touched.update(self._takers.get(slot))
        altered -= touched
        touched |= altered
        for slot in touched if self._by_slot else ():
            self._by_slot.pop(slot, None)
        if self._patterns:
            touched.update([each for each in self._patterns if any(fnmatchcase(slot, each) for slot in touched)])
        return touched, altered

    def _replace_rest(self, name: str, old: Timeline, new: Timeline, touched: set[str]) -> None:
        for join in old.joins:
            del self.joins[name, join]
        for join, members in new.joins.items():
            self.joins[name, join] = members
        self.partial_series.difference_update(old.partial_series)
        self.partial_series.update(new.partial_series)
        if old.bare_names != new.bare_names:
            self._bare.move(name, old.bare_names, new.bare_names)
            self._bare_names = None
            touched.add(BARE_NAMES)
        before, after = _other_entries(old), _other_entries(new)
        for slot, entry in before - after:
            self._others[type(entry)].discard(slot, (name, entry))
            touched.add(slot)
        for slot, entry in after - before:
            self._others.setdefault(type(entry), MultiMap()).add(slot, (name, entry))
            touched.add(slot)

    def _enter(self, definition: Definition, touched: set[str]) -> None:
        self.definitions[definition.id] = definition
        touched.add(slot := definition.slot)
        if definition.handover:
            self._helpers.add(slot, definition.id)
        if _is_public(definition):
            self._named.add(slot, definition.id)
            if definition.has_predecessor:
                self._successors.add(slot, definition.id)
            if slot in self._namesakes:
                self._namesakes[slot].add(definition)

    def _forget_near(self, slots: set[str]) -> None:
        if len(slots) > len(self._near):  # Computing them all again is then cheaper.
            self._near.clear()
        for slot in slots if self._near else ():
            for other in one_edit_away(slot):
                self._near.pop(other, None)

    def _withdraw(self, definition: Definition, touched: set[str]) -> None:
        del self.definitions[definition.id]
        touched.add(slot := definition.slot)
        for relations in (self._named, self._successors, self._helpers):
            relations.discard(slot, definition.id)
        self._namesakes.pop(slot, None)


def _sorted_patches(registry: Registry, slot: str) -> list[Patch]:
    return sorted(registry.entries(Patch, slot), key=lambda patch: (patch.place.timeline, patch.number))


def _loaded(registry: Registry, slot: str) -> frozenset[Key]:
    return frozenset(registry.entries(tuple, slot))


def _is_public(definition: Definition) -> bool:
    return not definition.is_private and (not definition.is_dropped or bool(definition.edition))


def _other_entries(timeline: Timeline) -> set[tuple[str, Entry]]:
    entries: set[tuple[str, Entry]] = set(timeline.facts)
    for slot, patches in timeline.patches.items():
        entries.update([(slot, patch) for patch in patches])
    for attachment in timeline.attachments:
        entries.add((routine_slot(attachment.function[-1]), attachment))
    for key in timeline.loaded:
        entries.add((key[-1], key))
    return entries
