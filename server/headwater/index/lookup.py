"""Decides which definition a name means, among all that share its last part."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct, structs

from headwater.binder.statements.alterations import Alteration
from headwater.dialects.table import are_unrelated, get_dialect
from headwater.index import layout, matching
from headwater.index.catalog import with_later_changes
from headwater.index.components import reachable
from headwater.index.definitions import (
    DBT_KINDS,
    ROUTINE_KINDS,
    VIEW_KINDS,
    Context,
    Definition,
    Patch,
    Place,
    retypings,
    routine_slot,
)
from headwater.index.doubts import doubt_about, given_away, runs_before
from headwater.index.effects import is_private_name, qualified_name, takes_new_types
from headwater.index.matching import Ranked
from headwater.index.namesakes import folders_around, states_schema
from headwater.index.registry import FEW_NAMESAKES, Registry
from headwater.model.names import LOOKML_SCHEMA, REF_SCHEMA, RESULT_PREFIX, Key
from headwater.model.problems import Doubt, Reason
from headwater.model.statements import Handover, Kind

EXTERNAL_PREFIX = "external:"
MISSING_MODEL = "\0missing model"
"""The slot of each `ref` that finds nothing. Its hint may name any model."""
_QUERY, _TRIGGER = Kind.QUERY, Kind.TRIGGER
_MODULES = VIEW_KINDS | ROUTINE_KINDS


class Match(Struct, frozen=True, gc=False):
    """What a name means, before any shape is known."""

    definitions: tuple[Definition, ...]
    """Several where they tie, and none for a table that no file defines."""
    external_id: str
    external_name: str
    doubt: Reason | None = None
    is_loose: bool = False
    """Whether the match is to be given up if the definition turns out to be built from the statement."""
    shards: tuple[Match, ...] = ()
    """What each name that fits a pattern means."""


class Lookup:
    """The lookups of one statement."""

    def __init__(self, registry: Registry, context: Context) -> None:
        self._registry = registry
        self._context = context
        self.slots: dict[str, bool | None] = {}
        """The slots that were searched, misses included. True where the statement's own timeline had the answer."""

    def table(self, key: Key, text: str, *, is_written: bool = False) -> Match:
        context, registry, slot = self._context, self._registry, key[-1]
        was_own, self.slots[slot] = self.slots.get(slot, True), None
        local = context.local.get(slot, ())
        if slot.startswith(RESULT_PREFIX):
            return Match(local, "", "")
        if REF_SCHEMA in key:
            if not (models := self._models(key)):
                self.slots[MISSING_MODEL] = None
            return Match(models, f"{EXTERNAL_PREFIX}{slot}", text)
        if key[0] == LOOKML_SCHEMA:
            found = tuple([each for each in self._registry.named(slot) if each.key == key])
            return Match(found, EXTERNAL_PREFIX + ".".join(key), text)
        if len(key) == 1 and get_dialect(context.place.dialect).own_schema_first:
            key = self._in_own_schema(slot, local) or key
        ranked = self._ranked(key, local, is_written) if local else []
        if ranked and _is_settled(ranked):
            self.slots[slot] = was_own
        elif registry.has(slot) and not is_private_name(key):
            ranked = self._with_public(key, slot, ranked, is_written)
        if not ranked:
            return self._undefined(key, text)
        best, created = self._best(ranked, local), context.created
        rank, first = best[0]
        is_weak = rank > matching.SAME_SCHEMA and all(each > matching.SAME_SCHEMA for each, _ in best)
        if is_weak and (stored := self._stored(key, text, has_rival=True)):
            return stored
        definitions = (first,) if len(best) == 1 else tuple([each for _, each in best])
        if context.patches or registry.has_entries(Patch, slot):
            fixed = () if created and created.follows_source else local
            definitions = tuple([each if each in fixed else self._patched(each, key) for each in definitions])
            if created and registry.patches(slot) and takes_new_types(created):
                definitions = tuple([self._retyped_later(each, each in fixed) for each in definitions])
        doubt = doubt_about(key, text, best, ranked, context, registry)
        if doubt is None and registry.has_entries(Handover, slot) and first.kind is Kind.TABLE:
            doubt = given_away(first, registry)
        if rank < matching.SAME_SCHEMA:
            return Match(definitions, "", "", doubt)
        return Match(definitions, *self._external(key, text), doubt, is_loose=True)

    def _with_public(self, key: Key, slot: str, own: list[Ranked], is_written: bool) -> list[Ranked]:
        """Adds those of all timelines. Of very many, it leaves out those that can neither win nor be rivals."""
        local, namesakes = self._context.local.get(slot, ()), self._registry.namesakes(slot)
        if namesakes is None:
            return own + self._ranked(key, _without(self._registry.named(slot), local), is_written)
        if (
            states_schema(key)
            and len(few := list(islice(namesakes.in_schema(key[-2]), FEW_NAMESAKES + 1))) <= FEW_NAMESAKES
        ):
            return own + self._ranked(key, _without(few, local), is_written)
        for folder in folders_around(self._context.place):
            candidates = namesakes.within(folder) + (
                namesakes.samples(key, self._context.place, folder) if folder else []
            )
            ranked = own + self._ranked(key, _without(candidates, local), is_written)
            if all(each.place.path.startswith(folder) for _, each in self._best(ranked, local)):
                break
        return ranked

    def _undefined(self, key: Key, text: str) -> Match:
        if len(key) == 1 and (lent := self._lent(key[0])):
            return Match(lent, "", "", Reason(Doubt.OTHER_TABLE, "it is made by whatever calls this routine"))
        if "*" in key[-1] and (shards := tuple(self._shards(key, text))):
            reason = Reason(Doubt.OTHER_TABLE, f'"{text}" may also match tables that no file defines')
            defined = tuple([each for shard in shards for each in shard.definitions])
            return Match(defined, *self._external(key, text), reason, any(s.is_loose for s in shards), shards)
        return self._stored(key, text, has_rival=False) or Match((), *self._external(key, text))

    def _stored(self, key: Key, text: str, has_rival: bool) -> Match | None:
        """The dbt nodes that have a name in the warehouse. Without its schema, the name is a guess."""
        if not (aliases := self._registry.aliases(key[-1])):
            return None
        created, schema = self._context.created, key[-2].lower() if len(key) > 1 else ""
        sure = {each.node for each in aliases if each.schema and f"_{schema}".endswith(f"_{each.schema}")}
        may_guess = not has_rival and not (created and created.kind in DBT_KINDS)
        slots = sorted(sure or {each.node for each in aliases if may_guess and not (schema and each.schema)})
        self.slots.update(dict.fromkeys(slots))
        nodes = [each for slot in slots for each in self._models((REF_SCHEMA, slot))]
        if not (nodes := [each for each in nodes if not (created and created.id == each.id)]):
            return None
        doubt = None if sure else Reason(Doubt.OTHER_TABLE, f'"{text}" was taken to mean "{nodes[0].name}"')
        return Match(tuple(nodes), *self._external(key, text), doubt, is_loose=True)

    def _shards(self, key: Key, text: str) -> Iterator[Match]:
        """The tables that the workspace defines or loads, and whose names fit a pattern."""
        created = self._context.created
        for slot in self._registry.fitting(key[-1]):
            own = (*key[:-1], slot)
            match = self.table(own, "".join([*text.rpartition(".")[:2], slot]))
            if not match.definitions:
                yield from [match] if any(each[-2:] == own[-2:] for each in self._registry.loaded(slot)) else []
            elif all(_is_shard(each, match) and not (created and created.id == each.id) for each in match.definitions):
                yield match

    def _lent(self, slot: str) -> tuple[Definition, ...]:
        """The temporary tables that the callers of the routine around the statement have made."""
        owner = self._context.body.owner if self._context.body else None
        if not (owner and (loans := self._registry.loans(slot))):
            return ()

        def called(key: Key) -> list[Key]:
            return [callee for routine in self.routines(key) for callee in routine.calls]

        def leads_here(first: Key) -> bool:
            return any(each.id == owner.id for key in reachable([first], called) for each in self.routines(key))

        keys = set(filter(leads_here, {loan.routine for loan in loans}))
        tables = sorted(
            (loan.table for loan in loans if loan.routine in keys), key=lambda t: (t.id, len(t.alterations))
        )
        return tuple({table.id: table for table in tables}.values())

    def _models(self, key: Key) -> tuple[Definition, ...]:
        """What a `ref` means. Within a project, a node that is enabled hides those that are not."""
        nodes = [each for each in self._registry.named(key[-1]) if each.kind in DBT_KINDS]
        if key[0] != REF_SCHEMA:
            nodes = [each for each in nodes if each.dbt_project == key[0].lower()]
        if len(nodes) > 1:
            builders = {each.dbt_project for each in nodes if not each.is_disabled}
            ranked = [(0, each) for each in nodes if not (each.is_disabled and each.dbt_project in builders)]
            nodes = [each for _, each in _nearest(ranked, self._context.place)]
        # A model's own file may meet it before or after any of its hooks.
        for own in self._context.local.get(key[-1], ()):
            nodes = [with_later_changes(each, own) if each.id == own.id else each for each in nodes]
        return tuple([self._patched(each, key) for each in nodes])

    def called(self, key: Key) -> tuple[Match | None, Match | None]:
        """The routines of that name that are sources, and all of them if any is none."""
        if not (found := self.routines(key)):
            return None, None
        sources = [each for each in found if self._reads_relations(each)]
        every = Match(tuple(found), "", "") if len(sources) < len(found) else None
        return Match(tuple(sources), "", "") if sources else None, every

    def routines(self, key: Key) -> list[Definition]:
        slot = routine_slot(key[-1])
        self.slots[slot] = None
        local = self._context.local.get(slot, ())
        if not local and not self._registry.has(slot):
            return []
        ranked = self._with_public(key, slot, self._ranked(key, local, False), False)
        return [each for _, each in self._best(ranked, local)]

    def _in_own_schema(self, slot: str, local: Sequence[Definition]) -> Key | None:
        """The name of the table that the schema of the view or routine around the statement has, if it has one."""
        context = self._context
        owner = context.body.owner if context.body else context.created
        if owner is None or owner.kind not in _MODULES or len(owner.key) < 2 or any(each.is_private for each in local):
            return None
        key = (*owner.key[:-1], slot)
        namesakes = self._registry.namesakes(slot)
        public = namesakes.in_schema(key[-2]) if namesakes else self._registry.named(slot)
        found = (each for each in chain(local, public) if each.kind is not Kind.QUERY)
        is_there = any(each.key[-2:] == key[-2:] and not each.is_dropped for each in found)
        return key if is_there and owner.slot != slot else None

    def _reads_relations(self, routine: Definition) -> bool:
        todo, seen = [routine], set[Key]()
        for current in todo:
            if not current.is_pure:
                return True
            todo += [called for key in current.calls if key not in seen for called in self.routines(key)]
            seen.update(current.calls)
        return False

    def _ranked(self, key: Key, candidates: Iterable[Definition], is_written: bool) -> list[Ranked]:
        place, created = self._context.place, self._context.created
        ranked = []
        for definition in candidates:
            rank = matching.rank(key, place, definition)
            if rank is None or (definition.is_dropped and not self._sees_dropped(definition)):
                continue
            if rank == matching.OFF_THE_PATH and place.is_logged:
                continue
            if definition.is_implied and self._declared(definition):
                continue
            if len(key) > len(definition.key) and self._registry.loads_namesake(key):
                continue
            if definition.kind is _TRIGGER:
                continue
            if definition.kind is _QUERY:
                if rank != matching.BY_FOLDERS and (is_written or definition.place.path == place.path):
                    continue
            elif created and created.id == definition.id and not _reads_itself(rank, created):
                continue
            if not (definition.has_predecessor and self._means_predecessor(definition, is_written)):
                ranked.append((rank, definition))
        return ranked

    def declarations(self, implied: Definition) -> tuple[Definition, ...]:
        """The definitions that a history table has in other files."""
        return tuple(map(self.final_state, self._declared(implied)))

    def _declared(self, implied: Definition) -> list[Definition]:
        """One that is nearer to a namesake is that one's."""
        self.slots[implied.slot] = None
        key = matching.without_default_schema(implied.key, implied.place)
        named = self._registry.named(implied.slot)
        same = [(0, each) for each in named if matching.without_default_schema(each.key, each.place) == key]
        rivals = [entry for entry in same if entry[1].is_implied]
        own = [
            (0, each)
            for _, each in same
            if each.kind is Kind.TABLE and not (each.is_implied or each.is_in_routine or each.is_fallback)
            if implied.place.path.startswith(each.test_folder)
            if any(rival.id == implied.id for _, rival in _nearest(rivals, each.place))
        ]
        return [each for _, each in _nearest(own, implied.place)]

    def _means_predecessor(self, table: Definition, is_written: bool) -> bool:
        """Whether the statement reads a table that its file later replaces. One that only writes to it does not."""
        takes_data = not is_written or self._context.created is not None
        return takes_data and table.place.path == self._context.place.path and runs_before(self._context, table)

    def _sees_dropped(self, definition: Definition) -> bool:
        place = self._context.place
        if definition in self._context.local.get(definition.slot, ()):
            return True
        return place.timeline != definition.place.timeline and place.path.startswith(definition.edition)

    def _best(self, ranked: list[Ranked], local: Sequence[Definition]) -> list[Ranked]:
        if len(ranked) < 2:
            return ranked
        place, created = self._context.place, self._context.created

        def is_defined_later(definition: Definition) -> bool:
            is_own = definition.place.timeline == place.timeline and definition not in local
            return is_own and (definition.kind is Kind.TABLE or bool(created and created.id == definition.id))

        wants_type = created is not None and created.key[-1].startswith("@")
        ranked = _preferring(ranked, lambda each: (each.kind is Kind.TYPE) == wants_type)
        ranked = _preferring(ranked, lambda each: not each.is_dropped or each not in local)
        ranked = _preferring(ranked, lambda each: not each.is_in_routine or each.is_private)
        ranked = _preferring(ranked, lambda each: place.path.startswith(each.test_folder))
        ranked = _preferring(ranked, lambda each: not each.is_fallback)
        related = [entry for entry in ranked if not are_unrelated(entry[1].place.dialect, place.dialect)]
        if any(rank <= matching.LESS_QUALIFIED and each.kind is not Kind.QUERY for rank, each in related):
            ranked = related
        # The first schema on the path spells the same name, so the nearer of those two definitions wins.
        ranked = _least(ranked, lambda entry: matching.EXACT if entry[0] == matching.FIRST_ON_PATH else entry[0])
        ranked = _preferring(ranked, lambda each: not is_defined_later(each))
        ranked = _preferring(ranked, lambda each: not each.place.is_program or each.place.path == place.path)
        ranked = _nearest(_preferring(ranked, lambda each: each in local), place)
        return _least(ranked, lambda entry: matching.precedence(entry[0], place))

    def _patched(self, definition: Definition, key: Key) -> Definition:
        """A definition with the changes that other timelines make to it, and then those of this one so far."""
        place, slot = self._context.place, key[-1]
        alterations: list[Alteration] = []
        for patch in self._patches_of(definition, slot):
            is_own = patch.place.timeline == place.timeline and not patch.is_in_routine
            is_seen = place.path.startswith(patch.test_folder) or definition.place.path.startswith(patch.test_folder)
            if not is_own and is_seen:
                # Only migrations say in which order things happen.
                is_ordered = patch.place.is_migration and not patch.is_in_routine
                alterations += [(change, is_sure and is_ordered) for change, is_sure in patch.alterations]
        for patch in self._context.patches.get(slot, ()):
            if _may_follow(patch, definition) and definition.id in _subjects(self._registry, patch):
                alterations += patch.alterations
        if not alterations:
            return definition
        return structs.replace(definition, alterations=(*definition.alterations, *alterations))

    def _retyped_later(self, table: Definition, is_local: bool) -> Definition:
        """A view's table, with the types that the patches give it which the view has not seen."""
        place, seen = self._context.place, self._context.patches.get(table.slot, ())
        later = retypings(
            alteration
            for patch in self._patches_of(table, table.slot)
            if (is_local or patch.place.timeline == place.timeline) and patch not in seen
            if place.path.startswith(patch.test_folder)
            for alteration in patch.alterations
        )
        return structs.replace(table, alterations=(*table.alterations, *later)) if later else table

    def _patches_of(self, definition: Definition, slot: str) -> Sequence[Patch]:
        if not self._registry.has_entries(Patch, slot):
            return ()
        patches = self._registry.of_slot(_patches_by_subject, slot).get(definition.id, ())
        return [patch for patch in patches if _may_follow(patch, definition)]

    def targets(self, key: Key) -> set[str]:
        """The ids of the public definitions that a write to a name may mean."""
        return {each.id for _, each in self._best(self._with_public(key, key[-1], [], is_written=True), ())}

    def final_state(self, definition: Definition) -> Definition:
        """A definition as a reader from outside every timeline sees it."""
        return definition if definition.is_private else self._patched(definition, definition.key)

    def _external(self, key: Key, text: str) -> tuple[str, str]:
        place = self._context.place
        if is_private_name(key):
            return f"{EXTERNAL_PREFIX}{place.path}#{key[-1]}", text
        if len(place.search_path) < 2:
            text, key = qualified_name(text, key, place)
        is_open = len(key) > 1 or not (place.search_path or place.is_logged)
        if is_open and (loads := self._registry.loaded(key[-1])) and not self._registry.loads_namesake(key):
            # A table that is loaded as `sales.orders` may be read as `db.sales.orders`, or as `orders`.
            loaded = [other for other in loads if len(other) > 1 or other == key]
            alike = [other for other in loaded if other[-len(key) :] == key or key[-len(other) :] == other]
            key = alike[0] if len(alike) == 1 else key
        return EXTERNAL_PREFIX + ".".join(matching.without_default_schema(key, place)), text


