"""The reported lineage at one level of detail, as a graph. Its nodes have the names that users see."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct

from headwater.lineage.edge_list import Edge, Labels, edge_list
from headwater.lineage.graph import Node
from headwater.lineage.user_names import Names, Respell
from headwater.lineage.walk import Direction, walk
from headwater.model.edges import Certainty, fields_overlap
from headwater.model.lineage import Detail, ReportedRelation

_ByColumn = defaultdict[str, dict[str, list[Edge]]]


class _EdgeHop(Struct, frozen=True, gc=False):
    source: Node
    target: Node
    edge: Edge | None
    """None for a hop from rows to rows that is only implied by an edge between columns."""
    certainty: Certainty = Certainty.PROVEN


class ReportedGraph:
    def __init__(
        self,
        relations: list[ReportedRelation],
        detail: Detail,
        labels: Labels | None = None,
        respell: Respell = lambda _: [],
    ) -> None:
        """`labels` are those of a whole that the relations are a part of."""
        self.relations, self.detail = relations, detail
        self._respell = respell
        self.labels = labels or Labels(relations)

    @cached_property
    def names(self) -> Names:
        return Names(self.relations, self._respell, with_relations=True, with_columns=self.detail is not Detail.TABLES)

    @cached_property
    def relation_names(self) -> Names:
        return Names(self.relations, self._respell, with_relations=True, with_columns=False)

    @cached_property
    def edges(self) -> list[Edge]:
        return edge_list(self.relations, self.detail, self.labels)

    def follow(self, starts: Iterable[Node], direction: Direction, depth: int | None, *, is_direct: bool) -> list[Edge]:
        """Nearest first."""
        takes = (lambda hop: hop.edge and hop.edge.type != "indirect") if is_direct else None
        visits = takewhile(lambda each: depth is None or each.depth <= depth, walk(self, starts, direction, takes))
        return list(dict.fromkeys(each.hop.edge for each in visits if each.hop.edge))

    def hops_into(self, node: Node) -> Iterator[_EdgeHop]:
        into = self._into[node.relation]
        for edge in into.get(node.column, ()):
            if fields_overlap(edge.target_field, node.field):
                yield _hop(edge)
        if not node.column:
            yield from (_EdgeHop(Node(e.source_relation), node, None) for edges in into.values() for e in edges)

    def search_out(self, node: Node, reached: Container[Node]) -> Iterator[_EdgeHop]:
        out_of = self._out_of[node.relation]
        if node.column:
            return (_hop(edge) for edge in out_of.get(node.column, ()) if fields_overlap(edge.source_field, node.field))
        return (_EdgeHop(node, Node(edge.target_relation), edge) for edges in out_of.values() for edge in edges)

    @cached_property
    def _into(self) -> _ByColumn:
        return self._grouped(attrgetter("target_relation", "target_column"))

    @cached_property
    def _out_of(self) -> _ByColumn:
        return self._grouped(attrgetter("source_relation", "source_column"))

    def _grouped(self, end_of: Callable[[Edge], tuple[str, str]]) -> _ByColumn:
        found: _ByColumn = defaultdict(dict)
        for edge in self.edges:
            relation, column = end_of(edge)
            found[relation].setdefault(column, []).append(edge)
        return found


def _hop(edge: Edge) -> _EdgeHop:
    source = Node(edge.source_relation, edge.source_column, edge.source_field)
    return _EdgeHop(source, Node(edge.target_relation, edge.target_column, edge.target_field), edge)
