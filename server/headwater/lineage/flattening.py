"""Lineage from the base tables straight to the final columns."""

from __future__ import annotations

from collections.abc import Collection

from headwater.index.components import components
from headwater.lineage.graph import ROWS, Hop, LineageGraph, Node
from headwater.lineage.listing import Listing
from headwater.model.edges import Certainty, Role, compose
from headwater.model.lineage import ReportedRelation

Origins = dict[tuple[Node, Role], Certainty]
"""The base columns of a node, and for rows the rows of base tables. Of several paths in one role, the surest counts."""


def flattened(
    listing: Listing, ends_at: Collection[str] = (), starts_at: Collection[tuple[str, str]] = ()
) -> list[ReportedRelation]:
    """The relations that no other reads, with edges to base columns, and then the base relations.

    `ends_at` gives the keys of the relations to take as final instead. `starts_at` gives columns, as the key of a
    relation and a name, to take as base columns whatever they are made of. An empty name is the rows.
    """
    graph, started = listing.graph, {key for key, _ in starts_at}
    bases = {
        Node(relation, column)
        for relation in listing.ids
        if listing.key(relation) in started
        for column, name in [(ROWS, ROWS), *((each.id, each.name) for each in graph.relations.columns(relation))]
        if (listing.key(relation), name) in starts_at
    }
    ends = BaseColumns(graph, bases)
    final = {relation for relation in listing.ids if listing.key(relation) in ends_at} or _unread(listing)
    nodes = (node for relation in final for node in (Node(relation), *graph.columns(relation)))
    reached = {hop.source.relation for node in nodes for hop in ends.hops(node)}
    return [
        listing.relation(relation, ends.hops if relation in final else lambda _: [])
        for relation in listing.ids
        if relation in final or relation in reached
    ]


def _unread(listing: Listing) -> set[str]:
    inputs = {relation: {hop.source.relation for hop in listing.graph.inputs(relation)} for relation in listing.ids}
    groups = list(components(listing.ids, lambda relation: inputs.get(relation, ())))
    # Relations that load each other are all final unless something outside reads one.
    read = {each for group in groups for member in group for each in inputs.get(member, set()).difference(group)}
    return {member for group in groups if read.isdisjoint(group) for member in group}


class BaseColumns:
    """Finds the base columns of nodes. Each node is worked out once, so paths are never enumerated."""

    def __init__(self, graph: LineageGraph, bases: Collection[Node] = ()) -> None:
        self._graph = graph
        self._bases = bases
        self._origins: dict[Node, Origins] = {}

    def hops(self, node: Node) -> list[Hop]:
        """From each base column to the node, each attributed to the last statement on its way."""
        for group in components([node], lambda each: [hop.source for hop in self._hops_into(each)], self._origins):
            self._settle(group)
        surest: dict[tuple[Node, Role], Hop] = {}
        for hop in self._hops_into(node):
            for (source, role), certainty in self._along(hop).items():
                if (source, role) not in surest or certainty < surest[source, role].certainty:
                    surest[source, role] = Hop(source, node, role, certainty, hop.step, hop.action)
        return list(surest.values())

    def _hops_into(self, node: Node) -> list[Hop]:
        return [] if self._is_given_base(node) else self._graph.hops_into(node)

    def _settle(self, group: list[Node]) -> None:
        members = set(group)
        for node in group:
            # A table whose rows depend only on its own columns is still where they start.
            steps = (hop for hop in self._hops_into(node) if node.column != ROWS or hop.source.column == ROWS)
            is_fed = any(hop.source not in members for hop in steps)
            is_base = self._is_given_base(node) or not (is_fed or self._is_constant(node))
            self._origins[node] = {(node, Role.IDENTITY): Certainty.PROVEN} if is_base else {}
        has_grown = True
        while has_grown:
            has_grown = sum(self._extend(node) for node in group) > 0 and len(group) > 1

    def _is_given_base(self, node: Node) -> bool:
        return bool(self._bases) and Node(node.relation, node.column) in self._bases

    def _is_constant(self, node: Node) -> bool:
        """Whether a query makes the column from no column at all."""
        maker = self._graph.relations.get(node.relation).maker
        return any(step is maker and entry.formula for step, _, entry in self._graph.entries(node))

    def _extend(self, node: Node) -> bool:
        own, has_grown = self._origins[node], False
        for hop in self._hops_into(node):
            for key, certainty in self._along(hop).items():
                if key not in own or certainty < own[key]:
                    own[key], has_grown = certainty, True
        return has_grown

    def _along(self, hop: Hop) -> Origins:
        found: Origins = {}
        for (source, role), certainty in self._origins.get(hop.source, {}).items():
            key, weakest = (source, compose(hop.role, role)), max(hop.certainty, certainty)
            found[key] = min(found.get(key, weakest), weakest)
        return found
