"""Turns recipes into source files, from the cache or through the workers. It never blocks."""

from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from msgspec import msgpack

from headwater.base.work import Alarm
from headwater.model.files import PlacedChunk, SourceFile
from headwater.sources.sql.incremental import BATCH_SIZE, Errand, PiecewiseParse, known_chunks
from headwater.sources.sql.parsing import Parsed, parse_files
from headwater.sources.sql.plans import Recipe
from headwater.templating.dbt.context import Question
from headwater.workers.lanes import Lanes
from headwater.workspace.loading.cache import Cache, new_key

# Enough to keep each worker busy, and few enough that little is wasted when the settings change.
_ERRANDS_PER_WORKER = 6
_MOST_FILES_IN_BATCH = 200
_FILES_WORTH_A_WORKER = 200
_PARSED = msgpack.Decoder(Parsed)


class _Job(NamedTuple):
    recipe: Recipe
    key: bytes
    is_urgent: bool


class Loader:
    def __init__(
        self,
        lanes: Lanes,
        cache: Cache,
        alarm: Alarm,
        previous: Callable[[str], SourceFile | None],
        deliver: Callable[[SourceFile, tuple[Question, ...]], None],
    ) -> None:
        self.is_repeatable = True
        """False once a file has lost a statement to a fault that might not happen again."""
        self._lanes = lanes
        self._cache = cache
        self._alarm = alarm
        self._previous = previous
        self._deliver = deliver
        self._pending: dict[str, Recipe] = {}
        """The newest recipe of each file that has not been delivered."""
        self._queue: OrderedDict[str, None] = OrderedDict()
        self._urgent: set[str] = set()
        self._running: dict[str, _Job] = {}
        self._errand_count = 0
        self._resumable: deque[Errand[None]] = deque()

    @property
    def pending(self) -> Collection[str]:
        return self._pending.keys()

    def add(self, recipe: Recipe) -> None:
        if recipe.chunks is not None:
            self.discard(recipe.path)
            self._deliver(recipe.source_file(Parsed(None, recipe.chunks)), ())
            return
        self._pending[recipe.path] = recipe
        if recipe.path not in self._running:
            self._queue[recipe.path] = None
        if len(self._pending) == _FILES_WORTH_A_WORKER and not self._cache.get(_key_of(recipe)):
            # It starts while the other files are still being found.
            self._lanes.bulk.submit(parse_files, [])

    def discard(self, path: str) -> None:
        self._pending.pop(path, None)
        self._queue.pop(path, None)
        self._running.pop(path, None)
        self._urgent.discard(path)

    def hurry(self, paths: Iterable[str]) -> None:
        """A small file that is held up in bulk work is parsed again. Any other waits for the parse under way."""
        for path in paths:
            job = self._running.get(path)
            if path in self._queue or (job and not job.is_urgent and len(job.recipe.reading.text) < BATCH_SIZE):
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
        elif takes_bulk and self._queue and self._errand_count < _ERRANDS_PER_WORKER * self._lanes.width:
            self._start_batch(lambda: next(iter(self._queue)), self._queue, is_urgent=False)
        else:
            return False
        return True

    def _start_batch(self, take: Callable[[], str], supply: Collection[str], *, is_urgent: bool) -> None:
        batch, size = [], 0
        for _ in range(_MOST_FILES_IN_BATCH):
            if not supply or size >= BATCH_SIZE:
                break
            job = self._claim(take(), is_urgent)
            path, length = job.recipe.path, len(job.recipe.reading.text)
            size += length
            if packed := self._cache.get(job.key):
                self._finish_whole(job, packed)
            elif length > BATCH_SIZE or (is_urgent and self._previous(path)):
                self._start(self._load_piecewise(job))
            else:
                batch.append(job)
        if batch:
            self._start(self._load_batch(batch))

    def _claim(self, path: str, is_urgent: bool) -> _Job:
        self._queue.pop(path, None)
        recipe = self._pending[path]
        job = self._running[path] = _Job(recipe, _key_of(recipe), is_urgent)
        return job

    def _load_batch(self, jobs: list[_Job]) -> Errand[None]:
        lane = self._lanes.prompt if jobs[0].is_urgent else self._lanes.bulk
        future = lane.submit(parse_files, [job.recipe.reading for job in jobs])
        yield future
        if future.exception():
            for job in jobs:
                self._start(self._load_piecewise(job, is_suspect=True))
            return
        results = list(zip(jobs, future.result(), strict=True))
        self._cache.put((job.key, packed) for job, packed in results)
        for job, packed in results:
            self._finish_whole(job, packed)

    def _load_piecewise(self, job: _Job, *, is_suspect: bool = False) -> Errand[None]:
        reading = job.recipe.reading
        known = known_chunks(self._previous(job.recipe.path), reading.dialect)
        is_keystroke = job.is_urgent and bool(known)
        parse = PiecewiseParse(reading, self._lanes, is_urgent=job.is_urgent, is_suspect=is_suspect)
        parsed = yield from parse.run(known)
        self.is_repeatable &= parse.is_repeatable
        if self.is_repeatable and not is_keystroke:
            self._cache.put([(job.key, msgpack.encode(parsed))])
        self._finish(job, parsed)

    def _finish_whole(self, job: _Job, packed: bytes) -> None:
        parsed, reading = _PARSED.decode(packed), job.recipe.reading
        if known := known_chunks(self._previous(job.recipe.path), reading.dialect):
            sql = parsed.rendered.sql if parsed.rendered else reading.text
            chunks = (PlacedChunk(p.start, p.end, known.get(sql[p.start : p.end], p.chunk)) for p in parsed.chunks)
            parsed = Parsed(parsed.rendered, tuple(chunks))
        self._finish(job, parsed)

    def _finish(self, job: _Job, parsed: Parsed) -> None:
        path = job.recipe.path
        if self._running.get(path) is not job:
            return
        del self._running[path]
        if self._pending[path] is job.recipe:
            self.discard(path)
        else:
            self._queue[path] = None
        # Even an outdated version is delivered, as the next one reuses its pieces.
        self._deliver(job.recipe.source_file(parsed), parsed.rendered.questions if parsed.rendered else ())

    def _start(self, errand: Errand[None]) -> None:
        self._errand_count += 1
        self._resume(errand)

    def _resume(self, errand: Errand[None]) -> None:
        def wake(_: object) -> None:
            self._resumable.append(errand)
            self._alarm.ring()

        if future := next(errand, None):
            future.add_done_callback(wake)
        else:
            self._errand_count -= 1


def _key_of(recipe: Recipe) -> bytes:
    key = new_key()
    key.update(msgpack.encode(recipe.reading))
    return key.digest()
