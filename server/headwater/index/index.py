"""Keeps the workspace's statements bound as its files change.

Invariant: once settled after any sequence of updates, an index equals a fresh one that was given the same files,
apart from the last good shapes of statements that cannot be read.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar, cast

from msgspec import structs

from headwater.base.suggest import one_edit_away
from headwater.binder.bind import binding_of
from headwater.index import layout
from headwater.index.components import components
from headwater.index.cycles import NOT_IN_CYCLE, CycleMember, order_cycle
from headwater.index.extensions import EXTENSIONS, type_slot
from headwater.index.links import NO_LINKS, Links, Shapes, environment_of, link
from headwater.index.lookup import MISSING_MODEL
from headwater.index.multimap import MultiMap
from headwater.index.outcomes import Outcomes
from headwater.index.scripts import Script, Step, script_of
from headwater.index.state import UNBOUND, Bound, IndexState, bound_of
from headwater.model.bindings import Binding, Environment
from headwater.model.files import SourceFile
from headwater.model.shapes import WILDCARD, Shape
from headwater.model.statements import Statement
from headwater.model.tags import Policy

T = TypeVar("T")

_ENDED = object()
_FEW_STEPS = 100
_STEPS_AT_ONCE = 500
"""How many of a timeline's many small pauses make one of the index."""
_CHECKS_PER_BINDING = 20
"""About so many statements can be found up to date in the time that one takes to bind."""
_MAX_NAMES_TO_TRACE = 50
"""When more names than this come or go at once, it is quicker to look at every file again."""


