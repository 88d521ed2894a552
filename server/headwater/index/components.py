"""Graph algorithms. `components` is the deferred-resolution stack: it puts inputs first, and finds cycles."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def components(roots: Iterable[N], inputs_of: Callable[[N], Iterable[N]], done: Container[N] = ()) -> Iterator[list[N]]:
    """The strongly connected components that the roots reach, each after all those that it depends on.

    A node whose inputs are not ready waits on an explicit stack, so a chain may be of any depth (Tarjan's algorithm).
    Nodes in `done` are not entered.
    """
    finished: set[N] = set()
    order: dict[N, int] = {}
    lowest: dict[N, int] = {}
    waiting: list[N] = []
    stack: list[tuple[N, Iterator[N]]] = []

    def push(node: N, inputs: Iterable[N]) -> None:
        order[node] = lowest[node] = len(waiting)
        waiting.append(node)
        stack.append((node, iter(inputs)))

    for root in roots:
        if root in finished or root in done:
            continue
        if unready := [other for other in inputs_of(root) if other not in finished and other not in done]:
            push(root, unready)
        else:
            finished.add(root)
            yield [root]
        while stack:
            node, inputs = stack[-1]
            for other in inputs:
                if other in order:
                    lowest[node] = min(lowest[node], order[other])
                elif other not in finished and other not in done:
                    push(other, inputs_of(other))
                    break
            else:
                stack.pop()
                if lowest[node] < order[node]:
                    lowest[stack[-1][0]] = min(lowest[stack[-1][0]], lowest[node])
                    continue
                members = waiting[order[node] :]
                del waiting[order[node] :]
                for member in members:
                    del order[member], lowest[member]
                finished.update(members)
                yield members


def reachable(roots: Iterable[N], neighbours: Callable[[N], Iterable[N]]) -> Iterator[N]:
    """The roots and all that they reach, breadth first."""
    todo = list(dict.fromkeys(roots))
    seen = set(todo)
    for node in todo:
        yield node
        for other in neighbours(node):
            if other not in seen:
                seen.add(other)
                todo.append(other)
