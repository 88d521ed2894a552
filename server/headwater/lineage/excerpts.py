"""Pieces of the user's files, as they may be passed on to others."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, count, takewhile
from operator import attrgetter, itemgetter

from headwater.base.lines import Lines, PositionEncoding, Span
from headwater.base.work import Work, finish
from headwater.index.index import Index
from headwater.index.scripts import Step
from headwater.model.bindings import Action
from headwater.model.files import Location, PlacedChunk, SourceFile
from headwater.model.statements import Alter, Create, Output, Rename
from headwater.syntax.redaction import Redactor

HIDDEN = "\0"
"""Stands for each character that is hidden, so that offsets hold until the text is `shown`."""

_HIDDEN_RUN = re.compile(f"{HIDDEN}+")
_IN_LINE = re.compile(r"[^\r\n]+")
_END = attrgetter("end")
_STRAY = re.compile(r"[^\s;].*(?<=\S)", re.DOTALL)


def shown(redacted: str) -> str:
    """Even the length of what is hidden goes."""
    return _HIDDEN_RUN.sub("…", redacted)


class Shown:
    """A redacted text as it is shown, with the way to it from the offsets of the file."""

    def __init__(self, redacted: str) -> None:
        self.text = shown(redacted)
        self._lines = Lines(self.text)
        runs = [run.span() for run in _HIDDEN_RUN.finditer(redacted)]
        self._starts, self._ends = [0, *(start + 1 for start, _ in runs)], [0, *(end for _, end in runs)]
        self._losses = list(accumulate((end - start - 1 for start, end in runs), initial=0))

    def position(self, offset: int, encoding: PositionEncoding) -> tuple[int, int]:
        last = bisect_left(self._starts, offset + 1) - 1
        return self._lines.position(max(offset, self._ends[last]) - self._losses[last], encoding)


def _hide(text: str, start: int, end: int, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    for low, high in spans:
        piece = text[low:high]
        has_lines = "\n" in piece or "\r" in piece
        parts += text[start:low], _IN_LINE.sub(_blank, piece) if has_lines else HIDDEN * len(piece)
        start = high
    return "".join([*parts, text[start:end]])


def _blank(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _without_strays(text: str, start: int, end: int) -> str:
    """Between statements stand comments, the commands of a client, and the rows of `COPY`."""
    stray = _STRAY.search(text, start, end)
    return _hide(text, start, end, [stray.span()] if stray else [])


def _is_sql(file: SourceFile) -> bool:
    is_other = file.sql_spans is not None or file.path.lower().endswith((".yml", ".yaml", ".py", ".csv"))
    return not (file.logged or is_other)


def _is_plain(file: SourceFile) -> bool:
    """Whether its text is its SQL, so that each chunk can be redacted by itself."""
    return not file.source_map.segments and file.sql == file.text and _is_sql(file)


def _program_code(file: SourceFile) -> Iterator[Span]:
    """All of a program but its SQL. What looks like a function or a setting of SQL may be anything there."""
    if file.sql_spans is not None and file.path.lower().endswith((".py", ".ipynb")):
        done = 0
        for start, end in (*file.sql_spans, (len(file.text), len(file.text))):
            if done < start:
                yield done, start
            done = max(done, end)


def _clipped(spans: Iterable[Span], start: int, end: int) -> list[Span]:
    return [(max(low, start), min(high, end)) for low, high in spans if low < end and start < high]


class _Redaction:
    """The stretches to hide in a part of a text. They are found only as far as they are asked for."""

    def __init__(self, scan: Iterator[Span]) -> None:
        self._scan = scan
        self._spans: list[Span] = []
        self._done = 0

    def advance(self, end: int) -> Work[None]:
        while self._done < end and (span := next(self._scan, None)):
            self._done = span[1]
            if span[0] < span[1]:
                self._spans.append(span)
            yield

    def between(self, start: int, end: int) -> list[Span]:
        finish(self.advance(end))
        first, last = bisect_right(self._spans, start, key=itemgetter(1)), bisect_left(self._spans, (end, 0))
        return _clipped(self._spans[first:last], start, end)


class Excerpts:
    """Redacts only the chunks and lines that are asked for, each once. Get one from `index.derived`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._chunks: dict[tuple[str, int], _Redaction] = {}
        self._units: dict[tuple[str, int], _Redaction] = {}
        """For the files that are not plain, by path and start: a whole template, or one line of another language."""
        self._redactors: dict[str, Redactor] = {}

    def prepare(self, location: Location) -> Work[None]:
        """Does, with pauses, most of what an excerpt of a long routine or a large template would have to."""
        if (file := self._index.file(location.path)) is None:
            return
        if not _is_plain(file):
            for unit in (yield from self._units_in(file, location.start, location.start + 1)):
                yield from unit.advance(location.start)
        elif (number := bisect_left(file.chunks, location.start + 1, key=_END)) < len(file.chunks):
            yield from (yield from self._chunk(file, file.chunks[number])).advance(location.start)

    def text(self, file: SourceFile, start: int, end: int) -> str:
        """A span of a file's text, with `HIDDEN` for all that may be a secret."""
        if not _is_plain(file):
            units = finish(self._units_in(file, start, end))
            text = _hide(file.text, start, end, [span for unit in units for span in unit.between(start, end)])
            code = [(low - start, high - start) for low, high in _clipped(_program_code(file), start, end)]
            return _hide(text, 0, len(text), code)
        parts = []
        for number in count(bisect_left(file.chunks, start + 1, key=_END)):
            placed = file.chunks[number] if number < len(file.chunks) else None
            gap_end = max(min(placed.start, end) if placed else end, start)
            parts.append(_without_strays(file.text, start, gap_end))
            if placed is None or placed.start >= end:
                break
            parts.append(self._sql_in(file, placed, gap_end, end))
            start = max(placed.end, gap_end)
        return "".join(parts)

    def behind_lineage(self, file: SourceFile) -> str:
        """A file in which only the statements that define, feed or change a relation are left, on their lines."""
        script, text = self._index.script(file.path), file.text
        assert script
        kept = [
            placed for placed, steps in zip(file.chunks, script.steps, strict=True) if any(map(self._counts, steps))
        ]
        if not _is_sql(file):
            names = Redactor(file.sql, file.dialect, kept, file.source_map).name_spans
            lines = {file.lines.line_at(start) for start, _ in names}
            spans = [(file.lines.offset(line, 0), file.lines.offset(line, len(text))) for line in lines]
        elif file.dbt_node:
            spans = [(0, len(text))]
        else:
            spans = [file.source_map.to_source(placed.start, placed.end) for placed in kept]
        parts: list[str] = []
        done = 0
        for start, end in [*sorted(spans), (len(text), len(text))]:
            start, end = max(start, done), max(end, done)
            parts += _without_strays(text, done, start), self.text(file, start, end)
            done = end
        return "".join(parts)

    def _counts(self, step: Step) -> bool:
        bound = self._index.bound(step)
        if isinstance(step.statement.effect, Create | Alter | Rename | Output):
            return True
        writes = (write for write in (bound.binding.writes if bound else ()) if write.action is not Action.COMMENT)
        return any(
            write.action in (Action.UPDATE, Action.DELETE) or write.rows or any(each.edges for each in write.columns)
            for write in writes
        )

    def around(self, location: Location, before: int, after: int) -> tuple[str, str]:
        """The line of a place, up to it and from it on, each with at most that many characters of the file."""
        file, at = self._index.file(location.path), location.start
        if file is None:
            return "", ""
        column = file.lines.position(at)[1]
        left = len(file.text[at : at + after + 1].replace("\r", "\n").partition("\n")[0])
        head, tail = self.text(file, at - min(column, before), at), self.text(file, at, at + min(left, after))
        if (word := file.text[at : location.end]).isidentifier():  # It is what the report is about.
            tail = word[:after] + tail[len(word) :]
        return HIDDEN * (column > before) + head, tail + HIDDEN * (left > after)

    def sql(self, step: Step, span: Span) -> str:
        """As `Index.sql` gives it, but redacted."""
        script = self._index.script(step.path)
        assert script
        chunks, offset = script.file.chunks, script.offsets[step]
        last = bisect_left(chunks, offset + 1, key=lambda placed: placed.start) - 1
        return shown(self._sql_in(script.file, chunks[last], offset + span[0], offset + span[1]))

    def _sql_in(self, file: SourceFile, placed: PlacedChunk, start: int, end: int) -> str:
        end = min(end, placed.end)
        return _hide(file.sql, start, end, finish(self._chunk(file, placed)).between(start, end))

    def _chunk(self, file: SourceFile, placed: PlacedChunk) -> Work[_Redaction]:
        if (key := (file.path, placed.start)) not in self._chunks:
            redactor = Redactor(file.sql, file.dialect, ())
            yield from redactor.learn(file.sql, [placed])
            self._chunks[key] = _Redaction(redactor.scan(file.sql, placed.start, placed.end))
        return self._chunks[key]

    def _units_in(self, file: SourceFile, start: int, end: int) -> Work[list[_Redaction]]:
        if file.path not in self._redactors:
            redactor = Redactor(file.sql, file.dialect, ())
            yield from redactor.learn(file.sql, file.chunks, file.source_map)
            self._redactors[file.path] = redactor
        spans: Iterable[Span] = [(0, len(file.text))]
        if not _is_sql(file):  # In YAML, a quote need not be closed.
            lines = _IN_LINE.finditer(file.text, start - file.lines.position(start)[1])
            spans = takewhile(lambda line: line[0] < end, map(re.Match.span, lines))
        scan = self._redactors[file.path].scan
        return [
            self._units.get((file.path, span[0]))
            or self._units.setdefault((file.path, span[0]), _Redaction(scan(file.text, *span)))
            for span in spans
        ]