def _patches_by_subject(registry: Registry, slot: str) -> dict[str, list[Patch]]:
    found: dict[str, list[Patch]] = {}
    for patch in registry.patches(slot):
        for relation in _subjects(registry, patch):
            found.setdefault(relation, []).append(patch)
    return found


def _subjects(registry: Registry, patch: Patch) -> set[str]:
    """The ids of the definitions that its name means."""
    known = registry.of_slot(_known_subjects, patch.key[-1])
    if (found := known.get((patch.key, patch.place))) is None:
        found = known[patch.key, patch.place] = Lookup(registry, Context(patch.place, {}, {}, {})).targets(patch.key)
    return found


def _known_subjects(registry: Registry, slot: str) -> dict[tuple[Key, Place], set[str]]:
    return {}


def _may_follow(patch: Patch, definition: Definition) -> bool:
    """One of the definition's own timeline comes before it."""
    return patch.is_in_routine or patch.place.timeline != definition.place.timeline


def _without(definitions: list[Definition], local: Sequence[Definition]) -> list[Definition]:
    if not local:
        return definitions
    seen = {each.id for each in local}
    return [each for each in definitions if each.id not in seen]


def _is_settled(own: list[Ranked]) -> bool:
    """Whether the statement's timeline has surely made the relation that it names."""
    return any(rank <= matching.FIRST_ON_PATH and _surely_exists(each) for rank, each in own)


