"""The relations of one timeline, as its statements make, change and drop them."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Container
from typing import NamedTuple, TypeVar, cast

from msgspec import Struct, field, structs

from headwater.dialects.table import get_dialect
from headwater.index import matching
from headwater.index.components import reachable
from headwater.index.definitions import DBT_KINDS, VIEW_KINDS, Definition, Patch, Place, Timeline, routine_slot
from headwater.index.dependencies import Dependencies
from headwater.index.multimap import MultiMap
from headwater.index.scripts import Script
from headwater.model.names import REF_SCHEMA, Key
from headwater.model.statements import Kind, PossibleGain, RenameType

Slots = dict[str, tuple[Definition, ...]]
_Value = TypeVar("_Value")
_LARGE_TABLE = 1000


class Savepoint(NamedTuple):
    slots: Slots
    patches: dict[str, tuple[Patch, ...]]
    dependencies: Dependencies
    public_patches: dict[str, tuple[Patch, ...]]
    attachment_count: int
    chunk_count: int


class Notes(Struct):
    """What a timeline remembers of its routines as well as of its scripts."""

    ids: dict[str, int] = field(default_factory=dict)
    """How many were made from each stem."""
    routines: MultiMap[str] = field(default_factory=MultiMap)
    """By slot, the ids of all that there have been."""
    read: dict[str, None] = field(default_factory=dict)
    """The bare names of tables."""
    written: dict[Key, None] = field(default_factory=dict)
    """The qualified names of targets."""
    read_then_written: dict[Key, None] = field(default_factory=dict)
    scripts: dict[str, Script] = field(default_factory=dict)
    """This and the rest are by path."""
    queries: dict[str, tuple[int, Definition | None]] = field(default_factory=dict)
    """How many bare queries it has had, and the first."""
    temporary: MultiMap[str] = field(default_factory=MultiMap)
    """The slots of the temporary tables that it has made."""
    evolves: dict[str, bool] = field(default_factory=dict)


class Catalog:
    """All that decides a context is in tables, so that a `Journal` can follow it. No value is changed in place."""

    def __init__(self, timeline: Timeline, notes: Notes | None = None) -> None:
        self.timeline = timeline
        self.notes = notes or Notes()
        self.slots: Slots = {}
        """The live definitions of each slot, and the last dropped one."""
        self.patches: dict[str, tuple[Patch, ...]] = {}
        self.is_routine = False
        self.dependencies = Dependencies()
        self.may_drop: dict[str, bool] = {}
        """By id, whether the text of a routine may drop a view."""
        self.kinds: dict[Kind, None] = {}
        """It has `TYPE` once a type was made."""
        self.chunk_count = 0
        """How many have run, and were not rolled back."""
        self.children: MultiMap[tuple[str, str]] = MultiMap()
        """For a table, the slot and the id of each that inherits its columns."""
        self.outlived: dict[str, dict[str, int]] = {}
        """For a view that has gone, the number of alterations that each of its tables had by then."""

    def for_routine(self, when_defined: Slots) -> Catalog:
        """A catalog for the body of a routine, which may run at any time between its definition and now.

        Of its changes, only new definitions last.
        """
        inner = Catalog(self.timeline, self.notes)
        inner.slots, inner.patches = _overlay(self.slots), _overlay(self.patches)
        for slot, earlier in when_defined.items():
            if earlier is not (later := self.slots.get(slot, ())):
                inner.slots[slot] = _at_either_time(earlier, later)
        inner.is_routine = True
        return inner

    def start_script(self) -> None:
        """From now on, the definitions so far are looked up as if they were in another file."""
        self.slots, self.patches = {}, {}

    def savepoint(self) -> Savepoint:
        timeline = self.timeline
        rest = timeline.patches.copy(), len(timeline.attachments), self.chunk_count
        return Savepoint(self.slots.copy(), self.patches.copy(), self.dependencies.copy(), *rest)

    def roll_back(self, savepoint: Savepoint) -> None:
        """What was made since counts as dropped. A bare query has given its rows all the same."""
        changed = {slot: own for slot, own in self.slots.items() if own is not savepoint.slots.get(slot)}
        earlier = {each.id: each for slot in changed for each in savepoint.slots.get(slot, ())}
        self.slots = savepoint.slots.copy()
        for each in (each for own in changed.values() for each in own if each.id not in earlier):
            gone = each if each.kind is Kind.QUERY else structs.replace(each, is_dropped=True, edition="")
            self.timeline.definitions[each.id] = gone
            if each.kind is Kind.QUERY or not self.slots.get(each.slot):
                self.slots[each.slot] = (*self.slots.get(each.slot, ()), gone)
        self.timeline.definitions.update(earlier)
        for each in earlier.values():
            if not each.is_dropped:
                self.outlived.pop(each.id, None)
        self.chunk_count = savepoint.chunk_count
        self.patches, self.dependencies = savepoint.patches.copy(), savepoint.dependencies.copy()
        self.timeline.patches = savepoint.public_patches.copy()
        while len(self.timeline.attachments) > savepoint.attachment_count:
            self.timeline.attachments.popitem()

    def new_id(self, path: str, slot: str) -> str:
        """It is the same after any edit that leaves the order of this file's definitions of the name."""
        # A file's second query, `orders#2`, must not take the id of its second definition of `orders`.
        stem = f"{path}#{slot[:1]}{slot[1:].replace('#', '##')}"
        number = self.notes.ids[stem] = self.notes.ids.get(stem, 0) + 1
        return stem if number == 1 else f"{stem}#{number}"

    def find(
        self, key: Key, place: Place, *, is_routine: bool = False, is_type: bool = False, surely: bool = False
    ) -> Definition | None:
        """The live definition that a name means. With `surely`, one that only shares its last part does not do."""
        best: tuple[tuple[bool, int], Definition] | None = None
        for definition in self.slots.get(routine_slot(key[-1]) if is_routine else key[-1], ()):
            if definition.is_dropped or definition.kind is Kind.QUERY or (is_type and definition.kind is not Kind.TYPE):
                continue
            if REF_SCHEMA in key and definition.kind in DBT_KINDS:
                return definition
            rank = matching.rank(key, place, definition)
            if rank is None or (rank > matching.SAME_SCHEMA and (surely or definition.kind is not Kind.TABLE)):
                continue
            order = definition.kind is Kind.TYPE, matching.precedence(rank, place)
            if best is None or order <= best[0]:
                best = order, definition
        return best[1] if best else None

    def namesakes(self, definition: Definition) -> list[Definition]:
        """The live definitions that a new one would replace."""
        plain = matching.without_default_schema(definition.key, definition.place)
        return [
            other
            for other in self.slots.get(definition.slot, ())
            if not other.is_dropped
            and other.is_private == definition.is_private
            and (other.kind is Kind.QUERY) == (definition.kind is Kind.QUERY)
            and (other.kind is Kind.TYPE) == (definition.kind is Kind.TYPE)
            and matching.without_default_schema(other.key, other.place) == plain
        ]

    def in_schema(self, schema: str) -> list[Definition]:
        live = (each for slot in self.slots.values() for each in slot if not (each.is_dropped or each.is_private))
        return [
            each
            for each in live
            if each.kind is not Kind.QUERY and (get_dialect(each.place.dialect).default_schema, *each.key)[-2] == schema
        ]

    def reread(self, definition: Definition) -> None:
        """Lets the statement that made a relation see its inputs as they are now."""
        maker = self.timeline.makers[definition.id]
        if context := self.timeline.contexts.get(maker):
            local = {slot: _at_either_time(then, self.slots[slot]) for slot, then in context.local.items()}
            self.timeline.contexts[maker] = structs.replace(context, local=local)

    def create(self, definition: Definition, edition: str = "") -> None:
        """`edition` is the versioned folder of the file that does it."""
        for other in self.namesakes(definition) if definition.slot in self.slots else ():
            is_overload = other.signature != definition.signature and other.place.path == definition.place.path
            if other.kind is definition.kind is Kind.VIEW and other.id in self.dependencies.views:
                self.dependencies.hand_over(other.id, definition.id)
            if not is_overload:
                self._retire(other, edition)
        self.put(definition)
        self.dependencies.rename(definition.id, definition.name)

    def put(self, definition: Definition, old: Definition | None = None) -> None:
        if old is not None:
            self.remove(old)
        others = self.slots.get(slot := definition.slot)
        self.slots[slot] = (
            (*[other for other in others if not other.is_dropped], definition) if others else (definition,)
        )
        if definition.is_in_routine or not self.is_routine:
            self.timeline.definitions[definition.id] = definition

    def restore(self, definition: Definition) -> None:
        """Brings back a table that may not have been replaced after all, beside the one that took its name."""
        if self.namesakes(definition):
            self.put(definition, definition)

    def remove(self, definition: Definition) -> None:
        """Frees a name."""
        others = self.slots.get(definition.slot, ())
        self.slots[definition.slot] = tuple([other for other in others if other.id != definition.id])

    def drop(self, definition: Definition, edition: str) -> None:
        """Also the views that cannot outlive it."""
        views = [each for each in reachable([definition.id], self.dependencies.readers) if each != definition.id]
        for each in (definition, *map(self.timeline.definitions.__getitem__, views)):
            self._retire(each, edition)

    def widen(self, names: Container[str], gain: PossibleGain) -> None:
        """Notes that the live tables of these names, which are in lower case, may have gained columns."""
        for table in [each for slot, own in self.slots.items() if slot.lower() in names for each in own]:
            if table.kind is Kind.TABLE and not table.is_dropped:
                self.put(structs.replace(table, alterations=(*table.alterations, (gain, True))), table)

    def rename_type(self, change: RenameType) -> None:
        """Which relations have a column of the type is not known before they are bound."""
        for relation in [each for own in self.slots.values() for each in own if not each.is_dropped]:
            if relation.kind is Kind.TABLE or relation.kind in VIEW_KINDS:
                self.put(structs.replace(relation, alterations=(*relation.alterations, (change, True))), relation)

    def patch(self, patch: Patch, *, is_public: bool) -> None:
        self.patches[patch.key[-1]] = (*self.patches.get(patch.key[-1], ()), patch)
        if patch.alterations and is_public:
            self.timeline.patches[patch.key[-1]] = (*self.timeline.patches.get(patch.key[-1], ()), patch)

    def _retire(self, definition: Definition, edition: str) -> None:
        self.dependencies.views.pop(definition.id, None)
        if definition.kind is Kind.VIEW and (
            context := self.timeline.contexts.get(self.timeline.makers[definition.id])
        ):
            tables = (self.timeline.definitions.get(each.id, each) for own in context.local.values() for each in own)
            self.outlived[definition.id] = {each.id: len(each.alterations) for each in tables}
        home = definition.edition if definition.edition != edition else ""
        self.put(structs.replace(definition, is_dropped=True, edition=home), definition)


def _overlay(table: dict[str, _Value]) -> dict[str, _Value]:
    """A copy that is valid while the table does not change. Each routine of a large dump takes one."""
    is_small = type(table) is dict and len(table) < _LARGE_TABLE
    return table.copy() if is_small else cast(dict[str, _Value], ChainMap({}, table))


def _at_either_time(earlier: tuple[Definition, ...], later: tuple[Definition, ...]) -> tuple[Definition, ...]:
    """The later definitions, with the changes since taken as unsure. Where none is left, the earlier ones."""
    if all(definition.is_dropped for definition in later) and earlier:
        return earlier
    known = {definition.id: definition for definition in earlier}
    return tuple([with_later_changes(each, known.get(each.id, each)) for each in later])


def with_later_changes(later: Definition, earlier: Definition) -> Definition:
    """A later state of a definition, with the changes since the earlier one taken as unsure."""
    since = later.alterations[len(earlier.alterations) :]
    return structs.replace(later, alterations=(*earlier.alterations, *((change, False) for change, _ in since)))
