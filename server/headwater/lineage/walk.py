"""The one walk over lineage. Each node is expanded once, so paths are never enumerated."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from headwater.lineage.graph import LOCAL, Node
from headwater.model.edges import Certainty


class Direction(Enum):
    DOWN = auto()
    UP = auto()
    UP_WITH_ROWS = auto()
    """From a column, also to what decides the rows of its relation."""


class Arc(Protocol):
    @property
    def source(self) -> Node: ...
    @property
    def target(self) -> Node: ...
    @property
    def certainty(self) -> Certainty: ...


_H = TypeVar("_H", bound=Arc)
_H_co = TypeVar("_H_co", bound=Arc, covariant=True)


class Walkable(Protocol[_H_co]):
    def hops_into(self, node: Node) -> Iterable[_H_co]: ...
    def search_out(self, node: Node, reached: Container[Node]) -> Iterable[_H_co | None]:
        """The hops out of a node, perhaps without those to what is `reached`. None is a pause."""


class Visit(Struct, Generic[_H], frozen=True, gc=False):
    """One hop, taken from `origin` to `node`."""

    origin: Node
    hop: _H
    node: Node
    depth: int
    is_first: bool
    """Whether the walk had not been at the node before."""


def walk(
    graph: Walkable[_H],
    starts: Iterable[Node],
    direction: Direction,
    takes: Callable[[_H], object] | None = None,
    *,
    first_hops: Iterable[_H] = (),
    surest_first: bool = False,
) -> Iterator[Visit[_H]]:
    """Each hop that passes the test, nearest first. `first_hops` are those of `LOCAL`, which no graph has.

    Downstream, a later hop to a node may be left out.
    With `surest_first`, a node is first reached by its most certain path, and only then by its shortest.
    """
    return filter(None, paced_walk(graph, starts, direction, takes, first_hops=first_hops, surest_first=surest_first))


def paced_walk(
    graph: Walkable[_H],
    starts: Iterable[Node],
    direction: Direction,
    takes: Callable[[_H], object] | None = None,
    *,
    first_hops: Iterable[_H] = (),
    surest_first: bool = False,
) -> Iterator[Visit[_H] | None]:
    """As `walk`, with None for a pause wherever the next hop may take long to find."""
    depths = dict.fromkeys([LOCAL, *starts], 0)
    expanded_rows: set[str] = set()

    def hops_at(node: Node) -> Iterator[_H | None]:
        if node is LOCAL:
            yield from first_hops
        elif direction is Direction.DOWN:
            yield from graph.search_out(node, depths)
        else:
            yield from graph.hops_into(node) if node.column else ()
            if (direction is Direction.UP_WITH_ROWS or not node.column) and node.relation not in expanded_rows:
                expanded_rows.add(node.relation)
                yield from graph.hops_into(Node(node.relation))

    def visit(origin: Node, hop: _H) -> Visit[_H]:
        node, depth = hop.target if direction is Direction.DOWN else hop.source, depths[origin] + 1
        if is_first := node not in depths:
            depths[node] = depth
            todo.append(node)
        return Visit(origin, hop, node, depth, is_first)

    todo = deque(depths)
    postponed: dict[Certainty, list[tuple[Node, _H]]] = {certainty: [] for certainty in Certainty}
    for certainty in Certainty:
        yield from (visit(*each) for each in postponed[certainty])
        while todo:
            for hop in hops_at(origin := todo.popleft()):
                if hop is None or (takes and not takes(hop)):
                    yield None
                elif surest_first and hop.certainty > certainty:
                    postponed[hop.certainty].append((origin, hop))
                else:
                    yield visit(origin, hop)
            yield None
