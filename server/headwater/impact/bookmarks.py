"""Finds a subject again after edits, wherever its text has gone."""

from __future__ import annotations

from msgspec import Struct

from headwater.base.work import Work
from headwater.impact.statements import owner_of
from headwater.impact.subjects import Subject, nodes_in, subject_of, subject_within
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node, graph_of
from headwater.lineage.values import named_behind


class Bookmark(Struct, frozen=True):
    """A subject, without offsets."""

    name: str
    nodes: list[Node] = []
    path: str = ""
    """For a column of a CTE or a subquery, its file."""
    owner: str = ""
    """For the same, the name of what its statement makes."""
    ordinal: int = 0
    """For the same, how many before it have its name and owner."""


def bookmark_of(index: Index, subject: Subject) -> Work[Bookmark]:
    graph = graph_of(index)
    if subject.step is None or subject.name == subject_of(graph, subject.nodes).name:
        return Bookmark(subject.name, subject.nodes)
    path, owner = subject.step.path, owner_of(graph, subject.step)[1]
    namesakes = yield from _locals_named(graph, path, owner, subject.name, subject.step)
    span = subject.values[0].span
    own = (n for n, each in enumerate(namesakes) if each.step is subject.step and each.values[0].span == span)
    return Bookmark(subject.name, [], path, owner, next(own, 0))


def bookmarked(index: Index, bookmark: Bookmark) -> Work[Subject | None]:
    """None if it is gone."""
    graph = graph_of(index)
    if bookmark.path:
        namesakes = yield from _locals_named(graph, bookmark.path, bookmark.owner, bookmark.name)
        return next(iter(namesakes[bookmark.ordinal :] or namesakes[-1:]), None)
    relations = graph.relations.ids()
    # An id may pass to another relation of its file, and a definition that moves to another file gets a new one.
    kept = [node for node in bookmark.nodes if node.relation in relations and _is_named(graph, node, bookmark)]
    nodes = [node for node in kept if _exists(graph, node)]
    if not kept:
        for relation in relations:
            info = graph.relations.get(relation)
            if info.definition and bookmark.name.startswith(info.name):
                nodes += (node for node in nodes_in(graph, relation) if graph.name(node) == bookmark.name)
            yield
    return subject_of(graph, nodes) if nodes else None


def _is_named(graph: LineageGraph, node: Node, bookmark: Bookmark) -> bool:
    """The name of a bookmark lists those of its nodes."""
    return f", {graph.name(node)}, ".lower() in f", {bookmark.name}, ".lower()


def _exists(graph: LineageGraph, node: Node) -> bool:
    """Some are known only from their use, as the keys of a JSON column are."""
    return node in nodes_in(graph, node.relation) or any(graph.hops_out(node))


def _locals_named(
    graph: LineageGraph, path: str, owner: str, name: str, last: Step | None = None
) -> Work[list[Subject]]:
    script, found = graph.index.script(path), []
    for step in script.offsets if script else ():
        if owner_of(graph, step)[1] == owner:
            trace = graph.index.trace(step)
            values = map(named_behind, [*trace.outputs, *(use.column for use in trace.uses)])
            named = {each.span: each for each in values if ".".join(filter(None, (each.owner, each.name))) == name}
            found += [subject_within(graph.index, step, [value]) for value in named.values()]
        if step is last:
            break
        yield
    return found
