"""Turns plans into source files, from the cache or through the workers. It never blocks."""

from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from msgspec import msgpack

from headwater.base.work import Alarm
from headwater.model.files import PlacedChunk, SourceFile
from headwater.sources.incremental import BATCH_SIZE, IncrementalParse, Task, known_chunks
from headwater.sources.parsing import ParsedFile, parse_files
from headwater.sources.plans import LoadPlan
from headwater.templating.results import Rendered
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache, Entry, new_key

# Enough to keep each worker busy, and few enough that little is wasted when the settings change.
_TASKS_PER_WORKER = 6
_MAX_FILES_IN_BATCH = 200
_FILES_WORTH_A_WORKER = 200
_PARSED = msgpack.Decoder(ParsedFile)

Deliver = Callable[[SourceFile, Rendered | None], None]


class _LoadJob(NamedTuple):
    plan: LoadPlan
    key: bytes
    is_urgent: bool


class Loader:
    def __init__(
        self,
        lanes: Lanes,
        cache: Cache,
        alarm: Alarm,
        previous: Callable[[str], SourceFile | None],
        deliver: Deliver,
    ) -> None:
        self.is_repeatable = True
        """False once a file has lost a statement to a fault that might not happen again."""
        self.has_used_cache = False
        self._lanes = lanes
        self._cache = cache
        self._alarm = alarm
        self._previous = previous
        self._deliver = deliver
        self._pending: dict[str, LoadPlan] = {}
        """The newest plan of each file that has not been delivered."""
        self._queue: OrderedDict[str, None] = OrderedDict()
        self._urgent: set[str] = set()
        self._running: dict[str, _LoadJob] = {}
        self._task_count = 0
        self._resumable: deque[Task[None]] = deque()

    @property
    def pending(self) -> Collection[str]:
        return self._pending.keys()

    def add(self, plan: LoadPlan) -> None:
        if plan.chunks is not None:
            self.discard(plan.path)
            self._deliver(plan.source_file(ParsedFile(None, plan.chunks)), None)
            return
        self._pending[plan.path] = plan
        if plan.path not in self._running:
            self._queue[plan.path] = None
        if len(self._pending) == _FILES_WORTH_A_WORKER and not self._cache.get(_key_of(plan)):
            # This starts a worker while the other files are still being found.
            self._lanes.bulk.submit(parse_files, [])

    def discard(self, path: str) -> None:
        self._pending.pop(path, None)
        self._queue.pop(path, None)
        self._running.pop(path, None)
        self._urgent.discard(path)

    def prioritize(self, paths: Iterable[str]) -> None:
        """A small file that is held up in bulk work is parsed again. Any other waits for the parse under way."""
        for path in paths:
            job = self._running.get(path)
            if path in self._queue or (job and not job.is_urgent and len(job.plan.input.text) < BATCH_SIZE):
                self._urgent.add(path)

    def put_last(self, path: str) -> None:
        if path in self._queue:
            self._queue.move_to_end(path)

    def step(self, *, takes_bulk: bool) -> bool:
        """Starts a batch, or takes one in. False if there is nothing to do now."""
        if self._urgent:
            self._start_batch(self._urgent.pop, self._urgent, is_urgent=True)
        elif self._resumable:
            self._resume(self._resumable.popleft())
        elif takes_bulk and self._queue and self._task_count < _TASKS_PER_WORKER * self._lanes.width:
            self._start_batch(lambda: next(iter(self._queue)), self._queue, is_urgent=False)
        else:
            return False
        return True

    def _start_batch(self, take: Callable[[], str], supply: Collection[str], *, is_urgent: bool) -> None:
        batch, size = [], 0
        for _ in range(_MAX_FILES_IN_BATCH):
            if not supply or size >= BATCH_SIZE:
                break
            job = self._claim(take(), is_urgent)
            path, length = job.plan.path, len(job.plan.input.text)
            size += length
            if packed := self._cache.get(job.key):
                self.has_used_cache = True
                self._finish_whole(job, _PARSED.decode(packed))
            elif length > BATCH_SIZE or (is_urgent and self._previous(path)):
                self._start(self._load_piecewise(job))
            else:
                batch.append(job)
        if batch:
            self._start(self._load_batch(batch))

    def _claim(self, path: str, is_urgent: bool) -> _LoadJob:
        self._queue.pop(path, None)
        plan = self._pending[path]
        job = self._running[path] = _LoadJob(plan, _key_of(plan), is_urgent)
        return job

    def _load_batch(self, jobs: list[_LoadJob]) -> Task[None]:
        lane = self._lanes.urgent if jobs[0].is_urgent else self._lanes.bulk
        future = lane.submit(parse_files, [job.plan.input for job in jobs])
        yield future
        if future.exception():
            for job in jobs:
                self._start(self._load_piecewise(job, is_suspect=True))
            return
        for job, packed in zip(jobs, future.result(), strict=True):
            parsed = _PARSED.decode(packed)
            self._cache.put_later(partial(_entry, job.key, parsed))
            self._finish_whole(job, parsed)

    def _load_piecewise(self, job: _LoadJob, *, is_suspect: bool = False) -> Task[None]:
        given = job.plan.input
        known = known_chunks(self._previous(job.plan.path), given.dialect)
        is_keystroke = job.is_urgent and bool(known)
        parse = IncrementalParse(given, self._lanes, is_urgent=job.is_urgent, is_suspect=is_suspect)
        parsed = yield from parse.run(known)
        self.is_repeatable &= parse.is_repeatable
        if self.is_repeatable and not is_keystroke:
            self._cache.put_later(partial(_entry, job.key, parsed))
        self._finish(job, parsed)

    def _finish_whole(self, job: _LoadJob, parsed: ParsedFile) -> None:
        given = job.plan.input
        if known := known_chunks(self._previous(job.plan.path), given.dialect):
            sql = parsed.rendered.sql if parsed.rendered else given.text
            chunks = (PlacedChunk(p.start, p.end, known.get(sql[p.start : p.end], p.chunk)) for p in parsed.chunks)
            parsed = ParsedFile(parsed.rendered, tuple(chunks))
        self._finish(job, parsed)

    def _finish(self, job: _LoadJob, parsed: ParsedFile) -> None:
        path = job.plan.path
        if self._running.get(path) is not job:
            return
        del self._running[path]
        if self._pending[path] is job.plan:
            self.discard(path)
        else:
            self._queue[path] = None
        # Even an outdated version is delivered, as the next one reuses its pieces.
        self._deliver(job.plan.source_file(parsed), parsed.rendered)

    def _start(self, task: Task[None]) -> None:
        self._task_count += 1
        self._resume(task)

    def _resume(self, task: Task[None]) -> None:
        def wake(_: object) -> None:
            self._resumable.append(task)
            self._alarm.ring()

        if future := next(task, None):
            future.add_done_callback(wake)
        else:
            self._task_count -= 1


def _entry(key: bytes, parsed: ParsedFile) -> Entry:
    return key, msgpack.encode(parsed)


def _key_of(plan: LoadPlan) -> bytes:
    key = new_key()
    key.update(msgpack.encode(plan.input))
    return key.digest()
