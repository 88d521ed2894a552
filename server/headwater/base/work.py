"""Long work is a generator that pauses often. This runs it: to its end, or in slices on an event loop."""

import threading
from collections.abc import Callable, Generator, Iterable
from enum import Enum, auto
from typing import TypeVar

_T = TypeVar("_T")


class Pause(Enum):
    TURN = auto()
    """Something else may have a turn."""
    WORKERS = auto()
    """Nothing can be done until the alarm rings."""


Work = Generator[Pause, None, _T]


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


def in_turns(steps: Iterable[object]) -> Work[None]:
    for _ in steps:
        yield Pause.TURN


def collect(items: Iterable[_T]) -> Work[list[_T]]:
    found = []
    for item in items:
        found.append(item)
        yield Pause.TURN
    return found


def finish(work: Work[_T], alarm: Alarm, on_pause: Callable[[], object] | None = None) -> _T:
    while True:
        try:
            pause = next(work)
        except StopIteration as end:
            result: _T = end.value
            return result
        if on_pause:
            on_pause()
        if pause is Pause.WORKERS:
            alarm.wait()
