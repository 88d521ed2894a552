"""Runs work on an event loop, a few milliseconds at a time, so that messages are handled between slices."""

import asyncio
import time
from contextlib import suppress
from typing import TypeVar

from headwater.base.work import WAIT, Alarm, Work

_T = TypeVar("_T")
_SLICE_SECONDS = 0.003


class Scheduler:
    def __init__(self, loop: asyncio.AbstractEventLoop, alarm: Alarm) -> None:
        self._loop = loop
        self._wakeup = asyncio.Event()
        self._foreground_turns = 0
        alarm.listener = self._on_alarm

    async def run(self, work: Work[_T], *, is_background: bool = False) -> _T:
        """Background work waits while any foreground work is runnable. Cancelling the caller abandons the work."""
        weight = 0 if is_background else 1
        while True:
            while is_background and self._foreground_turns:
                await asyncio.sleep(0)
            try:
                pause = _advance(work)
            except StopIteration as end:
                result: _T = end.value
                return result
            if pause is WAIT:
                await self._wakeup.wait()
                continue
            self._foreground_turns += weight
            try:
                await asyncio.sleep(0)
            finally:
                self._foreground_turns -= weight

    def _on_alarm(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._wake_all)

    def _wake_all(self) -> None:
        self._wakeup.set()
        self._wakeup.clear()


def _advance(work: Work[object]) -> object:
    until = time.perf_counter() + _SLICE_SECONDS
    while (pause := next(work)) is not WAIT and time.perf_counter() < until:
        pass
    return pause
