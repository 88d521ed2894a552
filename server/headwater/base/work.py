"""Long work is a generator that pauses often, so that one thread can interleave it with other work."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

_T = TypeVar("_T")

Work = Generator[Any, None, _T]
"""A bare `yield` lets other work run. Work that reads an index is valid only while that index does not change."""
WAIT = object()
"""Yielded when the work cannot go on until its `Alarm` rings."""


class Alarm:
    """Rung, from any thread, when work that was waiting may be able to go on."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self.listener: Callable[[], object] | None = None

    def ring(self, *_: object) -> None:
        self._event.set()
        if self.listener:
            self.listener()

    def wait(self) -> None:
        # On Windows, Ctrl+C does not interrupt a wait that has no limit.
        self._event.wait(0.5)
        self._event.clear()


def collect(items: Iterable[_T]) -> Work[list[_T]]:
    found = []
    for item in items:
        found.append(item)
        yield
    return found


def finish(work: Work[_T], alarm: Alarm | None = None, on_pause: Callable[[], object] | None = None) -> _T:
    """Runs work to its end. Only work that waits for workers needs an alarm."""
    while True:
        try:
            pause = next(work)
        except StopIteration as end:
            result: _T = end.value
            return result
        if on_pause:
            on_pause()
        if pause is WAIT and alarm:
            alarm.wait()


def batches(items: Iterable[_T], size_of: Callable[[_T], int], limit: int) -> Iterator[list[_T]]:
    """Each ends with the item that takes it to the limit."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
