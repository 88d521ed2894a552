"""Follows a list of edges upstream or downstream. Each place is visited once, so paths are never enumerated.

The rows of a relation are a place of their own. Each of its columns depends on them, and they depend on the rows of
all that it reads.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from headwater.lineage.edge_list import Edge, fields_overlap


class EdgeEnd(NamedTuple):
    relation: str
    column: str = ""
    """Empty for the rows."""
    field: str = ""


_Moves = Callable[[EdgeEnd], Iterable[tuple[Edge | None, EdgeEnd]]]
"""The places one hop away, each with the edge that leads there if there is one."""
_ByPlace = defaultdict[str, defaultdict[str, list[Edge]]]


class Network:
    def __init__(self, edges: Iterable[Edge]) -> None:
        self._into: _ByPlace = defaultdict(lambda: defaultdict(list))
        self._out_of: _ByPlace = defaultdict(lambda: defaultdict(list))
        for edge in edges:
            self._into[edge.target_relation][edge.target_column].append(edge)
            self._out_of[edge.source_relation][edge.source_column].append(edge)

    def upstream(self, starts: Iterable[EdgeEnd], depth: int | None, *, with_rows: bool) -> list[Edge]:
        """Nearest first."""
        seen_rows: set[str] = set()

        def moves(place: EdgeEnd) -> Iterator[tuple[Edge | None, EdgeEnd]]:
            into = self._into[place.relation]
            for edge in into.get(place.column, ()):
                if fields_overlap(edge.target_field, place.field):
                    yield edge, _source(edge)
            if with_rows and place.relation not in seen_rows:
                seen_rows.add(place.relation)
                yield from ((edge, _source(edge)) for edge in into.get("", ()))
                yield from ((None, EdgeEnd(edge.source_relation)) for edges in into.values() for edge in edges)

        return _walk(starts, moves, depth)

    def downstream(self, starts: Iterable[EdgeEnd], depth: int | None) -> list[Edge]:
        """Nearest first."""

        def moves(place: EdgeEnd) -> Iterator[tuple[Edge | None, EdgeEnd]]:
            out_of = self._out_of[place.relation]
            if not place.column:
                yield from ((edge, EdgeEnd(edge.target_relation)) for edges in out_of.values() for edge in edges)
                return
            for edge in out_of.get(place.column, ()):
                if fields_overlap(edge.source_field, place.field):
                    yield edge, EdgeEnd(edge.target_relation, edge.target_column, edge.target_field)

        return _walk(starts, moves, depth)


def _source(edge: Edge) -> EdgeEnd:
    return EdgeEnd(edge.source_relation, edge.source_column, edge.source_field)


def _walk(starts: Iterable[EdgeEnd], moves: _Moves, depth: int | None) -> list[Edge]:
    found: dict[Edge, None] = {}
    level = list(starts)
    seen = set(level)
    for _ in count() if depth is None else range(depth):
        steps = [step for place in level for step in moves(place)]
        found.update((edge, None) for edge, _ in steps if edge)
        level = list(dict.fromkeys(place for _, place in steps if place not in seen))
        seen.update(level)
        if not level:
            break
    return list(found)
