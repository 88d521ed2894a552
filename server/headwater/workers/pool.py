"""A pool of worker processes, in which a call that hangs or crashes costs only that call.

Workers are plain subprocesses, or forks. Unlike those of `multiprocessing`, they never run the user's script again.
"""

import os
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any, NamedTuple, ParamSpec, TypeVar

from msgspec import Raw, msgpack

from headwater.workers.forks import Fork
from headwater.workers.process import OVERDUE_STATUS, Reply, Request, receive, send, signature

_P = ParamSpec("_P")
_T = TypeVar("_T")

# The worker imports from where its parent does, and leaves Ctrl+C to it.
_LAUNCH = (
    "import sys; sys.path[:] = sys.argv[1:]; import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from headwater.workers.process import main; main()"
)
_IDLE_SECONDS = 1.0
# A worker takes a third of a second to start, so one more is worth it only for a backlog or behind a long call.
_BACKLOG_PER_WORKER = 5
_LONG_CALL_SECONDS = 0.5
_BACKGROUND_NICENESS = 5
_MAX_FAILED_STARTS = 10
_RETRY_SECONDS = 10.0


class WorkerError(Exception):
    """A call raised an exception, or its worker died."""


class OverdueError(WorkerError):
    """A call ran past its `deadline`."""


class _Job(NamedTuple):
    future: Future[Any]
    function: Callable[..., object]
    arguments: tuple[object, ...]