def _is_shard(definition: Definition, match: Match) -> bool:
    """A bare query is one only if its folders say so."""
    return definition.kind not in VIEW_KINDS and not (definition.kind is Kind.QUERY and match.doubt)


def _surely_exists(definition: Definition) -> bool:
    return not definition.is_dropped and (definition.is_private or not definition.is_in_routine)


def _reads_itself(rank: int, created: Definition) -> bool:
    """Whether a name in a definition can be taken for the relation being defined."""
    has_choice = created.kind in VIEW_KINDS and len(created.place.search_path) > 1
    return rank <= matching.EXACT + 1 and not has_choice and created.kind is not Kind.MODEL


def _nearest(ranked: list[Ranked], place: Place) -> list[Ranked]:
    if len(ranked) < 2:
        return ranked
    ranked = _least(ranked, lambda entry: -layout.shared_depth(place.path, entry[1].place.path))
    ranked = _preferring(ranked, lambda each: each.place.dialect == place.dialect)
    return sorted(ranked, key=lambda entry: entry[1].id)


def _preferring(ranked: list[Ranked], is_preferred: Callable[[Definition], bool]) -> list[Ranked]:
    return [entry for entry in ranked if is_preferred(entry[1])] or ranked


def _least(ranked: list[Ranked], measure: Callable[[Ranked], int]) -> list[Ranked]:
    least = min(map(measure, ranked), default=0)
    return [entry for entry in ranked if measure(entry) == least]