class Index(IndexState):
    """One thread owns an index. All its values are frozen, so a copy shares them."""

    def __init__(self) -> None:
        super().__init__()
        self._members: MultiMap[str] = MultiMap()
        """The paths of each timeline."""
        self._outcomes = Outcomes()
        self._walk: Iterator[None] | None = None
        """The run of a timeline that has paused. Whoever needs the index next takes it to its end."""
        self.expects_edits = False
        """Whether it is worth keeping a journal of each long timeline."""
        self._dependents: MultiMap[Step] = MultiMap()
        """The steps that need the shape of each definition."""
        self._type_users: MultiMap[Step] = MultiMap()
        """The steps that asked for the slot of each user's type."""
        self._stale_timelines: dict[str, None] = {}
        """The timelines whose files have changed."""
        self._unlinked: set[Step] = set()
        self._stale: dict[Step, None] = {}
        """The steps whose environment may have changed."""
        self._spare: dict[tuple[str, int], tuple[Statement, Bound]] = {}
        """By path and start, those of edited chunks. A routine is one chunk, and most of it may be as it was."""
        self._checked: set[Step] = set()
        """The steps that are known to be up to date, with all that they depend on."""
        self._invalidated_cycles: set[frozenset[Step]] = set()
        """The cycles whose members have been marked stale since the last update."""
        self._changed_paths: set[str] = set()
        self._changed_names: set[str] = set()
        self._changed_lacks: set[str] = set()
        """The slots where the evidence has changed by which a missing column is judged."""
        self.policies: list[Policy] = []
        """They change no binding. They are here so that every answer, and every copy, has them."""
        self.bind: Callable[[Statement, Environment], Binding] = binding_of
        """A cache may stand in for it."""
        self._updates = 0
        self._derived: dict[object, object] = {}

    # Changing it

    def update(self, files: Iterable[SourceFile] = (), removed: Iterable[str] = ()) -> None:
        """Takes new versions of files. It only notes what `settle` has to do."""
        self._checked, self._invalidated_cycles = set(), set()
        for path in removed:
            self._replace(path, None)
        for file in files:
            self._replace(file.path, script_of(file, self._scripts.get(file.path)))
        self._updates += 1
        self._derived.clear()

    def set_policies(self, policies: list[Policy]) -> None:
        if policies != self.policies:
            self.policies = policies
            self._changed_paths.update(self.paths)
            self._derived.clear()

    def settle(self, paths: Iterable[str] | None = None) -> Iterator[None]:
        """Binds what is stale: all of it, or what some files need. Other work may be done at each yield."""
        wanted = None if paths is None else list(paths)
        while not self.is_settled:
            updates = self._updates
            for _ in self._settle_once(wanted):
                yield
                if self._updates != updates:
                    break
            if wanted is not None and self._updates == updates:
                break
        if self.is_settled:
            self._spare.clear()

    def bind_early(self, path: str) -> Iterator[None]:
        """Binds a new file while others are still to come, to save `settle` the work if its inputs are there.

        It looks no further than the file's inputs, and leaves cycles and all that was bound before to `settle`.
        """
        # A series of migrations has another name, and waits for all its files.
        while self._walk or path in self._stale_timelines:
            if self._walk is None:
                del self._stale_timelines[path]
                self._walk = self._run_timeline(path)
            self._go_on_walking()
            if self._walk:
                yield
        updates, script, contexts = self._updates, self._scripts.get(path), self._contexts

        def placed(steps: Iterable[Step]) -> list[Step]:
            return [s for s in steps if s in contexts and contexts[s].place.timeline not in self._stale_timelines]

        roots = placed(script.offsets) if script else []
        for group in components(roots, lambda step: placed(self._inputs_of(step)), self._bound):
            if group[0] not in self._bound and not self._is_cycle(group):
                self._refresh(group[0], NOT_IN_CYCLE)
            yield
            if self._updates != updates or self._walk:
                return

    def run_timelines(self) -> Iterator[None]:
        """The first part of `settle`. After it, each name can be linked."""
        while self._walk or self._stale_timelines:
            self._walk = self._walk or self._run_timeline(self._stale_timelines.popitem()[0])
            self._go_on_walking()
            yield

    def copy(self) -> Index:
        while self._walk:
            self._go_on_walking()
        other = copy.copy(self)
        for name, value in vars(self).items():
            if name not in ("bind", "expects_edits", "_updates", "_walk"):
                setattr(other, name, value.copy())
        other.expects_edits = False
        other.bind = binding_of  # A state that is only tried is not worth caching.
        other._derived.clear()
        return other

    def with_changes(self, files: Iterable[SourceFile] = (), removed: Iterable[str] = ()) -> Index:
        """A second, settled state. Its changed paths are those that the change has touched."""
        other = self.copy()
        other._changed_paths, other._changed_names, other._changed_lacks = set(), set(), set()
        other.update(files, removed)
        for _ in other.settle():
            pass
        return other

    def type_users(self, key: str) -> Collection[Step]:
        """The steps that have asked for a user's type."""
        return self._type_users.get(type_slot(key))

    def take_changed_paths(self) -> set[str]:
        """The files whose diagnostics may differ since the last call, removed ones included."""
        paths, self._changed_paths = self._changed_paths, set()
        names, self._changed_names = self._changed_names, set()
        slots, self._changed_lacks = self._changed_lacks, set()
        paths.update(step.path for slot in slots for step in self._lackers.get(slot))
        if len(names) > _MAX_NAMES_TO_TRACE:
            return paths | self._scripts.keys()
        near = [MISSING_MODEL, *(slot for name in names for slot in one_edit_away(name))] if names else ()
        return paths | {step.path for slot in near for step in self._lookers.get(slot)}

    # Reading it

    @property
    def is_settled(self) -> bool:
        return not self._stale and not self._stale_timelines and self._walk is None

    def derived(self, make: Callable[[Index], T]) -> T:
        """`make(self)`, remembered until the index changes."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    def upstream_names(self, path: str) -> set[str]:
        """The last parts of the names that a file looks up, and that what it finds looks up in turn."""
        for _ in self.run_timelines():
            pass
        script = self._scripts.get(path)
        groups = components(script.offsets if script else (), self._inputs_of)
        slots = {slot for group in groups for step in group for slot in self._links[step].slots}
        takers = [name for slot in slots if self._registry.handovers(slot) for name in self._registry.takers(slot)]
        return {name.removesuffix("()").lower() for name in (*slots, *takers)}

    # Timelines

    def _replace(self, path: str, script: Script | None) -> None:
        old = self._scripts.pop(path, None)
        self._changed_paths.add(path)
        was = layout.timeline_of(old.file) if old else None
        if was is not None:
            self._members.discard(was, path)
            self._stale_timelines[was] = None
        if script is None:
            return
        self._scripts[path], name = script, layout.timeline_of(script.file)
        self._members.add(name, path)
        self._stale_timelines[name] = None
        if old and (old.file.options, old.file.dbt_node) != (script.file.options, script.file.dbt_node):
            self._stale.update(dict.fromkeys(script.offsets.keys() & self._contexts.keys()))
        if name != was:
            self._outcomes.note_arrival(name, path)

    def _run_timeline(self, name: str) -> Iterator[None]:
        """It takes the scripts as they are at its start. An update in the meantime makes the timeline stale again."""
        scripts = [self._scripts[path] for path in self._members.get(name)]
        old, new = yield from self._outcomes.renew(name, scripts, expects_edits=self.expects_edits)
        touched, altered = yield from self._registry.replace(name, old, new)
        for slot in touched:
            lookers = list(self._links) if slot == EXTENSIONS else self._lookers.get(slot)
            if slot in altered and not self.policies:  # What they forbid depends on the columns that last.
                self._changed_lacks.add(slot)
                lookers = [step for step in lookers if slot not in self._links[step].own_slots]
            else:
                self._changed_names.add(slot)
            if lookers:
                self._unlink(lookers)
            if users := self._type_users.get(slot):
                self._stale.update(dict.fromkeys(users))
            yield
        if old.partial_series != new.partial_series:
            self._unlink([step for step, context in self._contexts.items() if context.place.timeline == name])
        for relation in old.definitions:
            if relation not in self._registry.definitions:
                self._shapes.pop(relation, None)
        for step in old.contexts:
            # The timeline to which its file has moved may have taken it already.
            if step not in new.contexts and step in self._contexts and self._contexts[step].place.timeline == name:
                self._forget(step)
            yield
        for step, context in new.contexts.items():
            if self._contexts.get(step) != context:
                self._contexts[step] = context
                self._unlinked.add(step)
                self._stale[step] = None
            yield
        self._derived.clear()

    def _go_on_walking(self) -> None:
        if self._walk is not None and next(islice(self._walk, _STEPS_AT_ONCE, None), _ENDED) is _ENDED:
            self._walk = None

    def _unlink(self, steps: Collection[Step]) -> None:
        self._unlinked.update(steps)
        self._stale.update(dict.fromkeys(steps))

    def _forget(self, step: Step) -> None:
        self._contexts.pop(step, None)
        if bound := self._bound.get(step):
            self._spare[step.path, step.statement.start] = step.statement, bound
        self._set_links(step, None)
        self._set_bound(step, None)
        self._unlinked.discard(step)
        self._stale.pop(step, None)

    # Binding

    def _settle_once(self, paths: list[str] | None) -> Iterator[None]:
        yield from self.run_timelines()
        roots = list(self._stale) if paths is None else self._roots_for(paths)
        for group in components(roots, self._inputs_of, self._checked):
            if not self._stale:
                return
            first = group[0]
            if first in self._checked:
                continue  # Another `settle` bound it while this one was paused.
            if not self._is_cycle(group):
                self._refresh(first, NOT_IN_CYCLE)
            else:
                for step in group:  # One that now only loads its table may be bound after those that read it.
                    if self._contexts[step].created and not self._links[step].created:
                        self._set_shape(step, None)
                for step, cycle_member in order_cycle(group, self._links, self._contexts):
                    self._refresh(step, cycle_member)
                for step in group:
                    self._stale.pop(step, None)
            self._checked.update(group)
            yield

    def _roots_for(self, paths: list[str]) -> Iterator[Step]:
        """An edit often leaves little that is stale. Once that is bound, the rest of a long file is skipped."""
        scripts = [self._scripts[path] for path in paths if path in self._scripts]
        size = sum(len(script.offsets) for script in scripts)
        if len(self._stale) < _FEW_STEPS:
            yield from [step for step in self._stale if step.path in paths]
        spare = size // _CHECKS_PER_BINDING
        while 0 < len(self._stale) <= spare:
            spare -= len(self._stale)
            yield from list(self._stale)
        for script in scripts:
            yield from script.offsets

    def _is_cycle(self, group: list[Step]) -> bool:
        links = self._links[group[0]]
        return len(group) > 1 or links.created in links.inputs

    def _inputs_of(self, step: Step) -> Sequence[Step]:
        if step in self._unlinked:
            self._unlinked.remove(step)
            self._set_links(step, link(step, self._contexts[step], self._registry))
        inputs, makers = self._links[step].inputs, self._registry.makers
        return [makers[relation] for relation in inputs if relation in makers] if inputs else ()

    def _refresh(self, step: Step, cycle_member: CycleMember) -> None:
        old = self._bound.get(step)
        if step not in self._stale and old is not None and old.cycle_member is cycle_member:
            return
        self._stale.pop(step, None)
        links, context, file = self._links[step], self._contexts[step], self._scripts[step.path].file
        shapes = Shapes(self._shapes, file.dialect, cycle_member.unready, cycle_member.given_up)
        environment = environment_of(links, context, file, shapes, self._registry)
        if old is None and (spare := self._spare.get((step.path, step.statement.start))) and spare[0] == step.statement:
            old = spare[1]
        binding = old.binding if old and old.environment == environment else self.bind(step.statement, environment)
        self._set_bound(step, bound_of(step.statement, context, environment, binding, cycle_member, self._registry))
        if context.created is not None:
            self._set_shape(step, binding.shape if links.created else None)
            for each in self._dependents.get(links.created):
                if self._links[each].views:
                    self._changed_paths.add(each.path)

    def _set_shape(self, step: Step, shape: Shape | None) -> None:
        created = self._contexts[step].created
        assert created is not None, "only a step that defines something gives a shape"
        old = self._shapes.get(created.id)
        if shape is not None and old is not None and step.statement.problems and not step.statement.packed_body:
            shape = old if old.has_wildcard else structs.replace(old, columns=(*old.columns, WILDCARD))
        if shape == old:
            return
        if shape is None:
            del self._shapes[created.id]
        else:
            self._shapes[created.id] = shape
        if readers := self._dependents.get(created.id):
            self._stale.update(dict.fromkeys(readers))
        self._changed_lacks.add(created.slot)

    def _set_links(self, step: Step, links: Links | None) -> None:
        old, new = self._links.pop(step, NO_LINKS), links or NO_LINKS
        if links is not None:
            self._links[step] = links
        if old.slots != new.slots:
            self._lookers.move(step, old.slots, new.slots)
        if old.inputs != new.inputs:
            self._dependents.move(step, old.inputs, new.inputs)

    def _set_bound(self, step: Step, bound: Bound | None) -> None:
        old, new = self._bound.pop(step, UNBOUND), bound or UNBOUND
        if bound is not None:
            self._bound[step] = bound
        if old.cycle_member.members and old.cycle_member.members not in self._invalidated_cycles:
            self._invalidated_cycles.add(old.cycle_member.members)
            others = old.cycle_member.members - self._checked - {step}
            self._stale.update((member, None) for member in others if member in self._bound)
        was, now = old.binding, new.binding
        if was.relations != now.relations:
            self._users.move(step, was.relations, now.relations)
        if was.writes or now.writes or old.writes_view or new.writes_view:
            self._writers.move(step, () if old is UNBOUND else old.written(), new.written())
        if was.user_types != now.user_types:
            self._type_users.move(step, list(map(type_slot, was.user_types)), list(map(type_slot, now.user_types)))
        if old.lacking or new.lacking:
            self._lackers.move(step, old.lacking, new.lacking)
            self._changed_lacks.update(old.lacking, new.lacking)
        self._changed_paths.add(step.path)
        self._derived.clear()
