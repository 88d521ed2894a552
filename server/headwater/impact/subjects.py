"""Finds the column or relation that a question is about: by its name, or at a cursor."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from msgspec import Struct

from headwater.base.suggest import shortlist
from headwater.binder.columns import Value
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node, graph_of
from headwater.lineage.name_table import NameTable
from headwater.lineage.other_names import relations_behind
from headwater.lineage.targets import ColumnTarget, TableTarget, target_at
from headwater.lineage.user_names import fitting, unquoted
from headwater.lineage.values import named_behind
from headwater.model.edges import STAR
from headwater.model.files import Location
from headwater.model.names import is_lookml_view
from headwater.model.variables import is_variable

_MAX_ALIKE = 30
"""How many names are looked at closely for each part of a wrong one."""
_MAX_OWNERS = 5
_MANY_MEANINGS = 50


class Subject(Struct, frozen=True):
    name: str
    nodes: list[Node]
    """The stored columns or relations that it is. Several where definitions tie, or in `USING`."""
    location: Location | None = None
    step: Step | None = None
    values: list[Value] = []
    """For a column of a CTE or a subquery, what it is within `step`."""


def subject_at(index: Index, path: str, offset: int) -> Subject | None:
    target, graph = target_at(index, path, offset), graph_of(index)
    if isinstance(target, TableTarget) and target.relations:
        return subject_of(graph, [Node(relation) for relation in target.relations], target.location)
    if not isinstance(target, ColumnTarget):
        return None
    if target.nodes:
        return subject_of(graph, target.nodes, target.location)
    return subject_within(index, target.step, [named_behind(value) for value in target.values], target.location)


def subject_within(index: Index, step: Step, values: list[Value], location: Location | None = None) -> Subject:
    """A column of a CTE or a subquery."""
    deliveries = index.trace(step).deliveries
    passed_on = [
        Node(each.relation, each.column)
        for each in deliveries
        if each.column and named_behind(each.value) in values and not is_variable(each.relation)
    ]
    name = ".".join(filter(None, (values[0].owner, values[0].name)))
    return Subject(name, passed_on, location, step, values)


def subject_of(graph: LineageGraph, nodes: list[Node], location: Location | None = None) -> Subject:
    name = ", ".join(dict.fromkeys(map(graph.name, nodes)))
    for node in nodes:
        info = graph.relations.get(node.relation)
        if node.column and info.maker and info.definition and is_lookml_view(info.definition.key):
            # The other fields of its view use it within one statement, where no edge shows that.
            deliveries = graph.index.trace(info.maker).deliveries
            values = [each.value for each in deliveries if Node(each.relation, each.column) == node]
            return Subject(name, nodes, location, info.maker, values)
    return Subject(name, nodes, location)


def subjects_named(index: Index, name: str) -> list[Subject]:
    """What `relation`, `relation.column` or `relation.column.field` may mean. A bare name is first a relation's.

    Of a column that very many relations have, only the first are given.
    """
    graph, table, parts = graph_of(index), index.derived(NameTable), _parts(name)
    if found := _fitting(graph, name, table.relations_named(parts)):
        return found
    first = _fitting(graph, name, islice(table.owners_of(parts), 2 * _MANY_MEANINGS))
    if len(first) >= _MANY_MEANINGS:
        return first
    return _fitting(graph, name, table.owners_of(parts)) or _by_other_name(graph, name)


def names_like(index: Index, name: str) -> set[str]:
    """The valid names to compare a wrong one with: each with as many parts as it has, or else whole."""
    graph, count = graph_of(index), name.count(".") + 1
    table, names, parts = index.derived(NameTable), set(), _parts(name)
    near = [each for part in parts[-3:] for each in _alike(part, table.relations)]
    owners = (islice(table.owners_of([each]), _MAX_OWNERS) for each in _alike(parts[-1], table.columns))
    for relation in {*table.relations_named(near), *(each for some in owners for each in some)}:
        own = graph.relations.get(relation).name.split(".")
        names.add(".".join(own[-count:]))
        columns = (each.name for each in graph.relations.columns(relation) if each.id != STAR)
        names.update(".".join([*own, column][-max(count, 2) :]) for column in columns)
    by_lower = {each.lower(): each for each in sorted(names)}
    return {by_lower[each] for each in _alike(name.lower(), by_lower)}


def _parts(name: str) -> list[str]:
    return unquoted(name).lower().split(".")


def _alike(part: str, names: Collection[str]) -> list[str]:
    return list(names) if len(names) <= _MAX_ALIKE else shortlist(part, names, _MAX_ALIKE)


def _fitting(graph: LineageGraph, name: str, relations: Iterable[str]) -> list[Subject]:
    by_name: dict[str, list[Node]] = {}
    for relation in relations:
        for node in nodes_in(graph, relation):
            by_name.setdefault(graph.name(node), []).append(node)
    return [subject_of(graph, _newest(graph, by_name[full])) for full in fitting(name, by_name)]


def _by_other_name(graph: LineageGraph, name: str) -> list[Subject]:
    """Where the SQL's name for a table ties between definitions, it means them all."""
    own = ((graph.relations.get(relation).name + rest, relation) for relation, rest in relations_behind(graph, name))
    nodes = [node for full, relation in own for each in _fitting(graph, full, [relation]) for node in each.nodes]
    return [subject_of(graph, nodes)] if nodes else []


def _newest(graph: LineageGraph, nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not graph.relations.get(node.relation).is_dropped] or nodes


def nodes_in(graph: LineageGraph, relation: str) -> Iterator[Node]:
    yield Node(relation)
    todo = [(Node(relation, each.id), each) for each in graph.relations.columns(relation) if each.id != STAR]
    for node, column in todo:
        yield node
        todo += [(node.below(field.id), field) for field in column.fields]
