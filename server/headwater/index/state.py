"""What an index knows, and the questions that it answers without changing."""

from __future__ import annotations

from collections.abc import Collection

from msgspec import Struct

from headwater.base.lines import Span
from headwater.base.source_map import Origin
from headwater.binder.bind import bind
from headwater.binder.statements.alterations import altered
from headwater.binder.trace import Trace
from headwater.index.cycles import NOT_IN_CYCLE, CycleMember
from headwater.index.definitions import Context, Definition, Place
from headwater.index.links import Links, Shapes, environment_of, link
from headwater.index.lookup import EXTERNAL_PREFIX, Lookup
from headwater.index.multimap import MultiMap
from headwater.index.registry import Registry
from headwater.index.scripts import Script, Step
from headwater.model.bindings import Binding, Environment
from headwater.model.files import BindOptions, Location, Logged, SourceFile
from headwater.model.shapes import Shape
from headwater.model.statements import Alter, Kind, Statement

THROUGH_VIEWS = "\0views"
"""Its writers are the steps that write any view or synonym."""
TAGGED = "\0tagged"
"""Its writers are the steps that put a tag on any column, or take one off."""
_TRACES_KEPT = 64


class Bound(Struct, frozen=True, gc=False):
    environment: Environment
    binding: Binding
    cycle_member: CycleMember
    names_unknown_table: bool
    lacking: tuple[str, ...] = ()
    """The slots of the relations in which it misses something."""
    writes_view: bool = False
    is_notable: bool = True
    """False if it surely has no diagnostic, whatever else the workspace holds."""

    def written(self) -> list[str]:
        """What it is filed under as a writer."""
        keys = [THROUGH_VIEWS] if self.writes_view else []
        for write in self.binding.writes:
            keys += (write.relation, TAGGED) if write.tags else (write.relation,)
        return keys


UNBOUND = Bound(Environment("", BindOptions(), {}, {}, {}, {}), Binding(None, (), (), (), (), {}), NOT_IN_CYCLE, False)


def bound_of(
    statement: Statement,
    context: Context,
    environment: Environment,
    binding: Binding,
    cycle_member: CycleMember,
    registry: Registry,
) -> Bound:
    names_unknown_table = writes_view = False
    for relation in binding.relations:
        names_unknown_table |= relation.startswith(EXTERNAL_PREFIX)
    for target in statement.targets:
        for each in environment.tables[target.key].relations:
            writes_view |= each.kind is Kind.VIEW
    lacking = _lacking(binding, registry) if binding.problems else ()
    is_notable = bool(
        names_unknown_table
        or statement.problems
        or statement.functions
        or binding.problems
        or cycle_member.problem
        or context.removals
        or context.replaced
        or (type(statement.effect) is Alter and statement.effect.changes_columns)
    )
    return Bound(environment, binding, cycle_member, names_unknown_table, lacking, writes_view, is_notable)


def _lacking(binding: Binding, registry: Registry) -> tuple[str, ...]:
    relations = (relation for problem in binding.problems if problem.lack for relation in problem.related)
    return tuple({definition.slot: None for definition in filter(None, map(registry.definitions.get, relations))})


