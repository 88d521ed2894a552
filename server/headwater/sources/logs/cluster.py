"""A Dask cluster, with the same interface as the local workers."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import cache
from typing import Any, ParamSpec, TypeVar

from headwater.base import extras
from headwater.base.errors import InputError
from headwater.base.version import __version__
from headwater.workers.lanes import Lanes

_P = ParamSpec("_P")
_T = TypeVar("_T")

_TIMEOUT_SECONDS = 15


class _Cluster(Executor):
    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        return self._executor.submit(_in_local_worker, fn, *args, **kwargs)


@contextmanager
def cluster_lanes(address: str) -> Iterator[Lanes]:
    """The scheduler gives the work of a worker that dies to another."""
    extras.require("distributed", "dask", "--scheduler")
    import distributed

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise InputError(f'no Dask scheduler answers at "{address}"') from None
    try:
        _check_workers(client, address)
        executor = _Cluster(client.get_executor(pure=False))
        yield Lanes(executor, executor, sum(client.nthreads().values()))
    except (CancelledError, dask.KilledWorker, dask.comm.CommClosedError):
        raise InputError(f'the Dask cluster at "{address}" was lost, or its workers kept dying') from None
    finally:
        client.close()


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
    except TimeoutError:
        raise InputError(f'the Dask cluster at "{address}" has no workers') from None
    # A lambda is sent as code, so it also runs where Headwater is missing.
    found = client.run(lambda: __import__("headwater").__version__, on_error="return").values()
    if any(version != __version__ for version in found if not isinstance(version, OSError)):
        raise InputError(f'each worker of the Dask cluster at "{address}" needs Headwater {__version__}')


def _in_local_worker(function: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Runs on the cluster, in a subprocess, so that a statement that hangs or crashes the parser fails alone."""
    return _local_lanes().bulk.submit(function, *args, **kwargs).result()


@cache
def _local_lanes() -> Lanes:
    return Lanes.for_batch()
