"""Pieces of the user's files, as they may be passed on to others."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, count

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


class Excerpts:
    """Redacts only the chunks that are asked for, each once. Get one from `index.derived`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._chunks: dict[tuple[str, int], str] = {}
        self._texts: dict[str, str] = {}

    def prepare(self, path: str) -> Work[None]:
        """Does, with pauses, what the first excerpt of a large template or YAML file would have to."""
        if (file := self._index.file(path)) and not _is_plain(file):
            yield from self._redact_whole(file)

    def text(self, file: SourceFile, start: int, end: int) -> str:
        """A span of a file's text, with `HIDDEN` for all that may be a secret."""
        if not _is_plain(file):
            finish(self._redact_whole(file))
            return self._texts[file.path][start:end]
        parts = []
        for number in count(bisect_left(file.chunks, start + 1, key=lambda placed: placed.end)):
            placed = file.chunks[number] if number < len(file.chunks) else None
            gap_end = max(min(placed.start, end) if placed else end, start)
            parts.append(_without_strays(file.text, start, gap_end))
            if placed is None or placed.start >= end:
                break
            parts.append(self._chunk(file, placed)[gap_end - placed.start : end - placed.start])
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
        return shown(self._chunk(script.file, chunks[last])[span[0] : span[1]])

    def _redact_whole(self, file: SourceFile) -> Work[None]:
        if file.path in self._texts:
            return
        redactor, size = Redactor(file.sql, file.dialect, ()), len(file.text)
        yield from redactor.learn(file.sql, file.chunks, file.source_map)
        hidden: list[Span] = []
        # In YAML, a quote need not be closed.
        for unit in [(0, size)] if _is_sql(file) else (line.span() for line in _IN_LINE.finditer(file.text)):
            hidden += redactor.hidden(file.text, *unit)
            yield
        self._texts[file.path] = _hide(_hide(file.text, 0, size, hidden), 0, size, _program_code(file))

    def _chunk(self, file: SourceFile, placed: PlacedChunk) -> str:
        if (key := (file.path, placed.start)) not in self._chunks:
            hidden = Redactor(file.sql, file.dialect, [placed]).hidden(file.sql, placed.start, placed.end)
            self._chunks[key] = _hide(file.sql, placed.start, placed.end, hidden)
        return self._chunks[key]
