"""Two queues of work for the worker processes, so that a keystroke never waits behind bulk work."""

import os
import sys
from concurrent.futures import Executor
from typing import NamedTuple, Self

from headwater.workers.pool import WorkerPool

_MAX_WORKERS = 8
_may_fork = False


def allow_forks() -> None:
    """Only for a process that is all ours. Another program's may be vast, or have threads that Python cannot see."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def _warm_up() -> None:
    """Loads what parsing needs. The imports are late, so that the parent can start a worker before its own."""
    from headwater.syntax.reader import read_chunk
    from headwater.templating.render import RenderOptions, render

    read_chunk(render("SELECT lower(a) FROM t", RenderOptions("postgres")).sql, "postgres")


class Lanes(NamedTuple):
    urgent: Executor
    bulk: Executor
    width: int
    """How many calls `bulk` runs at once."""

    @classmethod
    def for_editor(cls) -> Self:
        """One worker starts at once, and stays."""
        width = _processors()
        return cls(WorkerPool(2, _warm_up, resident=1), WorkerPool(width, _warm_up, is_background=True), width)

    @classmethod
    def for_batch(cls) -> Self:
        """No worker starts unless the cache misses. They outwait binding, after which templates may render again."""
        pool = WorkerPool(width := _processors(), _warm_up, may_fork=_may_fork, idle_seconds=60)
        return cls(pool, pool, width)

    @classmethod
    def for_agent(cls) -> Self:
        """Each question waits for every file, so there is no background. One worker stays for the next edit."""
        pool = WorkerPool(width := _processors(), _warm_up, resident=1)
        return cls(pool, pool, width)

    def close(self) -> None:
        for pool in (self.urgent, self.bulk):
            pool.shutdown(cancel_futures=True)


def _processors() -> int:
    count = os.cpu_count() or 1
    if sys.platform == "linux":
        count = len(os.sched_getaffinity(0))
    return min(count, _MAX_WORKERS)
