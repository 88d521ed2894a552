"""Parses one file a few pieces at a time. That skips those already parsed, and isolates one that hangs."""

import sys
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future
from typing import Any, ParamSpec, TypeVar

from headwater.base.work import batches
from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.statements import Chunk
from headwater.sources.parsing import ParsedFile, ParseInput, find_pieces, known_pieces, parse_pieces
from headwater.syntax.reader import unread_chunk
from headwater.workers.lanes import Lanes
from headwater.workers.pool import OverdueError, WorkerError

_P = ParamSpec("_P")
_T = TypeVar("_T")

Task = Generator[Future[Any], None, _T]
"""Yields each future that it needs, and goes on when that is done."""

BATCH_SIZE = 64_000
"""How many characters go to a worker at once: about a tenth of a second of work."""


def known_chunks(previous: SourceFile | None, dialect: str) -> dict[str, Chunk]:
    """A file's chunks by their text. The index keeps its work on a chunk that is the very same object."""
    if previous is None or previous.dialect != dialect:
        return {}
    reusable = (placed for placed in previous.chunks if not placed.chunk.is_adjusted)
    return {previous.sql[placed.start : placed.end]: placed.chunk for placed in reusable}


class IncrementalParse:
    def __init__(self, given: ParseInput, lanes: Lanes, *, is_urgent: bool, is_suspect: bool = False) -> None:
        """A file `is_suspect` if a worker died while it had it. Its pieces are then sent one at a time."""
        self.is_repeatable = True
        """False if a worker failed in a way that it might not again."""
        self._input = given
        self._lanes = lanes
        self._lane = lanes.urgent if is_urgent else lanes.bulk
        self._is_suspect = is_suspect

    def run(self, known: dict[str, Chunk]) -> Task[ParsedFile]:
        text = self._input.text
        try:
            pieces = known_pieces(self._input) or (yield from self._call(self._lane, find_pieces, self._input))
        except WorkerError as error:
            return ParsedFile(None, (PlacedChunk(0, len(text), self._unread(text, error)),))
        sql = pieces.rendered.sql if pieces.rendered else text
        texts = [sql[start:end] for start, end in pieces.spans]
        yield from self._parse(list(dict.fromkeys(piece for piece in texts if piece not in known)), known)
        chunks = (PlacedChunk(*span, known[piece]) for span, piece in zip(pieces.spans, texts, strict=True))
        return ParsedFile(pieces.rendered, tuple(chunks))

    def _parse(self, texts: list[str], known: dict[str, Chunk]) -> Task[None]:
        groups = [[text] for text in texts] if self._is_suspect else list(batches(texts, len, BATCH_SIZE))
        lane = self._lanes.bulk if sum(map(len, texts)) > BATCH_SIZE and len(groups) > 1 else self._lane
        futures = [lane.submit(parse_pieces, group, self._input.dialect) for group in groups]
        for group, future in zip(groups, futures, strict=True):
            yield future
            error = future.exception()
            if error is None:
                known.update(zip(group, future.result(), strict=True))
            elif isinstance(error, OverdueError) and len(group) == 1:
                known[group[0]] = self._unread(group[0], error)
            else:
                for text in group:
                    known[text] = yield from self._parse_alone(lane, text)

    def _parse_alone(self, lane: Executor, text: str) -> Task[Chunk]:
        try:
            (chunk,) = yield from self._call(lane, parse_pieces, [text], self._input.dialect)
        except WorkerError as error:
            return self._unread(text, error)
        return chunk

    def _call(self, lane: Executor, task: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> Task[_T]:
        """Tries twice, as a worker may have been killed through no fault of the text."""
        for _ in range(2):
            future = lane.submit(task, *args, **kwargs)
            yield future
            if future.exception() is None or isinstance(future.exception(), OverdueError):
                break
        return future.result()

    def _unread(self, text: str, error: WorkerError) -> Chunk:
        # On Windows a deadline counts by the clock, so a busy machine may have caused it.
        self.is_repeatable &= isinstance(error, OverdueError) and sys.platform != "win32"
        return unread_chunk(text, self._input.dialect, str(error))
