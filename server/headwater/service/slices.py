"""Runs the features' sliced work as the workspace's own."""

from typing import TypeVar

from headwater.base.work import Pause, Work
from headwater.impact.results import Sliced

_T = TypeVar("_T")


def paced(work: Sliced[_T]) -> Work[_T]:
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: _T = end.value
            return result
        yield Pause.TURN
