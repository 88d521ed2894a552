"""The sources of a column as a tree of bounded size."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct, field

from headwater.lineage.graph import LineageGraph, Node
from headwater.model.edges import Certainty, Role

_MAX_COUNTED = 400
"""How many columns are visited to count what is cut. It bounds the time that a hover takes."""

Link = tuple[Node, Role, Certainty]


class SourceBranch(Struct, eq=False):
    node: Node
    certainty: Certainty
    """Of the edge from its parent."""
    children: list[SourceBranch] = field(default_factory=list)
    is_base: bool = False
    is_repeated: bool = False
    """Whether its sources are shown elsewhere in the tree."""


class SourceTree(Struct, eq=False):
    branches: list[SourceBranch]
    indirect: list[Link]
    """The columns that only pick a value, anywhere in the tree."""
    nodes: list[Node]
    """Those that are shown, nearest first."""
    cut: int = 0
    """How many more columns there are."""
    is_count_exact: bool = True
    cut_bases: list[Node] = field(default_factory=list)
    """The base columns among them."""


def source_tree(graph: LineageGraph, first: Iterable[Link], most: int) -> SourceTree:
    """The tree grows level by level, so that what is cut is what lies farthest."""
    tree = SourceTree([], [], [])
    shown: set[Node] = set()
    hidden: list[Node] = []
    room = most
    todo = [(tree.branches, list(first))]
    for siblings, links in todo:
        tree.indirect += [link for link in links if not link[1].is_direct]
        surest: dict[Node, Certainty] = {}
        for node, role, certainty in links:
            if role.is_direct:
                surest[node] = min(certainty, surest.get(node, certainty))
        for node, certainty in surest.items():
            if room == 0:
                hidden.append(node)
                continue
            room -= 1
            own = links_into(graph, node)
            siblings.append(
                branch := SourceBranch(node, certainty, is_base=not any(role.is_direct for _, role, _ in own))
            )
            if node in shown:
                branch.is_repeated = not branch.is_base
            else:
                shown.add(node)
                tree.nodes.append(node)
                todo.append((branch.children, own))
    _count_the_rest(graph, tree, hidden[::-1], shown)
    return tree


def links_into(graph: LineageGraph, node: Node) -> list[Link]:
    return [(hop.source, hop.role, hop.certainty) for hop in graph.sources(node)]


def _count_the_rest(graph: LineageGraph, tree: SourceTree, todo: list[Node], seen: set[Node]) -> None:
    # Depth first, so that base columns are reached even if the count has to stop.
    while todo and tree.cut < _MAX_COUNTED:
        node = todo.pop()
        if node not in seen:
            seen.add(node)
            tree.cut += 1
            direct = [hop.source for hop in graph.sources(node) if hop.role.is_direct]
            todo += reversed(direct)
            tree.cut_bases += [] if direct else [node]
    tree.is_count_exact = seen.issuperset(todo)
