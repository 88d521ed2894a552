"""Strips the literals of a long log in a process of its own, while this one reads on.

It is always one process, on this machine: what a `Masker` has seen makes it quick, and literals must not leave.
"""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from headwater.sources.logs.literals import Masker
from headwater.workers.pool import WorkerError, WorkerPool

_Batch = TypeVar("_Batch")
Masked = list[str | None]

_BATCHES_AHEAD = 2


def with_masks(
    batches: Iterable[tuple[_Batch, list[str]]], dialect: str
) -> Generator[tuple[_Batch, Masked], None, None]:
    """Gives each batch back in its turn, with its statements masked."""
    own, batches = Masker(dialect), iter(batches)
    head = list(islice(batches, _BATCHES_AHEAD + 1))
    if len(head) <= _BATCHES_AHEAD:
        yield from ((batch, list(map(own.mask, texts))) for batch, texts in head)
        return
    pool = WorkerPool(1, _do_nothing, resident=1)
    waiting: deque[tuple[_Batch, list[str], Future[Masked]]] = deque()

    def oldest() -> tuple[_Batch, Masked]:
        batch, texts, future = waiting.popleft()
        try:
            return batch, future.result()
        except WorkerError:
            return batch, list(map(own.mask, texts))

    try:
        for batch, texts in chain(head, batches):
            waiting.append((batch, texts, pool.submit(mask_all, texts, dialect)))
            if len(waiting) > _BATCHES_AHEAD:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def mask_all(texts: list[str], dialect: str) -> Masked:
    """Runs in the worker."""
    return list(map(_masker_of(dialect).mask, texts))


_masker_of = cache(Masker)


def _do_nothing() -> None:
    """Importing this module is all the warming up that the worker needs."""
