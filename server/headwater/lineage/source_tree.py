"""The sources of a column as a tree of bounded size."""

from __future__ import annotations

from msgspec import Struct, field

from headwater.lineage.graph import LOCAL, Hop, LineageGraph, Node
from headwater.lineage.walk import Direction, walk
from headwater.model.edges import Certainty

_MAX_COUNTED = 400
"""How many columns are visited to count what is cut. It bounds the time that a hover takes."""


class SourceBranch(Struct, eq=False):
    node: Node
    certainty: Certainty
    """Of the edge from its parent."""
    is_base: bool
    is_repeated: bool
    """Whether its sources are shown elsewhere in the tree."""
    children: list[SourceBranch] = field(default_factory=list)


class SourceTree(Struct, eq=False):
    branches: list[SourceBranch]
    indirect: list[Hop]
    """The columns that only pick a value, anywhere in the tree."""
    nodes: list[Node]
    """Those that are shown, nearest first."""
    cut: int = 0
    """How many more columns there are."""
    is_count_exact: bool = True
    cut_bases: list[Node] = field(default_factory=list)
    """The base columns among them."""


def source_tree(graph: LineageGraph, first: list[Hop], most: int) -> SourceTree:
    """The tree grows level by level, so that what is cut is what lies farthest."""
    tree = SourceTree([], [hop for hop in first if not hop.role.is_direct], [])
    children, branches, hidden = {LOCAL: tree.branches}, dict[tuple[Node, Node], SourceBranch](), []
    for visit in walk(graph, (), Direction.UP, lambda hop: hop.role.is_direct, first_hops=first):
        origin, node, certainty = visit.origin, visit.node, visit.hop.certainty
        if origin not in children:
            break
        if branch := branches.get((origin, node)):
            branch.certainty = min(branch.certainty, certainty)
        elif len(branches) == most:
            hidden.append(node)
        else:
            is_base = not any(hop.role.is_direct for hop in graph.sources(node))
            branch = branches[origin, node] = SourceBranch(node, certainty, is_base, not (is_base or visit.is_first))
            children[origin].append(branch)
            if visit.is_first:
                children[node] = branch.children
                tree.nodes.append(node)
                tree.indirect += [hop for hop in graph.sources(node) if not hop.role.is_direct]
    _count_the_rest(graph, tree, hidden[::-1], set(tree.nodes))
    return tree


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
