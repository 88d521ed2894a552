"""The relations of a settled index, with their columns: those declared, and those known from use."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from headwater.index.components import components
from headwater.index.definitions import Definition
from headwater.index.index import Index
from headwater.index.joins import Joins
from headwater.index.layout import query_name
from headwater.index.scripts import Step
from headwater.index.state import THROUGH_VIEWS
from headwater.index.views import through_views
from headwater.model.bindings import FILE_PREFIX, Action, Environment, RelationView, Write
from headwater.model.edges import STAR, Certainty
from headwater.model.files import Location
from headwater.model.shapes import UNKNOWN_SHAPE, Shape, ShapeColumn
from headwater.model.statements import Assign, Create, Kind, Output, Rename
from headwater.model.variables import is_from_elsewhere, is_variable, variable_name

Names = dict[str, str]
"""Names of columns, by id."""


class RelationInfo(Struct, frozen=True, gc=False):
    id: str
    name: str
    kind: Kind
    shape: Shape
    definition: Definition | None = None
    maker: Step | None = None

    @property
    def is_dropped(self) -> bool:
        return self.definition is not None and self.definition.is_dropped


class Relations:
    """Computed on demand and cached, so it is valid only while the index does not change."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._infos: dict[str, RelationInfo] = {}
        self._writes: dict[str, list[tuple[Step, Write]]] = {}
        self._redirected: dict[Step, tuple[Write, ...]] = {}
        self._declared: dict[str, dict[str, ShapeColumn]] = {}
        self._proven: dict[str, Names] = {}
        self._known: dict[str, Names] = {}

    def ids(self) -> list[str]:
        """Every relation but the variables: dropped ones and those of rollbacks too."""
        index = self._index
        defined = [each for each, d in index.registry.definitions.items() if index.final_shape(d) is not None]
        used = (each for each in index.used_relations() if each not in index.registry.definitions)
        return [*defined, *(each for each in used if not is_variable(each))]

    def get(self, relation: str) -> RelationInfo:
        info = self._infos.get(relation)
        if info is None:
            info = self._infos[relation] = self._describe(relation)
        return info

    def writes(self, relation: str) -> list[tuple[Step, Write]]:
        """What today's statements say of a relation: its definition first, and the rest in the order of the text."""
        found = self._writes.get(relation)
        if found is None:
            index, maker = self._index, self._index.registry.makers.get(relation)
            writers = index.writers(relation)
            if behind_views := self._writers_through_views.get(relation):
                writers = {*writers, *behind_views}
            steps = [step for step in writers if step is maker or not index.context(step).is_void]
            if len(steps) > 1:
                steps.sort(key=lambda step: (step is not maker, index.position(step)))
            found = self._writes[relation] = [
                (step, write) for step in steps for write in self.writes_of(step) if write.relation == relation
            ]
        return found

    def writes_of(self, step: Step) -> tuple[Write, ...]:
        bound = self._index.bound(step)
        if bound is None or not bound.writes_view:
            return bound.binding.writes if bound else ()
        if step not in self._redirected:
            writes = (each for write in bound.binding.writes for each in through_views(self._index, write))
            self._redirected[step] = tuple(writes)
        return self._redirected[step]

    @cached_property
    def joins(self) -> Joins:
        return Joins((join, members) for (_, join), members in self._index.registry.joins.items())

    @cached_property
    def _writers_through_views(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self._index.writers(THROUGH_VIEWS):
            for write in self.writes_of(step):
                found.setdefault(write.relation, []).append(step)
        return found

    def columns(self, relation: str) -> list[ShapeColumn]:
        """In order. Those known only from use follow the `*` that stands for them."""
        columns: list[ShapeColumn] = []
        shape, definition = self.get(relation).shape, self.get(relation).definition
        for column in shape.columns:
            if column.is_hidden and definition and definition.follows_source:
                continue  # An old name of its source's column.
            if column.id != STAR:
                # An old name that is kept only so that its readers get no error is not a column.
                is_current = column.id not in shape.retired and self.declared(relation)[column.id] is column
                columns += [column] if is_current else []
                continue
            has_sources = any(entry.id == STAR for _, write in self.writes(relation) for entry in write.columns)
            columns += [column] if has_sources else []
            columns += [ShapeColumn(name, key, key) for key, name in self.known_from_use(relation).items()]
        return columns

    def column_name(self, relation: str, column: str) -> str:
        declared = self.declared(relation).get(column)
        if declared is not None:
            return declared.name
        named = (entry.name for _, write in self.writes(relation) for entry in write.columns if entry.id == column)
        return self.known_from_use(relation).get(column) or next(named, column)

    def declared(self, relation: str) -> dict[str, ShapeColumn]:
        """The columns of its shape, by id."""
        found = self._declared.get(relation)
        if found is None:
            columns = self.get(relation).shape.columns
            found = self._declared[relation] = {column.id: column for column in reversed(columns)}
        return found

    def known_from_use(self, relation: str) -> Names:
        """The columns that its `*` is known to stand for. Only proven uses count, so order does not matter."""
        if STAR not in self.declared(relation):
            return {}
        return self._gather(relation, self._known, self._star_sources, self._proven_by_readers)

    def location(self, relation: str) -> Location | None:
        """Where it is given its name."""
        maker = self.get(relation).maker
        if maker is None:
            return None
        if isinstance(maker.statement.effect, Output):
            maker = self._header_of(relation, maker) or maker
        match maker.statement.effect:
            case Create(name=table) | Rename(new_name=table) | Assign(targets=(table, *_)):
                name = table.last
            case _:
                return self._index.locate(maker, (maker.statement.start, maker.statement.start))
        return self._index.locate(maker, (name.start, name.end))

    def comment(self, relation: str) -> str:
        maker = self.get(relation).maker
        effect = maker.statement.effect if maker else None
        comments = [write.comment for _, write in self.writes(relation) if write.comment]
        return comments[-1] if comments else effect.comment if isinstance(effect, Create) else ""

    def _header_of(self, relation: str, result_set: Step) -> Step | None:
        """The statement that names a procedure, which takes its shape from its first result set."""
        index = self._index
        body, script = index.context(result_set).body, index.script(result_set.path)
        if not (script and body and body.owner and body.owner.id == relation):
            return None
        chunk = bisect_right(script.file.chunks, script.offsets[result_set], key=lambda placed: placed.start) - 1
        return next((step for step in script.steps[chunk] if index.context(step).body == body), None)

    def _describe(self, relation: str) -> RelationInfo:
        index = self._index
        if definition := index.registry.definitions.get(relation):
            shape = index.final_shape(definition) or UNKNOWN_SHAPE
            maker = index.registry.makers.get(relation)
            return RelationInfo(relation, self._name_of(definition), definition.kind, shape, definition, maker)
        if relation.startswith(FILE_PREFIX):
            return RelationInfo(relation, relation.removeprefix(FILE_PREFIX), Kind.FILE, UNKNOWN_SHAPE)
        if is_variable(relation):
            maker = None if is_from_elsewhere(relation) else next(iter(index.writers(relation)), None)
            return RelationInfo(relation, variable_name(relation), Kind.VARIABLE, Shape(), maker=maker)
        environments = (bound.environment for step in index.users(relation) if (bound := index.bound(step)))
        names = {
            each.name for environment in environments for each in _relations_in(environment) if each.id == relation
        }
        name = min(names, key=lambda name: (-name.count("."), name), default=relation.partition(":")[2])
        return RelationInfo(relation, name, Kind.EXTERNAL, UNKNOWN_SHAPE)

    def _name_of(self, definition: Definition) -> str:
        if definition.kind is not Kind.QUERY:
            return definition.name
        others = [other for other in self._index.registry.named(definition.slot) if other.id != definition.id]
        file = self._index.file(definition.place.path)
        if not others or file is None:
            return definition.name
        *folders, _ = query_name(file)
        keys = [other.key for other in others if other.kind is Kind.QUERY]
        depths = range(1, len(folders) + 1)
        depth = next(
            (n for n in depths if all(key[-n - 1 :] != definition.key[-n - 1 :] for key in keys)), len(folders)
        )
        return ".".join([*folders[len(folders) - depth :], definition.name])

    def _proven_by_readers(self, relation: str) -> Names:
        return self._gather(relation, self._proven, self._star_readers, self._used)

    def _gather(
        self,
        relation: str,
        memo: dict[str, Names],
        neighbours: Callable[[str], Iterable[str]],
        own: Callable[[str], Names],
    ) -> Names:
        """The names of a relation and of all that `*` connects it to, in one direction."""
        for group in components([relation], neighbours, memo):
            names: Names = {}
            for member in group:
                for found in (own(member), *(memo.get(other, {}) for other in neighbours(member))):
                    names.update((key, name) for key, name in found.items() if key not in names)
            for member in group:
                declared = self.declared(member)
                hidden = declared[STAR].excluded if STAR in declared else frozenset()
                memo[member] = {key: name for key, name in names.items() if key not in declared and key not in hidden}
        return memo[relation]

    def _used(self, relation: str) -> Names:
        index, names = self._index, {}
        for _, write in self.writes(relation):
            if write.action is not Action.COMMENT:
                names.update({entry.id: entry.name for entry in write.columns if entry.id not in names})
        read: list[tuple[str, str]] = []
        for step in index.users(relation):
            if (bound := index.bound(step)) and not index.context(step).is_void:
                binding = bound.binding
                proven = (e for e in binding.reads if e.relation == relation and e.certainty is Certainty.PROVEN)
                read += [(edge.column, binding.spellings.get(edge.column, edge.column)) for edge in proven]
        for key, name in sorted(read):
            names.setdefault(key, name)
        return names

    def _star_sources(self, relation: str) -> list[str]:
        stars = (entry for _, write in self.writes(relation) for entry in write.columns if entry.id == STAR)
        edges = (edge for entry in stars for edge in entry.edges if edge.column == STAR and edge.role.is_direct)
        return list(dict.fromkeys(edge.relation for edge in edges if not is_variable(edge.relation)))

    def _star_readers(self, relation: str) -> list[str]:
        """The relations whose unknown columns can only be this one's."""
        readers = set()
        for step in self._index.users(relation):
            for write in self.writes_of(step):
                stars = [entry for entry in write.columns if entry.id == STAR]
                is_defined_here = self._index.registry.makers.get(write.relation) is step
                if is_defined_here and len(stars) == 1 and relation in self._star_sources(write.relation):
                    readers.add(write.relation)
        return sorted(readers)


def _relations_in(environment: Environment) -> Iterator[RelationView]:
    moved = [resolution for move in environment.moves for resolution in move]
    for resolution in (*environment.tables.values(), *environment.trigger_rows.values(), environment.subject, *moved):
        yield from resolution.relations if resolution else ()
