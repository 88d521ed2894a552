"""Strips the literals of a long log in a process of its own, while this one reads on.

It is always one process, on this machine: what a `Masker` has seen makes it quick, and literals must not leave.
"""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from headwater.project.pool import WorkerError, WorkerPool
from headwater.syntax.literals import Masker

_Row = TypeVar("_Row")
Masked = list[str | None]

_BATCHES_AHEAD = 2


def with_masks(batches: Iterable[tuple[_Row, list[str]]], dialect: str) -> Generator[tuple[_Row, Masked], None, None]:
    """Gives each batch back in its turn, with its statements masked."""
    own, batches = Masker(dialect), iter(batches)
    head = list(islice(batches, _BATCHES_AHEAD + 1))
    if len(head) <= _BATCHES_AHEAD:
        yield from ((rows, list(map(own.mask, texts))) for rows, texts in head)
        return
    pool = WorkerPool(1, _do_nothing, resident=1)
    waiting: deque[tuple[_Row, list[str], Future[Masked]]] = deque()

    def oldest() -> tuple[_Row, Masked]:
        rows, texts, future = waiting.popleft()
        try:
            return rows, future.result()
        except WorkerError:
            return rows, list(map(own.mask, texts))

    try:
        for rows, texts in chain(head, batches):
            waiting.append((rows, texts, pool.submit(mask_all, texts, dialect)))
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