class IndexState:
    """`Index` fills it and keeps it up to date."""

    def __init__(self) -> None:
        self._scripts: dict[str, Script] = {}
        self._registry = Registry()
        self._contexts: dict[Step, Context] = {}
        self._links: dict[Step, Links] = {}
        self._bound: dict[Step, Bound] = {}
        self._shapes: dict[str, Shape] = {}
        self._lookers: MultiMap[Step] = MultiMap()
        """The steps that looked in each slot."""
        self._lackers: MultiMap[Step] = MultiMap()
        self._users: MultiMap[Step] = MultiMap()
        self._writers: MultiMap[Step] = MultiMap()
        self._traces: dict[Step, tuple[Environment, Trace]] = {}
        """The least recently used come first. Each outlasts the edits that leave its environment equal."""

    @property
    def paths(self) -> Collection[str]:
        return self._scripts.keys()

    @property
    def scripts(self) -> Collection[Script]:
        return self._scripts.values()

    @property
    def registry(self) -> Registry:
        return self._registry

    def file(self, path: str) -> SourceFile | None:
        script = self._scripts.get(path)
        return script.file if script else None

    def script(self, path: str) -> Script | None:
        return self._scripts.get(path)

    def context(self, step: Step) -> Context:
        return self._contexts[step]

    def links(self, step: Step) -> Links:
        return self._links[step]

    def bound(self, step: Step) -> Bound | None:
        return self._bound.get(step)

    def notable_steps(self, path: str) -> list[Step]:
        """Those of a file that may have a diagnostic, in the order of the text."""
        script, bound = self._scripts.get(path), self._bound
        return [step for step in script.offsets if bound.get(step, UNBOUND).is_notable] if script else []

    def users(self, relation: str) -> Collection[Step]:
        """The steps that name a relation, in any way."""
        return self._users.get(relation)

    def lookers(self, slot: str) -> Collection[Step]:
        """The steps that have a name with this last part, whatever it turned out to mean."""
        return self._lookers.get(slot)

    def lackers(self, slot: str) -> Collection[Step]:
        """The steps that miss something in a relation whose name has this last part."""
        return self._lackers.get(slot)

    def writers(self, relation: str) -> Collection[Step]:
        return self._writers.get(relation)

    def used_relations(self) -> Collection[str]:
        return self._users.keys()

    def trace(self, step: Step) -> Trace:
        """The details of a binding. They are large, so only the last few are kept: requests come in runs."""
        bound = self._bound.get(step)
        if bound is None:
            return Trace()
        kept = self._traces.pop(step, None)
        if kept is None or kept[0] != bound.environment:
            kept = bound.environment, bind(step.statement, bound.environment)[1]
        self._traces[step] = kept
        if len(self._traces) > _TRACES_KEPT:
            del self._traces[next(iter(self._traces))]
        return kept[1]

    def try_out(self, statement: Statement, context: Context) -> Trace:
        """How a statement that is in no file would be bound, with the shapes as they are. Nothing changes."""
        step, file = Step(context.place.path, statement, "trial"), self._scripts[context.place.path].file
        shapes = Shapes(self._shapes, file.dialect, (), ())
        return bind(
            statement, environment_of(link(step, context, self._registry), context, file, shapes, self._registry)
        )[1]

    def locate(self, step: Step, span: Span) -> Location:
        """A span of a statement, in the text that the user sees."""
        script = self._scripts[step.path]
        offset = script.offsets[step]
        return Location(step.path, *script.file.source_map.to_source(offset + span[0], offset + span[1]))

    def written(self, step: Step, span: Span) -> tuple[Location, Origin]:
        """Like `locate` and `origin`, but a dbt hook that YAML gives a model is in that YAML."""
        script = self._scripts[step.path]
        start, end = (script.offsets[step] + each for each in span)
        for hook in script.file.borrowed:
            if hook.start <= start < hook.end:
                own, place = (start - hook.start, end - hook.start), hook.place
                low, high = hook.source_map.to_source(*own)
                return Location(place.path, place.start + low, place.start + high), hook.source_map.origin(*own)
        return self.locate(step, span), self.origin(step, span)

    def origin(self, step: Step, span: Span) -> Origin:
        """Whether the user wrote a span of a statement, or a template made it."""
        script = self._scripts[step.path]
        offset = script.offsets[step]
        return script.file.source_map.origin(offset + span[0], offset + span[1])

    def position(self, step: Step) -> tuple[str, int]:
        """What orders steps as the files and their text do."""
        return step.path, self._scripts[step.path].offsets[step] + step.statement.start

    def logged(self, step: Step) -> Logged | None:
        """What a query log says of a statement, if it comes from one."""
        script = self._scripts[step.path]
        return script.file.logged.get(script.offsets[step]) if script.file.logged else None

    def sql(self, step: Step, span: Span) -> str:
        script = self._scripts[step.path]
        offset = script.offsets[step]
        return script.file.sql[offset + span[0] : offset + span[1]]

    def same_as(self, other: IndexState) -> set[str]:
        """The files that a copy still shares with this, bindings and all."""
        rebound = {step.path for step, bound in self._bound.items() if other._bound.get(step) is not bound}
        return {path for path, script in self._scripts.items() if other._scripts.get(path) is script} - rebound

    def final_shape(self, definition: Definition) -> Shape | None:
        """The shape that readers from outside see. None for a definition that only loads another."""
        shape = self._shapes.get(definition.id)
        if not (definition.alterations or self._registry.patches(definition.key[-1])):
            return shape
        alterations = self._lookup_from("").final_state(definition).alterations
        return altered(shape, alterations) if shape and alterations else shape

    def definitions_named(self, key: tuple[str, ...], path: str) -> tuple[Definition, ...]:
        """What a name would mean at the top of a file."""
        return self._lookup_from(path).table(key, ".".join(key)).definitions

    def routines_named(self, key: tuple[str, ...], step: Step) -> list[Definition]:
        """What a call would mean in a statement."""
        return Lookup(self._registry, self._contexts[step]).routines(key)

    def _lookup_from(self, path: str) -> Lookup:
        file = self.file(path)
        return Lookup(self._registry, Context(Place(path, "", file.dialect if file else ""), {}, {}, {}))