def _launched(is_background: bool) -> subprocess.Popen[bytes]:
    search_path = [os.path.abspath(entry) for entry in sys.path]
    flags = ["-I" if sys.flags.isolated else "-P", *(["-B"] if sys.dont_write_bytecode else [])]
    popen = subprocess.Popen(
        [sys.executable, *flags, "-c", _LAUNCH, *search_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if is_background and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, popen.pid, os.getpriority(os.PRIO_PROCESS, 0) + _BACKGROUND_NICENESS)
    return popen


class _Process:
    def __init__(self, popen: subprocess.Popen[bytes] | Fork) -> None:
        self._popen = popen

    @property
    def is_alive(self) -> bool:
        return self._popen.poll() is None

    def call(self, function: Callable[..., object], arguments: tuple[object, ...]) -> object:
        assert self._popen.stdin and self._popen.stdout
        call = Request(function.__module__, function.__name__, [Raw(msgpack.encode(value)) for value in arguments])
        try:
            send(self._popen.stdin, msgpack.encode(call))
            reply = msgpack.decode(receive(self._popen.stdout), type=Reply)
        except (OSError, EOFError):
            status = self._popen.wait()
            if status == OVERDUE_STATUS:
                raise OverdueError("it took too long") from None
            raise WorkerError(f"its worker process ended with status {status}") from None
        if reply.error:
            raise WorkerError(reply.error)
        return signature(function)[1].decode(reply.result)

    def kill(self) -> None:
        self._popen.kill()

    def close(self) -> None:
        self.kill()
        for stream in filter(None, (self._popen.stdin, self._popen.stdout)):
            with suppress(OSError):
                stream.close()
        self._popen.wait()


class WorkerPool(Executor):
    """Starts workers as calls queue up, and stops idle ones until only `resident` are left."""

    def __init__(
        self,
        size: int,
        warm_up: Callable[[], None],
        *,
        resident: int = 0,
        is_background: bool = False,
        may_fork: bool = False,
        idle_seconds: float = _IDLE_SECONDS,
    ) -> None:
        self._size = size
        self._warm_up = warm_up
        self._resident = resident
        self._is_background = is_background
        self._may_fork = may_fork
        self._idle_seconds = idle_seconds
        self._jobs: deque[_Job] = deque()
        self._threads: set[threading.Thread] = set()
        self._processes: set[_Process] = set()
        self._spares: list[_Process] = []
        self._last_start = time.monotonic()
        self._idle = 0
        self._failed_starts = 0
        self._start_failure = ""
        self._next_try = 0.0
        self._is_closed = False
        self._wakeup = threading.Condition()
        with self._wakeup:
            for _ in range(resident):
                self._add_worker()

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        if kwargs:
            raise TypeError("a worker takes positional arguments only")
        future: Future[_T] = Future()
        with self._wakeup:
            if self._is_closed:
                raise RuntimeError("the pool has been shut down")
            self._jobs.append(_Job(future, fn, args))
            if self._needs_worker():
                self._add_worker()
            self._wakeup.notify()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, calls that are running are ended too."""
        with self._wakeup:
            self._is_closed = True
            if cancel_futures:
                while self._jobs:
                    self._jobs.pop().future.cancel()
                for process in self._processes:
                    process.kill()
            self._wakeup.notify_all()
            threads = list(self._threads)
        for thread in threads if wait else ():
            thread.join()
        with self._wakeup:
            while self._spares:
                self._spares.pop().close()

    def _needs_worker(self) -> bool:
        count = len(self._threads)
        if count >= self._size or self._idle >= len(self._jobs):
            return False
        is_stuck = not self._idle and time.monotonic() - self._last_start > _LONG_CALL_SECONDS
        return is_stuck or len(self._jobs) > _BACKLOG_PER_WORKER * count

    def _add_worker(self) -> None:
        if self._may_fork and not self._spares and threading.active_count() == 1:
            # Once a thread runs, a fork is not safe. So all that may be needed are made now.
            self._warm_up()
            with suppress(OSError):
                self._spares += (_Process(Fork()) for _ in range(self._size))
        thread = threading.Thread(target=self._serve, name="headwater-worker", daemon=True)
        self._threads.add(thread)
        self._last_start = time.monotonic()
        thread.start()

    def _serve(self) -> None:
        """Feeds one worker, and replaces it when it dies."""
        process = None
        with suppress(WorkerError):
            process = self._ensure_alive(None)
        while job := self._next_job():
            if not job.future.set_running_or_notify_cancel():
                continue
            try:
                process = self._ensure_alive(process)
                result = process.call(job.function, job.arguments)
            except Exception as error:
                job.future.set_exception(error if isinstance(error, WorkerError) else WorkerError(repr(error)))
            else:
                job.future.set_result(result)
        self._close(process)

    def _next_job(self) -> _Job | None:
        """None when this worker should retire."""
        with self._wakeup:
            self._idle += 1
            while not self._jobs and not self._is_closed:
                is_spare = len(self._threads) > self._resident
                was_woken = self._wakeup.wait(self._idle_seconds if is_spare else None)
                if not was_woken and len(self._threads) > self._resident:
                    break
            self._idle -= 1
            if self._jobs:
                self._last_start = time.monotonic()
                return self._jobs.popleft()
            self._threads.discard(threading.current_thread())
            return None

    def _ensure_alive(self, process: _Process | None) -> _Process:
        if process and process.is_alive:
            return process
        self._close(process)
        # Where no worker can start, trying again for each call would take hours.
        if self._failed_starts < _MAX_FAILED_STARTS or time.monotonic() > self._next_try:
            try:
                process = self._start_process()
            except (OSError, WorkerError) as error:
                self._failed_starts += 1
                self._next_try = time.monotonic() + _RETRY_SECONDS
                self._start_failure = str(error)
            else:
                self._failed_starts = 0
                return process
        raise WorkerError(f"no worker process could be started ({self._start_failure})")

    def _start_process(self) -> _Process:
        with self._wakeup:
            process = self._spares.pop() if self._spares else None
        process = process or _Process(_launched(self._is_background))
        with self._wakeup:
            self._processes.add(process)
        try:
            process.call(self._warm_up, ())
        except WorkerError:
            self._close(process)
            raise
        return process

    def _close(self, process: _Process | None) -> None:
        if process:
            with self._wakeup:
                self._processes.discard(process)
            process.close()
