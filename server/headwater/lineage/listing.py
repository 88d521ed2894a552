"""Decides which relations a report lists and what it calls them, and describes each as plain data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

from msgspec import structs

from headwater.index.components import reachable
from headwater.index.definitions import ROUTINE_KINDS
from headwater.index.scripts import Step
from headwater.lineage.column_info import column_type, declared_facts
from headwater.lineage.graph import Hop, LineageGraph, Node
from headwater.lineage.variables import ALL_ROUTINES
from headwater.model.bindings import DEFINING, Action, Write
from headwater.model.edges import Certainty, Role
from headwater.model.lineage import PASSTHROUGH, Field, Input, Read, ReportedColumn, ReportedRelation, ReportedSource
from headwater.model.shapes import ShapeColumn
from headwater.model.statements import Kind
from headwater.model.variables import is_variable

_Edge = TypeVar("_Edge", ReportedSource, Input)

_LABELS = {role: (role.type, role.subtype) for role in Role}
_ACTIONS = {action: action.value for action in Action}


def via(certainty: Certainty) -> str:
    return PASSTHROUGH if certainty is Certainty.ASSUMED else ""


_CERTAINTIES = {certainty: (certainty.label, via(certainty)) for certainty in Certainty}


class Listing:
    def __init__(self, graph: LineageGraph) -> None:
        self.graph = graph
        self._index = graph.index
        self._routine_steps: dict[str, list[Step]] = {}
        for path in sorted(self._index.paths):
            for step in script.offsets if (script := self._index.script(path)) else ():
                if (body := self._index.context(step).body) and body.owner:
                    self._routine_steps.setdefault(body.owner.id, []).append(step)
        self._has_logs = any(script.file.logged for script in self._index.scripts)
        self._names: dict[tuple[str, str], Read] = {}
        self._lasting = set(filter(self._persists, graph.relations.ids()))
        self.ids = sorted(reachable(self._lasting, self._read_by), key=self._order)
        """The relations that still exist at the end, and the dropped ones that any of them was loaded from."""
        self.labels = self._unique_labels()
        """By id, what tells apart the relations that share a name."""

    def relation(self, relation: str, hops_into: Callable[[Node], list[Hop]] | None = None) -> ReportedRelation:
        """`hops_into` gives the sources of each column, and of the rows. By default they are one hop away."""
        graph, info = self.graph, self.graph.relations.get(relation)
        hops_into = hops_into or graph.sources
        own_path = info.definition.place.path if info.definition else ""
        all_hops = list(hops_into(Node(relation)))
        rows = self._sources((hop for hop in all_hops if hop.source.column), own_path)
        columns = []
        for column in graph.relations.columns(relation):
            node = Node(relation, column.id)
            hops = hops_into(node)
            all_hops += hops
            paths = _innermost_fields(column) if hops and column.fields else ()
            fields = tuple(
                [Field(each, self._sources(hops_into(Node(relation, column.id, each)), own_path)) for each in paths]
            )
            facts = column_type(graph, node), declared_facts(graph, node)[1]
            columns.append(ReportedColumn(column.name, self._sources(hops, own_path), *facts, fields))
        if hops_into == graph.sources:
            # `COUNT(*)` reads a relation, and takes none of its columns.
            taken = {hop.source.relation for hop in all_hops}
            all_hops += [hop for hop in graph.inputs(relation) if hop.source.relation not in taken]
        return ReportedRelation(
            info.name,
            info.kind.value,
            self.file_name(own_path) or None,
            columns,
            rows,
            self._reads(relation),
            self._inputs(all_hops),
            self.label(relation),
            bool(info.definition and info.definition.is_private),
            info.is_dropped,
        )

    def source(self, hop: Hop, own_path: str) -> ReportedSource:
        return self._with_use(self._bare_source(hop, own_path), (hop.step,))

    def _bare_source(self, hop: Hop, own_path: str) -> ReportedSource:
        node = hop.source
        named, (kind, subtype) = self._named(node.relation, node.column), _LABELS[hop.role]
        certainty, crossed = _CERTAINTIES[hop.certainty]
        action, file = _ACTIONS[hop.action], "" if hop.step.path == own_path else self.file_name(hop.step.path)
        return ReportedSource(
            named.relation, named.column, kind, subtype, certainty, action, node.field, named.relation_id, file, crossed
        )

    def _named(self, relation: str, column: str) -> Read:
        """A column as the report calls it."""
        found = self._names.get((relation, column))
        if found is None:
            relations = self.graph.relations
            names = relations.get(relation).name, relations.column_name(relation, column), self.label(relation)
            found = self._names[relation, column] = Read(*names)
        return found

    def label(self, relation: str) -> str:
        """The id that a report gives to a relation whose name is not unique."""
        return self.labels.get(relation, "")

    def key(self, relation: str) -> str:
        return self.label(relation) or self.graph.relations.get(relation).name

    def file_name(self, path: str) -> str:
        file = self._index.file(path)
        return file.relative_path if file else ""

    def steps_of(self, relation: str) -> list[Step]:
        """The statements that make up a relation's definition."""
        writers = [step for step, write in self.graph.relations.writes(relation) if _fills(write)]
        return list(dict.fromkeys([*writers, *self._routine_steps.get(relation, ())]))

    def _sources(self, hops: Iterable[Hop], own_path: str) -> list[ReportedSource]:
        if not self._has_logs:
            return sorted({self._bare_source(hop, own_path) for hop in hops})
        makers: dict[ReportedSource, set[Step]] = {}
        for hop in hops:
            makers.setdefault(self._bare_source(hop, own_path), set()).add(hop.step)
        return sorted(self._with_use(source, steps) for source, steps in makers.items())

    def _with_use(self, edge: _Edge, steps: Collection[Step]) -> _Edge:
        """Adds what query logs say of the statements that make an edge."""
        if not (uses := [logged for step in steps if (logged := self._index.logged(step))]):
            return edge
        return structs.replace(edge, count=sum(use.count for use in uses), last_seen=max(use.last_seen for use in uses))

    def _reads(self, relation: str) -> list[Read]:
        raw = [edge for step in self.steps_of(relation) if (b := self._index.bound(step)) for edge in b.binding.reads]
        columns = {(edge.relation, edge.column) for edge in self.graph.finish(raw, ALL_ROUTINES)}
        return sorted([self._named(source, column) for source, column in columns])

    def _inputs(self, hops: list[Hop]) -> list[Input]:
        surest: dict[tuple[str, Action], Certainty] = {}
        makers: dict[tuple[str, Action], set[Step]] = {}
        for relation, action, certainty, step in {(h.source.relation, h.action, h.certainty, h.step) for h in hops}:
            key = relation, action
            surest[key] = min(surest.get(key, certainty), certainty)
            makers.setdefault(key, set()).add(step)
        return sorted(self._with_use(self._input(*key, certainty), makers[key]) for key, certainty in surest.items())

    def _input(self, relation: str, action: Action, certainty: Certainty) -> Input:
        name = self.graph.relations.get(relation).name
        return Input(name, action.value, certainty.label, self.label(relation), via(certainty))

    def _read_by(self, relation: str) -> Iterator[str]:
        """Its inputs, and for a routine all else that its body reads. Nothing where all those last anyway."""
        graph = self.graph
        steps = *(step for step, _ in graph.relations.writes(relation)), *self._routine_steps.get(relation, ())
        bounds = filter(None, map(self._index.bound, steps))
        if all(self._lasting.issuperset(each.binding.relations) and not each.environment.variables for each in bounds):
            return
        yield from (hop.source.relation for hop in graph.inputs(relation))
        for step in self.steps_of(relation):
            if bound := self._index.bound(step):
                written = {write.relation for write in bound.binding.writes}
                yield from (each for each in bound.binding.relations if each not in written and not is_variable(each))
                reads = graph.finish(bound.binding.reads, ALL_ROUTINES) if bound.environment.variables else ()
                yield from (edge.relation for edge in reads)

    def _persists(self, relation: str) -> bool:
        info = self.graph.relations.get(relation)
        if info.definition is None:
            return any(_fills(write) for _, write in self.graph.relations.writes(relation))
        if info.is_dropped or info.kind is Kind.TYPE or (info.maker and self._index.context(info.maker).is_void):
            return False
        if info.definition.is_fallback and (winners := self._index.definitions_named(info.definition.key, "")):
            return any(winner.is_fallback for winner in winners)
        return not (info.kind in ROUTINE_KINDS and info.definition.is_pure)

    def _order(self, relation: str) -> tuple[str, bool, bool, str]:
        info = self.graph.relations.get(relation)
        is_minor = info.kind is Kind.QUERY or info.definition is None or info.definition.is_private
        return info.name.lower(), info.is_dropped, is_minor, relation

    def _unique_labels(self) -> dict[str, str]:
        infos = [self.graph.relations.get(relation) for relation in self.ids]
        # A name that is the end of another could be taken for it, so it counts as shared.
        shared = Counter(info.name.lower().rpartition(".")[2] for info in infos)
        labels: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for info in infos:
            if shared[info.name.lower().rpartition(".")[2]] > 1:
                file = self.file_name(info.definition.place.path) if info.definition else ""
                label = f"{info.name}@{file}" if file else info.name
                taken[label] += 1
                labels[info.id] = label if taken[label] == 1 else f"{label}#{taken[label]}"
        return labels


def _innermost_fields(column: ShapeColumn) -> Iterator[str]:
    for field in column.fields:
        yield from [f"{field.id}.{path}" for path in _innermost_fields(field)] or [field.id]


def _fills(write: Write) -> bool:
    return write.action not in DEFINING or any(entry.edges for entry in write.columns)
