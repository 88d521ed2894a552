"""Makes one script of the renderings of a template: each statement once, with its other versions right after it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from headwater.model.files import PlacedChunk, SourceFile
from headwater.model.names import Key
from headwater.model.statements import Alter, Choice, Drop, Rename, statements_in
from headwater.templating import alternatives
from headwater.templating.mapped_sql import SqlBuilder
from headwater.templating.results import SEPARATOR

_Subject = tuple[Key, int]
"""What a chunk defines, and how many have done so before it."""


@dataclass(eq=False)
class _Entry:
    source_start: int
    versions: list[PlacedChunk] = field(default_factory=list)
    renderings: set[int] = field(default_factory=set)


def combined(file: SourceFile, groups: list[list[PlacedChunk]], tail: int) -> SourceFile:
    """`groups` has the chunks of each rendering. The SQL is laid out anew, and still ends with all from `tail` on."""
    if len(groups) == 1:
        return replace(file, chunks=tuple(groups[0]))
    ends = [0, *(placed.end for placed in file.chunks)]
    gap_starts = {placed.start: min(end, placed.start) for placed, end in zip(file.chunks, ends, strict=False)}
    builder, chunks, done = SqlBuilder(file.sql), list[PlacedChunk](), 0
    for entry in _entries(file, groups):
        moved = []
        for placed in entry.versions:
            start = gap_starts[placed.start]
            builder.add("" if start == done else SEPARATOR, done, done)
            shift, done = builder.length - start, max(min(placed.end, tail), placed.start)
            builder.copy(start, done)
            moved.append(PlacedChunk(placed.start + shift, done + shift, placed.chunk))
        chunks += (each if len(entry.renderings) == len(groups) else unsure(each) for each in _joined(moved))
    builder.copy(min(ends[-1], tail), len(file.sql))
    laid_out = builder.finish()
    return replace(
        file,
        sql=laid_out.sql,
        chunks=tuple(chunks),
        source_map=laid_out.after(file.source_map).source_map,
        included=laid_out.included_after(file.included),
    )


def _entries(file: SourceFile, groups: list[list[PlacedChunk]]) -> list[_Entry]:
    """Those of the first rendering, and among them, in the order of the template, what the others add."""
    entries: list[_Entry] = []
    by_words: dict[tuple[str, int], _Entry] = {}
    by_subject: dict[_Subject | None, _Entry] = {}
    for number, group in enumerate(groups):
        place, repeats = 0, Counter[str]()
        for placed, subject in zip(group, _subjects(group), strict=True):
            words = " ".join(file.sql[placed.start : placed.end].split()).strip("; ")
            repeats[words] += 1
            entry = by_words.get((words, repeats[words]))
            if entry is None:
                entry = by_subject.get(subject) if subject else None
                # A model's first query defines it, and the index adds up the others by itself.
                if entry is None or (file.dbt_node and not alternatives.adds_columns(entry.versions, placed)):
                    entry = _Entry(_source_start(file, placed))
                    while place < len(entries) and (file.dbt_node or entries[place].source_start <= entry.source_start):
                        place += 1
                    entries.insert(place, entry)
                entry.versions.append(placed)
            place += entry in entries[place : place + 1]
            entry.renderings.add(number)
            by_words[words, repeats[words]] = entry
            by_subject.setdefault(subject, entry)
    return entries


def _subjects(chunks: list[PlacedChunk]) -> Iterator[_Subject | None]:
    counts: Counter[Key] = Counter()
    for subject in map(alternatives.subject_of, chunks):
        yield None if subject is None else (subject, counts[subject])
        counts[subject or ()] += subject is not None


def _source_start(file: SourceFile, placed: PlacedChunk) -> int:
    start = placed.start + next((statement.start for statement in statements_in(placed.chunk.blocks)), 0)
    return file.source_map.to_source(start, start)[0]


def _joined(versions: list[PlacedChunk]) -> list[PlacedChunk]:
    chunks = versions[:1]
    for number, later in enumerate(versions[1:], 1):
        try:
            both = alternatives.joined(chunks[-1], later, number)
        except RecursionError:
            both = None
        chunks[-1:] = [both] if both else [chunks[-1], later]
    return chunks


def unsure(placed: PlacedChunk) -> PlacedChunk:
    """A change that only some renderings make may not happen, as in a script's own `IF`."""
    chunk = placed.chunk
    if not any(isinstance(statement.effect, Alter | Drop | Rename) for statement in statements_in(chunk.blocks)):
        return placed
    return placed.with_blocks([Choice((chunk.blocks, ()))])
