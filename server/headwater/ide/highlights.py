"""The other places that name the same column, relation or alias."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from headwater.ide.definition import definition, naming_places, stored_nodes
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.lineage.graph import LineageGraph, Node, graph_of
from headwater.lineage.targets import ColumnTarget, TableTarget, target_at
from headwater.model.files import Location
from headwater.model.variables import is_variable


def highlights(index: Index, path: str, offset: int) -> list[Location]:
    """The places in this file that name the same column, relation or alias."""
    target, graph, script = target_at(index, path, offset), graph_of(index), index.script(path)
    if script is None or target is None:
        return []
    found = [target.location]
    if isinstance(target, TableTarget):
        found += same_table_places(index, target, script.offsets)
    elif isinstance(target, ColumnTarget):
        wanted = {*definition(index, path, offset), target.location}
        nodes = {node for use in target.uses for node in stored_nodes(use.column)} | set(target.nodes)
        nodes.update(*(_sharing_an_assignment(graph, node) for node in nodes if is_variable(node.relation)))
        steps = {target.step, *(step for node in nodes for step in index.users(node.relation) if step.path == path)}
        found += wanted
        for step in steps:
            for use in index.trace(step).uses:
                is_same = nodes.intersection(stored_nodes(use.column))
                if is_same or (step is target.step and wanted.intersection(naming_places(graph, step, use.column))):
                    found.append(index.locate(step, (use.start, use.end)))
    return sorted({location for location in found if location.path == path and location.start < location.end})


def _sharing_an_assignment(graph: LineageGraph, node: Node) -> list[Node]:
    joins = graph.relations.joins
    return [
        Node(each, node.column, node.field)
        for each in joins.with_holders(joins.expanded([node.relation], set()), set())
    ]


def same_table_places(index: Index, target: TableTarget, steps: Iterable[Step]) -> Iterator[Location]:
    """The places in the steps that name what the target does. An alias or a CTE is known only to its own statement."""
    own = target.range
    is_local = own is not None and (not target.relations or (target.is_qualifier and own.has_alias))
    users = {target.step} if is_local else {step for relation in target.relations for step in index.users(relation)}
    for step in steps:
        for use in index.trace(step).tables if step in users else ():
            other, is_alias = use.range, use.is_qualifier and use.range.has_alias
            if own is None or not is_local:
                is_same = not is_alias and not set(target.relations).isdisjoint(other.relations)
            elif target.is_qualifier and own.has_alias:
                is_same = is_alias and other.span == own.span
            else:
                is_same = not is_alias and other.definition == own.definition
            if is_same and use.start < use.end:
                yield index.written(step, (use.start, use.end))[0]
